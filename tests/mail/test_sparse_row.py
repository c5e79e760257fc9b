import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.sparse_row import SparseRow


@settings(derandomize=True, deadline=None)
@given(st.text("00000,,,,;1. é語", max_size=40), st.sampled_from(",;"))
def test_a_sparse_row_has_the_cells_of_its_line(line, separator):
    row, cells = SparseRow.split(line, separator), line.split(separator)
    assert list(row) == [row[index] for index in range(len(row))] == cells
    assert (row[-1], row[1:3]) == (cells[-1], cells[1:3])
    assert "0" not in row.others
    with pytest.raises(IndexError):
        row[len(cells)]

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nbdesk import arrays


@given(size=st.integers(0, 12), data=st.data())
def test_inserting_a_part_at_a_time_gives_what_numpy_gives(size, data):
    array = np.arange(size)
    places = np.array(sorted(data.draw(st.lists(st.integers(0, size)))), np.intp)
    values = 100 + np.arange(len(places))
    with patch.object(arrays, "AT_ONCE", 3):
        assert arrays.inserted(array, places, values).tolist() == np.insert(array, places, values).tolist()
        assert arrays.inserted(array, places, -1).tolist() == np.insert(array, places, -1).tolist()

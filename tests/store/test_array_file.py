import numpy as np
import pytest

from nbdesk.store.array_file import DamagedError, pack, unpack

ARRAYS = {"odd": np.arange(3, dtype="u1"), "none": np.empty((0, 2)), "one": np.array(1.5), "turned": np.eye(2, 3).T}


def test_arrays_come_back_with_their_shapes_and_types():
    found = unpack(pack(ARRAYS))
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_any_changed_or_missing_byte_is_noticed():
    whole = pack(ARRAYS)
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]):
            with pytest.raises(DamagedError):
                unpack(damaged)

"""Finding the distinct columns of an array, several times faster than sorting them would."""

import numpy as np

from graphinfer._compiled import kernel

_ODD = 0x2545F4914F6CDD1D


@kernel(_nrt=False)
def _number(words: np.ndarray, slots: np.ndarray, place: np.ndarray, first: np.ndarray) -> int:
    """Number the distinct columns with a hash table, whose slots hold a number plus one."""
    found = 0
    for item in range(len(place)):
        mixed = 0
        for t in range(len(words)):
            mixed = (mixed ^ mixed >> 29 ^ words[t, item] ^ words[t, item] >> 32) * _ODD
        at, same = ((mixed >> 32) & 0xFFFFFFFF) * len(slots) >> 32, False
        while not same:
            at = at + 1 if at + 1 < len(slots) else 0
            if not slots[at]:
                first[found], slots[at], found = item, found + 1, found + 1
            place[item], same = slots[at] - 1, True
            for t in range(len(words)):
                same &= words[t, item] == words[t, first[place[item]]]
    return found


def tally(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct columns, as they first appear, and each column's place among them."""
    columns = np.add(columns, 0.0, order="C")  # This also turns -0.0 into 0.0.
    size = columns.shape[1]
    place, first = np.empty(size, np.int64), np.empty(size, np.int64)
    found = _number(columns.view(np.int64), np.zeros(2 * size, np.int32), place, first)
    return columns[:, first[:found]], place

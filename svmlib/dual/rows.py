"""Rows of a Gram matrix, fetched when SMO first needs them.

Here they come from the whole matrix. The engine's own versions compute them from the points.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.dual.sweeps import State
from svmlib.kernels.points import Array
from svmlib.kernels.values import Values, held_product


class Rows(NamedTuple):
    """Row i begins at values[starts[i]], and is ``width`` long with its padding.

    SMO's spare variable has zeros: the first row of ``values``, and the entry after each row's end.
    """

    values: Array
    starts: Array  # −1 for a row that is missing
    width: int
    diagonal: Array
    pending: Any  # what it takes to fetch the missing rows; None if all are held


def no_rows_yet(values: Values, rows: Array, memory: Array) -> Rows:
    """The Gram matrix of some points, whose rows will be put in ``memory``."""
    n = len(rows)
    memory[: n + 1] = 0
    return Rows(memory, np.full(n, -1), n + 1, values.diagonal[rows], (values.table, rows))


def row(K: Rows, state: State, i: int, b: float) -> slice:
    """Where row i is. From the offset b, the engine guesses which others will be needed."""
    if i == len(K.starts):
        return slice(0, K.width)
    if K.starts[i] < 0:
        fetch(K, K.pending, state, i, b)
    return slice(K.starts[i], K.starts[i] + K.width)


def fetch(K: Rows, pending: Any, state: State, i: int, b: float) -> None:
    (matrix, rows), start = pending, max(K.starts.max(), 0) + K.width  # fresh pages are slow
    K.starts[i], K.values[start + len(rows)] = start, 0
    K.values[start : start + len(rows)] = matrix[rows[i]].take(rows)


def is_full(K: Rows) -> bool:
    """Whether there may be no room for the rows of another step."""
    return False


def subtract_rows(K: Rows, change: Array, g: Array) -> None:
    """g −= K @ change, in double precision."""
    for i in np.flatnonzero(change):
        g -= change[i] * K.values[K.starts[i] : K.starts[i] + len(g)]


def subtract_product(values: Values, rows: Array, at: Array, c: Array, g: Array) -> None:
    """g[at] −= K[rows[at], rows] @ c."""
    g[at] -= held_product(values.table, rows[at], rows, c)

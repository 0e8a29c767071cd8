"""Kernel values among numbered points, from NumPy. The engine's `Tiles` have the same methods."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.kernels.objects import OPAQUE_TILE, Kernel
from svmlib.kernels.points import Array, Points, even_slices
from svmlib.kernels.predictor import kernel_product


class Values(NamedTuple):
    """A source's kernel values, as the solver's loops take them."""

    code: Any
    table: Any  # in NumPy, the whole Gram matrix
    chunk: int
    errors: Array
    diagonal: Array


def held_product(K: Array, rows: Array, centres: Array, weights: Array) -> Array:
    """K[rows, centres] @ weights, for a symmetric K."""
    used = np.flatnonzero(weights)
    if 4 * len(used) > len(K):  # reading all of K beats picking
        return (np.bincount(centres, weights, len(K)) @ K)[rows]
    return (weights[used] @ K[centres[used]])[rows]


class Held:
    """A whole Gram matrix."""

    dtype, code, chunk = np.float64, None, 0

    def __init__(self, K: Array) -> None:
        self.table = K

    def fill(self, table: Array, rows: Array, columns: Array, out: Array) -> None:
        for span in even_slices(len(rows), 64):
            out[span, : len(columns)] = table[rows[span]].take(columns, axis=1)

    def product(self, rows: Array, centres: Array, weights: Array) -> Array:
        return held_product(self.table, rows, centres, weights)


class Computed:
    """Values that are too many to hold."""

    dtype, table = np.float64, None

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points = kernel, points

    def fill(self, table: None, rows: Array, columns: Array, out: Array) -> None:
        for span in even_slices(len(rows), OPAQUE_TILE):
            out[span, : len(columns)] = self.kernel(self.points[rows[span]], self.points[columns])

    def product(self, rows: Array, centres: Array, weights: Array) -> Array:
        return kernel_product(self.kernel, self.points[rows], self.points[centres], weights)

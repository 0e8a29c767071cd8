"""Whole Gaussian Gram matrices of one set of points at many γ, within a limit on memory."""

from __future__ import annotations

from typing import Any

import numpy as np

from svmlib.engine.program import LOOK_UP, Program
from svmlib.engine.tiles import StoredTiles, Tiles
from svmlib.kernels.points import Array, Points

CHEAP = 40  # multiplications, up to which a value in single precision is as quick as reading it


class GaussianGrams:
    """Holds up to ``most`` matrices at a time, in at most ``memory`` MB.

    Attributes
    ----------
    count : int
        How many it holds, which is 0 if not even one fits or if values are cheap to compute.
    size : float
        The MB that it uses, with the distances if it keeps them.
    """

    def __init__(self, X: Points, memory: float, most: int, in_double: bool) -> None:
        n, self.points, tiles = X.shape[0], X, Tiles(Program().squared_distance(1), X)
        room, self.rows = int(max(memory, 0) * 2**17) // n**2, np.arange(n)
        self.count = min(room, most) if in_double or tiles.cost > CHEAP or tiles.is_sparse else 0
        self.distances = None
        if self.count and room > most:
            self.distances = self._filled(tiles, np.empty((n, n)))
        self.matrices = [np.empty((n, n)) for _ in range(self.count)]
        self.size = (self.count + (self.distances is not None)) * n**2 / 2**17

    def of(self, gammas: Array) -> list[Any]:
        """A matrix for each of at most ``count`` γ, good until the next call; or None for each."""
        if not self.count:
            return [None] * len(gammas)
        return [
            self._filled(self._tiles(gamma), self.matrices[k]) for k, gamma in enumerate(gammas)
        ]

    def _tiles(self, gamma: float) -> Tiles:
        start = Program()
        if self.distances is None:
            return Tiles(start.exp(start.squared_distance(-gamma)), self.points)
        tiles = StoredTiles(self.distances)
        tiles.code = start.exp(Program((LOOK_UP, 1, 0)) * start.number(-gamma)).code
        return tiles

    def _filled(self, tiles: Tiles, out: Array) -> Array:
        tiles.fill(tiles.table, self.rows, self.rows, out)
        return out

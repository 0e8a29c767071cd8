"""Keeping the gradient g = p − Kc up to date on the points that are still in play."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from svmlib.dual.final_test import reopen, verdict
from svmlib.dual.general import Problems
from svmlib.dual.rows import Rows, subtract_rows
from svmlib.kernels.points import Array


class Gradient:
    """g for a c that the solver changes in place.

    Attributes
    ----------
    g : array of shape (n,)
        Up to date at ``active``, to within ``error[0]``.
    active : array
        The variables in play.
    """

    w: Any = None

    def __init__(self, problem: Problems, c: Array) -> None:
        self.problem, self.c, self.g = problem, c, problem.p.copy()
        self.active = self.everything = np.arange(len(c))
        self.error = np.full(1, np.nan)
        self._dropped: list[tuple[Array, Array]] = []  # some variables, and c when they left

    def resume(self, g: Array, error: float) -> None:
        """Take over g from another solver, or from a smaller box."""
        self.g[:], self.error[0] = g, error

    def use(self, tiles: Any) -> None:
        """Keep g with these tiles from now on, and compute it if it is not known."""
        self.tiles, self.errors = tiles, self.problem.source.errors(tiles)
        if np.isnan(self.error[0]):
            everything = self.everything
            self.g[:] = self.problem.p - self._product(tiles, everything, everything, self.c)
            self.error[0] = (np.abs(self.c) * self.errors[self.problem.rows]).sum()

    def start(self, tiles: Any) -> None:
        """The same, computing g afresh."""
        self.error[0] = np.nan
        self.use(tiles)

    def _product(self, tiles: Any, at: Array, centres: Array, weights: Array) -> Any:
        """K[at, centres] @ weights. Variables that share a point share its kernel values."""
        rows, used = self.problem.rows, np.flatnonzero(weights != 0)
        if not len(used) or not len(at):
            return 0.0
        at, centres, weights = rows[at], rows[centres[used]], weights[used]
        if len(rows) <= len(self.errors):
            return tiles.product(at, centres, weights)
        scores = np.zeros(len(self.errors))
        points = np.flatnonzero(np.bincount(at))
        scores[points] = tiles.product(points, centres, weights)
        return scores[at]

    def update(self, block: Array, K: Rows, before: Array, change: Array) -> None:
        """Follow c[block], which was ``before`` and has been moved by about ``change``."""
        if len(block) == len(self.c):  # all of K is at hand, so forget the errors of the past
            self.g[:], self.error[0], before = self.problem.p, 0.0, np.zeros(len(block))
        change, inside = self.c[block] - before, self.g[block]
        self.problem.source.run(subtract_rows, K, change, inside)
        self.g[block] = np.nan
        others = self.active[~np.isnan(self.g[self.active])]
        self.g[others] -= self._product(self.tiles, others, block, change)
        self.g[block] = inside
        self.error += (np.abs(change) * self.errors[self.problem.rows[block]]).sum()

    def drop(self, kept: Array, dropped: Array) -> None:
        self.active = kept
        self._dropped.append((dropped, self.c.copy()))

    def restore(self) -> None:
        """Bring back the dropped points, which need only the changes that they have missed."""
        for dropped, then in self._dropped:
            self.g[dropped] -= self._product(self.tiles, dropped, self.everything, self.c - then)
        self.active, self._dropped = self.everything, []

    def final_test(self, tol: float) -> tuple[float, float, float]:
        """The offset, the violation and the gap, once g is exact wherever it matters."""
        problem, source, c = self.problem, self.problem.source, self.c
        state = c, self.g, problem.p, problem.lower, problem.upper, problem.fixed_sum
        found = np.empty(len(c), np.int64)
        if len(at := found[: source.run(reopen, *state, self.error, float(tol), found)]):
            self.g[at] -= self._product(source.double, at, self.everything, c)
        return source.run(verdict, *state, self.error[0], float(tol))


class LinearGradient(Gradient):
    """With the linear kernel g follows from w, which is carried along.

    Small late corrections then reach w even if they are lost in the rounding of a huge c, so any
    scale of the data can be solved.
    """

    def __init__(self, problem: Problems, c: Array, w: Array | None = None) -> None:
        super().__init__(problem, c)
        source: Any = problem.source
        self.points = source.points[problem.rows]
        self.w = _times(self.points.T, c) + problem.start.sum() * source.origin if w is None else w

    def use(self, tiles: Any) -> None:
        self.tiles, self.error[0] = tiles, 0
        self.g[:] = self.problem.p - _times(self.points, self.w)

    def update(self, block: Array, K: Rows, before: Array, change: Array) -> None:
        self.w = self.w + _times(self.points[block].T, change)
        self.use(self.tiles)

    def drop(self, kept: Array, dropped: Array) -> None:
        self.active = kept


def _times(A: Any, x: Any) -> Array:
    """A @ x without BLAS, whose threads would compete with svmlib's."""
    return A @ x if sp.issparse(A) else np.einsum("ij,j->i", A, x)

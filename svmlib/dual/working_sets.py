"""Solving a large or ill-conditioned problem, one block of points at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from svmlib.dual import effort, limits
from svmlib.dual.block import solve_block
from svmlib.dual.choice import Survey, choose_block, survey
from svmlib.dual.general import Problems, Round
from svmlib.dual.gradient import Gradient, LinearGradient
from svmlib.dual.limits import DEFAULT_TOL, EPSILON, NO_LIMIT
from svmlib.dual.rows import Rows
from svmlib.dual.smo import snap
from svmlib.dual.sweeps import MAX_BLOCK
from svmlib.engine.tiles import aligned_array
from svmlib.kernels.points import Array
from svmlib.kernels.sources import FEW_ROWS, rows_that_fit

FIRST_BLOCK = 128
SHARE = 0.2  # of the violation, to which a block is solved while others wait
NEWCOMERS = 512  # the points that join the free ones in a block of a large problem
LARGE_BLOCK = 3000  # points, whose matrix costs so much that it pays to solve them further
WILD = 15  # times the violation at c = 0
SINGLE_SWEEPS = 5
MAX_SWEEPS = 50
CRAMPED = 8  # passes over the free points, without halving the violation, after which blocks grow
ROOMY = 100  # MB, up to which they may do so whatever ``cache_size`` is


class WorkingSets:
    """The solver's state on one problem.

    Each *round* solves a block of points and updates the gradient of those still in play. A
    *sweep* of rounds may work in single precision and drop points that look settled; then all
    the points are tested. The first sweep drops them boldly, since they are cheap to bring back.
    """

    def __init__(
        self, problem: Problems, tol: float, cache_size: float, max_steps: int = NO_LIMIT,
        on_round: Callable[[Round], None] | None = None,
    ) -> None:  # fmt: skip
        self.problem, self.tol, self.cache_size = problem, tol, cache_size
        self.max_steps, self.on_round = max_steps, on_round
        self.c, self.steps, self.dual_value = problem.start.copy(), 0, 0.0
        self.gradient = (LinearGradient if problem.is_linear else Gradient)(problem, self.c)
        # Whether rounding could ever come near tol, so that it must be watched.
        self.at_risk = bool(limits.worst_rounding(problem)[0] > min(tol, DEFAULT_TOL) / 1e3)
        self._memory, self._one_block = np.empty(0), FEW_ROWS  # so many points make one block
        self._mark, self._passes = np.inf, 0.0  # a violation, and the cramped work done since
        self._held: tuple[Array, Rows] | None = None

    @property
    def max_newton(self) -> int:
        return int(0.7 * rows_that_fit(self.cache_size))  # leaves room for the factor

    @property
    def max_block(self) -> int:
        is_single = self.gradient.tiles.dtype == np.float32
        return min(rows_that_fit(self.cache_size, 4) if is_single else self.max_newton, MAX_BLOCK)

    def start_at(self, c: Array, steps: int, w: Array | None = None) -> None:
        self.c[:], self.steps = c, steps
        if self.problem.is_linear:
            self.gradient = LinearGradient(self.problem, self.c, w)

    def start_from_smaller_box(self, solve: Callable[[Problems], WorkingSets]) -> None:
        """Use a smaller C first, if a linear problem's steps would otherwise drown in rounding.

        Once C is large, c/C hardly depends on it.
        """
        problem = self.problem
        if not (self.problem.is_linear and self.at_risk) or self.c.any():
            return
        excess = limits.rounding_error(problem, problem.upper - problem.lower) / DEFAULT_TOL
        if 1 < excess < np.inf:
            factor = 100 * excess
            smaller = replace(problem, lower=problem.lower / factor, upper=problem.upper / factor)
            found = solve(smaller)
            c, at_wall = found.c, (found.c != 0) & ~limits.is_free(smaller, found.c)
            factor = factor if at_wall.any() else 1.0
            wall = np.where(c == smaller.upper, problem.upper, problem.lower)
            c = np.where(at_wall, wall, factor * c)
            self.start_at(c, found.steps, factor * found.gradient.w)

    def solve(self, at_once: bool = False) -> WorkingSets:
        """Meet ``tol``, use up the steps or raise; then set ``b``, ``violation`` and ``gap``.

        ``at_once`` makes one block of all the points, in double precision, as far as memory allows.
        """
        problem, source = self.problem, self.problem.source
        self.start_from_smaller_box(
            lambda smaller: WorkingSets(smaller, self.tol, self.cache_size, self.max_steps).solve()
        )
        in_double = at_once and len(self.c) <= rows_that_fit(self.cache_size)
        is_single = not in_double and effort.precision(problem) == np.float32
        gradient, tiles = self.gradient, source.single if is_single else source.double
        gradient.use(tiles)
        if at_once:
            self._one_block = min(rows_that_fit(self.cache_size, 4 if is_single else 8), MAX_BLOCK)
        if self.on_round:
            self.dual_value = float((self.c * (problem.p + gradient.g)).sum()) / 2
        for sweep in range(MAX_SWEEPS):
            if sweep == SINGLE_SWEEPS and tiles.dtype != np.float64:
                gradient.start(source.double)
                self._held = None
            self._sweep(caution=2.0 ** (sweep - 1))
            gradient.restore()
            self.b, self.violation, self.gap = gradient.final_test(self.tol)
            self._record(self.violation)
            if self.violation <= self.tol or self.steps >= self.max_steps:
                if self.problem.is_linear and self.at_risk:
                    limits.check_determined(problem, self.c, self.tol)
                return self
        raise limits.beyond_precision(self.tol)

    def _sweep(self, caution: float) -> None:
        """Make rounds until the points in play meet the tolerance."""
        problem, gradient = self.problem, self.gradient
        # The violation at c = 0, within reason: f is near 1 even if p is 0 or has a wild entry.
        first = float(np.clip(np.ptp(problem.p), 1, 100))
        watch = limits.Watch(problem, self.c, self.tol, self.max_steps < NO_LIMIT, self.at_risk)
        previous, wild = np.inf, False
        while self.steps < self.max_steps:
            state = problem.source.run(
                survey, self.c, gradient.g, problem.lower, problem.upper, problem.fixed_sum,
                gradient.active, previous, caution,
            )  # fmt: skip
            violation = previous = state.violation
            self._record(violation)
            goal = max(0.8 * self.tol, 64 * EPSILON * (first / 2 + abs(state.b)))
            if violation <= goal and (self.steps or not violation):
                return
            watch.note(violation, is_wild := violation > WILD * first)
            if len(state.settled) > 0.1 * len(gradient.active):
                gradient.drop(state.unsettled.copy(), state.settled.copy())

            # While f is no better than at the start, the worst violators say little. With a huge
            # C it swings wildly, and then a block left half solved undoes the last one.
            wild = wild or is_wild
            block = self._choose(state, spread=wild or violation >= first)
            is_last = len(block) == len(gradient.active)
            share = 0 if is_last else SHARE / 4 if len(block) > LARGE_BLOCK else SHARE
            enough = share * (min(violation, first / 2) if wild else violation)
            if not self._improve(block, state.b, max(0.9 * goal, enough)) or is_last:
                return

    def _choose(self, state: Survey, spread: bool) -> Array:
        active, free, new = self.gradient.active, len(state.free), FIRST_BLOCK
        if self.c.any():
            new = max(min(len(self.c) // 6, NEWCOMERS), free // 2, FIRST_BLOCK)
        self._make_room(state)
        if len(active) <= self._one_block:
            return active
        g, limit, run = self.gradient.g, self.max_block, self.problem.source.run
        return run(choose_block, state, g, active, new, limit, bool(spread))

    def _make_room(self, state: Survey) -> None:
        """Let blocks outgrow a small cache, if it cannot hold the free points and the fit crawls.

        In an ill-conditioned problem they must move together, or each block undoes the last.
        """
        if state.violation < self._mark / 2:
            self._mark, self._passes = state.violation, 0.0
        elif len(state.free) > 0.75 * self.max_newton:
            self._passes += min(self.max_block / len(state.free), 1)
        if self._passes > CRAMPED and self.cache_size < ROOMY:
            self.cache_size, self._passes = min(2 * max(self.cache_size, 1), ROOMY), 0.0

    def _improve(self, block: Array, b: float, tol: float) -> bool:
        """Solve a block, and say whether anything moved."""
        problem, g, K = self.problem, self.gradient.g, self.rows_of(block)
        slope = g[block] - b
        change, steps = solve_block(
            problem, K, slope.copy(), *self.room(block), tol,
            max_steps=self.max_steps - self.steps, exact=effort.is_tiny(problem),
            newton=len(block) <= max(self.max_newton, FEW_ROWS) and not problem.source.is_noisy,
        )  # fmt: skip
        self.steps += steps
        self.move(block, K, change)
        self.dual_value += max(float(change @ (slope + g[block] - b)) / 2, 0)
        return bool(change.any())

    def rows_of(self, block: Array) -> Rows:
        """The block's Gram matrix, in memory that is used again for the next."""
        if self._held and np.array_equal(self._held[0], block):
            return self._held[1]
        tiles, rows, n = self.gradient.tiles, self.problem.rows[block], len(block)
        width, self._held = n + 32 - n % 32, None
        size = (n + 1) * width * np.dtype(tiles.dtype).itemsize // 8
        if len(self._memory) < size:
            del self._memory
            ample = min(size + size // 4, int(self.cache_size * 2**17))
            self._memory = aligned_array(max(size, ample), np.float64)
        values: Any = self._memory.view(tiles.dtype)[: (n + 1) * width]
        values[:width], matrix = 0, values[width:].reshape(n, width)
        tiles.fill(tiles.table, rows, rows, matrix)
        matrix[:, n:] = 0  # afterwards, so that the threads share the cost of fresh pages
        K = Rows(
            values, np.arange(1, n + 1) * width, width, self.problem.source.diagonal[rows], None
        )
        self._held = block, K
        return K

    def room(self, block: Array) -> tuple[Array, Array]:
        """How far each c of the block may fall and rise."""
        c = self.c[block]
        return self.problem.lower[block] - c, self.problem.upper[block] - c

    def move(self, block: Array, K: Rows, change: Array) -> None:
        """Add a change to the block, landing exactly on the walls that it reaches."""
        problem, before = self.problem, self.c[block]
        lower, upper = problem.lower[block], problem.upper[block]
        moved = np.where(change <= lower - before, lower, before + change)
        moved = np.where(change >= upper - before, upper, moved)
        harmless = self.tol / (10 * len(block) * problem.source.longest**2 + 1e-200)  # to a score
        problem.source.run(snap, moved, before, lower, upper, float(harmless))
        self.c[block] = moved
        self.gradient.update(block, K, before, change)
        if self.at_risk:
            limits.check_resolvable(problem, self.c, self.tol)

    def _record(self, violation: float) -> None:
        if self.on_round:
            self.on_round(Round(self.steps, self.dual_value, violation, len(self.gradient.active)))

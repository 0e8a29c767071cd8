"""Solving many problems in one call, each whole, and each in a series of growing boxes.

`SVC` has one box, and `SVCCV` one for each C. The engine compiles this as it stands.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.dual.final_test import reopen, standing, verdict
from svmlib.dual.rows import Rows, is_full, no_rows_yet, subtract_product, subtract_rows
from svmlib.dual.smo import smo, snap
from svmlib.dual.sweeps import copy
from svmlib.kernels.points import Array
from svmlib.kernels.values import Values

ATTEMPTS = 5  # each starts from a tested gradient, and gains up to five digits on the last


class Room(NamedTuple):
    """A problem's own arrays, each with an entry for every variable."""

    lower: Array
    upper: Array
    change: Array
    doubtful: Array


def solve_batch(
    chosen: Array, problems: Any, scales: Array, first: int, tiles: Any, memory: Array, tol: float,
    max_steps: Array, found: Any,
) -> None:  # fmt: skip
    """Solve the chosen `Problems`, with their boxes multiplied by each scale from the first on.

    A problem that runs out of steps or memory is left where it stands. ``found`` holds the arrays
    of `Solutions`, with a row for each scale. The loop uses the first of the ``tiles``, and the
    final test the second. These are plain tuples, which numba takes in sooner than named ones.
    """
    rows, _, _, _, _, edges = problems
    fast, exact = Values(*tiles[0]), Values(*tiles[1])
    for k in chosen:
        n = edges[k + 1] - edges[k]
        K = no_rows_yet(fast, rows[edges[k] : edges[k + 1]], memory)
        room = Room(np.empty(n), np.empty(n), np.empty(n), np.empty(n, np.int64))
        follow(problems, k, scales, first, K, fast, exact, room, tol, max_steps[k], found)


def follow(
    problems: Any, k: int, scales: Array, first: int, K: Rows, fast: Values, exact: Values,
    room: Room, tol: float, max_steps: int, found: Any,
) -> None:  # fmt: skip
    """Take problem k through the scales, with the same rows of K."""
    rows, p, lower, upper, fixed_sum, edges = problems
    c, offsets, violations, gaps, steps, g, errors = found
    span = slice(edges[k], edges[k + 1])
    lower, upper = lower[span], upper[span]
    for s in range(first, len(scales)):
        for t in range(len(lower)):
            room.lower[t], room.upper[t] = scales[s] * lower[t], scales[s] * upper[t]
        grow(problems, k, scales, s, found)
        offsets[s, k], violations[s, k], gaps[s, k], steps[s, k] = solve_one(
            c[s][span], g[s][span], errors[s][k:], rows[span], p[span], fixed_sum, K, fast, exact,
            room, tol, max_steps,
        )  # fmt: skip
        if not violations[s, k] <= tol:
            break


def solve_one(
    c: Array, g: Array, error: Array, rows: Array, p: Array, fixed_sum: bool, K: Rows, fast: Values,
    exact: Values, room: Room, tol: float, max_steps: int,
) -> tuple[float, float, float, int]:  # fmt: skip
    """Improve c and test it, in turns. Give the offset, the violation, the gap and the steps."""
    (lower, upper, change, at), steps, gap = room, 0, 0.0
    if np.isnan(error[0]):  # nothing is known of g yet
        for t in range(len(c)):
            at[t], g[t] = t, p[t]
        subtract_product(fast, rows, at, c, g)
        error[0] = error_of(fast, rows, c)
    b, violation = standing(c, g, lower, upper, fixed_sum)
    for _ in range(ATTEMPTS):
        copy(c, change)
        goal = max(0.9 * tol, 1e-5 * violation)
        steps += smo(K, c, g, lower, upper, fixed_sum, b, goal, max_steps - steps)
        snap(c, change, lower, upper, np.inf)
        for t in range(len(c)):
            change[t] = c[t] - change[t]
        subtract_rows(K, change, g)
        error[0] += error_of(fast, rows, change)
        if steps == max_steps or is_full(K):
            return b, np.inf, np.inf, steps
        count = reopen(c, g, p, lower, upper, fixed_sum, error, tol, at)
        if count:
            subtract_product(exact, rows, at[:count], c, g)
        b, violation, gap = verdict(c, g, p, lower, upper, fixed_sum, error[0], tol)
        if violation <= tol:
            break
    return b, violation, gap, steps


def error_of(values: Values, rows: Array, change: Array) -> float:
    """The most by which K @ change can be off."""
    error = 0.0
    for t in range(len(rows)):
        error += abs(change[t]) * values.errors[rows[t]]
    return error


def grow(problems: Any, k: int, scales: Array, s: int, found: Any) -> None:
    """Start problem k at scale number s from where it stands at the one before, if there is one.

    If most support vectors are at a wall they tend to stay there, so c grows with the box.
    """
    if not s:
        return
    _, p, lower, upper, _, edges = problems
    c, _, _, _, _, g, errors = found
    old, new, before, used, at_wall = scales[s - 1], scales[s], c[s - 1], 0, 0
    for t in range(edges[k], edges[k + 1]):
        c[s, t], g[s, t] = before[t], g[s - 1, t]
        if before[t] != 0:
            used += 1
            at_wall += before[t] == old * (lower[t] if before[t] < 0 else upper[t])
    ratio = new / old if 2 * at_wall > used else 1.0
    errors[s, k] = ratio * errors[s - 1, k]
    if ratio > 1:
        for t in range(edges[k], edges[k + 1]):
            wall = lower[t] if before[t] < 0 else upper[t]
            is_short = abs(before[t]) < abs(old * wall) and abs(ratio * before[t]) < abs(new * wall)
            c[s, t] = ratio * before[t] if is_short else new * wall
            g[s, t] = p[t] - ratio * (p[t] - g[s, t])

"""Which points stay in play, and which of them make the next block."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.dual.optimality import offset_and_violation, offset_bounds
from svmlib.kernels.points import Array

POOL = 3  # times as many of the worst violators as are taken


class Survey(NamedTuple):
    """The offset and violation among the points in play, and those points by kind."""

    b: float
    violation: float
    free: Array
    rising: Array  # at the lower wall
    falling: Array
    unsettled: Array  # all the above, in order
    settled: Array  # at a wall, and far from wanting to leave it


def survey(
    c: Array, g: Array, lower: Array, upper: Array, fixed_sum: bool, active: Array,
    previous: float, caution: float,
) -> Survey:  # fmt: skip
    """Sort the active points.

    One is settled if it is clear of b by ``caution`` times the violation, both as that is now and
    as it was in the ``previous`` round.
    """
    low, high = offset_bounds(c, g, lower, upper, active)
    b, violation = offset_and_violation(low, high, fixed_sum)
    lists, counts = np.empty((5, len(active)), np.int64), np.empty(5, np.int64)
    counts[0] = counts[1] = counts[2] = counts[3] = counts[4] = 0
    reach = caution * max(violation, previous)
    for t in active:
        rises = (c[t] < upper[t]) & (g[t] >= b - reach)
        falls = (c[t] > lower[t]) & (g[t] <= b + reach)
        is_free = (c[t] < upper[t]) & (c[t] > lower[t])
        kind = 0 if is_free else 1 if rises else 2 if falls else 4
        lists[kind, counts[kind]], lists[3, counts[3]] = t, t
        counts[kind] += 1
        counts[3] += kind != 4
    return Survey(
        b, violation, lists[0, : counts[0]], lists[1, : counts[1]], lists[2, : counts[2]],
        lists[3, : counts[3]], lists[4, : counts[4]],
    )  # fmt: skip


def choose_block(
    state: Survey, g: Array, active: Array, newcomers: int, limit: int, spread: bool
) -> Array:
    """A block of at most ``limit`` active points.

    It holds the free points and some bad violators of each sign. The very worst tend to be
    neighbours, so they are taken evenly from a larger pool, or with ``spread`` from all violators.
    """
    if len(active) <= limit and len(state.free) + newcomers >= 0.8 * len(active):
        return active
    newcomers = min(newcomers, max(limit - len(state.free), limit // 4))
    must_compete = len(state.free) + newcomers > limit  # the free points, for room
    half, pool = (limit // 2, 1) if must_compete else (newcomers // 2, len(g) if spread else POOL)
    is_chosen, candidates = np.empty(len(g), np.int64), np.empty(len(active), np.int64)
    urges = np.empty(len(active), np.float32)
    for t in active:
        is_chosen[t] = False
    for t in state.free:
        is_chosen[t] = not must_compete
    for sign in (1.0, -1.0):
        count = 0
        for t in state.rising if sign > 0 else state.falling:
            candidates[count], urges[count] = t, sign * (g[t] - state.b)
            count += 1
        for t in state.free[: len(state.free) * must_compete]:
            candidates[count], urges[count] = t, sign * (g[t] - state.b)
            count += (g[t] > state.b) == (sign > 0)
        take_evenly(candidates[:count], urges[:count], half, pool, is_chosen)
    count = 0
    for t in active:
        candidates[count] = t
        count += is_chosen[t]
    return candidates[:count]


def take_evenly(candidates: Array, urges: Array, most: int, pool: int, is_chosen: Array) -> None:
    """Mark the keenest candidate, and others from among about ``pool`` times as many."""
    if not len(urges):
        return
    worst, low, high = 0, urges[0], urges[0]
    for t in range(len(urges)):
        if urges[t] > high:
            worst, high = t, urges[t]
        low = min(low, urges[t])
    violators = count_from(urges, np.float32(1e-30))
    pooled = len(urges)
    size = min(max(violators, min(2 * violators + 32, most)), pool * most)
    for _ in range(30):  # bisection is quicker than sorting
        if pooled <= 1.05 * size:
            break
        middle = np.float32(low / 2 + high / 2)
        count = count_from(urges, middle)
        if count >= size:
            low, pooled = middle, count
        else:
            high = middle
    is_chosen[candidates[worst]], credit = True, 0
    for t in range(len(urges)):
        credit += min(size, most - 1) * (urges[t] >= low)
        if credit >= pooled and urges[t] >= low:
            is_chosen[candidates[t]], credit = True, credit - pooled


def count_from(values: Array, least: Any) -> int:
    return int(np.count_nonzero(values >= least))

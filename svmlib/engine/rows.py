"""The engine's loops for `dual/rows`, which compute kernel values from the points."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.dual import rows as plain
from svmlib.dual.rows import Rows
from svmlib.dual.sweeps import State
from svmlib.engine.jit import inner, replacing
from svmlib.engine.loops import add_sums, run
from svmlib.engine.panels import pack
from svmlib.engine.sweeps import LEAST_KEY, index_of, key
from svmlib.kernels.points import Array
from svmlib.kernels.values import Values


class Pending(NamedTuple):
    code: Array
    table: Any
    panel: Any
    held: Array  # ∞ for each row that need not be computed, and otherwise 0
    used: Array  # how much of `Rows.values` is taken; then room for four row numbers


@replacing(plain.no_rows_yet, allocates=True)
def no_rows_yet(values: Values, rows: Array, memory: Array) -> Rows:
    n = len(rows)
    points, starts, diagonal = np.empty(n + 1, np.int64), np.empty(n, np.int64), np.empty(n)
    for t in range(n):
        points[t], starts[t], diagonal[t] = rows[t], -1, values.diagonal[rows[t]]
    points[n] = rows[0]  # keeps a place for the 0 after each row
    panel = pack(values.table, points)
    held, used = np.empty(panel.width, np.float32), np.empty(5, np.int64)
    used[0] = panel.width
    for t in range(panel.width):
        memory[t], held[t] = 0, 0 if t < n else np.inf
    pending = Pending(values.code, values.table, panel, held, used)
    return Rows(memory, starts, panel.width, diagonal, pending)


@replacing(plain.is_full)
def is_full(K: Rows) -> bool:
    return _needed(K.pending, K.width) > len(K.values)


@inner
def _needed(pending: Pending | None, width: int) -> int:
    if pending is None:
        return 0
    return pending.used[0] + 4 * (1 + len(pending.code)) * width


@replacing(plain.fetch)
def fetch(K: Rows, pending: Pending | None, state: State, i: int, b: float) -> None:
    """Four rows cost little more than one, so add the worst violator in each third of K."""
    if pending is None:  # all rows are held; saying so spares numba the rest
        return
    rows, four, held, used = pending.panel.rows, pending.used[1:], pending.held, pending.used
    count = _choose_four(state, held, i, b, four)
    points = rows[four[0]], rows[four[1]], rows[four[2]], rows[four[3]]
    run(pending.code, pending.table, points, pending.panel, K.values[used[0] :])
    for r in range(count):
        K.starts[four[r]], K.values[used[0] + len(K.starts)] = used[0], 0
        used[0] += K.width


@inner
def _choose_four(state: State, held: Array, i: int, b: float, four: Array) -> int:
    four[0] = four[1] = four[2] = four[3] = i
    held[i], level, count = np.inf, state.g.dtype.type(b), 1
    third = (len(held) + 47) // 48 * 16
    for first in range(0, len(held), third):
        g, done, best = state.g[first : first + third], held[first:], LEAST_KEY
        no_rise, no_fall = state.no_rise[first:], state.no_fall[first:]
        for k in range(len(g)):
            excess = np.float32(g[k] - level)
            best = max(best, key(max(excess - no_rise[k], -excess - no_fall[k]) - done[k], k))
        if not done[index_of(best)]:
            four[count], done[index_of(best)] = first + index_of(best), np.inf
            count += 1
    return count


@replacing(plain.subtract_rows)
def subtract_rows(K: Rows, change: Array, g: Array) -> None:
    for i in range(len(change)):
        if change[i] != 0:
            row, amount = K.values[K.starts[i] :], change[i]
            for k in range(len(g)):
                g[k] -= amount * row[k]


@replacing(plain.subtract_product, allocates=True)
def subtract_product(values: Values, rows: Array, at: Array, c: Array, g: Array) -> None:
    centres, weights, count = np.empty(len(c), np.int64), np.empty((len(c), 1)), 0
    for t in range(len(c)):
        centres[count], weights[count, 0] = rows[t], c[t]
        count += c[t] != 0
    if not count:
        return
    targets, sums = np.empty(len(at), np.int64), np.empty((1, len(at)))
    for t in range(len(at)):
        targets[t], sums[0, t] = rows[at[t]], 0
    group, Z = np.empty((2, 1), np.int64), values.table  # there is one group, with one output
    group[0, 0], group[1, 0] = count, 0
    add_sums(values.code, Z, targets, Z, centres, weights, group[0], group[1:], values.chunk, sums)
    for t in range(len(at)):
        g[at[t]] -= sums[0, t]

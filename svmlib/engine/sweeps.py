"""The engine's loops for `dual/sweeps`.

An argmax vectorises as the maximum of integer *keys*, which hold both a value and its index.
numba widens each integer operation to 64 bits, which would halve the lanes; hence all the casts.
"""

from typing import Any

import numpy as np

from svmlib.dual import sweeps
from svmlib.dual.sweeps import MAX_BLOCK, State
from svmlib.engine.jit import by_type, inner, replacing
from svmlib.engine.panels import aligned
from svmlib.kernels.points import Array

LEAST_KEY = np.int32(-(2**31))
IN_ORDER = {"contract", "nsz"}  # sums in single precision must round as NumPy's do


@inner
def _with_index(bits: np.int32, index: int) -> np.int32:
    return np.int32(np.int32(bits | np.int32(MAX_BLOCK)) ^ np.int32(index))


@inner
def key(value: float, index: int) -> np.int32:
    """An integer that sorts as the value does, to three digits, and then against the index."""
    bits = np.float32(value).view(np.int32)
    return _with_index(np.int32(bits ^ np.int32(2**31 - 1)) if bits < 0 else bits, index)


@inner
def ratio_key(top: Any, bottom: Any, index: int) -> np.int32:
    """A key for top/bottom ≥ 0, to within a tenth."""
    bits = np.int32(np.float32(top).view(np.int32) - np.float32(bottom).view(np.int32))
    return _with_index(bits, index)


@inner
def index_of(key: np.int32) -> int:
    return int(~key & MAX_BLOCK)


@replacing(sweeps.new_state, allocates=True)
def new_state(
    zeros: Array, diagonal: Array, c: Array, g: Array, b: float, lower: Array, upper: Array
) -> State:
    n, width = len(c), len(zeros)
    double, real = np.empty(3 * width), aligned(width, zeros)
    single = aligned(5 * width, np.empty(0, np.float32))
    state = State(
        double[:width], double[width : 2 * width], double[2 * width :], real,
        single[:width], single[width : 2 * width], single[2 * width : 3 * width],
        single[3 * width : 4 * width], single[4 * width :],
    )  # fmt: skip
    for k in range(n):
        state.c[k], state.lower[k], state.upper[k] = c[k], lower[k], upper[k]
        state.g[k], state.diagonal[k] = g[k] - b, diagonal[k]
        state.no_rise[k] = 0 if c[k] < upper[k] else np.inf
        state.no_fall[k] = 0 if c[k] > lower[k] else np.inf
    for k in range(n, width):
        state.c[k] = state.lower[k] = state.upper[k] = 0
        state.g[k] = state.diagonal[k] = 0
        state.no_rise[k] = state.no_fall[k] = np.inf
    return state


@replacing(sweeps.update_and_find_steepest, fastmath=IN_ORDER)
def update_and_find_steepest(state: State, t: float, K_i: Array, K_j: Array, level: float) -> int:
    g, height, best = state.g, state.height, LEAST_KEY
    length, near = g.dtype.type(t), g.dtype.type(level)
    for k in range(len(g)):
        g[k] -= length * (K_i[k] - K_j[k])
        height[k] = g[k] - near
    for k in range(len(g)):  # in one loop with doubles, this would have half the lanes
        best = max(best, key(height[k] - state.no_rise[k], k))
    return index_of(best)


def _rounded(row: Array, room: Array) -> Array:
    sweeps.copy(row, room)
    return room


_in_single = by_type(lambda row: _rounded if row.dtype.bitwidth == 64 else lambda row, room: row)


@replacing(sweeps.find_partners, fastmath=IN_ORDER)
def find_partners(state: State, i: int, K_i: Array) -> tuple[int, int]:
    height, row, single = state.height, _in_single(K_i, state.row), np.float32
    top, own, best, steepest = height[i], row[i], LEAST_KEY, LEAST_KEY
    flat = single(1e-7) * abs(own) + single(1e-30)
    for k in range(len(height)):
        slope = max(top - height[k] - state.no_fall[k], single(0))
        curvature = max(own + state.diagonal[k] - single(2) * row[k], flat)
        best = max(best, ratio_key(slope * slope, curvature, k))
        steepest = max(steepest, ratio_key(slope, 1, k))
    return index_of(best), index_of(steepest)


@replacing(sweeps.copy)
def copy(source: Array, target: Array) -> None:
    for t in range(len(source)):  # a slice's assignment takes seconds to compile
        target[t] = source[t]

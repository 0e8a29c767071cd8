"""The sweeps over all points that SMO makes at each step, in NumPy.

The engine has its own loop for each function here. To vectorise, it compares numbers by their
first three digits, and of equals takes the first. These do the same, so as to take the same steps.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svmlib.kernels.points import Array

INDEX_BITS = 13  # the last bits of a single-precision number, where the engine keeps an index
MAX_BLOCK = 2**INDEX_BITS - 1  # the most variables that one loop can choose among


class State(NamedTuple):
    """The variables as SMO holds them: padded, as the rows of K are, with some that cannot move."""

    c: Array
    lower: Array
    upper: Array
    g: Array  # in the precision of K, and less the offset, which would cost digits
    no_rise: Array  # ∞ where c is at its upper wall, and otherwise 0
    no_fall: Array
    diagonal: Array
    height: Array  # g less a level near its top, where single precision is enough to compare it
    row: Array  # room for a row of K in single precision


def new_state(
    zeros: Array, diagonal: Array, c: Array, g: Array, b: float, lower: Array, upper: Array
) -> State:
    """The state for rows of K that have the length and the precision of ``zeros``."""
    padded = np.zeros((5, len(zeros)))
    padded[:, : len(c)] = c, lower, upper, g - b, diagonal
    c, lower, upper, g, diagonal = padded
    no_rise, no_fall = np.where([c < upper, c > lower], 0, np.inf)
    return State(c, lower, upper, g, *np.array([no_rise, no_fall, diagonal, g, g], np.float32))


def update_and_find_steepest(state: State, t: float, K_i: Array, K_j: Array, level: float) -> int:
    """Bring g up to date, and find where it is largest among the points that can rise."""
    g = state.g
    g -= t * (K_i - K_j)
    state.height[:] = g - level  # three digits go furthest near 0
    heights = state.height - state.no_rise
    return int((heights.view(np.int32) & ~MAX_BLOCK).view(np.float32).argmax())


def find_partners(state: State, i: int, K_i: Array) -> tuple[int, int]:
    """Of the points that can fall, that with the largest slope²/curvature, and the steepest."""
    slope = np.maximum(state.height[i] - state.height - state.no_fall, 0)
    single = K_i.astype(np.float32)
    flat = 1e-7 * abs(single[i]) + 1e-30
    curvature = np.maximum(single[i] + state.diagonal - 2 * single, flat)
    # A number's bits are nearly its logarithm, which spares a division.
    gain = (slope * slope).view(np.int32) - curvature.view(np.int32)
    return int((gain >> INDEX_BITS).argmax()), int((slope.view(np.int32) >> INDEX_BITS).argmax())


def copy(source: Array, target: Array) -> None:
    target[:] = source

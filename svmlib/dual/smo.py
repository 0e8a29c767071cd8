"""The one loop: sequential minimal optimisation, as in chapter 9.

Each step raises the cᵢ of steepest slope, and lowers by as much the cⱼ that gains most (Fan, Chen
and Lin, 2005). This is plain Python, which the engine compiles as it stands.
"""

from __future__ import annotations

import numpy as np

from svmlib.dual.rows import Rows, is_full, row
from svmlib.dual.sweeps import State, copy, find_partners, new_state, update_and_find_steepest
from svmlib.kernels.points import Array

COARSE = 50  # times tol from their level, the sweep for the steepest point errs by tol/10


def smo(
    K: Rows, c: Array, g: Array, lower: Array, upper: Array, fixed_sum: bool, b: float,
    tol: float, max_steps: int,
) -> int:  # fmt: skip
    """Improve c, with gradient g and offset b, until the violation is ``tol``; count the steps."""
    n, state = len(c), new_state(K.values[: K.width], K.diagonal, c, g, b, lower, upper)
    if not fixed_sum:  # a spare variable, with no walls, takes up what the others do not balance
        state.lower[n], state.upper[n] = -np.inf, np.inf
        state.no_rise[n] = state.no_fall[n] = 0
    steps = loop(K, state, tol, max_steps)
    copy(state.c[:n], c)
    return steps


def loop(K: Rows, state: State, tol: float, max_steps: int) -> int:
    """Take steps until no pair violates the conditions by more than ``tol``."""
    steps, t, g_i, b = 0, 0.0, 0.0, 0.0
    K_i = K_j = K.values[: K.width]  # zeros
    while steps < max_steps and not is_full(K):
        level = g_i + tol  # slopes are compared to three digits, from here
        i = update_and_find_steepest(state, t, K_i, K_j, level)
        if state.no_rise[i]:
            break
        g_i, K_i = state.g[i], K.values[row(K, state, i, b)]
        j, violation = partner(state, i, K_i)
        b = g_i - violation / 2
        if violation > tol:
            K_j = K.values[row(K, state, j, b)]
            t = step(state, i, j, K_i, K_j)
            steps += 1
        elif abs(g_i - level) > COARSE * tol:
            t = 0.0  # so far from the level, i may not be the steepest: look again
        else:
            break
    return steps


def partner(state: State, i: int, K_i: Array) -> tuple[int, float]:
    """The j that can fall with the largest slope²/curvature, and the violation."""
    best, steepest = find_partners(state, i, K_i)
    for j in (best, steepest):  # the second, if the gains are beyond single precision
        if not state.no_fall[j] and state.g[j] < state.g[i]:
            return j, np.float64(state.g[i]) - state.g[steepest]
    return best, 0.0


def step(state: State, i: int, j: int, K_i: Array, K_j: Array) -> float:
    """Move t from cⱼ to cᵢ: to the top of the parabola, or onto the first wall."""
    c, lower, upper = state.c, state.lower, state.upper
    slope = np.float64(state.g[i]) - state.g[j]
    both = np.float64(K_i[i]) + K_j[j]
    flat = np.finfo(K_i.dtype).eps * abs(both) + 1e-150  # 0, to within rounding
    curvature = max(both - 2.0 * K_j[i], flat)
    rise, fall = upper[i] - c[i], c[j] - lower[j]
    t = min(slope / curvature, rise, fall)
    c[i] = upper[i] if t == rise else min(c[i] + t, upper[i])
    c[j] = lower[j] if t == fall else max(c[j] - t, lower[j])
    for k in (i, j):
        state.no_rise[k] = 0 if c[k] < upper[k] else np.inf
        state.no_fall[k] = 0 if c[k] > lower[k] else np.inf
    return t


def snap(c: Array, before: Array, lower: Array, upper: Array, harmless: float) -> None:
    """Put on its wall each c that rounding left just short of it, by no more than ``harmless``.

    Such a point would count as free, and fix the offset.
    """
    near = 0.0
    for value in c:
        near = max(near, 1e-11 * abs(value))
    for t in range(len(c)):
        if c[t] != before[t]:
            wall = lower[t] if c[t] - lower[t] < upper[t] - c[t] else upper[t]
            if abs(c[t] - wall) <= min(near, harmless, 1e-11 * (upper[t] - lower[t])):
                c[t] = wall

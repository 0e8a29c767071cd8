"""Kernel values in compiled code: four rows at a time, a matrix of them, or their products."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from svmlib.engine.jit import allocating, by_type, compiled, inner
from svmlib.engine.lanes import BYTES, load, repeated, store
from svmlib.engine.panels import aligned, four_from, four_rows, pack
from svmlib.engine.program import ADD, EXP, LOOK_UP, NUMBER, POWER
from svmlib.kernels.points import Array

# The Taylor series of 2ʳ, highest power first, long enough for |r| ≤ ½ in each precision.
_DOUBLE_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
_SINGLE_SERIES = tuple(np.float32(term) for term in _DOUBLE_SERIES[-7:])
MIRRORED = 64  # rows at a time, so that each copy fills whole cache lines
_LOG2_E = 1 / math.log(2)


def _exp_double(values: Array) -> None:
    """exp of values ≤ 0 in place, as 2ᵏ 2ʳ. NaN comes from ∞ − ∞ in a distance, and gives 0."""
    for t in range(len(values)):
        power = values[t] * _LOG2_E
        power = min(power if power > -1023.0 else -1023.0, 0.0)
        whole, series = np.rint(power), 0.0
        for term in _DOUBLE_SERIES:
            series = series * (power - whole) + term
        values[t] = series * np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)


def _exp_single(values: Array) -> None:
    """The same in single precision, where it never goes below 2⁻⁶⁰ so as to avoid subnormals."""
    for t in range(len(values)):
        power = values[t] * np.float32(_LOG2_E)
        power = min(power if power > np.float32(-60) else np.float32(-60), np.float32(0))
        whole, series = np.rint(power), np.float32(0)
        for term in _SINGLE_SERIES:
            series = series * (power - whole) + term
        values[t] = series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


_exp = by_type(lambda values: _exp_double if values.dtype.bitwidth == 64 else _exp_single)


@inner
def run(code: Array, X: Any, four: Any, panel: Any, stack: Array) -> None:
    """Write the kernel's values of four rows of X with a panel at the start of ``stack``.

    The stack needs room for four rows for each instruction.
    """
    real, size, top = stack.dtype.type, 4 * panel.width, 0
    for line in range(len(code)):
        name, first, second = code[line, 0], real(code[line, 1]), real(code[line, 2])
        top += size if name <= LOOK_UP else 0 if name <= POWER else -size
        values = stack[top - size : top]
        if name == EXP:
            _exp(values)
        elif NUMBER < name <= LOOK_UP:
            four_rows(X, four, panel, name, first, second, values)
        else:
            for t in range(top - size, top, BYTES // stack.itemsize):
                if name == NUMBER:
                    value = repeated(first)
                elif name == POWER:  # by repeated squaring, which is many times faster than pow
                    value, square, degree = repeated(real(1)), load(stack, t), int(first)
                    while degree:
                        value = value * square if degree & 1 else value
                        square, degree = square * square, degree >> 1
                else:
                    left, right = load(stack, t), load(stack, t + size)
                    value = left + right if name == ADD else left * right
                store(stack, t, value)


@compiled
def fill(
    code: Array, X: Any, rows: Array, Z: Any, columns: Array, start: int, end: int,
    mirror: bool, out: Array,
) -> None:  # fmt: skip
    """Set columns start to end of ``out`` to those of K(X[rows], Z[columns]).

    With ``mirror`` the matrix is symmetric: leave out the rows before ``start``, and set the
    same rows of ``out`` as well.
    """
    panel = pack(Z, columns[start:end])
    width, top = panel.width, start if mirror else 0
    stack = aligned(4 * width * len(code), panel.values)
    for first in range(top, len(rows), 4):
        run(code, X, four_from(rows, first, len(rows)), panel, stack)
        count = min(4, len(rows) - first)
        for r in range(count):
            row, values = out[first + r][start:end], stack[r * width :]
            for t in range(len(row)):
                row[t] = values[t]
        done = first + count
        if mirror and (done - top >= MIRRORED or done == len(rows)):
            _mirror(out, top, done, start, end)
            top = done


@inner
def _mirror(out: Array, top: int, bottom: int, start: int, end: int) -> None:
    for t in range(np.uint64(start), np.uint64(end)):
        for r in range(np.uint64(top), np.uint64(bottom)):
            out[t, r] = out[r, t]


@allocating
def add_sums(
    code: Array, X: Any, rows: Array, Z: Any, centres: Array, weights: Array, ends: Array,
    outputs: Array, chunk: int, out: Array,
) -> None:  # fmt: skip
    """Add Σⱼ weights[j, q] k(X[rows[t]], Z[centres[j]]) to out[outputs[group, q], t].

    The sum is over each group of centres, which runs up to ends[group]. It is kept in double
    precision. The rows are taken ``chunk`` at a time, so that their panel stays in the cache.
    """
    for start in range(0, len(rows), chunk):
        panel = pack(X, rows[start : start + chunk])
        stack = aligned(4 * panel.width * len(code), panel.values)
        for group in range(len(ends)):
            for first in range(ends[group - 1] if group else 0, ends[group], 4):
                run(code, Z, four_from(centres, first, ends[group]), panel, stack)
                _add_four(stack, panel, weights, first, ends[group], outputs, group, out, start)


@inner
def _add_four(
    K: Array, panel: Any, weights: Array, first: int, end: int, outputs: Array, group: int,
    out: Array, start: int,
) -> None:  # fmt: skip
    width, count = panel.width, len(panel.rows)
    real, K1, K2, K3 = K.dtype.type, K[width:], K[2 * width :], K[3 * width :]
    for q in range(weights.shape[1]):
        w0 = real(weights[first, q])
        w1 = real(weights[first + 1, q] if first + 1 < end else 0.0)
        w2 = real(weights[first + 2, q] if first + 2 < end else 0.0)
        w3 = real(weights[first + 3, q] if first + 3 < end else 0.0)
        if w0 != 0 or w1 != 0 or w2 != 0 or w3 != 0:
            sums = out[outputs[group, q]][start:]
            for t in range(count):
                sums[t] += w0 * K[t] + w1 * K1[t] + w2 * K2[t] + w3 * K3[t]


add_sums_from_python = compiled(add_sums)


@compiled
def packed(Z: Any, rows: Array) -> Any:
    return pack(Z, rows)


@compiled
def with_panel(code: Array, X: Any, rows: Array, panel: Any) -> Array:
    """The kernel's values of up to four rows of X with a panel, one padded row after another."""
    stack = aligned(4 * panel.width * len(code), panel.values)
    run(code, X, four_from(rows, 0, len(rows)), panel, stack)
    return stack[: len(rows) * panel.width]


@compiled
def to_single(X: Array, origin: Array, scale: float, out: Array) -> None:
    """out = scale (X − origin), rounded only at the end."""
    for row in range(X.shape[0]):
        for column in range(X.shape[1]):
            out[row, column] = (X[row, column] - origin[column]) * scale

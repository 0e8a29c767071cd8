"""The final test, in double precision wherever rounding could change its outcome.

A solver calls `reopen`, subtracts Kc in double precision where that says, and takes the `verdict`.
"""

from __future__ import annotations

from svmlib.dual.optimality import duality_gap, offset_and_violation, offset_bounds
from svmlib.kernels.points import Array

NEGLIGIBLE = 1e-6  # an error in g, as a share of tol, that is added to the violation instead


def standing(
    c: Array, g: Array, lower: Array, upper: Array, fixed_sum: bool
) -> tuple[float, float]:
    """The offset and the violation."""
    low, high = offset_bounds(c, g, lower, upper, range(len(c)))
    return offset_and_violation(low, high, fixed_sum)


def reopen(
    c: Array, g: Array, p: Array, lower: Array, upper: Array, fixed_sum: bool, error: Array,
    tol: float, found: Array,
) -> int:  # fmt: skip
    """List and count the points that need an exact g, if each may be off by error[0].

    There g is put back to p. The others are at a wall and clear of the interval of offsets,
    whatever their error. So they have no part in the violation, the offset or the gap.
    """
    if error[0] <= NEGLIGIBLE * tol:
        return 0
    low, high = offset_bounds(c, g, lower, upper, range(len(c)))
    least, most = (min(low, high), max(low, high)) if fixed_sum else (0.0, 0.0)
    count, doubt = 0, 2 * error[0]
    for t in range(len(c)):
        found[count] = t
        count += ((c[t] < upper[t]) & (g[t] >= least - doubt)) | (
            (c[t] > lower[t]) & (g[t] <= most + doubt)
        )
    if 2 * count > len(c):  # all of them cost little more, and make later tests cheap
        count, error[0] = len(c), 0
    for k in range(count):
        t = k if count == len(c) else found[k]
        found[k], g[t] = t, p[t]
    return count


def verdict(
    c: Array, g: Array, p: Array, lower: Array, upper: Array, fixed_sum: bool, error: float,
    tol: float,
) -> tuple[float, float, float]:  # fmt: skip
    """The offset, the violation and the duality gap."""
    b, violation = standing(c, g, lower, upper, fixed_sum)
    unmended = 2 * error if error <= NEGLIGIBLE * tol else 0.0
    return b, violation + unmended, duality_gap(c, g, p, lower, upper, b)

"""How to go about a problem: whole or not, in what precision, with what patience, how exactly."""

from __future__ import annotations

from typing import Any

import numpy as np

from svmlib.dual.general import Problems
from svmlib.dual.limits import EPSILON, worst_rounding
from svmlib.dual.sweeps import MAX_BLOCK
from svmlib.engine.threads import thread_count
from svmlib.kernels.points import Array

EXACT_SIZE = 100  # on so few points a problem is solved to rounding error, whatever tol is
# SMO's steps for each variable before Newton steps are tried, by the bytes of a kernel value.
# Single precision means a moderate C, for which SMO usually does. A block gets at least 4.
PATIENCE = {4: 28, 8: 2}
# The multiplications in one row of K past which working sets are faster, since the points outgrow
# the processor's cache. They compute more values, but four threads that share them win sooner.
ROW_WORK, SHARED_ROW_WORK = 5 * 10**6, 7 * 10**5


def is_tiny(problems: Problems) -> bool:
    return problems.are_few and problems.source.points.shape[0] <= EXACT_SIZE


def is_plain(problems: Problems, tol: float) -> Array:
    """Which problems SMO's loop can take as they are, with no care for rounding."""
    is_moved = problems.is_linear and problems.start.any()  # its origin changes p
    can_start = problems.source.gives_rows and not is_tiny(problems) and not is_moved
    return (worst_rounding(problems) < tol / 100) & can_start


def most_whole(problems: Problems) -> int:
    """The most variables that are best solved in one loop, and not by working sets."""
    source = problems.source
    if source.is_small:
        return MAX_BLOCK
    can_share = len(problems) == 1 and thread_count() >= 4
    return min((SHARED_ROW_WORK if can_share else ROW_WORK) // source.cost, MAX_BLOCK)


def single_reach(problems: Problems) -> float:
    """By what factor the boxes may grow before single precision leaves the scores far out."""
    source, norm = problems.source, float(problems.largest_norms.max())
    if source.is_small or not norm < 1e6 or source.single is None:
        return 0.0
    return min(1e6, 0.1 / source.single.typical_error) / (norm or EPSILON)


def precision(problems: Problems) -> Any:
    return np.float32 if single_reach(problems) > 1 else np.float64


def patience(problems: Problems) -> int:
    """`PATIENCE` for whole problems, which may have double precision even if C is moderate."""
    kernel = problems.source.kernel
    is_gaussian = not kernel.is_opaque and kernel.program.gamma
    return PATIENCE[4 if is_gaussian and problems.largest_norms.max() < 5e5 else 8]

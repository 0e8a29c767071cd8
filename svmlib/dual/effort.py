"""How much to spend on a problem: its precision, its steps, and whether to solve it exactly."""

from __future__ import annotations

from typing import Any

import numpy as np

from svmlib.dual.general import Problems
from svmlib.dual.limits import EPSILON

EXACT_SIZE = 100  # on so few points a problem is solved to rounding error, whatever tol is
# SMO's steps for each variable before Newton steps are tried, by the bytes of a kernel value.
# Single precision means a moderate C, for which SMO usually does.
PATIENCE = {4: 28, 8: 4}


def is_tiny(problems: Problems) -> bool:
    return problems.are_few and problems.source.points.shape[0] <= EXACT_SIZE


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

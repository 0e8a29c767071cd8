"""The same problems at several values of C, each started from the last."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from svmlib.dual import effort, limits
from svmlib.dual.batch import grow
from svmlib.dual.batching import solve_whole
from svmlib.dual.general import Problems, Solutions
from svmlib.dual.solve import finish
from svmlib.kernels.points import Array

WHOLE = 32  # variables for each multiplication in a kernel value, past which blocks are faster
FEW_STEPS = 2  # for each variable, in which a larger problem is still solved faster whole
SPARE_STEPS = 10_000  # that take as long as handing a problem over to working sets
NEARLY_EXACT = 1e-8  # the tolerance on the few points that `solve` would solve to rounding error


def solve_path(problems: Problems, scales: Array, tol: float, cache_size: float) -> Solutions:
    """Solve SVM duals, with their box multiplied by each of some rising scales.

    Each array of the answer has a row for each scale. A scale that is beyond double precision is
    left with a violation above ``tol``.
    """
    source, sizes = problems.source, problems.sizes
    found = Solutions.unsolved(problems, len(scales))
    safe = np.count_nonzero(scales * limits.worst_rounding(problems).max() < tol / 100)
    rough = min(np.count_nonzero(scales < effort.single_reach(problems)), safe)
    fits = sizes <= effort.most_whole(problems)
    is_short = source.is_small | (sizes <= WHOLE * source.cost)
    steps = np.where(is_short, effort.PATIENCE[4] * sizes + SPARE_STEPS, FEW_STEPS * sizes)
    for row, scale in enumerate(scales):
        if (found.violation[row] <= tol).all():
            continue
        if row < safe and source.gives_rows:
            dtype, end = (np.float32, rough) if row < rough else (np.float64, safe)
            is_new = np.isnan(found.error[row]) & fits & (is_short | (row == 0))
            solve_whole(
                problems, np.flatnonzero(is_new), scales[:end], row, found, dtype=dtype,
                cache_size=cache_size, max_steps=steps,
                tol=min(tol, NEARLY_EXACT) if effort.is_tiny(problems) else tol,
            )  # fmt: skip
        for k in np.flatnonzero(np.isnan(found.error[row])):
            source.run(grow, problems.arrays, k, scales, row, found.arrays)
        scaled = replace(problems, lower=scale * problems.lower, upper=scale * problems.upper)
        with suppress(limits.PrecisionError):
            finish(scaled, found.at(row), tol, cache_size)
    return found

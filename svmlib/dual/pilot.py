"""Whether to compute the whole Gram matrix at the start, judged by solving a small sample.

SMO computes the rows of the support vectors, on one thread for each problem. If those are most of
the rows, the whole matrix is cheaper: by symmetry it takes half the values, which threads share.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svmlib.dual.batching import solve_whole
from svmlib.dual.general import Problems, Solutions
from svmlib.kernels.sources import Source, rows_that_fit

STRIDE, FEWEST = 8, 64  # the sample has one variable in so many, but no fewer variables than this
HOLDING, READING = 40, 30  # the work of storing a value and of looking it up, in multiplications
WORTH_ASKING = 10**8  # multiplications, below which the sample would cost more than it could save


def needs_most_values(problems: Problems, cache_size: float) -> bool:
    source, sizes, n = problems.source, problems.sizes, problems.source.points.shape[0]
    if source.kind == "stored" or source.cost <= READING or n > rows_that_fit(cache_size, 4):
        return False
    whole, is_alone = n * n * (source.cost / 2 + HOLDING), len(problems) == 1
    by_rows = float(sizes @ sizes) * (source.cost - READING) * (2 if is_alone else 1)
    if by_rows < max(1.5 * whole, WORTH_ASKING):
        return False
    sample = problems.part(np.arange(0, sizes[0], np.clip(sizes[0] // FEWEST, 1, STRIDE)))
    own = Source(source.kernel, source.points[sample.rows], np.inf)  # which needs no compiling
    sample = replace(sample, source=own, rows=np.arange(len(sample.rows)))
    found = Solutions.unsolved(sample)
    solve_whole(
        sample, np.arange(1), np.ones(1), 0, found, tol=0.1, max_steps=4 * sample.sizes,
        dtype=np.float64, cache_size=cache_size,
    )  # fmt: skip
    # The share of support vectors falls as points are added, unless it is near 1.
    return bool(np.mean(found.c != sample.start) ** 2 * by_rows > whole)

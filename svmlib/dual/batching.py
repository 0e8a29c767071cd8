"""Calling `batch.solve_batch`: in NumPy or in the engine, in threads, and with its memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from svmlib.dual.batch import solve_batch
from svmlib.dual.general import Problems, Solutions
from svmlib.engine import switch
from svmlib.engine.threads import checkpoint, parallel_map, thread_count
from svmlib.engine.tiles import TASK_WORK, THREAD_WORK, aligned_array
from svmlib.kernels.points import Array
from svmlib.kernels.sources import Source

ROW_MEMORY = 2**21  # bytes of rows for each multiplication in a value, past which blocks are faster


def batch_job(source: Source, dtype: Any) -> str:
    return f"batch-{source.kind}-{np.dtype(dtype).char}"


def solve_whole(
    problems: Problems, chosen: Array, scales: Array, first: int, found: Solutions, *, tol: float,
    max_steps: Array, dtype: Any, cache_size: float,
    on_solved: Callable[[int], object] = lambda count: None,
) -> None:  # fmt: skip
    """Run `solve_batch`, with the rows of K in this precision."""
    if not len(chosen):
        return
    source, job = problems.source, batch_job(problems.source, dtype)
    n, threads, count = int(problems.sizes[chosen].max()), 1, len(chosen)
    if source.in_engine(job):  # else one at a time, since it may soon pay to move
        if count > 1 and count * n * 100 * source.cost > THREAD_WORK:
            threads = min(thread_count(), source.most_threads(n, cache_size))
        work = count * len(scales) * n * n * (source.cost + 100)
        count = min(max(8 * threads if threads > 1 else 1, work // TASK_WORK), count)
    idle: list[Array] = []  # memory to use again, for fresh pages are slow

    def task(some: Array) -> None:
        checkpoint()
        try:
            memory = idle.pop()
        except IndexError:
            memory = _memory(source, n, dtype, cache_size / threads)
        in_engine = source.in_engine(job)
        exact = source.tiles if in_engine else source.in_numpy
        tiles = source.values(source.single if dtype == np.float32 else exact), source.values(exact)
        switch.run(
            job, in_engine, solve_batch, some, problems.arrays, scales, first, tiles, memory,
            float(tol), max_steps, found.arrays,
        )  # fmt: skip
        idle.append(memory)
        on_solved(int(np.count_nonzero(found.violation[first, some] <= tol)))

    parallel_map(task, [chosen[k::count].copy() for k in range(count)], threads)


def _memory(source: Source, n: int, dtype: Any, cache_size: float) -> Array:
    """Room for the rows of a problem of n variables, with the engine's stack and padding."""
    size = (n + 6 + 4 * len(source.tiles.code)) * (n + 128)
    if not source.is_small:  # whose steps must not depend on how rows are stored
        most = int(min(ROW_MEMORY * source.cost, cache_size * 2**20)) // np.dtype(dtype).itemsize
        size = min(size, max(most, n + 128))
    return aligned_array(size, dtype)

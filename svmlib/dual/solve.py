"""The fast solver: each problem whole if it is small enough, and otherwise in working sets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from svmlib.dual import effort, limits
from svmlib.dual.batching import solve_whole
from svmlib.dual.general import Problems, Round, Solutions
from svmlib.dual.limits import DEFAULT_TOL, NO_LIMIT
from svmlib.dual.pilot import needs_most_values
from svmlib.dual.problem import DualProblem
from svmlib.dual.solution import DualSolution
from svmlib.dual.working_sets import WorkingSets
from svmlib.engine.threads import checkpoint, parallel_map, thread_count
from svmlib.kernels.sources import BLOCKS, rows_that_fit


def solve(
    problems: Problems, tol: float, cache_size: float, max_steps: int | None = None,
    on_round: Callable[[Round], None] | None = None,
    on_solved: Callable[[int], object] = lambda count: None,
) -> Solutions:  # fmt: skip
    """Solve each problem to ``tol``, within ``cache_size`` MB of kernel values in all."""
    limits.check_tol(tol)
    found, limit = Solutions.unsolved(problems), NO_LIMIT if max_steps is None else max_steps
    source, n = problems.source, problems.source.points.shape[0]
    is_plain = effort.is_plain(problems, tol)
    is_crowded = bool(is_plain.all()) and needs_most_values(problems, cache_size)
    at_once = is_crowded and len(problems.p) == n  # the matrix is then that of the one problem
    if is_crowded and not at_once and n <= rows_that_fit(0.7 * cache_size):
        problems = replace(problems, source=source.holding())
        cache_size = max(cache_size - n * n / 2**17, 0.3 * cache_size)
    is_whole = is_plain & (problems.sizes <= (0 if at_once else effort.most_whole(problems)))
    solve_whole(
        problems, np.flatnonzero(is_whole), np.ones(1), 0, found, tol=tol,
        max_steps=np.minimum(effort.patience(problems) * problems.sizes, limit),
        dtype=effort.precision(problems), cache_size=cache_size, on_solved=on_solved,
    )  # fmt: skip
    found = found.at(0)
    carried = finish(problems, found, tol, cache_size, limit, on_round, on_solved, at_once)
    return completed(problems, found, carried)


def finish(
    problems: Problems, found: Solutions, tol: float, cache_size: float, max_steps: int = NO_LIMIT,
    on_round: Callable[[Round], None] | None = None,
    on_solved: Callable[[int], object] = lambda count: None, at_once: bool = False,
) -> dict[int, Any]:  # fmt: skip
    """Solve by working sets the problems that are left in ``found``, and give the w of each."""
    left = np.flatnonzero(~(found.violation <= tol))
    # A thread for each problem wastes less than threads within one, if there are enough problems.
    is_shared = len(left) > 3 and problems.source.gives_rows and problems.source.in_engine(BLOCKS)
    threads = thread_count() if is_shared else 1
    threads = threads if len(left) >= 2 * threads and not effort.is_tiny(problems) else 1

    def task(k: int) -> tuple[int, Any]:
        checkpoint()
        solver = WorkingSets(problems.one(k), tol, cache_size / threads, max_steps, on_round)
        span = problems.span(k)
        solver.start_at(found.c[span], int(found.steps[k]))
        solver.gradient.resume(found.g[span], found.error[k])
        w = record(problems, k, solver.solve(at_once), found)
        on_solved(1)
        return k, w

    return dict(parallel_map(task, left[np.argsort(-problems.sizes[left])].tolist(), threads))


def record(problems: Problems, k: int, solver: WorkingSets, found: Solutions) -> Any:
    """Copy a solver's answer to problem k into ``found``. Return its w, if worth keeping."""
    span, gradient = problems.span(k), solver.gradient
    found.c[span], found.g[span], found.error[k] = solver.c, gradient.g, gradient.error[0]
    found.b[k], found.violation[k], found.gap[k] = solver.b, solver.violation, solver.gap
    found.steps[k], w, problem = solver.steps, gradient.w, solver.problem
    if w is None:
        return None
    is_among_many = len(problems) > 1 and not problem.start.any()  # a start adds to w
    if is_among_many and limits.rounding_error(problem, solver.c) < 1e-6 * solver.tol:
        return None  # c gives it again, and takes far less room
    return sp.csr_array(w[None]) if sp.issparse(problems.source.points) else w


def completed(problems: Problems, found: Solutions, carried: dict[int, Any]) -> Solutions:
    """Add the w that were kept, and withdraw the gaps that a user's kernel leaves unproved."""
    if problems.source.kernel.is_opaque:
        for k in range(len(problems)):
            span = problems.span(k)
            if not problems.source.vouches_for(problems.rows[span], found.c[span]):
                found.gap[k] = np.nan
    return found._replace(carried={k: w for k, w in carried.items() if w is not None})


def solve_smo(
    problem: DualProblem,
    tol: float = DEFAULT_TOL,
    *,
    cache_size: float = 200,
    max_steps: int | None = None,
    on_round: Callable[[Round], None] | None = None,
) -> DualSolution:
    """Solve the dual by sequential minimal optimisation, in bounded memory.

    A problem of modest size is solved whole. A larger one is solved in rounds, each on the free
    points and some of the worst violators. Either way, every point must pass the final test.

    Parameters
    ----------
    problem : DualProblem
    tol : float, default 1e-3
        The largest `DualSolution.violation` to accept.
    cache_size : float, default 200
        The most memory to spend on kernel values, in MB.
    max_steps : int, optional
        Return after this many steps, even if ``tol`` is not met.
    on_round : callable, optional
        Called with each entry of `DualSolution.history` as it is made.

    Raises
    ------
    NotSeparableError
        If C is infinite and the classes overlap.
    PrecisionError
        If rounding keeps the solution from meeting ``tol``.

    Examples
    --------
    >>> solution = solve_smo(DualProblem([-3, -2, -1, 2, 3], [-1, -1, 1, 1, 1], C=0.2))
    >>> solution.alpha.round(3)
    array([0.04, 0.2 , 0.2 , 0.04, 0.  ])
    """
    history: list[Round] = []

    def note(state: Round) -> None:
        history.append(state)
        if on_round:
            on_round(state)

    general = problem.general(cache_size)
    found = solve(general, tol, cache_size, max_steps, note)
    solution = DualSolution.of(problem, general, found, tol)
    value = max([solution.dual_value, *(state.dual_value for state in history[-1:])])
    note(Round(solution.steps, value, solution.violation, len(problem.y)))
    return replace(solution, history=history)

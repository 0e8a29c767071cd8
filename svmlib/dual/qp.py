"""The dual as a general quadratic programme, solved by cvxopt."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svmlib.dual.block import for_newton
from svmlib.dual.final_test import standing
from svmlib.dual.general import Problems, Solutions
from svmlib.dual.limits import check_tol
from svmlib.dual.newton import newton_steps
from svmlib.dual.problem import DualProblem
from svmlib.dual.solution import DualSolution
from svmlib.dual.solve import completed, record
from svmlib.dual.working_sets import WorkingSets
from svmlib.kernels.points import Array

MAX_POINTS = 5000
CACHE_SIZE = 500  # MB, enough for Newton steps on that many


def solve_qp(problem: DualProblem, tol: float = 1e-8) -> DualSolution:
    """Solve the dual with cvxopt's interior-point method, then polish and test the answer.

    An interior point never lies on a bound, so the polish moves each αᵢ that belongs at 0 or C
    exactly there and puts the free vectors exactly on the margin.

    Parameters
    ----------
    problem : DualProblem
        Of at most 5,000 points, since the whole Gram matrix is formed.
    tol : float, default 1e-8
        The largest `DualSolution.violation` to accept.

    Raises
    ------
    NotSeparableError
        If C is infinite and the classes overlap.
    PrecisionError
        If rounding keeps the solution from meeting ``tol``.

    Examples
    --------
    >>> solve_qp(DualProblem([-3, -2, -1, 2, 3], [-1, -1, 1, 1, 1], C=1)).alpha
    array([0., 1., 1., 0., 0.])
    """
    require_points(len(problem.y))
    general = problem.general(CACHE_SIZE)
    return DualSolution.of(problem, general, solve_by_cvxopt(general, tol), tol)


def require_points(n: int) -> None:
    if n > MAX_POINTS:
        raise ValueError(
            f"The QP solver forms a {n:,} × {n:,} matrix ({8e-9 * n * n:.1f} GB a copy) and is "
            f"limited to {MAX_POINTS:,} points, of which regression has two for each row. "
            'Use solver="smo" (solve_smo).'
        )


def solve_by_cvxopt(
    problems: Problems, tol: float, on_solved: Callable[[int], object] = lambda count: None
) -> Solutions:
    """`solve_qp` for general problems."""
    check_tol(tol)
    require_points(int(problems.sizes.max()))
    found, carried = Solutions.unsolved(problems).at(0), {}
    for k in range(len(problems)):
        carried[k] = record(problems, k, _solve_one(problems.one(k), tol), found)
        on_solved(1)
    return completed(problems, found, carried)


def _solve_one(problem: Problems, tol: float) -> WorkingSets:
    solver, n = WorkingSets(problem, tol, CACHE_SIZE), len(problem.p)
    solver.start_from_smaller_box(lambda smaller: _solve_one(smaller, tol))
    gradient, everything = solver.gradient, np.arange(n)
    gradient.start(problem.source.double)
    K = solver.rows_of(everything)
    matrix = for_newton(problem, K)
    box = problem.lower, problem.upper, problem.fixed_sum
    violation = standing(solver.c, gradient.g, *box)[1]
    if violation and not solver.steps:  # cvxopt would only blur a start that is optimal
        change, solver.steps = _interior_point(problem, matrix[:, :n], gradient.g)
        solver.move(everything, K, change)
    if not problem.source.is_noisy:
        # The polish is as exact as can be, but must not wander among equally good c.
        change, goal, room = np.zeros(n), min(tol / 2, 1e-12), solver.room(everything)
        g, work = gradient.g.copy(), 1e7 + 20 * n**3
        newton_steps(problem, matrix, g, change, *room, goal, work)
        solver.move(everything, K, change)
    return solver.solve(at_once=True)


def _interior_point(problem: Problems, K: Array, g: Array) -> tuple[Array, int]:
    """cvxopt's change to the start, with active walls made exact (0 if it fails), and its steps."""
    from cvxopt import matrix, solvers, spmatrix

    n, fall, rise = len(g), problem.lower - problem.start, problem.upper - problem.start
    # The change lies between about 1/k(x, x) and the width of the box; in this unit it is near 1.
    slope, widths = float(np.abs(g).max()) or 1.0, (rise - fall)[rise > fall]
    least = slope / problem.source.longest**2
    price = float(np.median(widths)) if len(widths) and np.isfinite(widths).all() else least
    unit = min(price, (price * least) ** 0.5)
    # Each row of G x ≤ h is a finite wall, divided by its distance from the start unless that is 0.
    walls = np.flatnonzero(np.isfinite(np.r_[fall, rise]))
    if not len(walls):
        return np.zeros(n), 0
    variable, side = walls % n, np.where(walls < n, -1.0, 1.0)
    distance = np.abs(np.r_[fall, rise][walls])
    entries = unit / np.where(distance > 0, distance, unit)
    G = spmatrix((side * entries).tolist(), range(len(walls)), variable.tolist(), (len(walls), n))
    balance = (matrix(np.ones((1, n))), matrix(0.0)) if problem.fixed_sum else ()
    options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10, "maxiters": 50}
    try:
        P, q, h = matrix(unit / slope * K), matrix(-g / slope), matrix(np.sign(distance))
        result = solvers.qp(P, q, G, h, *balance, options=options)
    except (ValueError, ArithmeticError):  # its factorisation broke down
        return np.zeros(n), 0
    if result["status"] != "optimal":
        return np.zeros(n), result["iterations"]
    change = np.clip(unit * np.ravel(result["x"]), fall, rise)
    # A wall is active if the distance to it is small beside its multiplier.
    near = 1e-3 * np.abs(change).max() * np.minimum(np.ravel(result["z"]) * entries, 1)
    active = distance - side * change[variable] < near
    change[variable[active]] = (side * distance)[active]
    return _balanced(change, fall, rise) if problem.fixed_sum else change, result["iterations"]


def _balanced(change: Array, fall: Array, rise: Array) -> Array:
    """The change with its sum put back to 0, at the expense of free variables if they have room."""
    if not (excess := change.sum()):
        return change
    free = (fall < change) & (change < rise)
    room = np.minimum(change - fall if excess > 0 else rise - change, abs(excess))
    if room[free].sum() >= abs(excess):
        room[~free] = 0
    return change - excess * (room / room.sum())

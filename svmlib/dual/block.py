"""Solving one block of the dual: SMO's steps, and Newton steps when those crawl."""

from __future__ import annotations

import numpy as np

from svmlib.dual.effort import PATIENCE
from svmlib.dual.final_test import standing
from svmlib.dual.general import Problems
from svmlib.dual.newton import newton_steps
from svmlib.dual.rows import Rows, subtract_rows
from svmlib.dual.smo import smo
from svmlib.engine.threads import checkpoint
from svmlib.kernels.admission import centred
from svmlib.kernels.points import Array

MAX_TURN = 2**29  # the most entries of K that SMO reads before Ctrl-C is noticed
MAX_TURNS = 12


def for_newton(problem: Problems, K: Rows) -> Array:
    """K as a matrix in double precision, and positive semidefinite."""
    n = len(K.starts)
    matrix = K.values[K.width :].reshape(n, K.width)
    if problem.source.kernel.is_opaque and problem.fixed_sum:  # it may be so only where Σc = 0
        return centred(matrix[:, :n])
    return matrix.astype(np.float64, copy=False)


def solve_block(
    problem: Problems, K: Rows, g: Array, fall: Array, rise: Array, tol: float, *,
    max_steps: int, exact: bool, newton: bool,
) -> tuple[Array, int]:  # fmt: skip
    """The change s that maximises g·s − ½ sᵀKs over fall ≤ s ≤ rise, and the number of steps.

    ``exact`` asks for all the accuracy that rounding allows. It overwrites g.
    """
    n, steps, matrix = len(g), 0, None
    change, run = np.zeros(n), problem.source.run
    # SMO's steps are cheap but crawl along flat directions; Newton steps are dear if many points
    # are free. Neither is known beforehand, so they take turns, with a doubling allowance.
    for turn in range(MAX_TURNS):
        checkpoint()
        allowance = max(4 * 2**turn, PATIENCE[K.values.itemsize] * (turn == 0)) * n * n
        allowed, before = min(min(allowance, MAX_TURN) // n, max_steps - steps), change.copy()
        b = run(standing, change, g, fall, rise, problem.fixed_sum)[0] if turn else 0.0
        taken = run(smo, K, change, g, fall, rise, problem.fixed_sum, b, tol, allowed)
        steps += taken
        if steps >= max_steps or (
            taken < allowed and (steps or not newton) and not (exact and newton)
        ):
            break
        run(subtract_rows, K, change - before, g)
        if newton:
            matrix = for_newton(problem, K) if matrix is None else matrix
            work = max(allowance * min(2**turn, 16), 1e7 * exact)
            taken, done = newton_steps(
                problem, matrix, g, change, fall, rise, 0.0 if exact else tol, work
            )
            steps += taken
            if done:
                break
    return change, steps

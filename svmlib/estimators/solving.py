"""From an estimator's problems to its fitted functions: the solver, its progress, its warning."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from svmlib.dual import PrecisionError
from svmlib.dual.general import Problems, Round, Solutions
from svmlib.dual.limits import beyond_precision
from svmlib.dual.qp import solve_by_cvxopt
from svmlib.dual.solve import solve
from svmlib.estimators.base import BOOLEAN, POSITIVE, one_of, whole_from
from svmlib.estimators.linear import LinearFunctions
from svmlib.kernels import Kernel, Linear, Polynomial
from svmlib.kernels.features import dimension, feature_map
from svmlib.kernels.points import Array, Points
from svmlib.kernels.predictor import LinearPredictor, UnsummedPredictor
from svmlib.kernels.sources import LinearSource, Source, source_of

MAX_FEATURES = 2000
HUGE = 2.0**20  # the size of f beyond which the tolerance grows with it
SOLVER_RULES = {
    "tol": [POSITIVE],
    "solver": [one_of("smo", "qp")],
    "cache_size": [POSITIVE],
    "max_iter": [whole_from(-1)],
    "verbose": [BOOLEAN, whole_from(0)],
}
Finer = Callable[[Problems, Solutions], float | None]


class Adapter(Protocol):
    """A task, such as classification, stated as a number of general problems."""

    fixed_sum: bool

    def __len__(self) -> int: ...

    def batches(self, source: Source) -> Iterable[Problems]: ...


class Fitted(NamedTuple):
    """The c that are not 0, numbered through all the batches; and the rest for each problem."""

    c: Array
    variables: Array
    intercept: Array
    gap: Array
    steps: Array
    has_converged: bool
    linear: LinearPredictor | UnsummedPredictor | None  # the functions, for the linear kernel
    violation: Array

    def raised_by(self, amount: float) -> Fitted:
        """The same with a constant added to each function."""
        linear = self.linear and replace(self.linear, offsets=self.linear.offsets + amount)
        return self._replace(intercept=self.intercept + amount, linear=linear)


def fit_machines(
    estimator: Any, kernel: Kernel, X: Points, adapter: Adapter, finer: Finer | None = None
) -> Fitted:
    """Solve an adapter's problems as the estimator's `SOLVER_RULES` parameters say.

    ``finer`` looks at a solution, and may ask for it to be taken on to a smaller tolerance.
    """
    try:
        fitted = _fit(estimator, kernel, X, adapter, finer)
    except PrecisionError:
        # Unscaled polynomial values lose digits that the features, once centred, still have.
        if type(kernel) is not Polynomial:
            raise
        count = dimension(X.shape[1], kernel.degree, homogeneous=kernel.coef0 == 0)
        if count > MAX_FEATURES or 8 * count * X.shape[0] > estimator.cache_size * 2**19:
            raise
        fitted = _fit(estimator, Linear(), feature_map(kernel, X), adapter, finer, kernel)
    if not fitted.has_converged:
        warnings.warn(
            f"The solver stopped at max_iter={estimator.max_iter}, "
            f"before it met tol={estimator.tol}.",
            ConvergenceWarning,
            stacklevel=4,
        )
    return fitted


def _fit(
    estimator: Any, kernel: Kernel, X: Points, adapter: Adapter, finer: Finer | None,
    polynomial: Polynomial | None = None,
) -> Fitted:  # fmt: skip
    source, has_converged = source_of(kernel, X, adapter.fixed_sum, estimator.cache_size), True
    parts, first, functions = [], 0, None
    if isinstance(source, LinearSource):
        functions = LinearFunctions(source, X, len(adapter), polynomial)
    with progress(estimator, len(adapter)) as (on_round, on_solved):
        for problems in adapter.batches(source):
            tol = _tolerance(estimator, problems)
            found = _solve_in_units(estimator, problems, tol, 0, on_round, on_solved)
            while found.violation.max() <= tol and finer and (less := finer(problems, found)):
                tol, steps, begun = less, found.steps, replace(problems, start=found.c)
                found = _solve_in_units(estimator, begun, tol, int(steps.max()), on_round)
                found.steps[:] += steps
            has_converged &= bool(found.violation.max() <= tol)
            used = np.flatnonzero(found.c != 0)
            parts.append(
                (found.c[used], first + used, found.b, found.gap, found.steps, found.violation)
            )
            first += len(found.c)
            if functions:
                functions.add(problems, found)
    c, variables, b, gap, steps, violation = map(np.concatenate, zip(*parts, strict=True))
    linear = functions.predictor(b) if functions else None
    b = linear.at_zero() if linear else b
    return Fitted(c, variables, b, gap, steps, has_converged, linear, violation)


def _unit(problems: Problems) -> float:
    return 2.0 ** math.ceil(math.log2(problems.unit))  # a power of 2 rounds nothing


def _tolerance(estimator: Any, problems: Problems) -> float:
    """The violation to accept, in the units of f.

    A fixed ``tol`` would accept any f that is tiny, and be beyond double precision for one that is
    huge. So it is relative to the size of f below 1, and grows with that size beyond `HUGE`.
    """
    unit = _unit(problems)
    return estimator.tol * unit / min(max(unit, 1), HUGE)


def _solve_in_units(
    estimator: Any, problems: Problems, tol: float, steps_taken: int,
    on_round: Callable[[Round], None] | None,
    on_solved: Callable[[int], object] = lambda count: None,
) -> Solutions:  # fmt: skip
    """Solve the problems at the scale that the solvers expect, and scale the answer back."""
    unit = _unit(problems)
    limit = None if estimator.max_iter < 0 else max(estimator.max_iter - steps_taken, 0)
    if unit != 1:
        scaled = {name: getattr(problems, name) / unit for name in ("p", "lower", "upper", "start")}
        problems = replace(problems, unit=1.0, **scaled)
    try:
        if estimator.solver == "qp":
            found = solve_by_cvxopt(problems, tol / unit, on_solved)
        else:
            found = solve(problems, tol / unit, estimator.cache_size, limit, on_round, on_solved)
    except PrecisionError:
        if unit == 1 and not steps_taken:
            raise
        raise beyond_precision(estimator.tol) from None  # its figures are not in the user's units
    if unit == 1:
        return found
    for array in (found.c, found.b, found.violation, found.g, found.error):
        array *= unit
    found.gap[:] *= unit * unit
    return found._replace(carried={k: unit * w for k, w in found.carried.items()})


@contextmanager
def progress(
    estimator: Any, total: int
) -> Iterator[tuple[Callable[[Round], None] | None, Callable[[int], object]]]:
    """Give what to call after each round of a solver, and when some problems are solved."""
    if not estimator.verbose:
        yield None, lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc=type(estimator).__name__, unit="fit", miniters=0) as bar:

        def on_round(state: Round) -> None:
            bar.set_postfix(steps=state.steps, violation=f"{state.violation:.2g}", refresh=False)
            bar.update(0)

        yield on_round, bar.update

"""Support vector regression."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from svmlib.dual import NotSeparableError
from svmlib.dual.general import Problems
from svmlib.dual.limits import DEFAULT_TOL
from svmlib.dual.optimality import walls
from svmlib.estimators.base import Rule, all_or_nothing, number
from svmlib.estimators.inputs import query_points, weighted_points
from svmlib.estimators.kernel_choice import KERNEL_RULES, resolve_kernel
from svmlib.estimators.solving import SOLVER_RULES, fit_machines
from svmlib.estimators.support_vectors import SupportVectorMachine
from svmlib.kernels.points import Array
from svmlib.kernels.predictor import finite
from svmlib.kernels.sources import Source


def _median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    below = weights[order].cumsum()
    return float(values[order[np.searchsorted(below, below[-1] / 2)]])


class Tube:
    """The dual of regression: each row has c = α with p = t − ε, and c = −α* with p = t + ε.

    The targets are taken from their median, ``centre``, so that an offset costs no digits.
    """

    fixed_sum = True

    def __init__(self, targets: Array, weights: Array, C: float, epsilon: float) -> None:
        if not np.abs(targets).max() < 1e140:
            raise ValueError("The squares of y are beyond double precision: scale the targets.")
        self.centre, self.C = _median(targets, weights), C * weights
        self.targets = targets - self.centre
        # Any tube that holds all the targets gives the same constant f.
        self.epsilon = min(epsilon, float(np.ptp(self.targets)))
        # The median ignores wild targets, but also a peak, which f follows as far as C lets it.
        distances = np.abs(self.targets)
        peak = min(distances.max(), self.C.max())
        self.spread = max(2 * _median(distances, weights), peak) or 1.0

    def __len__(self) -> int:
        return 1

    def batches(self, source: Source) -> Iterator[Problems]:
        n = len(self.targets)
        if self.epsilon:
            rows, side = np.tile(np.arange(n), 2), np.repeat([1.0, -1.0], n)
            p, box = self.targets[rows] - side * self.epsilon, walls(side, self.C[rows])
        else:  # α − α* can be one variable
            rows, p, box = np.arange(n), self.targets, (-self.C, self.C)
        edges = np.array([0, len(p)])
        yield Problems(source, rows, p, *box, np.zeros(len(p)), True, edges, self.spread)


@dataclass(eq=False, repr=False, kw_only=True)
class SVR(RegressorMixin, SupportVectorMachine):
    """Support vector regression with the ε-insensitive loss, in place of scikit-learn's.

    Parameters
    ----------
    kernel, degree, gamma, coef0
        As in `SVC`.
    tol : float, default 1e-3
        The largest violation of the KKT conditions to accept, in the units of y. It is relative
        to the spread of y if that is below 1, and grows with a spread beyond a million.
    C : float, default 1
        The price of a unit of error outside the tube; ``inf`` allows none.
    epsilon : float, default 0.1
        The half-width of the tube, in the units of y.
    solver : {"smo", "qp"}, default "smo"
        "qp" is cvxopt, for at most 2,500 rows (5,000 if ``epsilon`` is 0).
    shrinking, cache_size, verbose, max_iter
        As in `SVC`.

    Attributes
    ----------
    support_ : array of shape (m,)
    support_vectors_ : matrix of shape (m, d)
    dual_coef_ : array of shape (1, m)
        αᵢ − αᵢ*, which is positive for a target above the tube.
    intercept_, n_support_ : arrays of shape (1,)
    coef_ : array of shape (1, d)
        w, for the linear kernel.
    n_iter_ : int
    duality_gap_, fit_status_, shape_fit_, kernel_
        As in `SVC`. The gap is NaN if C is infinite.

    Examples
    --------
    >>> model = SVR(kernel="linear", epsilon=0.5).fit([[0], [1], [2], [3]], [0, 1, 2, 6])
    >>> print(model.coef_.round(3), model.intercept_.round(3), model.predict([[4]]).round(3))
    [[1.]] [0.5] [4.5]
    """

    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = DEFAULT_TOL
    C: float = 1.0
    epsilon: float = 0.1
    solver: str = "smo"
    shrinking: bool = True
    cache_size: float = 200
    verbose: bool = False
    max_iter: int = -1

    _rules: ClassVar[dict[str, list[Rule]]] = {
        **KERNEL_RULES,
        **SOLVER_RULES,
        "C": [number("a number > 0, or inf", lambda C: C > 0)],
        "epsilon": [number("a finite number ≥ 0", lambda epsilon: 0 <= epsilon < math.inf)],
    }

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, d), dense or sparse. A weight acts as that many copies of a row."""
        self._check_parameters()
        data, targets = weighted_points(self, X, y, sample_weight)
        targets = check_array(targets, ensure_2d=False, dtype=np.float64, input_name="y")
        kernel = resolve_kernel(self, data)
        tube = Tube(targets, data.sample_weight, self.C, self.epsilon)
        try:
            fitted = fit_machines(self, kernel, data.X, tube)
        except NotSeparableError:
            raise NotSeparableError(
                f"No function of this kernel is within epsilon={self.epsilon} of every target (or "
                "none that double precision can find). Use a finite C."
            ) from None
        self._keep_one(kernel, data, fitted.raised_by(tube.centre))
        if math.isinf(self.C):  # f may leave the tube by tol, and no stretch brings it back
            self.duality_gap_ = math.nan
        if 0 < (span := float(np.ptp(targets))) <= 2 * self.epsilon:
            warnings.warn(
                f"The targets span only {span:.3g}, so a tube of epsilon={self.epsilon:g} holds "
                "them all and the model is a constant. Lower epsilon, or standardise y.",
                stacklevel=3,
            )
        return self

    def predict(self, X: ArrayLike) -> Array:
        """f(x) for each row of X."""
        points = query_points(self, X)
        return finite(self._predictor(points))[:, 0]

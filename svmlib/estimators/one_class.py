"""The one-class SVM, which detects novelty."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from svmlib.dual.general import Problems, Solutions
from svmlib.dual.limits import DEFAULT_TOL, PrecisionError, is_free
from svmlib.dual.normals import normals
from svmlib.estimators.base import Rule, all_or_nothing, number
from svmlib.estimators.inputs import NO_TARGETS, evenly_spaced, query_points, weighted_points
from svmlib.estimators.kernel_choice import KERNEL_RULES, resolve_kernel
from svmlib.estimators.solving import SOLVER_RULES, fit_machines
from svmlib.estimators.support_vectors import SupportVectorMachine
from svmlib.kernels.points import Array, dense
from svmlib.kernels.predictor import finite
from svmlib.kernels.sources import LinearSource, Source

ROUNDING = 1e-13  # of a long sum, as a share of the sum of its terms' sizes
SAMPLE = 256  # the points from which the density is estimated
PROBES = 512  # the rows on which the labels are judged
IN_DOUBT = 0.01  # the share of them that may lie within the solver's error of the boundary


class OneClass:
    """The one-class dual at LIBSVM's scale: p = 0 and 0 ≤ c ≤ weight, with Σc = ν Σ weight."""

    fixed_sum = True

    def __init__(self, weights: Array, nu: float, tol: float) -> None:
        self.weights, self.total, self.tol = weights, nu * float(weights.sum()), tol

    def __len__(self) -> int:
        return 1

    def batches(self, source: Source) -> Iterator[Problems]:
        n, length = len(self.weights), float(source.norms.min())
        order, origin = np.arange(n), 0.0
        if isinstance(source, LinearSource):
            origin = float(np.linalg.norm(source.origin))
        else:  # most support vectors lie where the density is low, so start there
            sample, tiles = order[:: 1 + n // SAMPLE].copy(), source.single or source.double
            order = np.argsort(
                tiles.product(order, sample, self.weights[sample] / self.weights.max())
            )
        self.score_size = self.total * length * (length + origin)
        box, start = (np.zeros(n), self.weights), self._filled(order)
        edges = np.array([0, n])
        yield Problems(source, np.arange(n), np.zeros(n), *box, start, True, edges, self.score_size)

    def _filled(self, order: Array) -> Array:
        """The c that gives the points, in this order, all that they may have until none is left."""
        weights, c, hair = self.weights[order], np.empty(len(order)), ROUNDING * self.total
        left = self.total - np.append(0, weights.cumsum()[:-1])
        # 0.07 × 100 is not quite 7, and the remainder would pass for a free vector.
        c[order] = np.where(left >= weights - hair, weights, left) * (left > hair)
        return c

    def finer(self, problem: Problems, found: Solutions) -> float | None:
        """A smaller tolerance, if this solution leaves labels in doubt.

        The scores may differ by far less than their size, and by how much is known only now.
        The error must be small beside ρ, which parts the data from points far away, and beside
        the distance of nearly all rows from the boundary. Free vectors belong on it.
        """
        violation, finest = float(found.violation[0]), 4 * ROUNDING * self.score_size
        rows, clear = self._clearance(problem, found, PROBES // 4, 0)
        if clear < 8 * violation:  # that first look was not enough
            rows, clear = self._clearance(problem, found, PROBES, max(IN_DOUBT, 10 * self.tol))
        rho = -float(found.b[0])
        if isinstance(problem.source, LinearSource):
            rho += float((normals(problem, found) @ problem.source.origin)[0])
        if violation > finest:
            needed = min(clear / 2, min(10 * self.tol, 0.5) * abs(rho))
            return None if violation <= needed else max(min(needed, violation / 4) / 2, finest)
        is_flat = abs(rho - self.score_size) < 1e-9 * self.score_size
        if is_flat and clear < finest / 4 and _differ(problem.source, rows):
            raise PrecisionError(
                "The kernel's values are all the same but for rounding, so no row can be told "
                "from another. Centre and scale the features (StandardScaler does both)."
            )
        return None

    def _clearance(
        self, problem: Problems, found: Solutions, probes: int, share: float
    ) -> tuple[Array, float]:
        """Some rows that are not free, and the least |f| among all but a share of the probes."""
        source, support = problem.source, np.flatnonzero(found.c)
        probes = min(probes, len(self.weights))
        rows = evenly_spaced(self.weights, probes)
        rows = rows[~is_free(problem, found.c)[rows]]
        if (skipped := int(share * probes)) >= len(rows):
            return rows, np.inf
        if problem.is_linear:
            scores = source.points[rows] @ dense(normals(problem, found))[0]
        else:
            scores = source.double.product(rows, support, found.c[support])
        return rows, float(np.sort(np.abs(scores + found.b[0]))[skipped])


def _differ(source: Source, rows: Array) -> bool:
    """Whether these points are known not to be all the same."""
    if source.kernel.is_opaque:
        return False
    return bool((source.points[rows[1:]] != source.points[rows[:-1]]).sum())


@dataclass(eq=False, repr=False, kw_only=True)
class OneClassSVM(OutlierMixin, SupportVectorMachine):
    """Novelty detection by the one-class SVM, in place of scikit-learn's.

    Parameters
    ----------
    kernel, degree, gamma, coef0
        As in `SVC`.
    tol : float, default 1e-3
        The largest violation of the KKT conditions to accept, in the units of the scores. The fit
        goes further if that would leave more than about 1% of the labels in doubt.
    nu : float in (0, 1], default 0.5
        At most this share of the training rows are outliers, and at least this share are
        support vectors.
    solver, shrinking, cache_size, verbose, max_iter
        As in `SVC`.

    Attributes
    ----------
    support_ : array of shape (m,)
    support_vectors_ : matrix of shape (m, d)
    dual_coef_ : array of shape (1, m)
        α, at LIBSVM's scale: each is at most 1 (or its row's weight), and they sum to νn.
    offset_, intercept_ : arrays of shape (1,)
        ρ and −ρ, at the same scale.
    n_support_ : array of shape (1,)
    coef_ : array of shape (1, d)
        w, for the linear kernel.
    n_iter_ : int
    duality_gap_, fit_status_, shape_fit_, kernel_
        As in `SVC`.

    Examples
    --------
    >>> model = OneClassSVM(gamma=0.1, nu=0.2).fit([[0], [1], [2], [3], [4]])
    >>> model.predict([[2.5], [9]])
    array([ 1, -1])
    """

    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = DEFAULT_TOL
    nu: float = 0.5
    solver: str = "smo"
    shrinking: bool = True
    cache_size: float = 200
    verbose: bool = False
    max_iter: int = -1

    _rules: ClassVar[dict[str, list[Rule]]] = {
        **KERNEL_RULES,
        **SOLVER_RULES,
        "nu": [number("a number in (0, 1]", lambda nu: 0 < nu <= 1)],
    }

    @all_or_nothing
    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X, dense or sparse; y is ignored. A weight acts as that many copies of a row."""
        self._check_parameters()
        data, _ = weighted_points(self, X, NO_TARGETS, sample_weight)
        kernel, task = resolve_kernel(self, data), OneClass(data.sample_weight, self.nu, self.tol)
        fitted = fit_machines(self, kernel, data.X, task, task.finer)
        if fitted.has_converged:
            # Points on the boundary are inliers. Left to chance, half of them would not be.
            fitted = fitted.raised_by(fitted.violation[0] / 2 + ROUNDING * task.score_size)
        self._keep_one(kernel, data, fitted)
        self.offset_, self._rho = -self.intercept_, -float(self.intercept_[0])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) = Σ αᵢ k(xᵢ, x) − ρ, which is negative for an outlier."""
        return self.score_samples(X) - self._rho

    def score_samples(self, X: ArrayLike) -> Array:
        """Σ αᵢ k(xᵢ, x), which is low for an outlier."""
        points = query_points(self, X)
        return finite(self._predictor(points))[:, 0] + self._rho

    def predict(self, X: ArrayLike) -> Array:
        """+1 for an inlier and −1 for an outlier."""
        points = query_points(self, X)
        return np.where(self._predictor.signs(points)[:, 0] < 0, -1, 1)

"""The Parzen classifier: Bayes' rule on a Gaussian density estimate for each class."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin

from svmlib.estimators import inputs
from svmlib.estimators.base import POSITIVE, Estimator, Rule, all_or_nothing, one_of
from svmlib.estimators.parzen_bandwidth import BLOCK, LogGaussian, loo_bandwidth
from svmlib.kernels import Gaussian
from svmlib.kernels.points import Array, Points, dense, squared_norms, translated, typical_point
from svmlib.kernels.predictor import Predictor

SMALLEST_SUM = 1e-200  # above this, terms lost to underflow cannot matter


@dataclass(eq=False, repr=False)
class ParzenClassifier(ClassifierMixin, Estimator):
    """Predict the class with the largest Σᵢ exp(−‖x−xᵢ‖²/(2σ²)) over its training points.

    Parameters
    ----------
    bandwidth : float or "loo", default "loo"
        σ, or else choose it by the leave-one-out squared error of the probabilities.

    Attributes
    ----------
    bandwidth_ : float
        The σ in use.

    Examples
    --------
    >>> model = ParzenClassifier(bandwidth=0.5).fit([[0], [1], [3], [4]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[2], [100]]).round(9)
    array([[0.5, 0.5],
           [0. , 1. ]])
    """

    bandwidth: float | str = "loo"

    _rules: ClassVar[dict[str, list[Rule]]] = {"bandwidth": [POSITIVE, one_of("loo")]}

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Store the data and settle the bandwidth; a weight is a number of copies."""
        self._check_parameters()
        data = inputs.training_set(self, X, y, sample_weight)
        # Rows of a class lie together, in an order that does not depend on the caller's.
        direction = np.random.default_rng(0).normal(size=data.X.shape[1])
        order = np.lexsort((translated(data.X, typical_point(data.X)) @ direction, data.labels))
        self._centres, self._labels = data.X[order], data.labels[order]
        weights, self.classes_ = data.weights[order], data.classes
        votes = np.zeros((len(order), len(data.classes)))
        votes[np.arange(len(order)), self._labels] = weights / weights.sum()
        self.bandwidth_ = (
            loo_bandwidth(self._centres, self._labels, weights, votes)
            if self.bandwidth == "loo"
            else float(self.bandwidth)
        )
        self._predictor = Predictor(Gaussian(self.bandwidth_), self._centres, votes)
        return self

    def _log_posterior(self, X: Any, *, even_if_tiny: bool) -> Array:
        X = inputs.query_points(self, X)
        sums = self._predictor(X)
        result = log_softmax(np.log(sums.clip(min=np.finfo(float).tiny)), axis=1)
        doubtful = ~(sums >= SMALLEST_SUM)  # NaN too, if ‖x‖² overflowed
        if not even_if_tiny:
            doubtful &= doubtful.all(axis=1, keepdims=True)
        redo = np.flatnonzero(doubtful.any(axis=1))
        for start in range(0, len(redo), BLOCK):
            rows = redo[start : start + BLOCK]
            result[rows] = np.where(doubtful[rows], self._without_underflow(X[rows]), result[rows])
        return result

    def _without_underflow(self, X: Points) -> Array:
        """Log posteriors, with each class's largest term factored out of its sum."""
        kernel = LogGaussian(self.bandwidth_)
        exponents = kernel(X, self._centres)
        # Far enough away, all distances round to one number. Cancel ‖x‖² before forming them.
        nearest, farthest = exponents.max(axis=1), exponents.min(axis=1)
        far = np.flatnonzero(~(nearest > farthest * (1 - 1e-3)))
        if len(far):
            origin = typical_point(self._centres)
            U, V = translated(X[far], origin), translated(self._centres, origin)
            exponents[far] = kernel.gamma * (2 * dense(U @ V.T) - squared_norms(V))

        starts = np.searchsorted(self._labels, np.arange(len(self.classes_)))
        largest = np.maximum.reduceat(exponents, starts, axis=1)
        exponents -= largest[:, self._labels]
        sums = (
            np.exp(exponents.clip(min=-700, out=exponents), out=exponents)
            @ self._predictor.coefficients
        )
        return log_softmax(largest - largest.max(axis=1, keepdims=True) + np.log(sums), axis=1)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of each class's probability, accurate however small that is."""
        return self._log_posterior(X, even_if_tiny=True)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the kernel sum."""
        return np.exp(self._log_posterior(X, even_if_tiny=False))

    def decision_function(self, X: Any) -> Array:
        """The log odds of ``classes_[1]`` for two classes; else `predict_log_proba`."""
        scores = self.predict_log_proba(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """The most probable class; a tie goes to the earlier class."""
        best = self._log_posterior(X, even_if_tiny=False).argmax(axis=1)
        return self.classes_[best]

"""The kernel Fisher discriminant, computed as kernel least squares on class scores.

Regressing the labels on the features, with an offset and the penalty ε‖w‖², gives a multiple of
(M + εK)⁻¹δ from one Cholesky factorisation, without forming M. With more classes the same
factorisation serves every discriminant.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cho_solve, eigh, null_space
from scipy.linalg.blas import dsymm, dsyr2
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)

from svmlib.engine.threads import one_blas_thread
from svmlib.estimators import fisher_epsilon, inputs
from svmlib.estimators.base import POSITIVE, Estimator, Rule, all_or_nothing, one_of
from svmlib.estimators.fisher_epsilon import LOST_IN_ROUNDING, USUAL, Regression, ridge_factor
from svmlib.estimators.kernel_choice import KERNEL_RULES, resolve_kernel, stored_kernel
from svmlib.kernels import Kernel, Linear
from svmlib.kernels.admission import admit, centred
from svmlib.kernels.factorising import MAX_CHOLESKY_ROWS, leading_signs, require_rows
from svmlib.kernels.points import Array, translated
from svmlib.kernels.predictor import Predictor, finite
from svmlib.kernels.sources import linear_origin

MAX_LOO_ROWS = 10_000
THREADED_ROWS = 1000  # below this, LAPACK's threads mostly wait for one another


@dataclass(eq=False, repr=False)
class KernelFDA(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, Estimator):
    """The kernel Fisher discriminant: a classifier, and a projection that separates classes.

    For two classes the score is f(x) = Σ αᵢ k(xᵢ, x) + b with α ∝ (M + εK)⁻¹δ, scaled so that the
    class means score −1 and +1. In general a point gets the class of the nearest projected mean.

    Parameters
    ----------
    kernel, degree, gamma, coef0
        As for `SVC`.
    regularization : float, "auto" or "loo", default "auto"
        ε as a multiple of the data's variance in feature space. ``"auto"`` is 0.3, lowered by
        powers of ten if that clearly predicts left-out rows better. ``"loo"`` searches for the
        least leave-one-out squared error on all rows.

    Attributes
    ----------
    epsilon_ : float
        The ε of M + εK.
    dual_coef_ : array of shape (1, n) for two classes, else (n_classes, n)
        α, so that the scores are ``K[:, support_] @ dual_coef_.T + intercept_``.
    intercept_ : array of shape (1,) or (n_classes,)
    support_ : array of shape (n,)
        The training rows of non-zero weight.
    centroids_ : array of shape (n_classes, n_classes - 1)
        The class means after `transform`.
    loo_epsilons_, loo_errors_ : arrays
        With ``"loo"``, each ε tried and its error, relative to the variance of the targets.

    Examples
    --------
    >>> model = KernelFDA("poly", degree=2, gamma=1, coef0=1).fit([[-1], [0], [1]], [1, -1, 1])
    >>> model.decision_function([[0], [1], [2]]).round(9)
    array([-1.,  1.,  7.])
    """

    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    regularization: float | str = "auto"

    _rules: ClassVar[dict[str, list[Rule]]] = {
        **KERNEL_RULES,
        "regularization": [POSITIVE, one_of("auto", "loo")],
    }

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to at most 20,000 rows (10,000 with ``"loo"``); a weight is a number of copies."""
        self._check_parameters()
        data = inputs.training_set(self, X, y, sample_weight)
        require_rows(
            len(data.rows),
            f"KernelFDA(regularization={self.regularization!r})",
            "Use SVC, a subsample, or Nystroem features with LinearDiscriminantAnalysis.",
            MAX_LOO_ROWS if self.regularization == "loo" else MAX_CHOLESKY_ROWS,
        )
        kernel = resolve_kernel(self, data)
        # A linear discriminant ignores a shift, but its Gram matrix would lose digits to one.
        origin = linear_origin(kernel, data.X, fixed_sum=True)
        centres = translated(data.X, origin).copy()
        K = kernel(centres).T  # Fortran order, in which LAPACK works in place
        deficit = admit(K.T, fixed_sum=True) if kernel.is_opaque else 0.0
        # A user's kernel may be positive semidefinite only once it is centred.
        psd = centred(K) if kernel.is_opaque else K

        weights, total = data.weights, data.weights.sum()
        rounding = np.finfo(float).eps * (weights @ np.maximum(K.diagonal(), psd.diagonal()))
        mean_column = K @ (weights / total)
        shift = mean_column - weights @ mean_column / (2 * total)
        class_scores = _class_scores(np.bincount(data.labels, weights) / total)
        targets = class_scores[data.labels]

        variance = weights @ (K.diagonal() - 2 * shift) / total
        floor, noise = 1e4 * rounding, 2 * deficit * weights.max()
        self.epsilon_ = self._choose_epsilon(
            Regression(psd, targets, weights), data, kernel, variance, floor, noise
        )
        K = dsyr2(-1, shift, np.ones(len(K)), a=K, lower=True, overwrite_a=True)  # centres K
        alpha, rotation = _discriminants(K, targets, weights, self.epsilon_, rounding)
        signs = -leading_signs(class_scores @ rotation)  # the first class lies to the left
        alpha, self.centroids_ = alpha * signs, class_scores @ rotation * signs
        mean, self._origin = mean_column @ alpha, origin
        self._predictor = Predictor(stored_kernel(kernel, data), centres, alpha, -mean)

        self._rule = slopes, offsets = _nearest_centroid_rule(self.centroids_.copy())
        self.dual_coef_ = (alpha @ slopes).T
        self.intercept_ = offsets - mean @ slopes
        if origin.any():
            self.intercept_ -= self.dual_coef_ @ (centres @ origin)
        self.classes_, self.support_ = data.classes, data.rows
        self._n_features_out = len(data.classes) - 1
        return self

    def _choose_epsilon(
        self,
        whole: Regression,
        data: inputs.TrainingSet,
        kernel: Kernel,
        variance: float,
        floor: float,
        noise: float,
    ) -> float:
        for name in ("loo_epsilons_", "loo_errors_"):  # of an earlier fit
            self.__dict__.pop(name, None)
        multiple = {"auto": USUAL, "loo": 1e4}.get(str(self.regularization), self.regularization)
        epsilon = float(multiple) * variance
        if not (epsilon > floor and variance > floor / whole.weights.sum()):
            raise ValueError(LOST_IN_ROUNDING)
        if not isinstance(self.regularization, str):
            return float(epsilon)

        floor = max(floor, noise)  # ε must outweigh the negative eigenvalues of a noisy matrix
        trial = fisher_epsilon.trial_sample(whole, data.labels)
        with one_blas_thread():
            epsilon, unexplained = fisher_epsilon.lowered_epsilon(
                trial, max(USUAL * variance, 2 * floor), floor
            )
        follows_units = isinstance(kernel, Linear) or (
            self.kernel in ("poly", "rbf") and self.gamma == "scale"
        )
        if unexplained > 0.5 and (
            fisher_epsilon.rows_are_drowned(whole.K)
            or (follows_units and fisher_epsilon.columns_are_drowned(data.X))
        ):
            raise ValueError(
                "A column in large units, or a wild value, drowns the rest of X in the rounding "
                "of the kernel's values. Remove such values, and scale the features."
            )
        if self.regularization == "auto":
            return epsilon

        candidates = variance * np.logspace(-16, 4, 81)
        candidates = candidates[candidates > max(floor, min(0.9e-6 * variance, epsilon / 100))]
        with one_blas_thread() if len(whole.K) < THREADED_ROWS else nullcontext():
            self.loo_epsilons_, self.loo_errors_ = fisher_epsilon.searched_epsilons(
                whole, candidates
            )
        return float(self.loo_epsilons_[self.loo_errors_.argmin()])

    def _project(self, X: Any) -> Array:
        X = translated(inputs.query_points(self, X), self._origin)
        return finite(self._predictor(X))

    def transform(self, X: Any) -> Array:
        """Project on the n_classes − 1 discriminants, best first, each with αᵀ(M + εK)α = n."""
        return self._project(X)

    def decision_function(self, X: Any) -> Array:
        """The score f for two classes, positive for ``classes_[1]``; else one column a class."""
        projected = self._project(X)
        slopes, offsets = self._rule
        scores = projected @ slopes + offsets
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score; a tie goes to the earlier class."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


def _class_scores(shares: Array) -> Array:
    """A row of regression targets for each class: uncorrelated, of mean 0 and variance 1."""
    root = np.sqrt(shares)
    return null_space(root[None]) / root[:, None]


def _discriminants(
    K: Array, targets: Array, weights: Array, epsilon: float, rounding: float
) -> tuple[Array, Array]:
    """Each discriminant's α, and the matrix that takes a class's targets to its projected mean.

    Reads the centred Gram matrix from the lower triangle of K, and overwrites it.
    """
    total = weights.sum()
    weighted = targets * (weights / total)[:, None]
    mean_gaps = dsymm(1, K, weighted, lower=True)  # a multiple of the centred δ, for two classes
    ridge = cho_solve((ridge_factor(K, epsilon / weights), True), targets, check_finite=False)
    ridge -= np.outer(weights / total, ridge.sum(axis=0))  # Σαᵢ = 0, but for rounding

    # Fisher's ratio for a mix of the targets is its explained over its unexplained variance.
    ratios, mixes = eigh(mean_gaps.T @ ridge, epsilon / total * targets.T @ ridge)
    ratios, mixes = ratios[::-1], mixes[:, ::-1]
    # Where the class means coincide there is no discriminant; scaling up would only show noise.
    separation = ((weighted @ mixes) * (mean_gaps @ mixes)).sum(axis=0) / (mixes**2).sum(axis=0)
    real = (total * separation > 100 * rounding) & (ratios > 0)
    correlation = np.sqrt(ratios / (1 + ratios), where=real, out=np.ones_like(ratios))
    return ridge @ mixes * real / correlation, mixes * real * correlation


def _nearest_centroid_rule(centroids: Array) -> tuple[Array, Array]:
    """Slopes and offsets of the affine scores that pick the nearest centroid."""
    if len(centroids) > 2:
        return centroids.T, -(centroids**2).sum(axis=1) / 2
    low, high = centroids[:, 0]
    slope = 2 / (high - low) if high > low else 0.0
    return np.array([[slope]]), np.array([-slope * (low + high) / 2])

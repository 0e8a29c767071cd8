"""The support vector classifier."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from svmlib.dual.limits import DEFAULT_TOL
from svmlib.estimators import one_vs_one
from svmlib.estimators.base import BOOLEAN, Rule, all_or_nothing, number, one_of
from svmlib.estimators.inputs import TrainingSet, query_points, training_set
from svmlib.estimators.kernel_choice import KERNEL_RULES, resolve_kernel
from svmlib.estimators.left_out import LeftOut
from svmlib.estimators.probability import Calibration
from svmlib.estimators.solving import SOLVER_RULES, Fitted, fit_machines
from svmlib.estimators.support_vectors import SupportVectorMachine
from svmlib.kernels import Kernel
from svmlib.kernels.points import Array, Points
from svmlib.kernels.predictor import finite


def has_probability(model: Any) -> bool:
    # scikit-learn's own default, which `get_params` passes on, is the string "deprecated".
    if isinstance(model.probability, str) or not model.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


@dataclass(eq=False, repr=False)
class SVC(ClassifierMixin, SupportVectorMachine):
    """Support vector classifier, in place of scikit-learn's.

    More than two classes are handled one against one.

    Parameters
    ----------
    C : float, default 1
        The price of slack; ``inf`` is the hard margin.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"}, Kernel or callable, default "rbf"
        A callable takes two sets of points and returns their Gram matrix. A kernel that is not
        svmlib's own, "sigmoid" included, is tested for being positive semidefinite.
    degree : int, default 3
        The degree of "poly", (gamma x·z + coef0)^degree.
    gamma : {"scale", "auto"} or float, default "scale"
        For "poly", and for "rbf", exp(−gamma ‖x−z‖²). "scale" is 1/(d Var X); "auto" is 1/d.
    coef0 : float, default 0
        For "sigmoid", tanh(gamma x·z + coef0); and for "poly", where it must not be negative.
    tol : float, default 1e-3
        The largest violation of the KKT conditions to accept.
    class_weight : dict or "balanced", optional
        Multiplies C for each class.
    fit_intercept : bool, default True
        Whether f has the offset b.
    solver : {"smo", "qp"}, default "smo"
        `solve_smo`, or `solve_qp` (cvxopt; at most 5,000 rows in a pair of classes).
    cache_size : float, default 200
        The most memory to spend on kernel values, in MB.
    max_iter : int, default −1
        Stop, with a warning, after this many steps of "smo"; −1 is no limit.
    verbose : bool, default False
        Show a progress bar.
    decision_function_shape : {"ovr", "ovo"}, default "ovr"
        One score for each class, or one for each pair of classes.
    probability : bool, default False
        Offer `predict_proba`, calibrated by cross-validation at the price of five more fits.
    random_state : int or RandomState, optional
        Shuffles the folds of ``probability``; None acts as 0.
    shrinking, break_ties
        Accepted as scikit-learn's are, and without effect: the solver shrinks when that pays,
        and ties are always broken by the scores.

    Attributes
    ----------
    classes_, class_weight_, n_support_ : arrays of shape (k,)
    support_ : array of shape (m,)
        The rows of X that are support vectors, grouped by class.
    support_vectors_ : matrix of shape (m, d)
    dual_coef_ : array of shape (k − 1, m)
        αᵢyᵢ, in scikit-learn's layout.
    intercept_, n_iter_ : arrays of shape (k(k − 1)/2,)
    coef_ : array of shape (k(k − 1)/2, d)
        w, for the linear kernel.
    duality_gap_ : float
        The objective is within this of its optimum, for every pair of classes. It is NaN if a
        user's kernel is not certain to be positive semidefinite.
    fit_status_ : int
        1 if the fit stopped at ``max_iter``, and otherwise 0.
    shape_fit_ : tuple
        The shape of X.
    kernel_ : Kernel or None
        The kernel that was used; None if it was precomputed.

    Examples
    --------
    >>> model = SVC(kernel="linear").fit([[0], [1], [3], [4]], ["no", "no", "yes", "yes"])
    >>> model.decision_function([[0], [2.5]]).round(3)
    array([-2. ,  0.5])
    >>> print(model.predict([[2.5]]), model.support_)
    ['yes'] [1 2]
    """

    C: float = 1.0
    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = DEFAULT_TOL
    class_weight: dict[Any, float] | str | None = None
    fit_intercept: bool = True
    solver: str = "smo"
    _: KW_ONLY
    cache_size: float = 200
    max_iter: int = -1
    verbose: bool = False
    decision_function_shape: str = "ovr"
    probability: bool = False
    shrinking: bool = True
    break_ties: bool = True
    random_state: Any = None

    _rules: ClassVar[dict[str, list[Rule]]] = {
        **KERNEL_RULES,
        **SOLVER_RULES,
        "C": [number("a number > 0, or inf", lambda C: C > 0)],
        "class_weight": [
            one_of("balanced"),
            Rule("a dict or None", lambda weights: weights is None or isinstance(weights, dict)),
        ],
        "fit_intercept": [BOOLEAN],
        "decision_function_shape": [one_of("ovr", "ovo")],
        "probability": [BOOLEAN, one_of("deprecated")],
    }

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, d), dense or sparse. A weight acts as that many copies of a row."""
        self._check_parameters()
        data = training_set(self, X, y, sample_weight, self.class_weight)
        kernel = resolve_kernel(self, data)
        pairs = one_vs_one.ClassPairs(data.labels, self.C * data.weights, self.fit_intercept)
        return self._keep_pairs(kernel, data, pairs, fit_machines(self, kernel, data.X, pairs))

    def _keep_pairs(
        self, kernel: Kernel, data: TrainingSet, pairs: one_vs_one.ClassPairs, fitted: Fitted
    ) -> Self:
        coefficients, support, *groups = pairs.expansion(fitted.c, fitted.variables)
        self.classes_, self.class_weight_ = data.classes, data.class_weight
        self.n_support_ = np.bincount(data.labels[support], minlength=len(data.classes))
        self.n_iter_, self._calibration = fitted.steps, None
        self._keep(kernel, data, fitted, coefficients, support, *groups)
        if hasattr(self, "predict_proba"):
            self._calibration = Calibration(LeftOut(self, kernel, data), data)
        return self

    def _from_pairs(self, points: Points, function: Callable[[Array], Array]) -> Array:
        """A function of the scores of all pairs of classes, a batch of points at a time."""
        k, n = len(self.classes_), points.shape[0]
        if k == 2 or n * k * k <= one_vs_one.SCORES:
            return function(finite(self._predictor(points)))
        batches = one_vs_one.row_batches(n, k)
        return np.concatenate([function(finite(self._predictor(points[rows]))) for rows in batches])

    def _scores(self, points: Points, by_pair: bool) -> Array:
        k = len(self.classes_)
        return self._from_pairs(
            points, lambda f: f if by_pair or k == 2 else one_vs_one.class_scores(f, k)
        )

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for two classes; otherwise a column for each class, or each pair ("ovo")."""
        scores = self._scores(query_points(self, X), by_pair=self.decision_function_shape == "ovo")
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        """The class with the highest score."""
        points = query_points(self, X)
        if len(self.classes_) > 2:
            return self.classes_[self._scores(points, by_pair=False).argmax(axis=1)]
        return self.classes_[(self._predictor.signs(points)[:, 0] > 0).astype(np.intp)]

    @available_if(has_probability)
    def predict_proba(self, X: ArrayLike) -> Array:
        """Each class's probability. It needs ``probability=True``.

        The likeliest class need not be that of `predict`, above all with class weights.
        """
        return np.exp(self.predict_log_proba(X))

    @available_if(has_probability)
    def predict_log_proba(self, X: ArrayLike) -> Array:
        """The logarithm of `predict_proba`."""
        points = query_points(self, X)
        if self._calibration is None:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._from_pairs(points, self._calibration.log_probabilities)

"""The support vector classifier, with C and γ chosen by cross-validation."""

from __future__ import annotations

import inspect
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import ClassifierMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from svmlib.dual.limits import DEFAULT_TOL
from svmlib.estimators.base import Estimator, Rule, all_or_nothing, whole_from
from svmlib.estimators.folds import Folds
from svmlib.estimators.inputs import query_points, row_copies, training_points, training_set
from svmlib.estimators.kernel_choice import scaled_gamma
from svmlib.estimators.solving import progress
from svmlib.estimators.svc import SVC, has_probability
from svmlib.kernels.points import Array, Points, as_given

STEP = 4.0  # between neighbours in a grid of our own
MIDDLE_C = 16.0
MAX_EXTENSIONS = 8
DECIMALS = 12  # of the best score, within which means differ only by the order of their sums
PASSED_ON = (
    "tol", "class_weight", "cache_size", "decision_function_shape", "probability", "random_state",
)  # fmt: skip


def _is_grid(values: Any) -> bool:
    try:
        values = np.asarray(values)
    except ValueError:
        return False
    is_list = values.ndim == 1 and len(values) > 0 and values.dtype.kind in "iuf"
    return is_list and bool(((values > 0) & (values < np.inf)).all())


GRID = [whole_from(1), Rule("a list of finite numbers > 0", _is_grid)]


@dataclass(eq=False, repr=False, kw_only=True)
class SVCCV(ClassifierMixin, Estimator):
    """`SVC` with the Gaussian kernel, whose C and γ are chosen by cross-validation.

    It scores a grid as ``GridSearchCV`` would, but shares distances, kernel values and starts
    between the cells. Then it fits the best cell to all the rows. A scaler placed before it in a
    pipeline sees all the folds.

    Parameters
    ----------
    Cs, gammas : int or list of floats, default 7 and 6
        The values to try. An int asks for that many, a factor 4 apart, around C = 16 and around
        half of ``gamma="scale"``; more are added while the best cell is on their edge.
    cv : int, splitter or iterable of splits, default 5
        As in scikit-learn. An int means stratified folds, without shuffling.
    scoring : str or callable, optional
        One scorer, as in scikit-learn. The default is accuracy.
    verbose : bool, default False
        Show a progress bar.
    tol, class_weight, cache_size, decision_function_shape, probability, random_state
        As in `SVC`.

    Attributes
    ----------
    C_, gamma_ : float
        The best cell. A tie goes to the smaller C, and then the smaller γ.
    Cs_, gammas_ : arrays
        The values that were tried, in rising order.
    best_estimator_ : SVC
        The model that predicts.
    cv_results_, best_index_, best_params_, best_score_, n_splits_, refit_time_, classes_
        As in ``GridSearchCV``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> model = SVCCV(Cs=[0.01, 1], gammas=[0.2, 200]).fit(*load_iris(return_X_y=True))
    >>> print(model.best_params_, round(model.best_score_, 2))
    {'C': 1.0, 'gamma': 0.2} 0.98
    """

    Cs: int | ArrayLike = 7
    gammas: int | ArrayLike = 6
    cv: Any = 5
    scoring: Any = None
    tol: float = DEFAULT_TOL
    class_weight: dict[Any, float] | str | None = None
    cache_size: float = 200
    verbose: bool = False
    decision_function_shape: str = "ovr"
    probability: bool = False
    random_state: Any = None

    _rules: ClassVar[dict[str, list[Rule]]] = {
        "Cs": GRID,
        "gammas": GRID,
        "scoring": [
            Rule("one scorer, or its name", lambda x: isinstance(x, str) or callable(x)),
            Rule("None", lambda x: x is None),
        ],
        **{name: SVC._rules[name] for name in (*PASSED_ON, "verbose") if name in SVC._rules},
    }

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:  # fmt: skip
        """Search and refit. Weights count in the fits and the scores; ``groups`` goes to ``cv``."""
        self._check_parameters()
        model = SVC(**{name: getattr(self, name) for name in PASSED_ON})
        points, labels, _ = training_points(self, X, y)
        copies = row_copies(sample_weight, len(labels))
        data = training_set(model, points, labels, copies, self.class_weight)
        axes = [
            _axis(self.Cs, lambda: MIDDLE_C),
            _axis(self.gammas, lambda: scaled_gamma(data) / 2),
        ]
        splits = list(check_cv(self.cv, labels, classifier=True).split(X, labels, groups))
        if not splits or not all(copies[test].any() for _, test in splits):
            raise ValueError("cv must give at least one split, each with test rows of some weight.")
        scorer = self._scorer(model, is_weighted=sample_weight is not None, depth=4)
        table = self._search(Folds(model, points, labels, copies, splits, scorer), axes)

        self.Cs_, self.gammas_ = axes
        self.cv_results_, self.n_splits_ = _results(axes, table), len(splits)
        self.best_index_ = int(self.cv_results_["rank_test_score"].argmin())
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.C_, self.gamma_ = self.best_params_["C"], self.best_params_["gamma"]
        start = time.perf_counter()
        self.best_estimator_ = model.set_params(**self.best_params_).fit(points, labels, copies)
        self.refit_time_, self.classes_ = time.perf_counter() - start, model.classes_
        self._predictor = model._predictor  # marks a fitted model for `query_points`
        return self

    def _scorer(self, model: SVC, is_weighted: bool, depth: int) -> Callable[..., float] | None:
        """The scorer as `Folds` calls it. The user's call is ``depth`` frames up."""
        if self.scoring is None or self.scoring == "accuracy":
            return None
        scorer = check_scoring(model, self.scoring)
        accepted = inspect.signature(getattr(scorer, "_score_func", scorer)).parameters
        if is_weighted and "sample_weight" in accepted:
            return lambda model, X, y, copies: scorer(model, X, y, sample_weight=copies)
        if is_weighted:
            warnings.warn(
                f"The scorer {scorer} takes no sample_weight, so the scores are not weighted.",
                stacklevel=depth,
            )
        return lambda model, X, y, copies: scorer(model, X, y)

    def _search(self, folds: Folds, axes: list[Array]) -> Array:
        """Extend the axes in place. The table is by C, γ and fold, of what `Folds.scores` gives."""
        cells: dict[tuple[Any, ...], Array] = {}
        numbers, new = range(len(folds.splits)), list(axes)
        is_open = [isinstance(given, Integral) for given in (self.Cs, self.gammas)]
        for extension in range(MAX_EXTENSIONS + 1):
            with progress(self, len(new[0]) * len(new[1]) * len(numbers)) as (_, on_solved):
                for gamma, fold, rows in folds.scores(new[0], new[1], on_solved):
                    cells.update(
                        {(C, gamma, fold): row for C, row in zip(new[0], rows, strict=True)}
                    )
            table = np.array([cells[key] for key in product(*axes, numbers)])
            table = table.reshape(*map(len, axes), len(numbers), 3)
            means = table[..., 0].mean(axis=2)
            if np.isnan(means).all():
                raise ValueError(
                    "No cell has a score on every split: the scorer gave NaN, as some do if a "
                    "test fold lacks a class, or every C is too large for double precision."
                )
            edge = _winning_edge(_ranks(means) == 1, is_open)
            if edge is None or extension == MAX_EXTENSIONS:
                break
            axis, end = edge
            new = list(axes)
            new[axis] = np.array([axes[axis][end] * (STEP if end else 1 / STEP)])
            axes[axis] = np.union1d(axes[axis], new[axis])
        if edge is not None:
            warnings.warn(
                f"The best cell is still on the edge of the grid after {MAX_EXTENSIONS} "
                "extensions. Scale the features, or give Cs and gammas.",
                stacklevel=4,
            )
        if failed := np.count_nonzero(np.isnan(means)):
            warnings.warn(
                f"{failed} of {means.size} cells have a score of NaN, and were passed over: C is "
                "too large for double precision, or the scorer gave NaN.",
                stacklevel=4,
            )
        return table

    def _points(self, X: ArrayLike) -> Points:
        return as_given(query_points(self, X))

    def decision_function(self, X: ArrayLike) -> Array:
        """That of ``best_estimator_``."""
        points = self._points(X)
        return self.best_estimator_.decision_function(points)

    def predict(self, X: ArrayLike) -> Array:
        """That of ``best_estimator_``."""
        points = self._points(X)
        return self.best_estimator_.predict(points)

    @available_if(has_probability)
    def predict_proba(self, X: ArrayLike) -> Array:
        """That of ``best_estimator_``. It needs ``probability=True``."""
        points = self._points(X)
        return self.best_estimator_.predict_proba(points)

    @available_if(has_probability)
    def predict_log_proba(self, X: ArrayLike) -> Array:
        """The logarithm of `predict_proba`."""
        points = self._points(X)
        return self.best_estimator_.predict_log_proba(points)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The score that ``scoring`` names."""
        check_is_fitted(self)
        scorer = self._scorer(self.best_estimator_, is_weighted=sample_weight is not None, depth=3)
        if scorer is None:
            return super().score(X, y, sample_weight)
        return scorer(self.best_estimator_, self._points(X), y, sample_weight)


def _axis(given: Any, middle: Callable[[], float]) -> Array:
    if isinstance(given, Integral):
        return middle() * STEP ** (np.arange(int(given)) - (int(given) - 1) / 2)
    return np.unique(np.asarray(given, np.float64))


def _ranks(means: Array) -> Array:
    """1 for the best, and NaN last."""
    scale = np.abs(means[np.isfinite(means)]).max(initial=0) or 1.0
    rounded = np.where(np.isnan(means), -np.inf, (means / scale).round(DECIMALS))
    return rankdata(-rounded, method="min").astype(np.int32).reshape(means.shape)


def _winning_edge(is_best: Array, is_open: list[bool]) -> tuple[int, int] | None:
    """An open axis and its end, 0 or −1, if all the best cells lie there."""
    for axis, places in enumerate(np.nonzero(is_best)):
        for end in (0, -1):
            if is_open[axis] and (places == end % is_best.shape[axis]).all():
                return axis, end
    return None


def _results(axes: list[Array], table: Array) -> dict[str, Any]:
    """``cv_results_``, in the form that ``GridSearchCV`` gives it."""
    cells = [{"C": float(C), "gamma": float(gamma)} for C, gamma in product(*axes)]
    scores, *times = table.reshape(len(cells), -1, 3).transpose(2, 0, 1)

    def summary(name: str, values: Array) -> dict[str, Array]:
        return {f"mean_{name}": values.mean(axis=1), f"std_{name}": values.std(axis=1)}

    return {
        **summary("fit_time", times[0]),
        **summary("score_time", times[1]),
        **{f"param_{name}": np.ma.array([c[name] for c in cells], mask=False) for name in cells[0]},
        "params": cells,
        **{f"split{fold}_test_score": column for fold, column in enumerate(scores.T)},
        **summary("test_score", scores),
        "rank_test_score": _ranks(scores.mean(axis=1)),
    }

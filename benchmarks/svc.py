"""SVC beside scikit-learn's and scikit-learn-intelex's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import gmean
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC as ScikitSVC

from benchmarks.problems import HELD_OUT, Problem, clusters
from benchmarks.timing import best_times, duration, print_table, speed_up
from svmlib import SVC

PEER_CACHE = 2000
BATCH = 2000
PEERS = ["svmlib", "scikit-learn", "intelex"]


class Result(NamedTuple):
    """A problem's speed-ups: of ``fit`` over scikit-learn and the faster peer; of ``predict``."""

    problem: Problem
    rows: int
    classes: int
    entries: float  # that are not 0, in the mean row
    ratios: tuple[float, float, float]


GROUPS: dict[str, Callable[[Result], bool]] = {
    "1,000 rows and up": lambda r: r.rows >= 1000,
    "The same, held out": lambda r: r.rows >= 1000 and r.problem.data_set in HELD_OUT,
    "Five classes or more": lambda r: r.classes >= 5,
    "200 dense columns or more": lambda r: r.entries >= 200,
    "Under 1,000 rows": lambda r: r.rows < 1000,
}


def fit_and_predict(problems: list[Problem], intelex: Callable[..., Any]) -> None:
    """Print the tables for ``fit`` and for ``predict``, and their means."""
    results: list[Result] = []
    predictions: list[list[str]] = []

    def rows() -> Iterator[list[str]]:
        for problem in problems:
            (X, y), parameters = problem.load(), problem.parameters
            peers = [make(cache_size=PEER_CACHE, **parameters) for make in (ScikitSVC, intelex)]
            models = [SVC(**parameters).fit(X, y), *peers]  # this fit may have to compile
            own, *others = best_times([partial(model.fit, X, y) for model in models])
            ratios, batch = (others[0] / own, min(others) / own), X[np.arange(BATCH) % len(y)]
            (cells, ratio), classes = _predict(models, batch), len(models[0].classes_)
            predictions.append([problem.name, *cells])
            entries = (X != 0).sum() / len(y)
            results.append(Result(problem, len(y), classes, entries, (*ratios, ratio)))
            yield [
                problem.name + " (held out)" * (problem.data_set in HELD_OUT),
                f"{len(y):,} × {X.shape[1]:,}, {classes}",
                ", ".join(f"{name} {value}" for name, value in parameters.items()),
                *map(duration, [own, *others]),
                *map(speed_up, ratios),
                *_agreement(models[0], models[1], batch),
            ]

    against = ["Against scikit-learn", "Against the faster"]
    header = ["Problem", "Rows × columns, classes", "Parameters", *PEERS, *against]
    print_table("SVC.fit", [*header, "Largest difference in f", "Same class"], rows())
    header = ["Problem", *PEERS, against[1], "One row: svmlib", "One row: scikit-learn", against[0]]
    print_table(f"SVC.predict, on {BATCH:,} rows and on one", header, predictions)
    header = ["Problems", "Sets", "fit against scikit-learn", "fit against the faster"]
    print_table(
        "Geometric means, and ranges", [*header, "predict against the faster"], _means(results)
    )


def _means(results: list[Result]) -> Iterator[list[str]]:
    for name, belongs in GROUPS.items():
        sets: dict[str, list[tuple[float, ...]]] = {}
        for result in filter(belongs, results):
            sets.setdefault(result.problem.data_set or result.problem.name, []).append(
                result.ratios
            )
        if sets:
            each = np.array([gmean(forms) for forms in sets.values()])
            spans = zip(gmean(each), each.min(axis=0), each.max(axis=0), strict=True)
            yield [name, str(len(sets)), *(f"{m:.1f}× ({a:.1f} to {b:.1f})" for m, a, b in spans)]


def _predict(models: list[Any], batch: Any) -> tuple[list[str], float]:
    """The cells of a row of the table, and the speed-up on the batch."""
    models[0].predict(batch), models[0].predict(batch[:1])  # these may have to compile
    own, *others = best_times([partial(model.predict, batch) for model in models], 0.15)
    single = best_times([partial(model.predict, batch[:1]) for model in models[:2]], 0.03)
    cells = [*map(duration, [own, *others]), speed_up(min(others) / own), *map(duration, single)]
    return [*cells, speed_up(single[1] / single[0])], min(others) / own


def _agreement(own: SVC, peer: ScikitSVC, X: Any) -> list[str]:
    same = np.mean(own.predict(X) == peer.set_params(break_ties=True).predict(X))
    ours, theirs = (
        model.set_params(decision_function_shape="ovo").decision_function(X)
        for model in (own, peer)
    )
    return [f"{np.abs(ours - theirs).max():.0e}", f"{same:.2%}"]


def grid_search(n: int) -> list[str]:
    """Three values of C by three of γ, with three folds."""
    X, y = clusters(n, 20)
    grid = {"C": [1, 10, 100], "gamma": [0.01, 0.05, 0.25]}
    searches = [GridSearchCV(m, grid, cv=3) for m in (SVC(), ScikitSVC(cache_size=PEER_CACHE))]
    own, peer = best_times([partial(search.fit, X, y) for search in searches])
    ours, theirs = (search.cv_results_["mean_test_score"] for search in searches)
    agreement = f"accuracies within {np.abs(ours - theirs).max():.4f}"
    return [duration(own), "scikit-learn", duration(peer), speed_up(peer / own), agreement]

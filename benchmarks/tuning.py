"""SVCCV beside GridSearchCV, on a 7 × 6 grid with five folds."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC as ScikitSVC

from benchmarks.problems import GENERATED, Problem, from_folder
from benchmarks.svc import PEER_CACHE
from benchmarks.timing import best_times, duration, print_table, speed_up, use_engine
from svmlib import SVC, SVCCV

CS = 4.0 ** np.arange(-1, 6)
GAMMAS = 4.0 ** np.arange(-3, 3)  # times gamma="scale"
# The rows to take of each problem.
ROWS = {
    "breast cancer": 569,
    "digits": 1797,
    "clusters, 4k": 2000,
    "5 classes": 1000,
    "clusters, 20k": 20_000,
    "image": 1300,
    "optdigits": 1500,
    "svmguide1": 3089,
    "vowel": 990,
    "ijcnn1_12col": 5000,
    "shuttle": 20_000,
}
LARGE = 20_000  # rows, at which the peer searches over svmlib's SVC


def _row(problem: Problem, ratios: list[float]) -> list[str]:
    X, y = (part[: ROWS[problem.name]] for part in problem.load())
    is_large, gammas = len(y) >= LARGE, GAMMAS / (X.shape[1] * X.var())
    own, model = (
        SVCCV(Cs=CS, gammas=gammas),
        SVC() if is_large else ScikitSVC(cache_size=PEER_CACHE),
    )
    peer = GridSearchCV(model, {"C": CS, "gamma": gammas}, n_jobs=2)
    # These compile, and start the peer's processes.
    own.fit(X, y)
    GridSearchCV(model, {"C": CS[:2]}, n_jobs=2).fit(X[::4], y[::4])
    start = time.perf_counter()
    peer.fit(X, y)
    theirs = time.perf_counter() - start
    (ours,) = best_times([partial(own.fit, X, y)])
    if not is_large:
        ratios.append(theirs / ours)
    apart = np.abs(own.cv_results_["mean_test_score"] - peer.cv_results_["mean_test_score"]).max()
    return [
        problem.name,
        f"{len(y):,} × {X.shape[1]:,}, {len(own.classes_)}",
        duration(ours),
        "svmlib" if is_large else "scikit-learn",
        duration(theirs),
        speed_up(theirs / ours),
        f"{apart:.4f}",
    ]


def searches(problems: Iterable[Problem], wanted: Callable[[str], Any]) -> None:
    """Print the table, for those of the problems that are in `ROWS`."""

    def rows() -> Iterator[list[str]]:
        ratios: list[float] = []
        for problem in problems:
            if problem.name in ROWS and wanted(f"SVCCV, {problem.name}"):
                yield _row(problem, ratios)
        if ratios:
            yield ["Geometric mean", "", "", "scikit-learn", "", speed_up(gmean(ratios)), ""]

    header = ["Problem", "Rows × columns, classes", "SVCCV", "GridSearchCV over", "Its time"]
    print_table("SVCCV", [*header, "Against it", "Largest difference in accuracy"], rows())


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.tuning", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of LIBSVM-format files")
    parser.add_argument("--large", action="store_true", help="run only the 20,000 rows instead")
    arguments = parser.parse_args()
    use_engine()
    searches(
        from_folder(arguments.folder) if arguments.folder else GENERATED,
        lambda name: (ROWS[name.removeprefix("SVCCV, ")] >= LARGE) == arguments.large,
    )

import os
import signal
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmlib import SVC
from svmlib.dual import DualProblem, solve_smo
from svmlib.engine.threads import thread_count
from svmlib.kernels import Gaussian


def data(n, classes=2, **options):
    return make_classification(
        n, 6, n_informative=5, n_redundant=0, n_classes=classes, random_state=0, **options
    )


@parametrize_with_checks([SVC(), SVC(kernel="linear"), SVC(solver="qp")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize(
    ("n", "classes", "shares"),
    [(80, 3, None), (1500, 2, None), (600, 4, None), (2000, 4, [0.6, 0.2, 0.1, 0.1])],
)
def test_the_model_is_scikit_learns(kernel, n, classes, shares):
    X, y = data(n, classes, weights=shares)
    options = {"kernel": kernel, "tol": 1e-8, "class_weight": "balanced", "C": 0.5}
    ours, theirs = SVC(**options).fit(X, y), svm.SVC(break_ties=True, **options).fit(X, y)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert hasattr(ours, "coef_") == (kernel == "linear")
    # LIBSVM holds kernel values in single precision, which limits the agreement.
    for name in ["dual_coef_", "intercept_", "class_weight_"] + ["coef_"] * (kernel == "linear"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-2)
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        for query in (X, X[:1]):
            assert_allclose(
                ours.decision_function(query), theirs.decision_function(query), atol=1e-3
            )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("spread", [1, 2.5])
def test_well_separated_classes_give_scikit_learns_model(kernel, spread):
    X, y = make_blobs(2000, 6, centers=8, cluster_std=spread, random_state=0)
    options = {"kernel": kernel, "tol": 1e-8, "decision_function_shape": "ovo"}
    ours, theirs = SVC(**options).fit(X, y), svm.SVC(**options).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=2e-3)
    assert 0 <= ours.duality_gap_ < 1e-5


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_shared_pairs_equal_separate_problems(fit_intercept):
    (X, y), kernel = data(300, 4), Gaussian(2)
    model = SVC(kernel=kernel, fit_intercept=fit_intercept, tol=0.05).fit(X, y)
    scores = model.set_params(decision_function_shape="ovo").decision_function(X)
    gaps = []
    for f, b, (i, j) in zip(scores.T, model.intercept_, combinations(range(4), 2), strict=True):
        rows, labels = (y == i) | (y == j), np.where(y == i, 1, -1)
        of_support = y[model.support_]
        beta = model.dual_coef_[j - 1] * (of_support == i) + model.dual_coef_[i] * (of_support == j)
        half_norm = beta @ (f[model.support_] - b) / 2
        primal = half_norm + np.maximum(0, 1 - labels * f)[rows].sum()
        dual = np.abs(beta).sum() - half_norm
        best = solve_smo(DualProblem(X[rows], labels[rows], 1, kernel, fit_intercept), tol=1e-9)
        assert dual <= best.dual_value <= primal
        gaps.append(primal - dual)
    assert_allclose(model.duality_gap_, max(gaps))


@pytest.mark.parametrize("classes", [2, 3])
def test_every_form_of_input_gives_one_model(classes):
    X, y = data(700, classes)
    X[X < 0] = 0
    kernel = Gaussian.from_gamma(1 / (6 * X.var()))
    expected = SVC(tol=1e-8).fit(X, y).decision_function(X)
    long_indices = sp.csr_array(X)
    long_indices.indices, long_indices.indptr = (
        a.astype("i8") for a in (long_indices.indices, long_indices.indptr)
    )
    for choice, train, query in [
        ("rbf", sp.csc_matrix(X), X),
        ("rbf", np.asfortranarray(X), sp.coo_array(X)),
        ("rbf", long_indices, long_indices),
        (kernel, X.tolist(), X),
        (lambda A, B: kernel(A, B), X, X),
        ("precomputed", kernel(X), kernel(X)),
    ]:
        model = SVC(kernel=choice, tol=1e-8).fit(train, y)
        assert_allclose(model.decision_function(query), expected, atol=1e-6)


def test_weights_act_as_copies():
    X, y = data(300, 3)
    copies = np.random.default_rng(0).integers(0, 4, 300)
    weighted, repeated = (SVC(tol=1e-8, class_weight="balanced") for _ in range(2))
    weighted.fit(X, y, copies)
    repeated.fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert_allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-6)


def test_meta_estimators():
    X, y = data(200)
    grid = {"kernel": [Gaussian(0.01), Gaussian(2)]}
    assert GridSearchCV(SVC(), grid, n_jobs=2, cv=2).fit(X, y).best_params_ == {
        "kernel": Gaussian(2)
    }
    calibrated = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, y)
    assert calibrated.predict_proba(X)[np.arange(200), y].mean() > 0.7
    assert_allclose(
        cross_val_score(SVC(kernel="precomputed"), X @ X.T, y),
        cross_val_score(SVC(kernel="linear"), X, y),
    )


def test_max_iter_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        assert SVC(max_iter=5).fit(*data(500)).n_iter_ == [5]


def test_verbose_shows_progress(capsys):
    SVC(verbose=True).fit(*data(60, 3))
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("classes", [2, 4])
def test_ctrl_c_ends_a_fit_and_leaves_the_library_usable(classes, monkeypatch, request):
    # A job that a shell starts in the background is told to ignore Ctrl-C.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    rounds, threads = [], thread_count()

    def interrupt(self, *state):
        rounds.append(state)
        if len(rounds) == 3:
            os.kill(os.getpid(), signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr("svmlib.dual.working_sets.WorkingSets._record", interrupt)
        with pytest.raises(KeyboardInterrupt):
            SVC(C=100).fit(*data(20_000, classes))
    assert thread_count() == threads
    X, y = data(3000)
    assert SVC().fit(X, y).score(X, y) > 0.8


def test_memory_is_bounded_by_cache_size():
    X, y = data(6000)
    model = SVC(gamma=2, cache_size=4).fit(X, y)
    assert len(model.support_) > 4000
    model.predict(X)  # compiling does not count
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20 * (4 + 2 * os.cpu_count()) + 400 * len(y)


def test_a_small_cache_is_slow_and_not_beyond_precision(monkeypatch):
    monkeypatch.setattr("svmlib.dual.limits.MAX_IDLE_ROUNDS", 1)
    X, y = data(3000)
    small, ample = (SVC(C=30, gamma=0.3, cache_size=size).fit(X, y) for size in (0.1, 200))
    np.testing.assert_allclose(small.decision_function(X), ample.decision_function(X), atol=1e-2)

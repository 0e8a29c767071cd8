"""NumPy and the engine find the same model, and the engine is used only where it pays."""

import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification

from svmlib import SVC, SVCCV, SVR, OneClassSVM
from svmlib.engine import store, switch
from svmlib.kernels import Gaussian, Linear

COURSE = """
import sys, numpy as np, scipy.sparse as sp
from svmlib import *
from svmlib.dual import DualProblem, solve_qp, solve_smo
from svmlib.kernels import Gaussian
X = np.random.default_rng(0).normal(size=(2000, 40))
t = X[:, 0] + X[:, 1] ** 2
y, sparse = t > 1, sp.csr_array(X * (X > 1))
for model, points, targets in [
    *((SVC(kernel=kernel), X, y) for kernel in ("rbf", "linear", "poly")),
    (SVC(), sparse, y), (SVC(kernel="precomputed"), Gaussian(5)(X), y), (SVC(), X[:60], y[:60]),
    (SVC(probability=True), X, y), (SVR(), X, t), (OneClassSVM(), X, y),
    (SVCCV(Cs=[1, 10], gammas=[0.01, 0.1]), X[:300], y[:300]),
    (KernelFDA(), X, y), (ParzenClassifier(), X, y),
]:
    model.fit(points, targets).predict(points), model.predict(points[:1])
solve_smo(DualProblem(X, 2 * y - 1, 1, Gaussian(5))), solve_qp(DualProblem(X[:99], 2 * y[:99] - 1))
print("numba" in sys.modules)
"""
LARGE = """
import numpy as np, svmlib
X = np.random.default_rng(0).normal(size=(6000, 10))
y = (X[:, 0] > 0) + 2 * (X[:, 1] > 0)
"""


def fresh_install(code, folder, **more):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder), "SVMLIB_ENGINE": "auto", **more}
    env.pop("SVMLIB_QUIET", None)
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


def test_a_course_sized_script_imports_no_numba(tmp_path):
    done = fresh_install(COURSE, tmp_path)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("False\n", "", [])


def test_a_large_fit_can_do_without_numba(tmp_path):
    code = "import sys; X, y = X[:2100], y[:2100]; print(svmlib.SVC().fit(X, y).score(X, y) > 0.95,"
    done = fresh_install(f"{LARGE}{code} 'numba' in sys.modules)", tmp_path, SVMLIB_ENGINE="never")
    assert done.stdout == "True False\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a process to signal itself")
@pytest.mark.parametrize("threads", [1, 2])
def test_compiling_says_so_in_one_line_and_yields_to_ctrl_c(threads, tmp_path):
    code = f"""
import itertools, os, signal
from numba.core import event
svmlib.dual.batching.thread_count = lambda: {threads}
signal.signal(signal.SIGINT, signal.default_int_handler)
passes = itertools.count()
class Interrupt(event.Listener):
    def on_start(self, _):
        if next(passes) == 400:
            os.kill(os.getpid(), signal.SIGINT)
    def on_end(self, _):
        pass
event.register("numba:run_pass", Interrupt())
try:
    svmlib.SVC().fit(X, y)
except KeyboardInterrupt:
    print(next(passes))
"""
    done = fresh_install(LARGE + code, tmp_path)
    assert int(done.stdout) < 500  # of some thousands
    (line,) = done.stderr.splitlines()
    assert "compiling" in line


@pytest.fixture
def new_process(tmp_path, monkeypatch):
    monkeypatch.delenv("SVMLIB_ENGINE", raising=False)
    monkeypatch.setattr(store, "has", lambda job: job == "on disk")
    monkeypatch.setattr(store, "note", lambda job: None)
    monkeypatch.setattr(switch, "_moved", set())
    monkeypatch.setattr(switch, "_spent", defaultdict(float))


def test_loading_pays_sooner_than_compiling(new_process):
    assert not switch.pays("on disk") and not switch.pays("new", 2 * switch.LOADING)
    assert switch.pays("on disk", 2 * switch.LOADING) and not switch.pays("new")
    assert switch.pays("new", 2 * switch.COMPILING_MORE) and switch.pays("new")


def test_repeated_fits_move_to_the_engine(new_process, monkeypatch):
    monkeypatch.setattr(switch, "COMPILING", 0.1)
    X, y = make_classification(300, random_state=0)
    first = SVC().fit(X, y)
    assert not switch._moved
    for _ in range(100):
        last = SVC().fit(X, y)
    assert "batch-dense-d" in switch._moved
    assert_allclose(last.dual_coef_, first.dual_coef_, atol=1e-12)


def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv("SVMLIB_ENGINE", "on")
    with pytest.raises(ValueError, match="auto, always or never"):
        switch.pays("a job")


def by_both_routes(model, X, y, monkeypatch):
    for mode in ("never", "always"):
        monkeypatch.setenv("SVMLIB_ENGINE", mode)
        fitted = clone(model).fit(X, y)
        yield fitted, getattr(fitted, "decision_function", fitted.predict)(X)


def data(form):
    if form == "digits":  # whole numbers, whose distances often tie
        X, y = load_digits(return_X_y=True)
        return X[:600] / 16, y[:600]
    n, d = {"few": (70, 6), "wide": (500, 100), "sparse": (500, 100), "2,000": (2000, 6)}[form]
    X, y = make_classification(n, d, n_informative=4, n_classes=3, flip_y=0.05, random_state=0)
    return sp.csr_array(X * (X > 1)) if form == "sparse" else X, y


@pytest.mark.parametrize("form", ["few", "digits", "wide", "sparse", "2,000"])
@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        SVC(C=100, fit_intercept=False),
        SVC(kernel="linear"),
        SVC(kernel="poly", coef0=1),
        SVC(kernel=Gaussian(3) + Linear(), C=0.1),
        SVC(kernel=Gaussian(3).__call__),
        SVR(),
        OneClassSVM(nu=0.2),
    ],
    ids=lambda model: " ".join(repr(model).split())[:40],
)
def test_both_routes_take_the_same_steps(model, form, monkeypatch):
    (plain, f), (compiled, same_f) = by_both_routes(model, *data(form), monkeypatch)
    assert_array_equal(plain.n_iter_, compiled.n_iter_)
    assert_array_equal(plain.support_, compiled.support_)
    assert_allclose(plain.dual_coef_, compiled.dual_coef_, rtol=0, atol=1e-8)
    assert_allclose(f, same_f, rtol=0, atol=1e-8)


@pytest.mark.parametrize("form", ["few", "wide", "sparse"])
def test_both_routes_give_the_same_search_and_probabilities(form, monkeypatch):
    (X, y), model = data(form), SVCCV(Cs=[0.3, 3, 30], gammas=[0.01, 0.1], probability=True)
    (plain, _), (compiled, _) = by_both_routes(model, X, y, monkeypatch)
    assert_allclose(*(m.cv_results_["mean_test_score"] for m in (plain, compiled)), rtol=1e-12)
    assert_allclose(plain.predict_proba(X), compiled.predict_proba(X), rtol=0, atol=1e-8)
    assert np.ptp(plain.cv_results_["mean_test_score"]) > 0

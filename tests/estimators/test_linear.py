"""Linear models with a wild value, and with more pairs of classes than their w could hold."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

from svmlib import SVC, SVR
from svmlib.kernels.predictor import UnsummedPredictor


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("code", [999_999, 9_999_999, -1e9])
@pytest.mark.parametrize("Machine", [SVC, SVR])
def test_a_code_for_missing_does_not_stop_the_fit(Machine, code, form):
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.normal(size=(200, 5))
        y = X @ random.normal(size=5) + random.normal(size=200)
        X[0, 0], y = code, y if Machine is SVR else np.sign(y)
        model = Machine(kernel="linear").fit(form(X), y)
        w, c = model.coef_[0], model.dual_coef_[0]
        f = X @ w + model.intercept_
        loss = np.abs(y - f) - 0.1 if Machine is SVR else 1 - y * f
        dual = c @ y[model.support_] - 0.1 * np.abs(c).sum() * (Machine is SVR) - w @ w / 2
        assert w @ w / 2 + loss.clip(min=0).sum() == pytest.approx(dual, abs=0.02)


@pytest.mark.engine
def test_many_classes_need_no_w_for_each_pair():
    X, y = np.random.default_rng(0).normal(size=(300, 2048)), np.arange(300) % 100
    model = SVC(kernel="linear").fit(X, y)  # compiling does not count
    tracemalloc.start()
    assert model.fit(X, y).score(X, y) == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes  # the w would take 16 times as much as X
    assert len(pickle.dumps(model)) < 1.3 * X.nbytes


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("size", "offset"), [(1, 0), (1, 1e6), (1e5, 0)])
@pytest.mark.parametrize("n", [60, 120])
@pytest.mark.engine
def test_a_model_is_the_same_whether_or_not_its_w_are_summed(n, size, offset, form, monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(n, 60)), np.arange(n) % 20
    X = form(size * X + offset)

    def fit():
        model = SVC(kernel="linear", decision_function_shape="ovo", probability=True)
        return pickle.loads(pickle.dumps(model.fit(X, y)))

    summed = fit()
    for name in ("MOST_DENSE", "MOST_SPARSE"):
        monkeypatch.setattr(f"svmlib.estimators.linear.{name}", 0)
    unsummed = fit()
    assert isinstance(unsummed._predictor, UnsummedPredictor)
    assert_allclose(unsummed.coef_, summed.coef_, atol=1e-9 / size)
    assert_allclose(unsummed.intercept_, summed.intercept_, atol=1e-6)
    assert_allclose(unsummed.decision_function(X), summed.decision_function(X), atol=1e-9)
    assert_allclose(unsummed.predict_proba(X), summed.predict_proba(X), atol=1e-6)

"""Every solution on a path passes the optimality test, on a gradient computed afresh."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs, make_moons

from svmlib.dual import DualProblem, path
from svmlib.dual.optimality import offset_interval
from svmlib.estimators.one_vs_one import ClassPairs
from svmlib.kernels import Gaussian
from svmlib.kernels.sources import Source


def holding(problems, K):
    return replace(problems, source=problems.source.holding(K))


@pytest.mark.parametrize("gamma", [1e-3, 1, 300])
@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.engine
def test_each_scale_meets_tol(gamma, is_stored):
    X, labels = make_moons(700, noise=0.3, random_state=0)
    y, kernel, Cs = 2.0 * labels - 1, Gaussian.from_gamma(gamma), np.logspace(-2, 6, 7)
    K, problems = kernel(X), DualProblem(X, y, C=1, kernel=kernel).general(200)
    found = path.solve_path(holding(problems, K) if is_stored else problems, Cs, 1e-3, 200)
    for C, c, b in zip(Cs, found.c, found.b[:, 0], strict=True):
        low, high = offset_interval(c * y, y, K @ c, C)
        assert low - high <= 1e-3 + 1e-13 * C
        assert b == pytest.approx((low + high) / 2, abs=1e-5)
        assert (c * y).min() >= 0
        assert (c * y).max() <= C
        assert abs(c.sum()) < 1e-10 * C


def test_no_other_solver_is_needed_at_moderate_c(monkeypatch):
    X, labels = make_moons(700, noise=0.3, random_state=0)
    problems = DualProblem(X, 2 * labels - 1, C=1, kernel=Gaussian(1)).general(200)
    monkeypatch.delattr("svmlib.dual.solve.WorkingSets")
    assert path.solve_path(problems, np.logspace(-2, 2, 5), 1e-3, 200).violation.max() <= 1e-3


@pytest.mark.engine
@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([40, 300, 600]),
    st.sampled_from([0.01, 1, 30]),
    st.booleans(),
    st.sampled_from([200, 0.3, 0.001]),
    st.sampled_from([1e-3, 1e-6]),
    st.sampled_from([1, 32]),
    st.sampled_from([0, 2]),
)
def test_what_is_reported_is_true_however_it_was_reached(
    seed, n, gamma, is_stored, cache_size, tol, whole, few_steps
):
    rng = np.random.default_rng(seed)
    X, labels = make_blobs(n, 3, centers=3, cluster_std=rng.choice([1, 5]), random_state=seed)
    X, kernel = X.round(rng.choice([0, 9])) / 3, Gaussian.from_gamma(gamma)
    pairs = ClassPairs(labels, rng.choice([0.5, 1, 3], n), fixed_sum=True)
    (problems,), K = pairs.batches(Source(kernel, X, cache_size)), kernel(X)
    Cs = np.sort(10 ** rng.uniform(-2, 3.5, 5))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(path, "WHOLE", whole)
        patch.setattr(path, "FEW_STEPS", few_steps)
        found = path.solve_path(
            holding(problems, K) if is_stored else problems, Cs, tol, cache_size
        )
    for (row, C), k in product(enumerate(Cs), range(3)):
        one, c = problems.one(k), found.c[row, problems.span(k)]
        lower, upper = C * one.lower, C * one.upper
        assert (lower <= c).all() and (c <= upper).all() and abs(c.sum()) < 1e-9 * C
        g = one.p - K[np.ix_(one.rows, one.rows)] @ c
        assert np.abs(g - found.g[row, problems.span(k)]).max() <= found.error[row, k] + 1e-9
        shortfall = g - found.b[row, k]
        up, down = shortfall[c < upper].max(), shortfall[c > lower].min()
        assert up - down <= found.violation[row, k] + 1e-9 <= tol + 1e-9
        assert up + down == pytest.approx(0, abs=1e-8)
        gap = np.maximum((upper - c) * shortfall, (lower - c) * shortfall).sum()
        assert found.gap[row, k] == pytest.approx(gap, rel=1e-3, abs=1e-8 * C * n)

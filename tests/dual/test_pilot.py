"""The whole Gram matrix is computed where most of it is needed, and gives the same optimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm

import svmlib
from svmlib.dual import solve


@pytest.mark.parametrize(
    ("name", "n", "classes", "apart", "is_whole"),
    [
        ("SVC", 900, 2, 0.05, True),
        ("SVC", 2000, 2, 0.5, False),
        ("SVC", 900, 6, 0.05, True),
        ("SVR", 500, 6, 0.05, True),
        pytest.param("SVC", 2100, 2, 0.05, True, marks=pytest.mark.engine),
        pytest.param("SVC", 2100, 6, 0.05, True, marks=pytest.mark.engine),
    ],
)
def test_the_sample_tells_crowded_problems(name, n, classes, apart, is_whole, monkeypatch):
    rng, y, answers = np.random.default_rng(0), np.arange(n) % classes, []
    X = rng.normal(size=(n, 200)) + apart * rng.normal(size=(classes, 200))[y]
    ask = solve.needs_most_values
    monkeypatch.setattr(
        solve, "needs_most_values", lambda *a: answers.append(ask(*a)) or answers[-1]
    )
    ours, theirs = (getattr(library, name)(tol=1e-6).fit(X, y) for library in (svmlib, svm))
    assert answers == [is_whole] == [len(theirs.support_) > n / 2]
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-4)


def test_a_matrix_of_few_rows_is_held_even_if_the_cache_is_smaller():
    X, y = np.random.default_rng(0).normal(size=(400, 1000)), np.arange(400) % 8
    ours, theirs = (library.SVC(tol=1e-6, cache_size=0.1).fit(X, y) for library in (svmlib, svm))
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-4)

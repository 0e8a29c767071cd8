"""At the default tol the one-class labels are those of a tight fit, at any ν and any scale."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from svmlib import OneClassSVM
from svmlib.dual import PrecisionError

NORMAL = np.random.default_rng(0).normal(size=(3000, 20))
YEARS = np.c_[NORMAL[:1000, :4], 2020 + np.arange(1000) % 3]
TABLES = {"normal": NORMAL[:1000, :3], "years": YEARS, "few": YEARS[:80], "dates": YEARS.copy()}
TABLES["dates"][:, -1] += 1e5


@pytest.mark.parametrize("tol", [1e-3, 0.5])
@pytest.mark.parametrize("nu", [1e-4, 1e-2])
def test_a_far_point_is_novel(nu, tol):
    model = OneClassSVM(nu=nu, gamma=1, tol=tol).fit(NORMAL)
    assert_array_equal(model.predict(NORMAL[:1] + 1e9), -1)
    # The kernel's matrix is nearly the identity, so every α and ρ are ν.
    assert model.offset_[0] == pytest.approx(nu, rel=0.02 if tol < 0.1 else 0.6)


@pytest.mark.parametrize("nu", [1e-4, 0.02, 0.5, 0.95])
@pytest.mark.parametrize("gamma", ["scale", 1e-5, 1])
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.engine
def test_labels_are_those_of_a_tight_fit(table, gamma, nu):
    X = TABLES[table]
    new = X + 0.1 * NORMAL[-len(X) :, : X.shape[1]]
    usual, tight = (OneClassSVM(nu=nu, gamma=gamma, tol=tol).fit(X) for tol in (1e-3, 1e-9))
    for rows in (X, new):
        assert np.count_nonzero(usual.predict(rows) != tight.predict(rows)) <= 1 + len(X) / 100


@pytest.mark.parametrize("solver", ["smo", "qp"])
@pytest.mark.parametrize("nu", [0.1, 0.5])
def test_a_column_of_years_does_not_hide_the_outliers(nu, solver):
    X = YEARS[:300]
    found = OneClassSVM(nu=nu, solver=solver).fit(X).predict(X)
    assert nu - 0.02 <= np.mean(found < 0) <= nu


def test_the_step_limit_covers_the_finer_fit():
    steps = OneClassSVM().fit(YEARS).n_iter_
    with pytest.warns(ConvergenceWarning):
        assert OneClassSVM(max_iter=steps // 2).fit(YEARS).n_iter_ < steps


def test_scores_that_differ_only_by_rounding_are_refused():
    with pytest.raises(PrecisionError, match="scale the features"):
        OneClassSVM().fit(YEARS + np.array([0, 0, 0, 0, 1e9]))

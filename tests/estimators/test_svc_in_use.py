"""A fitted model in a user's program: its independence, its size, and scikit-learn's habits."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.preprocessing import scale

import svmlib
from svmlib import SVC, SVCCV, SVR, KernelFDA, OneClassSVM, ParzenClassifier

IRIS, SPECIES = load_iris(return_X_y=True)
TUMOURS, BENIGN = load_breast_cancer(return_X_y=True)
TUMOURS = scale(TUMOURS)


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_a_model_shares_no_memory_with_its_caller(kernel, form):
    X = form(IRIS)
    model = SVC(kernel=kernel).fit(X, SPECIES)
    expected = model.decision_function(IRIS)
    names = ["dual_coef_", "intercept_", "support_vectors_", "n_support_", "coef_"]
    for array in [X, *(getattr(model, name) for name in names if hasattr(model, name))]:
        if sp.issparse(array) or array.flags.writeable:
            array *= 3
    assert_array_equal(model.decision_function(IRIS), expected)
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(IRIS), expected)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    "model", [SVC(kernel="poly"), SVC(), SVC(kernel="linear"), KernelFDA("poly")], ids=repr
)
def test_a_rows_answer_does_not_depend_on_its_batch(model, form):
    no_data = np.full((1200, 30), np.finfo(np.float32).min, float)
    batch = form(np.vstack([TUMOURS, no_data]))
    model.fit(form(TUMOURS), BENIGN)
    assert_array_equal(model.predict(batch)[:569], model.predict(TUMOURS))
    assert_allclose(
        model.decision_function(batch)[:569], model.decision_function(TUMOURS), atol=1e-9
    )
    assert_allclose(model.decision_function(batch[:1]), model.decision_function(batch)[:1])


@pytest.mark.parametrize(
    "model", [SVC(), SVCCV(Cs=[1, 10], gammas=[0.01, 0.1]), SVR(), OneClassSVM()], ids=repr
)
@pytest.mark.engine
def test_fits_in_a_users_threads_agree_and_survive_pickling(model):
    def answers(_):
        fitted = pickle.loads(pickle.dumps(clone(model).fit(TUMOURS, BENIGN)))
        return getattr(fitted, "decision_function", fitted.predict)(TUMOURS)

    expected = answers(0)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(answers, range(8)):
            assert_array_equal(found, expected)


@pytest.mark.engine
def test_wide_sparse_data_needs_no_dense_w():
    X = sp.random_array(
        (400, 2**20), density=3e-5, random_state=np.random.default_rng(0), format="csr"
    )
    y = np.arange(400) % 40
    model = SVC(kernel="linear").fit(X, y)  # compiling does not count
    tracemalloc.start()
    assert model.fit(X, y).score(X, y) == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 2**20


def test_scikit_learns_parameters_and_attributes():
    model = SVC(**svm.SVC(kernel="linear", gamma=0).get_params()).fit(IRIS, SPECIES)
    assert (model.fit_status_, model.shape_fit_) == (0, (150, 4))
    assert not hasattr(model, "predict_proba")
    with pytest.warns(ConvergenceWarning):
        assert SVC(max_iter=2).fit(IRIS, SPECIES).fit_status_ == 1
    with pytest.raises(NotFittedError, match="probability=False"):
        model.set_params(probability=True).predict_proba(IRIS)


@pytest.mark.parametrize(
    "wrong",
    [{"C": 0}, {"C": np.nan}, {"gamma": -1}, {"gamma": 0}, {"kernel": "rfb"}, {"degree": 2.5},
     {"tol": "small"}, {"max_iter": -2}, {"class_weight": [1, 2]}, {"probability": "yes"}],
)  # fmt: skip
def test_an_invalid_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        SVC(**wrong).fit(IRIS, SPECIES)


@pytest.mark.parametrize("make", [SVC, SVCCV, SVR, OneClassSVM, KernelFDA, ParzenClassifier])
def test_a_pickle_from_another_version_warns(make, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("svmlib.estimators.base.VERSION", "0.0.7")
        stored = pickle.dumps(make().fit(IRIS, SPECIES))
    with pytest.warns(UserWarning, match=f"svmlib 0.0.7.*svmlib {svmlib.__version__}"):
        pickle.loads(stored)

import pytest
from hypothesis import settings
from threadpoolctl import ThreadpoolController, threadpool_limits

# The same examples on every run. No deadline: a first call may have to compile.
settings.register_profile("book", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("book")

# Workers take files in this order, so that the last ones are short. While one compiles the solver,
# the other has the checker's tests, and need not compile it too.
FIRST = (
    "tests/estimators/test_svc.py",
    "tests/verify/",
    "chapters/",
    "tests/estimators/",
    "tests/engine/",
    "tests/book/",
    "tests/teaching/",
    "tests/benchmarks/",
    "tests/dual/",
    "tests/kernels/",
    "tests/",
)
BOTH_ROUTES = ("tests/dual/", "tests/estimators/", "tests/kernels/", "tests/engine/test_tiles")
# These use no solver, and `tests/kernels` compares the routes' kernel values.
NO_SOLVER = ("tests/estimators/test_fisher", "tests/estimators/test_parzen")


def pytest_generate_tests(metafunc):
    if metafunc.definition.nodeid.startswith(NO_SOLVER):
        metafunc.parametrize("route", ["numpy"], indirect=True)
    elif metafunc.definition.nodeid.startswith(BOTH_ROUTES):
        routes = (
            ["engine"] if metafunc.definition.get_closest_marker("engine") else ["engine", "numpy"]
        )
        metafunc.parametrize("route", routes, indirect=True)


@pytest.fixture(autouse=True)
def route(request):
    """The library's tests run twice: in the engine, and in NumPy wherever a user starts there."""
    with pytest.MonkeyPatch.context() as patch:
        if getattr(request, "param", None) == "engine":
            patch.setenv("SVMLIB_ENGINE", "always")
        elif hasattr(request, "param"):
            patch.setattr("svmlib.engine.switch.pays", lambda job, seconds=0: seconds > 1)
        yield


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread(request):
    """BLAS's idle threads would spin on the other workers' cores. svmlib keeps all of its own."""
    if request.node.nodeid.startswith("tests/engine/test_threads"):
        yield
        return
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        unseen = ThreadpoolController().select(user_api="none")
        patch.setattr("svmlib.engine.threads._blas", lambda: unseen)
        yield


def pytest_collection_modifyitems(items):
    # False sorts first, and the sort is stable, so a notebook's cells keep their order.
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in FIRST])

"""How svmlib compiles its inner loops. Importing this module loads numba."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler import Compiler
from numba.extending import overload

from svmlib.engine import store
from svmlib.engine.threads import checkpoint

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise; infinities and NaN keep their meaning.
_OPTIONS: Any = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


@cache
def _announce() -> None:
    if not os.environ.get("SVMLIB_QUIET"):
        logging.getLogger("svmlib").warning(
            "svmlib is compiling its engine: some seconds, once for each new kind of problem."
        )


class _Cache(FunctionCache):
    """numba's cache, in `store.folder`. A damaged file or a full disk costs only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_func, self._cache_path = function, str(store.folder())
        self._impl = object.__new__(self._impl_class)  # which would look for a folder of its own
        self._cache_file = IndexDataCacheFile(self._cache_path, function.__name__, 0)
        self.enable()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if (found := super().load_overload(signature, context)) is not None:
                return found
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # it reads the index too, which may be beyond repair
            store.folder().mkdir(parents=True, exist_ok=True)
            key = self._index_key(signature, result.codegen)
            self._cache_file.save(key, self._impl.reduce(result))


class _Interruptible(event.Listener):
    """Stops a helper thread between the compiler's passes, if its caller has had Ctrl-C."""

    def on_start(self, _: Any) -> None:
        checkpoint()

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:run_pass", _Interruptible())


class _ForLinking(Compiler):
    """Leaves a function to be optimised and translated with its caller, and not at every level."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.targetctx = context = state.targetctx.subtarget()
        state.library = library = context.codegen().create_library(state.func_id.func_qualname)
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        context.get_executable = lambda *_: [].copy  # any new built-in: it serves only as a key
        return super().define_pipelines()


def compiled(function: Function) -> Function:
    """For calls from Python: compile on first use, release the GIL, and keep the code on disk."""
    dispatcher: Any = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = _Cache(function)  # as cache=True does with numba's own
    return cast(Function, dispatcher)


def define(
    function: Callable[..., Any], choose: Callable[[Any], Any], allocates: bool = False, **more: Any
) -> None:
    """In compiled code, ``function`` is to act as ``choose`` of its first argument's numba type."""
    options: Any = {"_nrt": allocates, "pipeline_class": _ForLinking, **_OPTIONS, **more}
    overload(function, jit_options=options, strict=False)(lambda *types: choose(types[0]))


def inner(function: Function) -> Function:
    """For calls from compiled code. It makes no array, so it need not count references."""
    define(function, lambda _: function)
    return function


def allocating(function: Function) -> Function:
    """As `inner`, for a function that makes arrays."""
    define(function, lambda _: function, allocates=True)
    return function


def replacing(plain: Callable[..., Any], allocates: bool = False, **more: Any) -> Any:
    """Decorates the loop that compiled code runs in place of a function written with NumPy."""

    def register(function: Function) -> Function:
        define(plain, lambda _: function, allocates, **more)
        return function

    return register


def by_type(choose: Callable[[Any], Callable[..., Any]], allocates: bool = False) -> Any:
    """A new function for `define`."""

    def function(*arguments: Any) -> Any:
        raise TypeError("Only compiled code can call this.")

    define(function, choose, allocates)
    return function

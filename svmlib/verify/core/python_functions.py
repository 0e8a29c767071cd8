"""Run a user's Python function on symbols, and make sure that the run stands for every value."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from types import FrameType
from typing import Any

import sympy
from sympy.concrete.expr_with_limits import ExprWithLimits

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.unknowns import KINKED, SMOOTH, Routine, has_unknowns

QUESTIONS = ("__eq__", "__ne__", "equals", "__hash__", "is_truthy", "getit")


@lru_cache(maxsize=256)
def run_python(routine: Routine, arguments: tuple[Any, ...], has_floats: bool) -> Any:
    assert routine.compute
    name, faults = routine.name, list[str]()
    try:
        if has_unknowns(*arguments):
            with ThreadPoolExecutor(1) as apart:  # where no profiler of the user's is displaced
                result = apart.submit(_listened_to, routine.compute, arguments, faults).result()
        else:
            result = routine.compute(*arguments)
    except (TypeError, AttributeError) as error:
        faults.append(str(error))
    if faults:
        raise Refused(
            f"the function {name} does not work on unknowns ({faults[0]}); write it with "
            "sympy's functions, or write its cases with piecewise()"
        )
    result = sympy.sympify(tuple(result) if hasattr(result, "__len__") else result, strict=True)
    given = sympy.Tuple(*arguments).atoms(sympy.Symbol, sympy.Function)
    for part in result.atoms(sympy.Symbol, sympy.Function, ExprWithLimits) - given:
        if has_unknowns(part) and not isinstance(part, (*SMOOTH, *KINKED)):
            raise Refused(
                f"the function {name} returns {part}, which is no formula in its arguments"
            )
    if result.has(sympy.Float) and not (has_floats or sympy.Tuple(*arguments).has(sympy.Float)):
        raise Refused(f"{name} returns floats, which need tol=")
    return result


def _listened_to(compute: Callable[..., Any], arguments: tuple[Any, ...], faults: list[str]) -> Any:
    """Run a function, and note each question put to a symbol whose answer depends on its value.

    sympy answers ``x == 0`` with False and ``x.is_positive`` with None, and Python takes that
    branch for every x. No sample can be relied on to land in the other one.
    """

    def is_truthy(self: sympy.Expr) -> bool:
        return True  # as it is with no method at all, but a profiler sees this call

    def listen(frame: FrameType, event: str, answer: Any) -> None:
        if event == "return" and frame.f_code.co_name in QUESTIONS and _is_open(frame, answer):
            faults.append("it branches on the value of one")

    sympy.Expr.__bool__ = is_truthy
    sys.setprofile(listen)
    try:
        return compute(*arguments)
    finally:
        sys.setprofile(None)
        del sympy.Expr.__bool__


def _is_open(call: FrameType, answer: Any) -> bool:
    asker = call.f_back.f_globals.get("__name__", "") if call.f_back else "sympy"
    subject, other = call.f_locals.get("self"), call.f_locals.get("other", 0)
    if asker.startswith(("sympy", "mpmath")) or not isinstance(subject, sympy.Expr):
        return False
    match call.f_code.co_name:
        case "getit":  # any of is_positive, is_integer and so on
            return answer is None
        case "__hash__":
            return has_unknowns(subject)
    return isinstance(other, sympy.Expr | int | float) and (subject - other).is_zero is None

"""What identifies an unknown, and which of sympy's expressions the checker understands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from svmlib.verify.language.errors import Refused

Shape = tuple[sympy.Expr, ...]

# What a scalar may be declared to be, besides whole: its sign against 0. The strongest comes first.
SIGNS = {"positive": ">", "negative": "<", "nonnegative": "≥", "nonpositive": "≤", "nonzero": "≠"}
SMOOTH = (sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.sin, sympy.cos)
KINKED = (sympy.Abs, sympy.Max, sympy.Min, sympy.sign)


@dataclass(frozen=True)
class Variable:
    """An unknown array."""

    name: str
    shape: Shape
    values: tuple[int, int] | None = None
    symmetric: bool = False
    are_points: bool = False


@dataclass(frozen=True)
class Index:
    """A subscript that runs from 1 to `size`, or over all exponent vectors of one degree."""

    name: str
    size: sympy.Expr
    degree: sympy.Expr | None = None


@dataclass(frozen=True)
class Routine:
    """A function of sympy values (`None` if it is arbitrary), and how to print a call of it."""

    template: str
    compute: Callable[..., Any] | None
    symmetric: bool = False
    parameters: int = 0  # how many of the last arguments the template leaves out
    is_builtin: bool = False

    @property
    def name(self) -> str:
        return self.template.partition("(")[0]

    @property
    def is_python(self) -> bool:
        """Whether a user wrote it."""
        return self.compute is not None and not self.is_builtin


class Space(sympy.Symbol):
    """The size of an inner-product space, which need not be finite."""


class Point(sympy.Symbol):
    """A member of any set. It is only handed to arbitrary functions, so a real can stand for it."""


BUILTIN: dict[str, Routine] = {}  # by sympy's name; `functions` fills it


def template(name: str, count: int) -> str:
    slots = [f"#{position + 1}" for position in range(count)]
    if "#1" not in name:
        return f"{name}({', '.join(slots)})"
    if not all(slot in name for slot in slots) or f"#{count + 1}" in name or name.strip() == "#1":
        raise Refused(f"the name {name!r} must show a function and each of its {count} arguments")
    return name


def declared_sign(symbol: sympy.Symbol) -> str | None:
    return next((name for name in SIGNS if getattr(symbol, f"is_{name}")), None)


def declared(symbol: sympy.Symbol) -> dict[str, bool]:
    """Return the assumptions that make a real symbol like this one."""
    facts = ("real", declared_sign(symbol), "integer" if symbol.is_integer else None)
    return {fact: True for fact in facts if fact}


def require_plain(expression: sympy.Expr) -> None:
    """Refuse what would hide a binder or an assumption from the checker."""
    if expression.has(sympy.I, sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit):
        raise Refused(f"write {expression} in real numbers, with svmlib's Series and Integral")
    for symbol in expression.free_symbols:
        if str(symbol).startswith(tuple("#@%?!$")):  # the checker's own variables start so
            raise Refused(f"start the name {symbol} with a letter")
        known = sympy.Symbol("s", **declared(symbol)).assumptions0
        if not (symbol.is_Symbol and symbol.assumptions0.items() <= known.items()):
            raise Refused(
                f"{symbol} may be declared integer and one of {', '.join(SIGNS)}; "
                "state anything else with given="
            )


def is_polynomial(expression: sympy.Expr) -> bool:
    """Say whether an expression is made of its symbols by adding and multiplying alone."""
    if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        return is_polynomial(expression.base)
    if expression.is_Add or expression.is_Mul:
        return all(map(is_polynomial, expression.args))
    return bool(expression.is_Symbol or not has_unknowns(expression))


def has_unknowns(*values: Any) -> bool:
    # An entry such as x₁ has no free symbol, and is no number either.
    parts = sympy.preorder_traversal(sympy.Tuple(*values))
    return any(part.is_Symbol or (part.is_Function and not part.is_number) for part in parts)

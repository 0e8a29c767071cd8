"""The prover's view of a term: a polynomial in entries, sums and functions that it leaves closed.

Nothing is cancelled, so nothing needs a side condition. A function has some value at every
argument (1/0 is 0), and `facts.meaning_of` says all that is known of it.
"""

from functools import cache, lru_cache
from typing import Any

import sympy

from svmlib.verify.core.algebra import Algebra, Listed
from svmlib.verify.core.binders import Exponent, Test
from svmlib.verify.core.meaning import Curve
from svmlib.verify.core.scopes import Value
from svmlib.verify.core.sums import Binder, Delta, Entry, multiply_out
from svmlib.verify.language.errors import OutOfReach
from svmlib.verify.language.unknowns import BUILTIN, Routine, is_polynomial


class Closed(Entry):
    """A function whose name is its `key`. It is worked out only where the result is plain."""

    values, symmetric = None, False

    @classmethod
    def eval(cls, *args: Value) -> Any:
        if cls.key == "power" and args[1].is_Integer and args[1] >= 0:
            return args[0] ** args[1]
        if not all(argument.is_Rational for argument in args):
            return None
        if cls.key == "reciprocal":
            return 1 / args[0] if args[0] else args[0]
        known = BUILTIN.get(cls.key)
        value = known.compute(*args) if known and known.compute else sympy.nan
        return value if value.is_Rational else None


@cache
def _closed_type(name: str) -> Any:
    return type(name, (Closed,), {"key": name, "label": f"{name}("})


def closed_function(name: str, *arguments: Value) -> Value:
    return _closed_type(name)(*map(multiply_out, arguments))


@lru_cache(maxsize=2**14)
def is_in_language(value: Value) -> bool:
    """Say whether a value is such a polynomial. In any other, sympy might cancel a zero."""
    if value.is_Symbol:  # the variable of an open binder would be captured by the next one
        return bool(value.is_real) and not value.name.startswith(("@", "$", "%"))
    if value.is_number:
        return bool(value.is_real) and not value.has(sympy.Float)
    if value.is_Pow:
        return bool(value.exp.is_Integer and value.exp > 0) and is_in_language(value.base)
    kinds = sympy.Add | sympy.Mul | Entry | Binder | Delta | Test | Exponent | Listed
    return isinstance(value, kinds) and all(map(is_in_language, value.args))


def reciprocal(value: Value) -> Value:
    if value.is_Rational:
        return closed_function("reciprocal", value)
    content, rest = value.as_content_primitive()
    result = 1 / content
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.as_base_exp()
        if factor.is_number and factor.is_zero is False:
            result /= factor
        elif exponent.is_Integer and exponent > 0:
            result *= closed_function("reciprocal", base) ** exponent
        else:
            result *= closed_function("reciprocal", factor)
    return result


class Polynomials(Algebra):
    def power(self, base: Value, exponent: Value) -> Value:
        if exponent.is_Integer:
            return (base if exponent >= 0 else reciprocal(base)) ** abs(exponent)
        if exponent == sympy.S.Half:
            return closed_function("sqrt", base)
        return closed_function("power", base, exponent)

    def call(self, routine: Routine, arguments: tuple[Any, ...]) -> Any:
        assert routine.compute
        name = getattr(routine.compute, "__name__", "")
        if not routine.is_builtin or name == "determinant":
            slots = tuple(_slots(argument) for argument in arguments)
            traced = super().call(routine, tuple(slot for slot, _ in slots))
            if not all(map(is_polynomial, traced if isinstance(traced, sympy.Tuple) else [traced])):
                raise OutOfReach(f"{routine.template} is not a polynomial")
            return traced.xreplace({s: v for _, values in slots for s, v in values.items()})
        if name == "Abs":
            factors = sympy.Mul.make_args(arguments[0])
            return self.times(*(closed_function(name, factor) for factor in factors))
        if name == "exact_rank":
            raise OutOfReach("the prover knows nothing of ranks")
        return closed_function(name, *arguments)

    def slope_at_zero(self, curve: Curve) -> Value:
        with self.binding():
            return super().slope_at_zero(curve)

    def accumulate(self, op: str, body: Curve, low: Value, high: Value) -> Value:
        if op != "series" or high is sympy.oo:
            raise OutOfReach("the prover takes no limits")
        return super().accumulate(op, body, low, high)

    def closed_forms(self, expression: Value) -> Value:
        return expression

    def invert(self, rows: Any) -> Any:
        raise OutOfReach("the rules invert a matrix only if its size is an unknown")

    def size(self, size: Value, scope: Any) -> Value:
        if size.is_infinite:
            raise OutOfReach("the prover takes no limits")
        return super().size(size, scope)

    def new_index(self, name: str, size: Value) -> sympy.Symbol:
        if not (size.is_positive and size.is_integer):
            raise OutOfReach(f"the size {size} might be 0")
        return super().new_index(name, size)

    def delta(self, i: Value, j: Value, size: Value) -> Value:
        # A sum against the identity picks out one term, which is right only inside its range.
        for position in (i, j):
            self.require_inside(self.ranges.get(position, position), size)
        return super().delta(i, j, size)

    def require_inside(self, subscript: Value, size: Value) -> None:
        if not (subscript.is_positive and (size - subscript).is_nonnegative):
            raise OutOfReach(f"the subscript {subscript} might be out of range")


class Folded(Polynomials):
    """Wraps each outermost sum in a function of which nothing is known, which could be x ↦ x.

    Multiplied out, a product of a few sums can have more terms than z3 can take.
    """

    def sum(self, body: Curve, size: Value) -> Value:
        value = super().sum(body, size)
        return (
            value if self.depth or not multiply_out(value).is_Add else closed_function("sum", value)
        )


def _slots(argument: Any) -> tuple[Any, dict[sympy.Dummy, Value]]:
    """Stand a new symbol in for each entry that is not a number."""
    if isinstance(argument, tuple):
        parts = [_slots(part) for part in argument]
        return tuple(slot for slot, _ in parts), {s: v for _, d in parts for s, v in d.items()}
    slot = sympy.Dummy(real=True)
    return (argument, {}) if argument.is_Rational else (slot, {slot: argument})

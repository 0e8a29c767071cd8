"""The route by algebra: unknowns and sizes stay symbols, and sympy decides what is left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import sympy
from sympy.simplify.fu import TR8

from svmlib.verify.core import binders
from svmlib.verify.core.binders import Exponent, Peak, Run, Spread, Test, Vector, bind, linear
from svmlib.verify.core.calculus import NO_VALUE, finite_sum, infinite_sum, integral, poles
from svmlib.verify.core.formulas import OPPOSITE, All, Either, Formula, Sign
from svmlib.verify.core.meaning import Curve, Route
from svmlib.verify.core.scopes import Lookup, Position, Scope, Value, fixed
from svmlib.verify.core.signs import is_known_to_be, is_nearly
from svmlib.verify.core.sums import (
    Binder,
    Delta,
    Entry,
    counter,
    entry_type,
    multiply_out,
    renamed,
    total,
)
from svmlib.verify.language.errors import NoClosedForm, OutOfReach, Refused, UndefinedError
from svmlib.verify.language.terms import Term
from svmlib.verify.language.unknowns import (
    KINKED,
    Index,
    Routine,
    Variable,
    declared,
)


class Algebra(Route):
    """Keeps unknowns and sizes as symbols, with sums in normal form."""

    def __init__(self, sizes: dict[sympy.Symbol, Value], has_floats: bool = False) -> None:
        super().__init__(sizes, has_floats)
        self.depth = 0  # how many binders are open; it keeps their variables apart
        self.ranges: dict[sympy.Symbol, Value] = {}  # the size of each index symbol
        self.partial: dict[str, None] = {}  # Python functions that may lack a value somewhere

    def symbol(self, symbol: sympy.Symbol) -> Value:
        return symbol

    def index(self, index: Index, size: Value) -> Value:
        return self.new_index(f"{index.name} to {index.size}", size)

    def new_index(self, name: str, size: Value) -> sympy.Symbol:
        symbol = _index_symbol(name, size)
        self.ranges[symbol] = size
        return symbol

    def unknown(self, of: Variable | Routine, at: Position) -> Value:
        if isinstance(of, Routine):
            arguments = [Listed(*a) if isinstance(a, tuple) else multiply_out(a) for a in at]
            return entry_type(of, f"{of.name}(", None, of.symmetric)(*arguments)
        return entry_type(of, of.name, of.values, of.symmetric)(*at)

    def arbitrary(self, variables: tuple[Term, ...], scope: Scope, tag: str) -> Scope:
        """Return `scope` with new unknowns, told apart by `tag`, in place of `variables`."""
        scope = dict(scope)
        for position, variable in enumerate(variables):
            of, name = variable.data, f"{getattr(variable.data, 'name', '')} " * (tag[0] != "$")
            name += f"{tag}.{position}"
            if variable.op == "constant":
                scope[of] = fixed(sympy.Symbol(name, **declared(of)))
            elif variable.op == "variable":
                kind = entry_type(name, name.split()[0], of.values, of.symmetric)
                scope[of] = lambda at, kind=kind: kind(*at)  # type: ignore[misc]
            elif variable.shape:
                scope[of] = lambda at, name=name: Exponent(counter(name), *at)  # type: ignore[misc]
            else:
                scope[of] = fixed(self.new_index(name, self.size(of.size, scope)))
        return scope

    @contextmanager
    def binding(self) -> Iterator[str]:
        """Give a name that no open binder has."""
        self.depth += 1
        try:
            yield f"@{self.depth}"
        finally:
            self.depth -= 1

    def unlisted(self, op: str, body: Callable[..., Any], *limits: Value) -> Value:
        size = limits[0]
        if op == "exponents":
            return self._spread(body, *limits)
        if op in ("sum", "product") and _has_last(size):
            rest, last = self.unlisted(op, body, size - 1), body(size)
            return rest + last if op == "sum" else self.times(rest, last)
        with self.binding() as name:
            k = self.new_index(name, size)
            value = body(k)
        match op:
            case "sum":
                return total(value, {k: size})
            case "product":
                return binders.product(value, k, size)
            case "largest":
                return bind(Peak, value[0], k, size, multiply_out(value[1]))
        return bind(Vector, value, k, size)

    def _spread(self, body: Callable[[Lookup], Value], length: Value, degree: Value) -> Value:
        """Sum over exponent vectors, sorted by the degree q that is left for all but the last."""
        if length == 1:
            return body(fixed(degree))
        if not _has_last(length):
            with self.binding() as name:
                j = counter(name)
                return linear(Spread, body(lambda at: Exponent(j, *at)), j, length, degree)

        def extended(head: Lookup, last: Value) -> Lookup:
            def entry(at: Position) -> Value:
                if at[0] != length and not (length - self.ranges.get(at[0], at[0])).is_positive:
                    raise OutOfReach("an exponent is needed at a place that may be the last")
                return last if at[0] == length else head(at)

            return entry

        def part(q: Value) -> Value:
            return self._spread(lambda head: body(extended(head, degree - q)), length - 1, q)

        return self.accumulate("series", part, sympy.S.Zero, degree)

    def call(self, routine: Routine, arguments: tuple[Any, ...]) -> Any:
        result = super().call(routine, arguments)
        if routine.is_python and _may_lack_a_value(routine.name, result, arguments):
            self.partial[routine.name] = None
        return result

    def closed_forms(self, expression: Value) -> Value:
        return with_closed_forms(expression)

    def slope_at_zero(self, curve: Curve) -> Value:
        t = sympy.Dummy(real=True)
        slope = sympy.diff(self.closed_forms(curve(t)), t)
        if slope.has(sympy.Derivative, sympy.Subs):
            raise OutOfReach("sympy cannot take this derivative; list some sizes with sizes=")
        return renamed(slope, {t: sympy.S.Zero})

    def accumulate(self, op: str, body: Curve, low: Value, high: Value) -> Value:
        if op == "series" and high is not sympy.oo:
            if (high - low).is_Integer:
                return sympy.Add(*(body(low + k) for k in range(high - low + 1)))
            with self.binding() as name:
                return linear(Run, body(low + counter(name)), counter(name), high - low)
        # The variable is fresh, and assumes only what its range implies.
        is_nonnegative = low.is_nonnegative and high.is_extended_nonnegative
        facts = {"integer": op == "series" or None, "nonnegative": is_nonnegative or None}
        t, stand_in = sympy.Dummy(real=True, **facts), _stand_in(**facts)
        term = with_closed_forms(body(t)).xreplace({t: stand_in})
        if op == "series":
            result = infinite_sum(term, stand_in, low)
        else:
            result = integral(term, stand_in, low, high)
        if result is None:
            raise NoClosedForm(
                f"this {op} diverges, or has no closed form that can be certified; split it at a "
                "kink, declare the signs of its unknowns, or compute it and define() the value"
            )
        return result


class Listed(sympy.Function):
    """A vector of known length, as the argument of an arbitrary function."""


@lru_cache(maxsize=2**8)
def _may_lack_a_value(name: str, result: Value, arguments: tuple[Any, ...]) -> bool:
    """Say whether a Python function has a pole of its own. Calculus needs it to be smooth."""
    given = sympy.Tuple(*arguments)
    singular = [pole for pole in poles(result) if not given.has(pole)]
    kinks = [kink for kink in result.atoms(*KINKED) if not given.has(kink)]
    if sympy.Tuple(*singular, *kinks).atoms(sympy.Dummy):
        raise Refused(f"{name} may not be smooth; for calculus, write its formula with define")
    return bool(singular)


@lru_cache(maxsize=2**10)
def _index_symbol(name: str, size: Value) -> sympy.Symbol:
    return sympy.Symbol(f"{name} {size}", integer=True, positive=True)


@lru_cache(maxsize=2**8)
def _has_last(size: Value) -> bool:
    return bool(size.as_coeff_Add()[0] >= 1 and (size - 1).is_positive)


@cache
def _stand_in(**facts: bool | None) -> sympy.Dummy:
    """Replaces a fresh variable once its body is known, so that equal bodies are equal keys."""
    return sympy.Dummy(real=True, **facts)


def with_closed_forms(expression: Value) -> Value:
    """Sum each finite series whose closed form can be certified."""

    def summed(run: Run) -> Value:
        result = None if run.args[0].has(Binder, Entry) else finite_sum(*run.args)
        return run if result is None else result

    return expression.replace(lambda part: isinstance(part, Run), summed)


@lru_cache(maxsize=2**10)
def simplified(difference: Value) -> Value:
    """Bring a difference to a form that is 0 if sympy can show it, or else shows its sign."""
    if difference.has(*NO_VALUE):
        raise UndefinedError
    expanded = multiply_out(difference)
    if expanded.is_Rational:
        return expanded
    if multiply_out(sympy.together(expanded).as_numer_denom()[0]) == 0:
        return sympy.S.Zero
    expanded = with_closed_forms(expanded)
    # Hidden behind plain symbols, sums are safe from simplify, which can capture their indices.
    parts = sympy.ordered(
        expanded.atoms(Binder, Entry, Delta, Exponent, Test, sympy.Max, sympy.Min)
    )
    hidden = {part: sympy.Dummy(**declared(part)) for part in parts}
    plain = expanded.xreplace(hidden)
    if plain.is_number or not plain.is_rational_function():
        plain = sympy.simplify(TR8(plain))
    return plain.xreplace({symbol: part for part, symbol in hidden.items()})


def shortfall(route: Algebra, claim: Formula, tol: float | None = None) -> Value | None:
    """Return None if a formula is true wherever it is defined, and else what is left of it."""
    match claim:
        case Sign():
            if claim.value.has(Test):
                raise OutOfReach("algebra alone does not decide cases")
            if tol is None:
                return _unsettled(claim.value, claim.sign)
            number = with_closed_forms(claim.value).evalf(30)
            return None if number.is_Number and is_nearly(number, claim.sign, tol) else number
        case All():
            return next(
                (left for p in claim.parts if (left := shortfall(route, p, tol)) is not None), None
            )
        case Either() if claim.parts:
            return shortfall(route, claim.parts[-1], tol)
        case Either():
            return sympy.nan
    if claim.is_denied:
        return sympy.nan
    with route.binding() as name:
        return shortfall(
            route, claim.body(route.arbitrary(claim.variables, claim.scope, name)), tol
        )


def _unsettled(value: Value, sign: str) -> Value | None:
    if sign == "=":
        return residual if (residual := simplified(value)) != 0 else None
    if is_known_to_be(value, sign) and not value.is_number:
        return None
    residual = simplified(value)
    if is_known_to_be(residual, sign):
        return None
    if sign != "≠" and is_known_to_be(residual, OPPOSITE[sign]):
        return residual  # to factor e³⁰⁰ − 1000 would take minutes
    is_small = sympy.count_ops(residual) < 40
    return None if is_small and is_known_to_be(sympy.factor(residual), sign) else residual

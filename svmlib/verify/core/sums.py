"""A normal form for nested finite sums of unknown length, which sympy lacks.

A sum is multiplied out, constants move outside, independent sums are split apart, and the indices
of what remains get canonical names. Two sums that differ only by these moves become one and the
same `Total`, which sympy then treats as a single unknown.
"""

import itertools
import math
from functools import cache, lru_cache
from itertools import chain, groupby, permutations
from typing import Any

import sympy
from sympy.utilities.iterables import connected_components

from svmlib.verify.language.errors import OutOfReach

Ranges = dict[sympy.Symbol, sympy.Expr]


class Entry(sympy.Function):
    """An entry of an unknown array, or a value of an arbitrary function."""

    key: Any
    label: str
    values: tuple[int, int] | None
    symmetric: bool
    is_real = True
    is_number = False

    @classmethod
    def eval(cls, *args: sympy.Expr) -> Any:
        if cls.symmetric and args[0].compare(args[1]) > 0:
            return cls(*args[::-1])
        return None


@cache
def entry_type(key: object, label: str, values: tuple[int, int] | None, symmetric: bool) -> Any:
    # sympy orders and compares functions by class name, so the name must hold the whole key.
    facts = {"label": label, "values": values, "symmetric": symmetric, "key": key}
    return type(f"{key} {values} {symmetric}", (Entry,), facts)


class Delta(sympy.Function):
    """``Delta(i, j, n)``: an entry of the identity matrix of size n."""

    values = (0, 1)
    is_integer = is_nonnegative = True

    @classmethod
    def eval(cls, i: sympy.Expr, j: sympy.Expr, size: sympy.Expr) -> Any:
        if (i - j).is_zero is not None:
            return sympy.Integer((i - j).is_zero)
        return cls(j, i, size) if i.compare(j) > 0 else None


class Binder(sympy.Function):
    """An expression whose first argument has variables, all of them with canonical names."""

    is_real = True
    is_number = False

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        raise OutOfReach("this derivative cannot be taken for all sizes; list some with sizes=")


class Total(Binder):
    """``Total(body, index, size, index, size, ...)``: a sum that cannot be split any further."""

    def _eval_is_nonnegative(self) -> bool | None:
        return True if self.args[0].is_nonnegative else None

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        body, ranges = self.opened()
        return total(body.diff(symbol), ranges)

    @property
    def ranges(self) -> Ranges:
        return dict(zip(self.args[1::2], self.args[2::2], strict=True))

    def opened(self, *nearby: sympy.Expr) -> tuple[sympy.Expr, Ranges]:
        """Return the body and ranges, with indices that occur nowhere else here or `nearby`."""
        names = unused("%", self, *nearby, count=len(self.ranges))
        body = self.args[0].xreplace(dict(zip(self.ranges, names, strict=True)))
        return body, dict(zip(names, self.ranges.values(), strict=True))


def counter(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, integer=True, nonnegative=True)


def unused(prefix: str, *expressions: sympy.Expr, count: int = 1) -> list[sympy.Symbol]:
    """Make variables whose numbers come after all those in `expressions`, so none is captured."""
    names = (symbol.name for symbol in sympy.Tuple(*expressions).free_symbols)
    start = max((int(name[1:]) + 1 for name in names if name[0] == prefix), default=0)
    return [counter(f"{prefix}{start + k}") for k in range(count)]


@lru_cache(maxsize=2**16, typed=True)
def multiplied(*factors: sympy.Expr) -> sympy.Expr:
    """Return `sympy.Mul(*factors)`, which is slow on numbers and remembers little."""
    if all(factor.is_Rational for factor in factors):
        return sympy.Rational(math.prod(f.p for f in factors), math.prod(f.q for f in factors))
    return sympy.Mul(*factors)


@lru_cache(maxsize=2**16, typed=True)
def added(*terms: sympy.Expr) -> sympy.Expr:
    """Return `sympy.Add(*terms)`, likewise."""
    if all(term.is_Rational for term in terms):
        common = math.lcm(*(term.q for term in terms))
        return sympy.Rational(sum(term.p * (common // term.q) for term in terms), common)
    return sympy.Add(*terms)


@lru_cache(maxsize=2**14)
def multiply_out(expression: sympy.Expr) -> sympy.Expr:
    """Expand, using y² = 1 for a label and e² = e for an indicator."""
    expanded = expand(expression)
    lowered = {}
    for power in expanded.atoms(sympy.Pow):
        base, exponent = power.args
        values = getattr(base, "values", None)
        if values and exponent.is_Integer and (exponent > 0 or 0 not in values):
            a, b = map(sympy.Integer, values)
            lowered[power] = (a**exponent * (base - b) - b**exponent * (base - a)) / (a - b)
    return expand(expanded.xreplace(lowered)) if lowered else expanded


@lru_cache(maxsize=2**16)
def expand(expression: sympy.Expr) -> sympy.Expr:
    """Return `sympy.expand(expression)`, without going into the same sums and entries each time."""
    if expression.is_Atom:
        return expression
    if expression.is_Add:
        return added(*map(expand, expression.args))
    if isinstance(expression, Entry | Binder | Delta):
        return expression.func(*map(expand, expression.args))
    is_square = expression.is_Pow and expression.base.is_Add and expression.exp == 2
    if (expression.is_Mul or is_square) and _is_plain(expression):
        factors = [expression.base] * 2 if is_square else expression.args
        terms = (sympy.Add.make_args(expand(factor)) for factor in factors)
        return added(*itertools.starmap(multiplied, itertools.product(*terms)))
    if expression.is_Pow and not expression.base.is_Add and _is_plain(expression):
        return expression
    return sympy.expand(expression)


@lru_cache(maxsize=2**16)
def _is_plain(expression: sympy.Expr) -> bool:
    """Say whether this is a polynomial over the rationals, in unknowns that expand no further."""
    if expression.is_Add or expression.is_Mul:
        return all(map(_is_plain, expression.args))
    if expression.is_Pow:
        return bool(expression.exp.is_Integer and expression.exp > 0) and _is_plain(expression.base)
    if isinstance(expression, Entry | Binder | Delta):
        return bool(expand(expression) == expression)
    return bool(expression.is_Rational or expression.is_Symbol)


def total(body: sympy.Expr, ranges: Ranges) -> sympy.Expr:
    """Sum `body`, whose own sums are already in normal form, over `ranges`."""
    return _total(body, tuple(ranges.items()))


@lru_cache(maxsize=2**14)
def _total(body: sympy.Expr, pairs: tuple[Any, ...]) -> sympy.Expr:
    products = (term.as_coeff_Mul() for term in sympy.Add.make_args(multiply_out(body)))
    return added(*(multiplied(c, _total_of_product(product, pairs)) for c, product in products))


@lru_cache(maxsize=2**14)
def _total_of_product(product: sympy.Expr, pairs: tuple[Any, ...]) -> sympy.Expr:
    ranges, factors = dict(pairs), sympy.Mul.make_args(product)
    powers = [factor.as_base_exp() for factor in factors if factor.has(*ranges)]
    bases = [base for base, exponent in powers if exponent.is_Integer and exponent > 0]
    for inner in bases:
        # A sum whose length depends on an outer index cannot change places with it.
        if isinstance(inner, Total) and not any(n.has(*ranges) for n in inner.ranges.values()):
            body, more = inner.opened(product, *ranges)
            return total(product / inner * body, ranges | more)
    for delta in bases:
        if isinstance(delta, Delta):
            i, j, size = delta.args
            for gone, kept in ((i, j), (j, i)):
                if ranges.get(gone) == size and not kept.has(gone):
                    rest = {index: n for index, n in ranges.items() if index != gone}
                    return total(renamed(product, {gone: kept}), rest)

    result = sympy.Mul(*(factor for factor in factors if not factor.has(*ranges)))
    links = [(a, b) for f in factors for a in ranges for b in ranges if f.has(a) and f.has(b)]
    for group in connected_components((list(ranges), links)):
        body = sympy.Mul(*(factor for factor in factors if factor.has(*group)))
        result *= ranges[group[0]] if body == 1 else _canonical(body, {i: ranges[i] for i in group})
    return result


def _canonical(body: sympy.Expr, ranges: Ranges) -> Total:
    """Name the indices in the order of the parts that they play, and try every order of a tie."""

    def role(index: sympy.Symbol) -> Any:
        marks = {other: counter("this" if other == index else "other") for other in ranges}
        factors = (f.xreplace(marks) for f in sympy.Mul.make_args(body) if f.has(index))
        return sympy.default_sort_key(ranges[index]), sorted(map(sympy.default_sort_key, factors))

    roles = {index: role(index) for index in ranges}
    ties = (list(tie) for _, tie in groupby(sorted(ranges, key=roles.__getitem__), roles.get))
    names = unused("#", body, *ranges.values(), count=len(ranges))
    orders = (chain(*parts) for parts in itertools.product(*map(permutations, ties)))
    renamings = (dict(zip(order, names, strict=True)) for order in orders)
    candidates = (
        Total(body.xreplace(new), *(part for old in new for part in (new[old], ranges[old])))
        for new in renamings
    )
    return min(candidates, key=sympy.default_sort_key)


def renamed(expression: sympy.Expr, values: dict[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """Put values for free indices, and bring the sums that held them back to normal form."""
    if not expression.has(*values):
        return expression
    if isinstance(expression, Total):
        body, ranges = expression.opened(*values, *values.values())
        return total(renamed(body, values), {k: n.xreplace(values) for k, n in ranges.items()})
    if expression.is_Symbol:
        return values[expression]
    return expression.func(*(renamed(part, values) for part in expression.args))

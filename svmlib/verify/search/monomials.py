"""Ways to take a polynomial apart, which suggest what to multiply a fact by."""

from functools import lru_cache

import sympy

from svmlib.verify.core.arithmetic import powers
from svmlib.verify.core.scopes import Value
from svmlib.verify.core.sums import Total, multiply_out, total


@lru_cache(maxsize=2**10)
def factorisations(value: Value) -> list[tuple[Value, Value]]:
    """Split a polynomial into a factor and the rest, for as long as that goes."""
    monomials = monomials_of(value)
    if not 0 < len(monomials) < 30:
        return []
    # sympy factorises in plain symbols only.
    unknowns = dict.fromkeys(factor for monomial in monomials for factor in powers(monomial))
    names = {sympy.Symbol(f"f{k}"): unknown for k, unknown in enumerate(unknowns)}
    plain = multiply_out(value).xreplace({unknown: name for name, unknown in names.items()})
    found = powers(sympy.factor(plain)).items()
    factors = [f.xreplace(names) for f, times in found for _ in range(times) if not f.is_number]
    return [(sympy.Mul(*factors[:k]), factors[k]) for k in range(1, len(factors))]


@lru_cache(maxsize=2**16)
def quotient(monomial: Value, divisor: Value) -> Value | None:
    have = powers(monomial)
    divides = all(have.get(factor, 0) >= times for factor, times in powers(divisor).items())
    return monomial / divisor if divides else None


def monomials_of(value: Value) -> list[Value]:
    found = (term.as_coeff_Mul()[1] for term in sympy.Add.make_args(multiply_out(value)))
    return [monomial for monomial in found if monomial != 1]


def degree(monomial: Value) -> int:
    inside = {f: degree(f.args[0]) if isinstance(f, Total) else 1 for f in powers(monomial)}
    return sum(inside[factor] * exponent for factor, exponent in powers(monomial).items())


@lru_cache(maxsize=2**12)
def leading(value: Value) -> list[Value]:
    """Return the monomials of highest degree. Matching only these keeps multiples from growing."""
    monomials = monomials_of(value)
    return [monomial for monomial in monomials if degree(monomial) == max(map(degree, monomials))]


@lru_cache(maxsize=2**12)
def summands(monomial: Value, k: sympy.Symbol, size: Value) -> list[Value]:
    """List each way to write a monomial as a sum over k."""
    found = []
    for whole in (factor for factor in powers(monomial) if isinstance(factor, Total)):
        body, ranges = whole.opened()
        for index in (index for index, n in ranges.items() if n == size):
            others = {other: n for other, n in ranges.items() if other != index}
            found.append(monomial / whole * total(body.xreplace({index: k}), others))
    return found

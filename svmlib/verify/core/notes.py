"""The rules' route, which notes how each formula was written, so that a search has hints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy

from svmlib.verify.core.arithmetic import powers
from svmlib.verify.core.formulas import Sign
from svmlib.verify.core.meaning import Curve
from svmlib.verify.core.polynomials import Folded, Polynomials
from svmlib.verify.core.scopes import Position, Scope, Value, fixed
from svmlib.verify.core.sums import expand, multiplied
from svmlib.verify.language.terms import Term


@dataclass(frozen=True)
class WrittenSum:
    """A sum over an index of `size`; or a series over `variable` = `first` + (0, …, `size`)."""

    term: Curve
    size: Value
    value: Value
    variable: Any = None
    first: Value = sympy.S.Zero

    @property
    def span(self) -> tuple[Value, Any]:
        return self.size, self.variable


class Noting(Polynomials):
    """Evaluates as its parent does, and notes each outermost product and sum."""

    def __init__(self, sizes: dict[sympy.Symbol, Value]) -> None:
        super().__init__(sizes)
        self.products: list[tuple[Value, Value]] = []
        self.sums: list[WrittenSum] = []
        self._stand_ins: dict[sympy.Symbol, WrittenSum] | None = None

    def may_remember(self) -> bool:
        return bool(self.depth)  # what is outermost must be seen each time, to be noted

    def times(self, *factors: Value) -> Value:
        if not self.depth and self._stand_ins is None:
            unknown = [factor for factor in factors if not factor.is_number]
            self.products += [
                (multiplied(*unknown[:k]), unknown[k]) for k in range(1, len(unknown))
            ]
        return super().times(*factors)

    def power(self, base: Value, exponent: Value) -> Value:
        if exponent.is_Integer and exponent > 1:
            return self.times(base ** (exponent // 2), base ** (exponent - exponent // 2))
        return super().power(base, exponent)

    def unlisted(self, op: str, body: Callable[..., Any], *limits: Value) -> Value:
        value = super().unlisted(op, body, *limits)
        return self._noted(WrittenSum(body, limits[0], value)) if op == "sum" else value

    def value(self, term: Term, scope: Scope, at: Position = ()) -> Value:
        value = super().value(term, scope, at)
        if term.op != "series" or self.depth:
            return value
        body, over, low, high = term.args
        first, last = self.value(low, scope), self.value(high, scope)

        def from_zero(k: Value) -> Value:
            return self.value(body, scope | {over.data: fixed(first + k)})

        if (last - first).is_Integer:
            return value
        return self._noted(WrittenSum(from_zero, last - first, value, over.data, first))

    def _noted(self, written: WrittenSum) -> Value:
        if self.depth:
            return written.value
        if self._stand_ins is None:
            self.sums.append(written)
            return written.value
        stand_in = sympy.Symbol(f"sum {len(self._stand_ins)}", real=True)
        self._stand_ins[stand_in] = written
        return stand_in

    def gathered(self, sign: Sign) -> Iterator[WrittenSum]:
        """Yield the sums of one length in a comparison as one sum, so terms can be compared."""
        self._stand_ins = sums = dict[sympy.Symbol, WrittenSum]()
        try:
            terms = sympy.Add.make_args(expand(sign.compute()))
        finally:
            self._stand_ins = None
        values = {stand_in: written.value for stand_in, written in sums.items()}
        for span, example in {written.span: written for written in sums.values()}.items():
            parts, constant = [], sympy.S.Zero
            for term in terms:
                if own := [f for f in powers(term) if f in sums and sums[f].span == span]:
                    parts.append(((term / own[-1]).xreplace(values), sums[own[-1]].term))
                elif example.size in powers(term):  # n c is the sum of c
                    constant += (term / example.size).xreplace(values)
            if len(parts) + (constant != 0) > 1:
                yield replace(example, term=partial(self._mixed, parts, constant), value=sign.value)

    def _mixed(self, parts: list[tuple[Value, Curve]], constant: Value, k: Value) -> Value:
        return constant + sympy.Add(*(self.times(weight, term(k)) for weight, term in parts))


class NotingFolded(Noting, Folded):
    """Takes notes, with each outermost sum left folded."""

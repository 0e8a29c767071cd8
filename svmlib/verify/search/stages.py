"""Choose which rules to apply, cheapest first."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, count, islice, product
from typing import Any

import sympy
import z3

from svmlib.verify.core.deciding import Opening, Values
from svmlib.verify.core.formulas import NOTHING, All, Every, Formula, Sign, has_sign
from svmlib.verify.core.notes import WrittenSum
from svmlib.verify.core.rules import Rules
from svmlib.verify.core.scopes import Scope, Value, fixed
from svmlib.verify.core.sums import Entry, multiply_out
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.terms import Term, free_in
from svmlib.verify.language.unknowns import Index
from svmlib.verify.search.monomials import (
    factorisations,
    leading,
    monomials_of,
    quotient,
    summands,
)

QUICK, THOROUGH = 40_000, 600_000  # z3's steps on a question about products
MOST_ROUNDS, MOST_FACTS, MOST_MULTIPLES = 14, 900, 120


def stages(opened: Opening, named: Sequence[Values], obstacles: dict[str, Any]) -> Iterator[bool]:
    """Try harder and harder. After each stage, the core looks whether it has a contradiction."""
    full = Search(opened(False), named, obstacles)
    yield full.after()
    yield full.after(full.add_up_goal)
    yield full.after(full.multiply_goal)
    if any(multiply_out(written.value).is_Add for written in full.route.sums):
        folded = Search(opened(True), named, obstacles)
        yield folded.after() or folded.after(folded.multiply_goal, QUICK)
    else:
        yield False
    yield full.after(full.add_up_all, QUICK)
    yield full.after(lambda: full.add_up_goal(QUICK))
    yield full.after(full.multiply_all, THOROUGH)


class Search:
    """An attempt to lead the rules to a contradiction."""

    def __init__(self, rules: Rules, named: Sequence[Values], obstacles: dict[str, Any]) -> None:
        self.route, self.rules = rules.route, rules
        self.named = [{variable.data: value for variable, value in each.items()} for each in named]
        self.witnesses: list[Scope] = []
        self.indices: list[sympy.Symbol] = []
        self.done: set[Any] = set()
        self.obstacles = obstacles

        # The goal is opened before anything else is known, so that what it mentions comes first.
        while waiting := [said for said in self.rules.denials if self._is_new("witness", said)]:
            self.witnesses += map(self.rules.witness, waiting)
        opened = [(key, value) for found in self.witnesses for key, value in found.items()]
        self.scope = rules.scope | dict(opened)
        self.goal_indices = [v for k, v in opened if isinstance(k, Index) and k.degree is None]
        self.goal_signs, self.goal_sums = list(self.rules.signs), list(self.route.sums)
        self.rules.hypotheses()
        self.explained = 0
        self.fact_signs = self.rules.signs[len(self.goal_signs) :]

    def after(self, stage: Callable[[], None] = lambda: None, effort: int = 0) -> bool:
        """Apply more rules, and say whether that has settled it."""
        stage()
        return self._refutes(NOTHING) or bool(effort and self.rules.is_impossible(NOTHING, effort))

    def add_up_goal(self, effort: int = 0) -> None:
        gathered = [whole for sign in self.goal_signs for whole in self.route.gathered(sign)]
        self._add_up([*self.goal_sums, *gathered], effort)
        self._split_ends(self.goal_sums)

    def add_up_all(self) -> None:
        gathered = [whole for sign in self.fact_signs for whole in self.route.gathered(sign)]
        self._add_up([*self.route.sums[::-1], *gathered[::-1]])
        self.add_up_goal()

    def multiply_goal(self) -> None:
        values = [sign.value for sign in self.goal_signs]
        for first, second in chain.from_iterable(map(factorisations, values)):
            self.rules.product(first, second)
        self._multiply([monomial for value in values for monomial in monomials_of(value)])

    def multiply_all(self) -> None:
        self._multiply(self.rules.monomials)

    def _is_new(self, *what: Any) -> bool:
        is_new = what not in self.done and len(self.done) < 20 * MOST_FACTS
        self.done.add(what)
        return is_new

    def _refutes(self, extra: Formula) -> bool:
        """Add what z3's picture of the facts gets wrong, until it has none or nothing is left."""
        self.rules.mention(extra)
        for _ in range(MOST_ROUNDS):
            self._explain()
            if self.rules.is_impossible(extra):
                return True
            before = len(self.done)
            if len(self.rules.signs) < MOST_FACTS:
                with suppress(z3.Z3Exception):  # there is no model if z3 gave up
                    self._respond_to(*self.rules.picture(self.indices))
            if len(self.done) == before:
                break
        return False

    def _explain(self) -> None:
        while len(factors := self.rules.factors) > self.explained:  # arguments add more
            factor, earlier = factors[self.explained], factors[: self.explained]
            self.explained += 1
            self.done.add(("explain", factor))
            self.rules.explain(factor)
            for symbol in sympy.ordered(factor.free_symbols & self.route.ranges.keys()):
                self.indices += [symbol] * (symbol not in self.indices)
            if factor in self.route.ranges:
                self.rules.in_range(factor)
            if isinstance(factor, Entry) and factor.key != "sum" and factor.label[-1] == "(":
                for other in earlier:
                    if other.func == factor.func:
                        self.rules.same_arguments(factor, other)
        while self.route.products:
            self.rules.product(*map(multiply_out, self.route.products.pop()))

    def _respond_to(self, believed: dict[Value, bool], numbers: dict[Value, str]) -> None:
        rules = self.rules
        for (j, first), (k, second) in combinations(numbers.items(), 2):
            if first == second:
                for monomial in [m for m in self.rules.monomials if m.has(k) and m != k]:
                    if self._is_new("same", monomial, k, j):
                        rules.same_index(monomial, k, j)
        for content, every in list(rules.affirmed.items()):
            if believed.get(content):
                self._instances(content, every)
        for content in [c for c in rules.denials if believed.get(c) is False]:
            if self._is_new("witness", content):
                self.witnesses.append(rules.witness(content))

    def _instances(self, content: Value, every: Every) -> None:
        first = every.variables[0]
        if first.op == "index":
            size = self.route.size(first.data.size, every.scope)
            for index in self.indices or [self.rules.generic(0, size)]:
                is_fit = self.route.ranges[index] == size and not first.shape
                if is_fit and self._is_new("index", content, index):
                    self.rules.at_index(content, index)
            return
        for number, named in enumerate([{}, *self.named]):
            if named and not any(variable.data in named for variable in every.variables):
                continue
            values = [named.get(variable.data, variable) for variable in every.variables]
            used = free_in(*values)
            # An unknown that is bound elsewhere may also stand for a witness of its name.
            overlays = [{}, *(w for w in self.witnesses if w.keys() & used.keys())]
            for overlay in [*overlays, *self._each_index(used)]:
                scope = self.scope | overlay
                if self._is_new("instance", content, number, *(scope.get(key) for key in used)):
                    try:
                        self.rules.instance(content, values, scope)
                    except OutOfReach as obstacle:
                        self.obstacles |= {str(obstacle): None} if named else {}

    def _each_index(self, used: dict[Any, Term]) -> Iterator[Scope]:
        """Values with one or two free indices are tried at the indices that the goal has."""
        free = [key for key, unknown in used.items() if unknown.op == "index" and not unknown.shape]
        sizes = [self.route.size(key.size, self.scope) for key in free]
        fits = ([v for v in self.goal_indices if self.route.ranges[v(())] == n] for n in sizes)
        for values in product(*fits) if 0 < len(free) < 3 else ():
            yield dict(zip(free, values, strict=True))

    def _generic_for(self, value: Value, size: Value | None) -> sympy.Symbol:
        candidates = (self.rules.generic(number, size) for number in count())
        return next(k for k in candidates if not value.has(k))

    def _add_up(self, sums: Sequence[WrittenSum], effort: int = 0, depth: int = 0) -> None:
        tried = {sympy.S.Zero}
        for written in list(sums):
            last = None if written.variable is None else written.size
            k = self._generic_for(written.value, written.size if last is None else None)
            start = len(self.route.sums)
            try:
                term = multiply_out(written.term(k))
            except (OutOfReach, UndefinedError):
                continue
            if term in tried:
                continue
            tried.add(term)
            if last is not None and self._is_new("counter", written.variable, written.first + k):
                self.witnesses.append({written.variable: fixed(written.first + k)})
            if depth < 2:
                self._add_up(self.route.sums[start:], effort, depth + 1)
            for side in (term, -term):
                if ("added", side) not in self.done and self._add(side, k, last, effort):
                    self.done.add(("added", side))

    def _add(self, term: Value, k: sympy.Symbol, last: Value | None, effort: int) -> bool:
        """Gather what would show that a term is not negative, and then ask for the rule."""
        in_range = NOTHING if last is None else has_sign(last - k, "≥")
        negative = All((has_sign(term, "<"), in_range))
        is_shown = self._refutes(negative)
        if not is_shown and self._multiply(monomials_of(term)):
            is_shown = self._refutes(negative)
        if not (is_shown or effort):
            return False
        if last is None:
            return self.rules.add_up(term, k, effort)
        return self.rules.add_up_series(term, k, last, effort)

    def _split_ends(self, sums: Sequence[WrittenSum]) -> None:
        for written in sums:
            if written.variable is not None:
                k = self._generic_for(written.value, None)
                self.rules.split_ends(multiply_out(written.term(k)), k, written.size)

    def _multiply(self, monomials: list[Value]) -> int:
        """Multiply each known equation by whatever makes it speak of a wanted monomial."""
        signs = (sign for sign in self.rules.signs if sign.sign == "=")
        equations = list(dict.fromkeys(multiply_out(sign.value) for sign in signs))
        made = 0
        for _ in range(3):
            known = len(self.rules.monomials)
            multiples = (each for m in monomials for each in self._multiples(m, equations))
            for apply in islice(multiples, MOST_MULTIPLES - made):
                apply()
                made += 1
            monomials = self.rules.monomials[known:]
        return made

    def _multiples(self, monomial: Value, equations: list[Value]) -> Iterator[Callable[[], None]]:
        for h in equations:
            for factor in (quotient(monomial, term) for term in leading(h)):
                if factor is not None and factor != 1 and self._is_new("product", h, factor):
                    yield lambda h=h, factor=factor: self.rules.product(h, factor)  # type: ignore[misc]
        for content, every in list(self.rules.affirmed.items()):
            index, said = every.variables[0], content[-1]
            if index.op != "index" or index.shape or said[0].name != "=":
                continue
            size = self.route.size(index.data.size, every.scope)
            k = self._generic_for(sympy.Tuple(monomial, content), size)
            if not (ways := summands(monomial, k, size)):
                continue
            h = every.body(every.scope | {index.data: fixed(k)})
            assert isinstance(h, Sign)
            parts = [t.as_independent(k, as_Add=False) for t in leading(h.value) if t.has(k)]
            for summand in ways:
                for constant, varying in parts:
                    if (factor := quotient(summand, varying)) is None:
                        continue
                    factor = quotient(factor, constant) or factor
                    if self._is_new("multiple", content, factor):
                        yield lambda c=content, k=k, f=factor: self.rules.multiple(c, k, f)  # type: ignore[misc]

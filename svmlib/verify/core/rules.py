"""Every way in which the prover learns something. A claim is proved when its denial is impossible.

The denial of the goal is assumed here, and only here is it found impossible. Each public method
adds a fact that is true whichever of the route's values it is given, or adds nothing. So a bad
choice by the search can lose a proof, and cannot make one.

To z3, "for every" is a single true-or-false variable, tied to its meaning only by `instance` and
`witness`. Sums are single unknowns, tied to their terms only by `add_up` and `multiple`.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from types import MappingProxyType
from typing import Any, TypeVar, cast

import sympy
import z3

from svmlib.verify.core import facts
from svmlib.verify.core.arithmetic import AND, IMPLIES, NOT, OR, Arithmetic
from svmlib.verify.core.binders import Run, linear
from svmlib.verify.core.conditions import domain
from svmlib.verify.core.formulas import (
    NOTHING,
    All,
    Either,
    Every,
    Formula,
    Sign,
    denied,
    entails,
    formula,
    has_sign,
)
from svmlib.verify.core.notes import Noting
from svmlib.verify.core.polynomials import is_in_language
from svmlib.verify.core.scopes import Scope, Value, fixed
from svmlib.verify.core.setting import Setting
from svmlib.verify.core.sums import counter, multiply_out, renamed, total
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.logic import negation
from svmlib.verify.language.terms import Statement, Term, free_in
from svmlib.verify.language.trees import is_whole
from svmlib.verify.language.unknowns import Space, declared

Rule = TypeVar("Rule", bound=Callable[..., Any])


def of_polynomials(rule: Rule) -> Rule:
    """Apply a rule only to values of the kind that the route makes."""

    @wraps(rule)
    def guarded(*arguments: Any) -> Any:
        values = (value for value in arguments if isinstance(value, sympy.Expr))
        return rule(*arguments) if all(map(is_in_language, values)) else False

    return cast(Rule, guarded)


class Content(sympy.Tuple):
    """What a formula says. It is often a key, so unlike sympy's own tuple it keeps its hash."""

    __hash__ = sympy.Basic.__hash__


class Rules:
    """What follows from a setting, together with the denial of a goal."""

    def __init__(
        self, goal: Statement, setting: Setting, route: Noting, context: Any = None
    ) -> None:
        self.route, self._scope, self._setting = route, setting.scope(route), setting
        self.scope = MappingProxyType(self._scope)
        self._arithmetic, self._is_contradictory = Arithmetic(context or z3.Context()), False
        self._make = self._arithmetic.make
        self._truths: dict[Value, Any] = {}  # z3's variable for each "for every", by its content
        self._affirmed: dict[Value, Every] = {}
        self._denials: dict[Value, Every] = {}
        self.affirmed, self.denials = map(MappingProxyType, (self._affirmed, self._denials))
        self.signs: list[Sign] = []
        self._asked: dict[Formula, Any] = {}
        self._witnesses = 0
        self._add(formula(route, negation(goal), self._scope))

    @property
    def is_contradictory(self) -> bool:
        return self._is_contradictory

    @property
    def monomials(self) -> list[Value]:
        return list(self._arithmetic.monomials)

    @property
    def factors(self) -> list[Value]:
        return list(self._arithmetic.factors)

    def picture(self, indices: Iterable[Value]) -> tuple[dict[Value, bool], dict[Value, str]]:
        """Return which of the "for every" hold in z3's last model, and its values of indices."""
        model, known = self._arithmetic.solver.model(), self._arithmetic.monomials
        truths = ((c, model.eval(self._truths[c])) for c in (*self._affirmed, *self._denials))
        answers = ((c, z3.Z3_get_bool_value(truth.ctx_ref(), truth.ast)) for c, truth in truths)
        believed = {c: answer == z3.Z3_L_TRUE for c, answer in answers if answer != z3.Z3_L_UNDEF}
        return believed, {k: model.eval(known[k]).sexpr() for k in indices if k in known}

    def hypotheses(self) -> None:
        """The hypotheses hold."""
        for hypothesis in self._setting.constraints:
            self._add(formula(self.route, hypothesis, self._scope))

    def instance(self, content: Value, values: Iterable[Term], scope: Scope) -> None:
        """What holds for all scalars and arrays holds for these, if they are of the right kind."""
        every, route = self.affirmed[content], self.route
        pairs = list(zip(every.variables, values, strict=True))
        self._require_polynomials(scope, *(value for _, value in pairs))
        bound = every.scope | {variable.data: route.lookup(v, scope) for variable, v in pairs}
        for variable, value in pairs:
            wanted, found = self._shape(variable, bound), self._shape(value, scope)
            fits = found == wanted or (wanted == [sympy.oo] and len(found) == 1)
            if variable.op == "index" or not fits or (is_whole(variable) and not is_whole(value)):
                raise OutOfReach(f"{value} cannot stand for {variable}")
            counts = [
                route.value(u, scope) for u in value.free.values() if is_whole(u) and not u.shape
            ]
            if not all(count.is_integer for count in counts):
                raise OutOfReach(f"{value} is not made of whole numbers")
            is_infinite = is_whole(variable) and route.value(value, scope).has(Space)
            if is_infinite and variable.data not in every.spaces:
                raise OutOfReach(f"the result uses coordinates, so {variable} must be finite")
        kinds = (formula(route, s, bound) for variable in every.variables for s in domain(variable))
        self._add(entails(All(tuple(kinds)), every.body(bound)), self._truths[content])

    @of_polynomials
    def at_index(self, content: Value, index: sympy.Symbol) -> None:
        """What holds for every index holds for this one."""
        self._add(self._body_at(content, index), self._truths[content])

    def witness(self, content: Value) -> Scope:
        """What does not hold for all values fails for some, which get new names."""
        every = self.denials[content]
        if any(map(_is_generic, content.free_symbols)):
            return {}  # its witness would differ from one index to the next
        self._witnesses += 1
        scope = self.route.arbitrary(every.variables, every.scope, f"!{self._witnesses}")
        self._add(denied(every.body(scope)), self._make(NOT, self._truths[content]))
        return {variable.data: scope[variable.data] for variable in every.variables}

    def generic(self, number: int, size: Value | None) -> sympy.Symbol:
        """Name an index (or, with no size, a whole number from 0) of which nothing is assumed."""
        name = f"?{number}"
        return counter(name) if size is None else self.route.new_index(name, size)

    @of_polynomials
    def add_up(self, term: Value, k: sympy.Symbol, effort: int = 0) -> bool:
        """If a term is not negative at a generic index k, its sum is at least 0 and each term."""
        if not (self._is_free(k, term) and self.is_impossible(has_sign(term, "<"), effort)):
            return False
        size = self.route.ranges[k]
        whole = total(term, {k: size})
        self._add(has_sign(whole, "≥"))
        self._add(facts.every_index(size, lambda j: has_sign(whole - renamed(term, {k: j}), "≥")))
        return True

    @of_polynomials
    def add_up_series(self, term: Value, k: sympy.Symbol, last: Value, effort: int = 0) -> bool:
        """If a term is not negative at a generic k from 0 to `last`, neither is their sum."""
        if not (self._is_free(k, term, last) and _counts_to(k, last)):
            return False
        if not self.is_impossible(All((has_sign(term, "<"), has_sign(last - k, "≥"))), effort):
            return False
        self._add(has_sign(linear(Run, term, k, last), "≥"))
        return True

    @of_polynomials
    def multiple(self, content: Value, k: sympy.Symbol, factor: Value) -> None:
        """If h is 0 at every index, so is the sum over k of h times anything."""
        h = self._body_at(content, k)
        if isinstance(h, Sign) and h.sign == "=" and not content.has(k):
            summed = total(factor * h.value, {k: self.route.ranges[k]})
            self._add(has_sign(summed, "="), self._truths[content])

    def in_range(self, index: sympy.Symbol) -> None:
        """An index, used as a number, is at most its size."""
        self._add(has_sign(self.route.ranges[index] - index, "≥"))

    @of_polynomials
    def explain(self, factor: Value) -> None:
        """Add what a maximum, a root, a reciprocal and the like are."""
        self._add(facts.meaning_of(factor))

    @of_polynomials
    def split_ends(self, body: Value, k: sympy.Symbol, last: Value) -> None:
        """A series is its first term and the rest, and also its last term and the rest."""
        if _is_generic(k) and _counts_to(k, last):
            self._add(facts.ends(body, k, last))

    @of_polynomials
    def same_arguments(self, first: Value, second: Value) -> None:
        """A function has equal values at equal arguments."""
        self._add(facts.congruence(first, second))

    @of_polynomials
    def same_index(self, value: Value, k: sympy.Symbol, j: sympy.Symbol) -> None:
        """Anything has equal values at equal indices."""
        if self.route.ranges[k] == self.route.ranges[j]:
            self._add(entails(has_sign(k - j, "="), has_sign(value - renamed(value, {k: j}), "=")))

    @of_polynomials
    def product(self, first: Value, second: Value) -> None:
        """The sign of a product is the product of the signs."""
        self._arithmetic.product(first, second)

    def mention(self, extra: Formula) -> None:
        """Learn nothing, but list the factors of a formula that will be asked about."""
        if extra not in self._asked:
            self._asked[extra] = self._encoded(extra)

    def is_impossible(self, extra: Formula = NOTHING, effort: int = 0) -> bool:
        self.mention(extra)
        is_so = self._arithmetic.is_impossible(self._asked[extra], effort)
        self._is_contradictory |= is_so and extra is NOTHING
        return is_so

    def _is_free(self, k: sympy.Symbol, *values: Value) -> bool:
        """Say whether k is generic, and no index of the values has a range that moves with it."""
        ranges = self.route.ranges
        sizes = [ranges[index] for index in sympy.Tuple(*values).free_symbols & ranges.keys()]
        is_apart = all(not size.has(k) and self._is_free(k, size) for size in sizes)
        return _is_generic(k) and is_apart

    def _require_polynomials(self, scope: Scope, *values: Term) -> None:
        for key, unknown in free_in(*values).items():
            is_offered = key in scope and scope[key] is not self._scope.get(key)
            if is_offered and not is_in_language(scope[key]((sympy.S.One,) * len(unknown.shape))):
                raise OutOfReach(f"the value of {unknown} is not a polynomial")

    def _body_at(self, content: Value, index: sympy.Symbol) -> Formula:
        every = self.affirmed[content]
        variable = every.variables[0]
        if variable.op != "index" or variable.shape:
            raise OutOfReach("it does not speak of every index")
        if self.route.ranges[index] != self.route.size(variable.data.size, every.scope):
            raise OutOfReach("the index has another range")
        return every.body(every.scope | {variable.data: fixed(index)})

    def _add(self, fact: Formula, premise: Any = None) -> None:
        said = self._encoded(fact)
        self._arithmetic.add(said if premise is None else self._make(IMPLIES, premise, said))

    def _encoded(self, fact: Formula) -> Any:
        """Translate for z3. A part that cannot be evaluated becomes "true", which says less."""
        if isinstance(fact, All | Either):
            return self._make(AND if isinstance(fact, All) else OR, *map(self._encoded, fact.parts))
        try:
            content = self._content(fact)
        except (OutOfReach, UndefinedError):
            return self._encoded(NOTHING)
        if isinstance(fact, Sign):
            self.signs.append(fact)
            return self._arithmetic.has_sign(fact.value, fact.sign)
        if content[1] not in self._truths:
            self._truths[content[1]] = z3.Bool(f"all{len(self._truths)}", self._arithmetic.context)
        truth = self._truths[content[1]]
        # One statement may come under several spellings, and an author's values go by name.
        spelling = [variable.data.name for variable in fact.variables if variable.op != "index"]
        content = Content(sympy.Symbol(str(spelling)), *content[1])
        self._truths[content] = truth
        (self._denials if fact.is_denied else self._affirmed).setdefault(content, fact)
        return self._make(NOT, truth) if fact.is_denied else truth

    def _content(self, fact: Formula) -> Any:
        """Return a value that two formulas share only if they say the same."""
        if isinstance(fact, Sign):
            return _comparison(fact.value, fact.sign)
        if isinstance(fact, All | Either):
            return Content(sympy.Symbol(type(fact).__name__), *map(self._content, fact.parts))
        with self.route.binding() as name:
            scope = self.route.arbitrary(fact.variables, fact.scope, f"${name}")
            kinds = [self._kind(variable, scope) for variable in fact.variables]
            said = Content(*kinds, self._content(fact.body(scope)))
        return sympy.Tuple(sympy.Symbol(str(fact.is_denied)), said)

    def _kind(self, variable: Term, scope: Scope) -> Any:
        """Return what a bound variable ranges over."""
        of = variable.data
        if variable.op == "constant":
            return sympy.Symbol(str(declared(of)))
        if variable.op == "variable":
            return sympy.Tuple(
                sympy.Symbol(f"{of.values} {of.symmetric}"), *self._shape(variable, scope)
            )
        return sympy.Tuple(
            *(self.route.size(n, scope) for n in (of.size, of.degree) if n is not None)
        )

    def _shape(self, array: Term, scope: Scope) -> list[Value]:
        return [n if n is sympy.oo else self.route.size(n, scope) for n in array.shape]


@lru_cache(maxsize=2**14)
def _comparison(value: Value, sign: str) -> Any:
    if value.has(sympy.nan, sympy.zoo):
        raise UndefinedError
    return Content(sympy.Symbol(sign), multiply_out(value))


def _is_generic(symbol: Value) -> bool:
    return bool(symbol.is_Symbol and symbol.name.startswith("?"))


def _counts_to(k: Value, last: Value) -> bool:
    return bool(k.is_Symbol and k == counter(k.name) and last.is_integer and not last.has(k))

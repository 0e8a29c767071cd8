"""Statements at fixed sizes, with every sum written out, as a question for z3."""

import operator
import random
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from typing import Any

import sympy
import z3

from svmlib.verify.core.algebra import Algebra, Listed
from svmlib.verify.core.arithmetic import AND, IMPLIES, OR, PLUS, RELATIONS, TIMES, make, verdict
from svmlib.verify.core.binders import IsPositive, IsZero
from svmlib.verify.core.conditions import domain
from svmlib.verify.core.formulas import All, Every, Formula, Sign, denied, formula
from svmlib.verify.core.scopes import Position, Scope, Value, fixed
from svmlib.verify.core.setting import Case, Setting
from svmlib.verify.core.sums import Entry
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.terms import Node, Statement, Term
from svmlib.verify.language.trees import is_whole, lengths
from svmlib.verify.language.unknowns import SIGNS, Index, Routine, Variable, declared_sign
from svmlib.verify.refute.sampling import Sample

QUICK, THOROUGH = 15_000, 60_000  # z3's steps


class Question(Algebra):
    """Unless `seed` is None, matrices, labels, positive scalars and functions are drawn for z3."""

    def __init__(
        self, context: Any, setting: Setting, sizes: Case, wanted: Sequence[Node], seed: int | None
    ) -> None:
        super().__init__(sizes)
        self.context, self.make = context, partial(make, context)
        unknowns, self.is_example = setting.unknowns(*wanted), not wanted
        self.seed, self.sample = seed, Sample(sizes, seed or 0, is_small=True)
        self.scope = setting.scope(self)
        self.numbers: dict[Value, Any] = {}
        self.roots: list[Any] = []
        self.quantifiers, self.tags, self.tactic = 0, 0, "qfnra-nlsat"
        self.open = [u for key, u in unknowns.items() if key not in sizes and u.op != "apply"]
        drawn = [u for u in self.open if seed is not None and _is_data(u)]
        if seed and not drawn and len(self.open) == len(unknowns.keys() - sizes.keys()):
            raise OutOfReach("there is nothing to draw")
        self.scope.update({u.data: self._drawn(u) for u in drawn})

    def _drawn(self, unknown: Term) -> Callable[[Position], Value]:
        entry = self.sample.lookup(unknown, {})
        if unknown.op == "variable" and unknown.data.symmetric and (self.seed or 0) % 3 != 2:
            # The square of a symmetric matrix is a Gram matrix, as most hypotheses want.
            return self.sample.lookup(unknown @ unknown, {})
        return entry

    def index(self, index: Index, size: Value) -> Value:
        return self.sample.index(index, size)

    def unknown(self, of: Variable | Routine, at: Position) -> Value:
        if isinstance(of, Variable) or self.seed is None:
            return super().unknown(of, at)
        sums = [sum(a) if isinstance(a, tuple) else a for a in at]
        shapes = [sympy.Mul(*sums), sympy.Add(*sums), sympy.Mul(*sums) ** 2, sympy.S.One]
        return random.Random(f"{self.seed} {of.template}").choice(shapes)

    def answer(
        self, statements: Sequence[Statement], is_thorough: bool
    ) -> Callable[[Value], Value] | None:
        """Return a function that reads a value off an example, if z3 finds one."""
        facts = [self._fact(formula(self, statement, self.scope)) for statement in statements]
        finite = (u for u in self.open if u.op != "index" and sympy.oo not in u.shape)
        entries = (entry for u in finite for entry in self._all_entries(u, self.scope))
        facts += [self._kind(entry) for entry in entries if not entry.is_number]
        solver = z3.Then("simplify", self.tactic, ctx=self.context).solver()
        solver.add(self.make(AND, *facts, *self.roots))
        if verdict(solver, THOROUGH if is_thorough else QUICK) != z3.sat:
            return None
        model = solver.model()

        def read(value: Value) -> Value:
            number = model.eval(self._number(value), model_completion=True)
            if z3.is_rational_value(number):
                return sympy.Rational(number.as_fraction())
            return sympy.Float(number.as_decimal(6).rstrip("?"))

        return read

    def _fact(self, fact: Formula) -> Any:
        """Translate for z3. A part that cannot be evaluated becomes "false", which is safe."""
        try:
            if isinstance(fact, Sign):
                return self._compared(fact.value, fact.sign)
            if isinstance(fact, Every):
                return self._quantified(fact)
        except (OutOfReach, UndefinedError):
            return self.make(OR)
        return self.make(AND if isinstance(fact, All) else OR, *map(self._fact, fact.parts))

    def _compared(self, value: Value, sign: str, other: int = 0) -> Any:
        return self.make(RELATIONS[sign], self._number(value), self._number(sympy.Integer(other)))

    def _quantified(self, every: Every) -> Any:
        whole = [variable for variable in every.variables if is_whole(variable)]
        # "For all sets of points" is tried on one and on two, but never for a counterexample.
        is_tried = self.is_example and {v.data for v in whole} <= lengths(*every.variables)
        if whole and not (every.is_denied or is_tried):
            raise OutOfReach("no finite search covers every whole number")
        options, counts = [], (0, 1, 2, 3) if every.is_denied else (1, 2)
        for values in product(map(sympy.Integer, counts), repeat=len(whole)):
            self.tags += 1
            reals = tuple(variable for variable in every.variables if not is_whole(variable))
            scope = every.scope | {v.data: fixed(k) for v, k in zip(whole, values, strict=True)}
            options.append(self._bound(every, reals, self.arbitrary(reals, scope, f"!{self.tags}")))
        return self.make(OR if every.is_denied else AND, *options)

    def _bound(self, every: Every, reals: tuple[Term, ...], scope: Scope) -> Any:
        # The new unknowns are plain reals to z3, so their kind is stated here.
        entries = [e for variable in reals for e in self._all_entries(variable, scope)]
        declared = (kind for v in every.variables if is_whole(v) for kind in domain(v))
        kinds = [
            *map(self._kind, entries),
            *(self._fact(formula(self, k, scope)) for k in declared),
        ]
        is_of_kind = self.make(AND, *kinds)
        is_quantified = bool(entries) and (bool(self.quantifiers) or not every.is_denied)
        self.quantifiers += is_quantified
        try:
            body = self._fact(denied(every.body(scope)) if every.is_denied else every.body(scope))
        finally:
            self.quantifiers -= is_quantified
        if not is_quantified:
            return self.make(AND, is_of_kind, body)
        self.tactic = "smt" if self.tactic == "smt" else "nlqsat"
        constants = [self._number(entry) for entry in entries]
        if every.is_denied:
            return z3.Exists(constants, self.make(AND, is_of_kind, body))
        return z3.ForAll(constants, self.make(IMPLIES, is_of_kind, body))

    def _all_entries(self, variable: Term, scope: Scope) -> list[Value]:
        axes = (self.count(self.size(size, scope)) for size in variable.shape)
        return list(dict.fromkeys(self.value(variable, scope, at) for at in product(*axes)))

    def _kind(self, entry: Value) -> Any:
        if values := getattr(entry, "values", None):
            return self.make(OR, *(self._compared(entry, "=", value) for value in values))
        sign = declared_sign(entry)
        return self._compared(entry, SIGNS[sign]) if sign else self.make(AND)

    def _number(self, value: Value) -> Any:
        if value not in self.numbers:
            self.numbers[value] = self._translated(value)
        return self.numbers[value]

    def _translated(self, value: Value) -> Any:
        if value.is_Rational:
            return z3.RealVal(f"{value.p}/{value.q}", self.context)
        if value.is_Symbol or (isinstance(value, Entry) and not isinstance(value.key, Routine)):
            return z3.Real(f"u{len(self.numbers)}", self.context)
        flat = (part for a in value.args for part in (a.args if isinstance(a, Listed) else [a]))
        args = list(map(self._number, flat))
        one = self._number(sympy.S.One)
        match value:
            case Entry():
                self.tactic = "smt"
                shape = [len(a.args) if isinstance(a, Listed) else 0 for a in value.args]
                call = z3.Function(f"{value.func} {shape}", *[one.sort()] * (len(args) + 1))
                swapped = [*args[shape[0] or 1 :], *args[: shape[0] or 1]]
                if value.symmetric and shape[0] != shape[1]:
                    raise OutOfReach("its arguments cannot change places")
                return call(*args) + call(*swapped) if value.symmetric else call(*args)
            case sympy.Add() | sympy.Mul():
                return self.make(PLUS if value.is_Add else TIMES, *args)
            case sympy.Pow() if (2 * value.exp).is_Integer:
                base = args[0] if value.exp.is_Integer else self._root(args[0])
                power = self.make(TIMES, *[base] * abs(value.exp.p))
                return power if value.exp > 0 else 1 / power
            case sympy.Abs():
                return z3.If(args[0] >= 0, args[0], -args[0])
            case sympy.sign():
                return z3.If(args[0] > 0, one, z3.If(args[0] < 0, -one, 0 * one))
            case sympy.Max() | sympy.Min():
                is_better = operator.ge if isinstance(value, sympy.Max) else operator.le
                return reduce(lambda a, b: z3.If(is_better(a, b), a, b), args)
            case IsPositive() | IsZero():
                sign = ">" if isinstance(value, IsPositive) else "="
                return z3.If(self._compared(value.args[0], sign), one, 0 * one)
        raise OutOfReach(f"z3 does not know {value.func}")

    def _root(self, square: Any) -> Any:
        if self.quantifiers:
            raise OutOfReach("a root under a quantifier")
        root = z3.Real(f"root{len(self.roots)}", self.context)
        self.roots.append(z3.Implies(square >= 0, z3.And(root >= 0, root * root == square)))
        return root


def _is_data(unknown: Term) -> bool:
    if unknown.op == "variable":
        return len(unknown.shape) == 2 or bool(unknown.data.values)
    return unknown.op == "constant" and bool(unknown.data.is_positive)

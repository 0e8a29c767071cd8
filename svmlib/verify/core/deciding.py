"""The first route: prove a statement by algebra, or else by the rules of the prover."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import sympy
import z3

from svmlib.verify.core.algebra import Algebra, shortfall
from svmlib.verify.core.arithmetic import repeatable
from svmlib.verify.core.conditions import conditions
from svmlib.verify.core.formulas import formula
from svmlib.verify.core.notes import Noting, NotingFolded
from svmlib.verify.core.rules import Rules
from svmlib.verify.core.scopes import Value
from svmlib.verify.core.setting import Case, Setting, conjuncts
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.logic import contradiction, implies
from svmlib.verify.language.terms import Statement, Term

Values = Mapping[Term, Term]
Opening = Callable[[bool], Rules]  # its argument says whether sums are left folded
# A search applies rules, and pauses after each stage. What it yields is not looked at.
Search = Callable[[Opening, Sequence[Values], dict[str, Any]], Iterator[Any]]


@dataclass
class Attempt:
    """A try at proving statements, and what stood in its way."""

    search: Search
    named: Sequence[Values] = ()  # values at which to use whatever holds "for every"
    most_stages: int | None = None  # of the search
    stages_used: int = 0
    residual: Value | None = None
    obstacles: dict[str, Exception | None] = field(default_factory=dict)
    partial: dict[str, None] = field(default_factory=dict)
    stuck_on: Statement = contradiction
    has_searched: bool = False

    def by_algebra(self, goal: Statement, setting: Setting) -> bool:
        """Say whether sympy shows a goal true wherever it is defined."""
        for case in setting.cases:
            route = Algebra(case, has_floats=setting.tol is not None)
            try:
                left = shortfall(route, formula(route, goal, setting.scope(route)), setting.tol)
            except UndefinedError:
                return False
            except OutOfReach as obstacle:
                self.obstacles[str(obstacle)] = obstacle
                return False
            self.partial |= route.partial
            if left is not None:
                self.residual = None if left is sympy.nan else left
                return False
        return True

    def by_rules(self, goal: Statement, setting: Setting) -> bool:
        self.has_searched = True
        for case in setting.cases:
            try:
                used = self._stages_needed(goal, setting, case)
            except (OutOfReach, UndefinedError) as obstacle:
                used, self.obstacles[str(obstacle)] = None, None
            if used is None:
                return False
            self.stages_used = max(self.stages_used, used)
        return True

    @repeatable()
    def _stages_needed(self, goal: Statement, setting: Setting, case: Case) -> int | None:
        tries, context = list[Rules](), z3.Context()

        def opened(is_folded: bool) -> Rules:
            route = (NotingFolded if is_folded else Noting)(case)
            tries.append(Rules(goal, setting, route, context))
            return tries[-1]

        stages = islice(self.search(opened, self.named, self.obstacles), self.most_stages)
        done = (k for k, _ in enumerate(stages, 1) if any(r.is_contradictory for r in tries))
        return next(done, None)

    def proves(self, goal: Statement, setting: Setting, is_defined: bool = False) -> bool:
        """Prove a goal piece by piece. Unless it `is_defined`, algebra must show that it is."""
        for piece in pieces(goal):
            is_identity = self.by_algebra(piece, setting) and (
                is_defined or self.defines(piece, setting)
            )
            if not (is_identity or self.by_rules(piece, setting)):
                self.stuck_on = piece
                return False
            setting = setting.also(piece)
        return True

    def defines(self, statement: Statement, setting: Setting) -> bool:
        # Inner conditions come first, so each is defined once those before it are proved.
        for needed in conditions(*setting.behind(statement), statement):
            if not self.proves(needed, setting, is_defined=True):
                obstacle = f"A formula has a value only if {needed}, which was not shown."
                self.obstacles[obstacle] = None
                return False
        return True


def pieces(goal: Statement) -> Iterator[Statement]:
    """Split a statement into statements that together say the same."""
    return (piece for part in conjuncts(goal) for piece in _inner_pieces(part))


def _inner_pieces(goal: Statement) -> Iterator[Statement]:
    args = goal.args
    match goal.op:
        case "iff":
            for first, second in zip(args, [*args[1:], args[0]], strict=True):
                yield from pieces(implies(first, second))
        case "implies":
            yield from (implies(args[0], piece) for piece in pieces(args[1]))
        case "every":
            yield from (Statement("every", (piece, *args[1:])) for piece in pieces(args[0]))
        case "call":
            body, *slots = args[0].args
            for piece in (parts := list(pieces(body))):
                name = args[0].data if len(parts) == 1 else None  # a part is not the named whole
                yield replace(
                    goal, args=(Statement("definition", (piece, *slots), name), *args[1:])
                )
        case _:
            yield goal

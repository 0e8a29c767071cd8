"""What each kind of step must show, and what it then makes known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from svmlib.verify.core.conditions import conditions
from svmlib.verify.core.deciding import Attempt, Search, pieces
from svmlib.verify.core.setting import Setting
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.logic import all_of, at, closed, exists, for_all, implies
from svmlib.verify.language.steps import Step
from svmlib.verify.language.terms import Statement, Term, as_term, free_in
from svmlib.verify.language.trees import lengths, size_symbols
from svmlib.verify.language.unknowns import Index, Routine


@dataclass
class StepFailed(Exception):
    """A goal was not proved from these premises."""

    which: str
    goal: Statement
    premises: tuple[Statement, ...]
    attempt: Attempt


@dataclass(frozen=True)
class Line:
    """A step as it was checked: with its indices closed, and the lines of its blocks."""

    step: Step
    statements: tuple[Statement, ...]
    blocks: tuple[tuple["Line", ...], ...] = ()
    premises: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Effort:
    """A search, and how many stages each step took. A second run can be held to as many."""

    search: Search
    stages: dict[Any, int] = field(default_factory=dict)
    is_limit: bool = False


@dataclass(frozen=True)
class Knowledge:
    """Premises, which pin down the `fixed` unknowns, and facts that follow from them."""

    effort: Effort
    premises: tuple[Statement, ...] = ()
    fixed: frozenset[Any] = frozenset()
    facts: tuple[tuple[Statement, Statement], ...] = ()  # each as written, and as it is used

    def supposing(self, statements: Sequence[Statement], fix: Sequence[Term] = ()) -> "Knowledge":
        fixed = self.fixed.union(free_in(*statements, *fix))
        facts = (*self.facts, *((s, s) for s in statements))
        return Knowledge(self.effort, (*self.premises, *statements), fixed, facts)

    def knowing(self, statements: Sequence[Statement]) -> "Knowledge":
        return replace(self, facts=(*self.facts, *((s, self.general(s)) for s in statements)))

    def closed(
        self, statements: Sequence[Statement], fix: Sequence[Term] = ()
    ) -> tuple[Statement, ...]:
        return tuple(
            closed(s, self.fixed | {variable.data for variable in fix}) for s in statements
        )

    def general(self, statement: Statement) -> Statement:
        """What was shown of an unknown that no premise mentions holds for all its values."""
        free = statement.free
        arrays = (node for node in statement.walk() if node.op in ("variable", "apply"))
        indices = (unknown for unknown in free.values() if unknown.op == "index")
        sizes = size_symbols(*arrays, *indices)
        # What holds of any n points holds for every n, as "PSD" asks of a kernel.
        sizes -= lengths(*(u for u in free.values() if getattr(u.data, "are_points", False)))
        open_ = (
            u
            for key, u in free.items()
            if not isinstance(key, Routine) and key not in self.fixed | sizes
        )
        return for_all(
            sorted(open_, key=lambda unknown: isinstance(unknown.data, Index)), statement
        )

    def chosen(self, step: Step) -> Iterator[Statement]:
        """Yield the facts that a step may use."""
        if step.only is None:
            yield from (fact for _, fact in self.facts)
        for wanted in self.closed(step.only or ()):
            whole = [fact for written, fact in self.facts if written.form == wanted.form]
            known = {piece.form for written, _ in self.facts for piece in pieces(written)}
            if not whole and not all(piece.form in known for piece in pieces(wanted)):
                raise Refused(f"only= names {wanted}, which is no hypothesis or earlier statement")
            yield whole[0] if whole else wanted
        yield from (result.statement for result in step.using)


_PROVED: dict[Any, int] = {}  # a cell that is run again, or a perturbed theorem, repeats most steps


def show_that(goal: Statement, knowledge: Knowledge, step: Step, which: str = "") -> None:
    facts, effort = tuple(knowledge.chosen(step)), knowledge.effort
    place = tuple(map(id, step.statements))
    named = tuple((key.form, value.form) for each in step.at for key, value in each.items())
    question = goal.form, tuple(fact.form for fact in facts), named
    if question not in _PROVED:
        attempt = Attempt(
            effort.search, step.at, max(1, effort.stages[place]) if effort.is_limit else None
        )
        if not attempt.proves(goal, Setting(facts)):
            which = which or f"the step “{step.reason or goal}”"
            raise StepFailed(which, goal, knowledge.premises, attempt)
        _PROVED[question] = attempt.stages_used
    if not effort.is_limit:
        effort.stages[place] = max(effort.stages.get(place, 0), _PROVED[question])


def follow(
    steps: Sequence[Step],
    knowledge: Knowledge,
    goals: Sequence[Statement] = (),
    end: str = "the conclusion",
) -> tuple[Knowledge, tuple[Line, ...]]:
    """Check each step, and then the goals, with the help of a last step that states nothing."""
    lines = []
    for step in steps:
        if step.kind == "obtain":
            used = knowledge.fixed.union(free_in(*goals, *(fact for _, fact in knowledge.facts)))
            if taken := [variable for variable in step.variables if variable.data in used]:
                raise Refused(f"obtain() needs new unknowns, but {taken[0]} is in use")
        line, knowledge = KINDS[step.kind](step, knowledge)
        lines.append(line)
    is_only_words = steps and steps[-1].kind == "step" and not steps[-1].statements
    last = steps[-1] if is_only_words else Step("step", "")
    for goal in goals:
        show_that(goal, knowledge, last, end)
        knowledge = knowledge.knowing([goal])
    return knowledge, tuple(lines)


def _step(step: Step, knowledge: Knowledge) -> tuple[Line, Knowledge]:
    statements = knowledge.closed(step.statements)
    for position, goal in enumerate(statements):
        only = None if step.only is None else (*step.only, *step.statements[:position])
        show_that(goal, knowledge, replace(step, only=only))
        knowledge = knowledge.knowing([goal])
    return Line(step, statements, premises=knowledge.premises), knowledge


def _suppose(step: Step, knowledge: Knowledge) -> tuple[Line, Knowledge]:
    hypotheses = knowledge.closed(step.statements, step.variables)
    _, lines = follow(step.blocks[0], knowledge.supposing(hypotheses, step.variables))
    shown = all_of(*lines[-1].statements)
    obtained = {v.data for line in lines if line.step.kind == "obtain" for v in line.step.variables}
    if obtained & shown.free.keys():
        raise Refused("the last step of suppose() speaks of what was obtained inside: use exists()")
    kept = closed(implies(all_of(*hypotheses), shown) if hypotheses else shown, knowledge.fixed)
    return Line(step, hypotheses, (lines,)), knowledge.knowing([kept])


def _obtain(step: Step, knowledge: Knowledge) -> tuple[Line, Knowledge]:
    statements = knowledge.closed(step.statements, step.variables)
    show_that(exists(step.variables, *statements), knowledge, step)
    return Line(step, statements), knowledge.supposing(statements, step.variables)


def _induction(step: Step, knowledge: Knowledge) -> tuple[Line, Knowledge]:
    (count,), claim = step.variables, all_of(*knowledge.closed(step.statements))
    if count.data in knowledge.fixed:
        raise Refused(f"induction needs a number that no hypothesis mentions, unlike {count}")
    least = as_term(int(bool(count.data.is_positive)))
    first = f"the first case of the induction, ${count} = {least}$,"
    _, base = follow(step.blocks[0], knowledge, [at(claim, {count: least})], first)
    # The claim at `count` is supposed for all values of its other unknowns.
    inside = knowledge.supposing([], [count])
    inside = replace(inside.knowing([claim]), premises=(*inside.premises, inside.general(claim)))
    onward = f"the induction's step from ${count}$ to ${count + 1}$"
    _, rest = follow(step.blocks[1], inside, [at(claim, {count: count + 1})], onward)
    return Line(step, (claim,), (base, rest)), knowledge.knowing([claim])


def _assume(step: Step, knowledge: Knowledge) -> tuple[Line, Knowledge]:
    statements = knowledge.closed(step.statements)
    # It is used for all values of its open unknowns, so that is what is printed and tested.
    said = tuple(map(knowledge.general, statements))
    for statement in statements:
        # No example can test a · (1 / a) = 1 at a = 0, where the rules would read it as 0 = 1.
        for needed in conditions(statement):
            show_that(needed, knowledge, step, "what an assumption needs to have a value")
        knowledge = knowledge.knowing([statement])
    return Line(step, said, premises=knowledge.premises), knowledge


KINDS: dict[str, Callable[[Step, Knowledge], tuple[Line, Knowledge]]] = {
    "step": _step,
    "suppose": _suppose,
    "obtain": _obtain,
    "induction": _induction,
    "assume": _assume,
}

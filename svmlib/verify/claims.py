"""Claims: checked when they are made, and displayed with the strength that the check earned."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from svmlib.verify.agreement import Fault, first_fault, is_refuted, ranges_over_reals
from svmlib.verify.core.setting import Instance, Setting, equations_of, size_cases
from svmlib.verify.core.verdicts import Verdict, judge
from svmlib.verify.display.cards import (
    Card,
    Displayed,
    Equation,
    laid_out,
    make_card,
    sentence,
    step_rows,
)
from svmlib.verify.display.failures import CheckFailed
from svmlib.verify.display.fold import names_used
from svmlib.verify.display.names import require_exact, require_legible, require_title
from svmlib.verify.display.printing import aligned, is_formula, latex
from svmlib.verify.display.wording import bare, declarations, text, together, words
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.logic import closed, named_values, statement, values_in
from svmlib.verify.language.rewriting import unhidden
from svmlib.verify.language.terms import Statement, Term, as_term, compare
from svmlib.verify.language.trees import is_whole, lengths
from svmlib.verify.search.stages import stages

STEP_SIGNS = {"==": "=", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}


@dataclass(frozen=True, repr=False, eq=False)
class Claim(Displayed):
    """Statements that have been checked: one that fails raises `CheckFailed` instead."""

    title: str
    relations: tuple[Statement, ...]
    given: tuple[Statement, ...] = ()
    on: Instance | None = None
    sizes: Mapping[Term, Sequence[int]] = field(default_factory=dict)
    tol: float | None = None
    reasons: tuple[str, ...] = ()
    at: tuple[dict[Term, Term], ...] = ()

    def __post_init__(self) -> None:
        self._require_meaningful()
        if fault := first_fault(self.goals, self.stated, self.verdict):
            raise self._failure(fault)

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.goals, self.stated, stages, self.at, is_refuted)

    @cached_property
    def goals(self) -> list[Statement]:
        return [closed(relation) for relation in self.relations]

    @cached_property
    def stated(self) -> Setting:
        """The author's hypotheses, data and sizes."""
        given = [closed(hypothesis) for hypothesis in self.given]
        hypotheses = (*(equations_of(self.on, *self.goals, *given) if self.on else ()), *given)
        cases = size_cases(hypotheses, [*self.goals, *values_in(self.at)], self.sizes)
        return Setting(hypotheses, cases, self.tol)

    @property
    def data(self) -> tuple[Statement, ...]:
        """The equations that `on` supplies."""
        return self.stated.hypotheses[: len(self.stated.hypotheses) - len(self.given)]

    @cached_property
    def unknowns(self) -> list[Term]:
        return list(self.stated.unknowns(*self.goals).values())

    def _require_meaningful(self) -> None:
        if not self.relations:
            raise Refused("a claim needs something to check")
        if self.tol is None:
            require_exact(*self.goals, *self.stated.hypotheses, *values_in(self.at))
        elif not 0 < self.tol < math.inf:
            raise Refused("tol must be a positive number")
        elif self.unknowns or not all(is_formula(r) or r.op == "relation" for r in self.relations):
            open_ = ", ".join(map(latex, self.unknowns)) or "its cases"
            raise Refused(f"tol= compares numbers: give values to {open_}, or leave tol out")
        declared = (u for u in self.unknowns if u.is_unknown and declarations([u]) and not u.shape)
        require_legible(*self.relations, *self.given, *declared, *self.sizes)
        for position, relation in enumerate(self.relations):
            if (
                relation.op == "relation"
                and is_formula(relation)
                and len(set(map(latex, relation.args))) == 1
            ):
                raise Refused(f"{self.title}: both sides of {self._which(position)} read the same")

    def _which(self, position: int) -> str:
        kind = "step" if self.reasons else "relation"
        return f"{kind} {position + 1}" if len(self.relations) > 1 else "the claim"

    def _failure(self, fault: Fault) -> CheckFailed:
        relation, attempt = self.relations[fault.position], self.verdict.attempts[fault.position]
        found, which = fault.counterexample, self._which(fault.position)
        residual, advice = None, [] if found else [sentence(text(o)) for o in attempt.obstacles]
        if fault.verdict == "is undefined":
            relation, which = statement(self.relations), "the claim"
            advice = [f"It needs {words(unhidden(needed))}." for needed in self.verdict.provisos]
        elif relation.op == "relation" and not (
            found and (relation.data != "=" or self.stated.constraints)
        ):
            residual = attempt.residual
        return CheckFailed(
            self.title,
            relation,
            which,
            fault.verdict,
            self.verdict.setting,
            residual=residual,
            counterexample=found,
            context=self._context(),
            advice=advice,
            names=self._names([relation]),
        )

    @cached_property
    def strength(self) -> str:
        """How the claim is known, as its mark says it."""
        if self.tol is not None:
            return f"numerical, to ${_tolerance(self.tol)}$"
        cases = self.stated.cases
        is_symbolic = self.unknowns or ranges_over_reals(*self.goals)
        kind = "symbolic, these sizes" if is_symbolic else "exact instance"
        if self.sizes or (cases[0] and not self.on and (is_symbolic or not self.given)):
            ranges = (
                f"${as_term(size)} = {_range({int(c[size]) for c in cases})}$" for size in cases[0]
            )
            return f"{kind} · {'; '.join(sorted(ranges))}"
        is_listed = any(size.is_Integer for size in lengths(*self.goals, *self.stated.hypotheses))
        is_general = any(u.op == "constant" and is_whole(u) for u in self.unknowns)
        return "symbolic, all sizes" if is_general and not cases[0] and not is_listed else kind

    def _context(self) -> list[str]:
        """Say everything that the claim rests on."""
        notes = [f"on {text(self.on.name)}"] if self.on else []
        if self.given:
            is_worded = any(bare(g).op in ("definition", "call") for g in self.given)
            said = together([unhidden(closed(g)) for g in self.given])
            notes.append(f"{'given that' if is_worded else 'with'} {said}")
        # What a hypothesis sets keeps its declaration, which may then say something of the rest.
        set_ = [a.unknown for a in self.stated.assignments.values() if a.formula.free]
        where = declarations([*self.unknowns, *set_], *self.relations, *self.given)
        where += [words(unhidden(needed)) for needed in self.verdict.provisos]
        partial = (name for attempt in self.verdict.attempts for name in attempt.partial)
        where += [f"${name}$ is defined" for name in dict.fromkeys(partial)]
        return notes + [f"where {', '.join(where)}"] * bool(where)

    def _names(self, relations: Sequence[Statement]) -> str:
        shown = [*relations, *map(closed, self.given), *self.verdict.provisos]
        return names_used(list(map(unhidden, shown)), data=self.data, case=self.stated.cases[-1])

    def __repr__(self) -> str:
        return f"✓ {self.title} · {self.strength}"

    def card(self) -> Card:
        mark, _, sizes = self.strength.partition(" · ")
        title, notes = text(self.title), [*filter(None, [sizes]), *self._context()]
        line = " · ".join([f"✓ **{title}**", mark, *notes])
        if self.reasons:
            rows = step_rows(list(map(unhidden, self.relations)), self.reasons, self.tol)
            equations, sentences = list[Equation](), [aligned(rows)]
        else:
            shown = [r if is_formula(r) else closed(r) for r in self.relations]
            equations, sentences = laid_out(shown, self.tol)
        strength = "numerical" if self.tol else mark
        return make_card(
            "claim",
            equations,
            sentences,
            line,
            self._names(self.relations),
            title=title,
            strength=strength,
            mark=mark,
            remark=" · ".join(notes),
        )


def derive(
    title: str,
    start: Any,
    *steps: Any,
    given: Sequence[Statement] = (),
    on: Instance | None = None,
    sizes: Mapping[Term, Sequence[int]] | None = None,
    tol: float | None = None,
) -> Claim:
    """Check a chain, each step a reason and then a formula. Keywords are `check`'s.

    A step is an equation, unless ``"<="``, ``"<"``, ``">="`` or ``">"`` stands before its formula.

    Examples
    --------
    >>> from svmlib.verify import array, dot, norm, sizes
    >>> d = sizes("d")
    >>> u, v = array("u", d), array("v", d)
    >>> derive("A square", norm(u - v) ** 2, "expand", dot(u, u) - 2 * dot(u, v) + dot(v, v))
    ✓ A square · symbolic, all sizes
    """
    require_title(title)
    relations, reasons, rest = list[Statement](), [], list(steps)
    while rest:
        has_sign = len(rest) > 2 and isinstance(rest[1], str) and rest[1] in STEP_SIGNS
        if len(rest) < 2 or not isinstance(rest[0], str):
            raise Refused("after the first formula, give a reason and a formula for each step")
        reasons.append(rest.pop(0))
        sign = STEP_SIGNS[rest.pop(0)] if has_sign else "="
        relations.append(compare(relations[-1].args[1] if relations else start, sign, rest.pop(0)))
    return Claim(
        title, tuple(relations), tuple(map(statement, given)), on, sizes or {}, tol, tuple(reasons)
    )


def check(
    title: str,
    *relations: Statement,
    given: Sequence[Statement] = (),
    on: Instance | None = None,
    sizes: Mapping[Term, Sequence[int]] | None = None,
    tol: float | None = None,
    at: Any = (),
) -> Claim:
    """Check equations, inequalities and other statements, and return them ready to display.

    Each must be proved, and must survive a search for a counterexample. With `tol`, it is computed.

    Parameters
    ----------
    title : str
        What the page and the ledger call the claim. Mathematics goes between dollar signs.
    *relations : Statement
        Comparisons of terms, such as ``P == D`` or ``alpha[i] <= C``, or what `implies` and the
        like make of them. A free index means "for every".
    given : sequence of Statement
        Hypotheses, such as ``alpha[i] >= 0``. One like ``beta[i] == C - alpha[i]`` sets an unknown.
    on : data set or exact solution
        Supplies values for the unknowns named x and y; a solution also K, C, alpha, w, b and xi.
    sizes : mapping
        Sizes to check at, in every combination, where no general proof is within reach.
    tol : float
        The absolute tolerance of a numerical check, which has no unknowns. A strict inequality
        must hold by this much.
    at : mapping or sequence of mappings
        Values for bound unknowns, as in `step`: where to use a hypothesis such as "K is PSD".

    Raises
    ------
    CheckFailed
        If a statement is false, undefined or undecided.
    Refused
        If the checker does not fully understand it, or nothing satisfies the hypotheses.

    Examples
    --------
    >>> from svmlib.verify import scalars
    >>> a = scalars("a")
    >>> check("A slip", (a + 1) ** 2 == a**2 + 1)
    Traceback (most recent call last):
    svmlib.verify.display.failures.CheckFailed: A slip: the claim is false.
        (a + 1)^2 = a^2 + 1
        left − right = 2*a
        At a = 1, we have (a + 1)^2 = 4 and a^2 + 1 = 2.
    """
    require_title(title)
    stated, hypotheses = tuple(map(statement, relations)), tuple(map(statement, given))
    return Claim(title, stated, hypotheses, on, sizes or {}, tol, at=named_values(at))


def _tolerance(tol: float) -> str:
    digits, exponent = f"{tol:e}".split("e")
    if tol >= 0.01:
        return f"{tol:g}"
    factor = "" if float(digits) == 1 else rf"{float(digits):g} \times "
    return f"{factor}10^{{{int(exponent)}}}"


def _range(values: set[int]) -> str:
    low, high = min(values), max(values)
    is_run = len(values) == high - low + 1 > 3
    return rf"{low}, \dots, {high}" if is_run else ", ".join(map(str, sorted(values)))

"""The vocabulary of proofs. A step says what it claims; `proofs` decides whether it follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.logic import named_values, require_summed, statement, values_in
from svmlib.verify.language.notation import require_bindable, several
from svmlib.verify.language.results import Result
from svmlib.verify.language.terms import Node, Statement, Term


@dataclass(frozen=True, eq=False)
class Step:
    kind: str
    reason: str
    statements: tuple[Statement, ...] = ()
    variables: tuple[Term, ...] = ()
    blocks: tuple[tuple["Step", ...], ...] = ()
    using: tuple[Result, ...] = ()
    at: tuple[dict[Term, Term], ...] = ()
    only: tuple[Statement, ...] | None = None

    @property
    def formulas(self) -> list[Node]:
        """What it states, and the values that it offers."""
        return [*self.statements, *values_in(self.at)]


def nested(steps: Sequence[Any]) -> list[Any]:
    """List steps, or the lines that were made of them, each followed by those in its blocks."""
    return [each for step in steps for each in (step, *nested(sum(step.blocks, ())))]


def _make(
    kind: str,
    reason: str,
    statements: Sequence[Any],
    variables: Any = (),
    *blocks: Sequence[Step],
    using: Any = (),
    at: Any = (),
    only: Any = None,
) -> Step:
    cited = (using,) if isinstance(using, Result) else tuple(using)
    variables, inside = several(variables), [inner for block in blocks for inner in block]
    require_bindable(variables)
    require_summed(variables)
    is_proof = all(isinstance(inner, Step) for inner in inside)
    if not (isinstance(reason, str) and is_proof and all(isinstance(c, Result) for c in cited)):
        raise Refused("a step starts with its reason, cites theorems, and holds only other steps")
    if not reason and any(inner.kind == "assume" for inner in nested(inside)):
        raise Refused("an assumption must be printed, so give the step that holds it a reason")
    chosen = None if only is None else tuple(map(statement, only))
    said, parts = tuple(map(statement, statements)), tuple(map(tuple, blocks))
    return Step(kind, reason, said, variables, parts, cited, named_values(at), chosen)


def step(reason: str, *statements: Any, using: Any = (), at: Any = (), only: Any = None) -> Step:
    """Claim statements that follow from the hypotheses and the steps so far.

    They hold for every value of the unknowns that no hypothesis mentions. A last step with no
    statement gives the reason for the conclusion.

    Parameters
    ----------
    reason : str
        The words that lead up to the statements. ``@label`` names a result in `using`. A step
        with no words is checked and not printed.
    using : theorem or sequence of theorems
        Earlier results. They count only where their hypotheses can be shown to hold.
    at : mapping or sequence of mappings
        Values for bound unknowns: where to use a "for all" or an earlier result, and what to
        offer for a "there is". An unknown that is not named stands for itself.
    only : sequence of Statement
        The hypotheses and earlier statements to use, if all of them together are too much for z3.
    """
    return _make("step", reason, statements, using=using, at=at, only=only)


def suppose(reason: str, *hypotheses: Any, then: Sequence[Step], fix: Any = ()) -> Step:
    """Argue under more hypotheses, and keep that they imply the statements of the last step.

    Indices in `fix` stand for one index throughout, in place of "for every".
    """
    if not then or not then[-1].statements or then[-1].kind not in ("step", "induction"):
        raise Refused("suppose() must end in a step that states what follows")
    return _make("suppose", reason, hypotheses, fix, then)


def obtain(
    reason: str, variables: Any, *statements: Any, using: Any = (), at: Any = (), only: Any = None
) -> Step:
    """Show that some values of `variables` satisfy the statements, and fix them from here on.

    The keywords are those of `step`; `at` offers the values.
    """
    return _make("obtain", reason, statements, variables, using=using, at=at, only=only)


def induction(
    reason: str,
    variable: Term,
    *statements: Any,
    base: Sequence[Step] = (),
    then: Sequence[Step] = (),
) -> Step:
    """Prove statements for every value of a whole number, counted from 1 or from 0 as declared.

    The steps of `base` lead to the first case. Those of `then` may use the statements, and lead to
    them with ``variable + 1`` in its place.
    """
    require_bindable([variable], *map(statement, statements))
    symbol = variable.data
    if not (variable.op == "constant" and symbol.is_integer and symbol.is_nonnegative):
        raise Refused(
            f"induction needs a size, or a whole number from 0, and {variable} is neither"
        )
    return _make("induction", reason, statements, variable, base, then)


def assume(name: str, *statements: Any) -> Step:
    """Take a fact on trust. Its `name` is shown with the theorem, and with all that cite it."""
    if not name.strip() or not statements:
        raise Refused("an assumption needs a name and a statement")
    return _make("assume", name, statements)

"""The vocabulary of statements: cases, implications, "for every", and conditions with a name."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import Any

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.notation import (
    inverse,
    require_bindable,
    require_indices,
    require_slots,
    several,
)
from svmlib.verify.language.terms import Relation, Statement, Term, as_term, scalar
from svmlib.verify.language.unknowns import Index


def statement(value: Any) -> Statement:
    if isinstance(value, list | tuple):
        return all_of(*value)
    if not isinstance(value, Statement):
        raise Refused("a claim compares terms; give a bare value a name with define()")
    return value


def all_of(*parts: Any) -> Statement:
    """State that each of the parts holds. A list of statements means the same."""
    return (
        statement(parts[0]) if len(parts) == 1 else Statement("all", tuple(map(statement, parts)))
    )


def any_of(*parts: Any) -> Statement:
    """State that at least one of the parts holds."""
    return Statement("any", tuple(map(statement, parts)))


contradiction = any_of()


def negation(part: Any) -> Statement:
    """State that something does not hold."""
    return Statement("not", (statement(part),))


def implies(premise: Any, consequence: Any) -> Statement:
    """State that the second holds if the first does.

    Examples
    --------
    >>> from svmlib.verify import check, scalars
    >>> a = scalars("a")
    >>> check("Squares grow", implies(a > 1, a**2 > a))
    ✓ Squares grow · symbolic, these sizes
    """
    return Statement("implies", (statement(premise), statement(consequence)))


def iff(first: Any, second: Any, *more: Any) -> Statement:
    """State that two or more statements are equivalent."""
    return Statement("iff", tuple(map(statement, (first, second, *more))))


def chain(*links: Relation) -> Statement:
    """State relations that share their sides: ``chain(0 <= a, a <= C)`` prints as 0 ≤ a ≤ C."""
    if len(links) < 2 or not all(isinstance(link, Relation) for link in links):
        raise Refused("a chain is two or more comparisons, as in chain(0 <= a, a <= C)")
    # Python turns 0 <= a into a >= 0, so a link may face either way.
    first, second = links[:2]
    is_backwards = first.right.form not in (second.left.form, second.right.form)
    lined_up = [_turned(first) if is_backwards else first]
    for link in links[1:]:
        lined_up.append(link if link.left.form == lined_up[-1].right.form else _turned(link))
    if any(before.right.form != after.left.form for before, after in pairwise(lined_up)):
        raise Refused("each link of a chain must start with the formula that ends the one before")
    return Statement("all", tuple(lined_up), "chain")


def _turned(link: Relation) -> Relation:
    sign = {"≤": "≥", "≥": "≤", "<": ">", ">": "<"}.get(link.sign, link.sign)
    return Relation("relation", link.args[::-1], sign, link.shape, link.ties)


def _quantified(op: str, variables: Any, parts: tuple[Any, ...]) -> Statement:
    body, bound = all_of(*parts), several(variables)
    require_bindable(bound, body)
    return Statement(op, (body, *bound)) if bound else body


def for_all(variables: Any, *parts: Any) -> Statement:
    """State that the parts hold for every value of an index, scalar or array, or of several."""
    return _quantified("every", variables, parts)


def exists(variables: Any, *parts: Any) -> Statement:
    """State that the parts hold together for some value of an index, scalar or array."""
    return _quantified("some", variables, parts)


def require_summed(variables: Iterable[Term]) -> None:
    for index in (each for each in variables if each.op == "index" and each.shape):
        raise Refused(f"the exponent vector {index} has a value only inside a Sum over it")


def closed(part: Any, fixed: Collection[Any] = ()) -> Statement:
    """Read each free index that is not `fixed` as "for every"."""
    part = statement(part)
    if part.op == "labelled" or (part.op == "all" and part.data is None):
        return Statement(part.op, tuple(closed(each, fixed) for each in part.args), part.data)
    found = [unknown for key, unknown in part.free.items() if isinstance(key, Index)]
    require_summed(found)
    free = [index for index in found if index.data not in fixed]
    return for_all(sorted(free, key=lambda index: index.data.name), part)


def condition(words: str, *parts: Any, of: Any = ()) -> Statement:
    """Give statements a name in words, in which ``#1``, ``#2``, … stand for the unknowns `of`.

    Call it on other values as you would a `define`; left uncalled, it speaks of `of` themselves.

    Examples
    --------
    >>> from svmlib.verify import array, indices, sizes
    >>> n = sizes("n")
    >>> a, c, i = array("a", n), array("c", n), indices("i", n)
    >>> condition("$#1$ is feasible", a[i] >= 0, of=a)(c)
    $c$ is feasible
    """
    slots = several(of)
    require_bindable(slots)
    body = closed(all_of(*parts), {slot.data for slot in slots})
    require_slots(slots, body)
    if not all(f"#{position + 1}" in words for position in range(len(slots))):
        raise Refused(f"the words {words!r} must show each of {list(slots)}, as #1, #2 and so on")
    return Statement("definition", (body, *slots), words)


def at(part: Statement, values: dict[Term, Any]) -> Statement:
    """State `part` with values in place of some of its unknowns."""
    used = {unknown: value for unknown, value in values.items() if unknown.data in part.free}
    return Statement("definition", (part, *used))(*used.values()) if used else part


def named_values(offered: Any) -> tuple[dict[Term, Term], ...]:
    """Read an author's ``at=``: one mapping from bound unknowns to values, or several."""
    mappings = [offered] if isinstance(offered, Mapping) else offered
    for each in mappings:
        require_bindable(list(each))
    return tuple({unknown: as_term(value) for unknown, value in each.items()} for each in mappings)


def values_in(named: Iterable[Mapping[Term, Term]]) -> list[Term]:
    return [value for each in named for value in each.values()]


def labelled(label: str, part: Any, caption: str = "") -> Statement:
    """Number a statement as an equation, for the text to refer to by `label`, which may be empty.

    A `caption`, such as "Stationarity", heads the statement where it is one of a list.
    """
    return Statement("labelled", (statement(part),), (label, caption))


def invertible(matrix: Any) -> Statement:
    """State that a square matrix has an inverse."""
    inverted = inverse(matrix)
    return Statement("invertible", inverted.args, ties=inverted.ties)


def finding(words: str, computed: Any, stated: Any) -> Statement:
    """State in words that a computed number has a value, for which ``#1`` stands.

    Examples
    --------
    >>> finding("#1 points are kept", len("abcdef"), 6)
    $6$ points are kept
    """
    if "#1" not in words or scalar(computed).op != "constant" or scalar(computed).free:
        raise Refused('a finding is about a number, and shows it, as in "#1 points are kept"')
    return Term("definition", (scalar(computed),), words) == stated


def _simple(test: Any) -> Statement:
    test = statement(test)
    for part in test.walk():
        if isinstance(part, Statement) and (
            part.op in ("every", "some", "invertible") or part.shape
        ):
            raise Refused("a test inside a formula compares scalars, with no for_all or exists")
    return test


def indicator(test: Any) -> Term:
    """Make the number that is 1 where a statement holds, and 0 elsewhere."""
    return Term("indicator", (_simple(test),))


def piecewise(value: Any, test: Any, otherwise: Any) -> Term:
    """Make the scalar that is `value` where the statement `test` holds, and else `otherwise`."""
    return Term("piecewise", (scalar(value), _simple(test), scalar(otherwise)))


def largest(formula: Any, over: Term, *, where: Any = ()) -> Term:
    """Take the maximum of a formula over an index, or over those at which `where` holds."""
    require_indices([over])
    return Term("largest", (scalar(formula), _simple(where), over), 1)


def smallest(formula: Any, over: Term, *, where: Any = ()) -> Term:
    """Take the minimum of a formula over an index, or over those at which `where` holds."""
    return Term("largest", largest(as_term(formula), over, where=where).args, -1)

"""Refuse a claim whose printed line could be read as something other than what is checked."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy

from svmlib.verify.display.printing import is_sum, latex, name_latex
from svmlib.verify.display.wording import is_point, shows
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.terms import Node, Term, as_term
from svmlib.verify.language.unknowns import Index


def visible(*nodes: Node) -> Iterator[Any]:
    """Yield what is printed: a definition shows its name, and not its formula."""
    for node in nodes:
        yield node
        if node.op == "definition" and node.data is not None:
            yield from () if isinstance(node, Term) else visible(*node.args[1:])
        elif node.op == "call" and node.args[0].data is not None:
            yield from (node.args[0], *visible(*node.args[1:]))
        elif node.op == "entry" and _base(node)[0].op in ("variable", "definition"):
            yield from visible(*_base(node)[1])
        else:
            yield from visible(*node.args)


def _base(node: Node) -> tuple[Node, tuple[Term, ...]]:
    if node.op != "entry":
        return node, ()
    base, subscripts = _base(node.args[0])
    return base, (*subscripts, *node.args[1:])


def _look(source: str) -> str:
    return re.sub(r"[{}\s]|\\[, ]", "", source)


def _names(node: Node) -> Iterator[tuple[str, Any]]:
    """Yield each name that a node prints, with a mark for each subscript, and what it names."""
    base, subscripts = _base(node)
    if node.op == "constant":
        for atom in node.data.atoms(sympy.Symbol, sympy.NumberSymbol):
            yield latex(as_term(atom)), atom
        if node.data.has(sympy.exp):
            yield "e", sympy.E
    elif node.op == "apply":
        head = re.sub(r"\((#\d(, )?)*\)$", "", node.data.template)
        parameters = [a.form for a in node.args[len(node.args) - node.data.parameters :]]
        yield head, (node.data.compute, node.data.symmetric, node.shape, parameters)
    elif node.op == "definition" and (not isinstance(node, Term) or "#" in node.data):
        if node.data is not None:
            yield node.data, node.form
    elif base.op == "variable" and base.data.are_points:  # it is never printed whole
        yield f"{base}•", base.form
    elif base.op in ("variable", "index", "definition", "identity"):
        named = "identity" if base.op == "identity" else base.form
        yield latex(base) + "•" * len(subscripts), named
        if base.shape and base.op != "identity":  # v and vᵢ belong together, unlike x and rows xᵢ
            yield latex(base) + "◦" * len(base.shape), base.form
    if node.op == "index":
        yield from _names(as_term(node.data.size))


def require_legible(*nodes: Node) -> None:
    """Require a box and its fold to print no two things alike. A slot is its definition's own."""
    parts = list({id(part): part for each in nodes for part in each.walk()}.values())
    shown = list(visible(*nodes))
    for name in (part for part in parts if part.op == "definition" and part.data is not None):
        inside, slots = list(visible(*name.args)), {slot.data for slot in name.args[1:]}
        _require_distinct(inside)
        shown += (p for p in inside if not (_base(p)[0].is_unknown and _base(p)[0].data in slots))
    _require_distinct(list({id(node): node for node in shown}.values()))
    for node in parts:
        if isinstance(node, Term):
            _require_honest_name(node)
        _require_any_set(node)


def _require_distinct(shown: list[Node]) -> None:
    meanings: dict[str, Any] = {}
    for name, meaning in (pair for node in shown for pair in _names(node)):
        if meanings.setdefault(_look(name), meaning) != meaning:
            raise Refused(f"two different things are printed as {name.rstrip('•◦')}: rename one")
    for node in shown:
        is_compound = isinstance(node, Term) and node.op not in ("definition", "family", "stack")
        if is_compound and node.args and _look(latex(node)) in meanings:
            raise Refused(f"{node} is printed both as a formula and as a name: change the name")


def _require_any_set(node: Node) -> None:
    """The page says that points may come from any set, so nothing may be done with them."""
    is_binder = node.op in ("every", "some", "definition")
    used = node.args[:1] if is_binder else node.args[1:] if node.op == "entry" else node.args
    if node.op == "call":
        used = tuple(
            v for slot, v in zip(node.args[0].args, node.args, strict=True) if not is_point(slot)
        )[1:]
    for point in filter(is_point, () if node.op == "apply" and not node.data.compute else used):
        raise Refused(f"{point} is a point of any set, so only any_function() can act on it")


def _require_honest_name(node: Term) -> None:
    if node.op in ("series", "integral"):
        variable = node.args[1]
        for part in visible(node.args[0]):
            named = _base(part)[0]
            slots = {slot.data for slot in named.args[1:]}
            if named.op == "definition" and variable.data in named.free.keys() - slots:
                _require_shown(named, variable)
        for part in (a for p in visible(node.args[0]) if p.op != "call" for a in p.args):
            if part.op == "definition" and variable.data in part.free:
                _require_shown(part, variable)
    if node.op != "definition":
        return
    if not re.search(r"[^\W\d_]|#", re.sub(r"\\t?frac", "", node.data)):
        raise Refused(f"the name {node.data!r} would be read as a number: use a letter")
    slots = {slot.data for slot in node.args[1:]}
    for key, unknown in node.free.items():
        if isinstance(key, Index) and key not in slots:
            _require_shown(node, unknown)
        if unknown.is_unknown and _look(latex(unknown)) == _look(latex(node)):
            raise Refused(f"{node} is defined from another {node}: give it a new name")
        if is_sum(node.data) and "#" not in node.data:
            raise Refused(f"the name {node} would be read as a formula: write that formula itself")


def _require_shown(definition: Node, variable: Term) -> None:
    if not shows(name_latex(definition.data), variable):
        how = f"over={variable}" if variable.op == "index" else f"of={variable}"
        raise Refused(f"the name {definition} hides its {variable}: define it with {how}")


def require_exact(*nodes: Node) -> None:
    """Refuse floats, which a student gets by typing 1/4."""
    constants = (part.data for node in nodes for part in node.walk() if part.op == "constant")
    for number in (number for value in constants for number in value.atoms(sympy.Float)):
        fraction = Fraction(float(number)).limit_denominator(10**4)
        remedy = f'for the exact fraction write "{fraction}", in quotes'
        if not math.isclose(fraction, number, rel_tol=1e-14):
            remedy = "for an exact value use sympy.pi, or sqrt, exp and log from svmlib.verify"
        raise Refused(
            f"{float(number):.6g} is a floating-point number, and those need tol=; {remedy}"
        )


def require_title(title: Any) -> None:
    if not isinstance(title, str):
        raise Refused('start with a title in quotes, as in check("My claim", left == right)')

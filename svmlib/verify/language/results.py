"""Checked theorems as data, so that one chapter can cite what another has proved."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.terms import Node, Relation, Statement, Term
from svmlib.verify.language.unknowns import (
    BUILTIN,
    Index,
    Point,
    Routine,
    Space,
    Variable,
    declared,
)

# Written by `make refresh`, and compared by the tests.
PROVED = Path(__file__).parents[1] / "proved"
CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Term, Statement, Relation, Variable, Index, sympy.Symbol, Space, Point)
}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A theorem's statement, for all values of its unknowns, and the assumptions behind it."""

    label: str
    title: str
    statement: Statement
    assumptions: tuple[str, ...]
    cites: tuple[str, ...]  # directly or not

    def __repr__(self) -> str:
        return f"✓ {self.title}"

    def stored(self) -> str:
        """Write this as JSON: a node to a line, each pointing back to the nodes inside it."""
        rows: dict[str, int] = {}

        def place(node: Node) -> int:
            facts = map(_plain, (node.data, node.shape, node.is_row))
            row = [type(node).__name__, node.op, list(map(place, node.args)), *facts]
            return rows.setdefault(json.dumps(row, ensure_ascii=False), len(rows))

        place(self.statement)
        head = json.dumps([self.title, self.assumptions, self.cites], ensure_ascii=False)
        return "[" + ",\n".join([head, *rows]) + "]\n"


def recall(label: str) -> Result:
    """Fetch a theorem that a chapter of the book has checked, to cite it with ``using=``."""
    known = {path.stem: path for path in PROVED.glob("*.json")}
    if label not in known:
        raise Refused(
            f"no checked theorem is labelled {label!r}; there are {', '.join(sorted(known))}"
        )
    (title, assumptions, cites), *rows = json.loads(known[label].read_text("utf-8"))
    nodes: list[Any] = []
    for kind, op, args, data, shape, is_row in rows:
        inside = tuple(nodes[position] for position in args)
        nodes.append(CLASSES[kind](op, inside, _read(data), _read(shape), (), is_row))
    return Result(label, title, nodes[-1], tuple(assumptions), tuple(cites))


def _plain(value: Any) -> Any:
    match value:
        case Variable() | Index():
            return {type(value).__name__: _plain(tuple(vars(value).values()))}
        case Routine():
            name = value.compute and value.compute.__name__
            return {"Routine": [value.template, name, value.symmetric]}
        case sympy.Symbol():
            return {type(value).__name__: [value.name, declared(value)]}
        case sympy.Rational():
            return {"Rational": [value.p, value.q]}
        case sympy.Basic():
            return {"sympy": [type(value).__name__, _plain(value.args)]}
        case frozenset():
            return {"set": _plain(tuple(sympy.ordered(value)))}
        case tuple():
            return list(map(_plain, value))
    return value


def _read(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(map(_read, value)) if isinstance(value, list) else value
    ((kind, parts),) = value.items()
    match kind:
        case "Routine":
            template, name, symmetric = parts
            compute = BUILTIN[name].compute if name else None
            return Routine(template, compute, symmetric, is_builtin=bool(name))
        case "Symbol" | "Space" | "Point":
            return CLASSES[kind](parts[0], **parts[1])
        case "Rational":
            return sympy.Rational(*parts)
        case "sympy":
            name, args = parts
            return getattr(sympy, name)(*_read(args)) if args else getattr(sympy.S, name)
        case "set":
            return frozenset(_read(parts))
    return CLASSES[kind](*_read(parts))

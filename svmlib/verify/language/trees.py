"""A formula as a tree of operations, and what can be read off it without evaluating it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.unknowns import KINKED, Shape

Ties = tuple[tuple[sympy.Expr, sympy.Expr], ...]
CALCULUS = ("integral", "series", "derivative")
KEEP_WHOLE = (*KINKED, sympy.factorial, sympy.binomial)


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """An operation, and the nodes that it acts on."""

    op: str
    args: tuple[Any, ...] = ()
    data: Any = None
    shape: Shape = ()
    ties: Ties = ()  # pairs of sizes that must be equal for the formula to make sense
    is_row: bool = False

    def walk(self) -> Iterator[Any]:
        """Yield this node and each node inside it once, definitions included."""
        seen, waiting = set(), [self]
        while waiting:
            if id(node := waiting.pop()) not in seen:
                seen.add(id(node))
                waiting += reversed(node.args)
                yield node

    def parts(self, op: str) -> tuple[Any, ...]:
        """Return the addends (``"add"``) or factors (``"mul"``) of this term, and so on."""
        return self.args if self.op == op else (self,)

    @cached_property
    def form(self) -> tuple[Any, ...]:
        """A value that is equal for two nodes that were written alike."""
        return self.op, self.data, self.shape, tuple(arg.form for arg in self.args)

    @property
    def is_unknown(self) -> bool:
        return self.op in ("variable", "index") or (self.op == "constant" and self.data.is_Symbol)


def has_op(ops: tuple[str, ...], *nodes: Tree) -> bool:
    return any(part.op in ops for node in nodes for part in node.walk())


def has_python(*nodes: Tree) -> bool:
    return any(part.op == "apply" and part.data.is_python for node in nodes for part in node.walk())


def lengths(*nodes: Tree) -> set[sympy.Expr]:
    """Return the length of every axis, and the range of every index."""
    parts = [part for node in nodes for part in node.walk()]
    return {n for p in parts for n in ((p.data.size,) if p.op == "index" else p.shape)}


def size_symbols(*nodes: Tree) -> set[sympy.Symbol]:
    """Return the unknowns of which the `lengths` are made."""
    return {symbol for length in lengths(*nodes) for symbol in length.free_symbols}


def is_squared_norm(power: Tree) -> bool:
    base, exponent = power.args
    is_even = exponent.op == "constant" and exponent.data.is_Integer and exponent.data.is_even
    return bool(base.op == "norm" and is_even and exponent.data > 0)


def is_whole(term: Tree) -> bool:
    """Say whether a term is a whole number by the way in which it is written."""
    match term.op:
        case "constant":
            return bool(term.data.is_integer) and not term.data.is_Float  # sympy counts 0.0
        case "index" | "identity" | "indicator":
            return True
        case "add" | "mul" | "neg" | "stack":
            return all(map(is_whole, term.args))
        case "entry" | "definition" | "call" | "family" | "sum" | "product":
            return is_whole(term.args[0])
        case "pow":
            base, exponent = term.args
            is_natural = (
                exponent.op == "constant" and exponent.data.is_Integer and exponent.data >= 0
            )
            return bool(is_natural) and is_whole(base)
        case "apply":
            return term.data.compute in KEEP_WHOLE and all(map(is_whole, term.args))
    return False


def tie(first: Shape, second: Shape) -> Ties:
    if len(first) != len(second):
        raise Refused(f"shapes {first} and {second} do not match")
    return tuple(zip(first, second, strict=True))

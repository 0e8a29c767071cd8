"""Which sizes may be infinite: those whose vectors are only added, scaled and multiplied.

Each rule of the prover holds in ℓ² over any set of coordinates, and every inner-product space lies
inside one of those. So a proof that never looks at a coordinate holds in all of them.
"""

from collections.abc import Iterator, Sequence

import sympy

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.steps import Step
from svmlib.verify.language.terms import Node
from svmlib.verify.language.trees import is_whole, lengths, size_symbols
from svmlib.verify.language.unknowns import Space


def with_coordinates(*nodes: Node) -> set[sympy.Symbol]:
    """Return the sizes that are used for more than adding, scaling and inner products."""
    computed = [size for size in lengths(*nodes) if not size.is_Symbol]
    used = [size for each in nodes for node in each.walk() for size in _coordinates(node)]
    return set(sympy.Tuple(*computed, *used).free_symbols)


def _coordinates(node: Node) -> Iterator[sympy.Expr]:
    yield from (size for size in node.shape if node.shape.count(size) > 1)
    match node.op:
        case "constant":
            yield node.data
        case "index":
            yield from (node.data.size, node.data.degree or 0)
        case "entry":
            yield from node.args[0].shape[: len(node.args) - 1]
        case "apply" if node.data.compute:
            yield from (size for part in (node, *node.args) for size in part.shape)
        case "variable":
            yield from node.shape if node.data.values else node.shape[:-1]  # its rows are vectors
        case "derivative" | "inverse":
            yield from node.shape
        case "relation":
            is_vectors = all(side.shape or side.data == 0 for side in node.args)
            yield from () if is_vectors and node.data in "=≠" else node.shape


def finite_in_proof(statements: Sequence[Node], steps: Sequence[Step]) -> set[sympy.Symbol]:
    """Return the sizes that have coordinates here, or are handed to a result in which they do."""
    finite = with_coordinates(*statements)
    # "For every d" inside a statement speaks of finite d, whatever else is cited with it.
    said = [*statements, *(s for step in steps for s in step.statements)]
    said += [s for step in steps for result in step.using for s in _inside(result.statement)]
    binders = (node for each in said for node in each.walk() if node.op in ("every", "some"))
    bound = {size.data for node in binders for size in node.args[1:] if size.op == "constant"}
    for step in steps:
        offered = [(key, value) for each in step.at for key, value in each.items()]
        cited = [result.statement for result in step.using if result.statement.op == "every"]
        sizes = [(size.data, s.data or ()) for s in cited for size in s.args[1:] if is_whole(size)]
        with_count = {size for size, spaces in sizes if size not in spaces}
        without = {size for size, _ in sizes} - with_count - bound
        values = (value for key, value in offered if key.data not in without)
        if step.kind == "assume":  # what is taken on trust for ℝᵈ may be false in another space
            finite |= {
                size for size in size_symbols(*step.statements) if not isinstance(size, Space)
            }
        facts = (result.statement for result in step.using if result.statement.op != "every")
        finite |= with_count | with_coordinates(*step.statements, *step.variables, *values, *facts)
    return finite | bound


def _inside(theorem: Node) -> Sequence[Node]:
    return theorem.args[:1] if theorem.op == "every" else [theorem]


def require_no_coordinates(finite: set[sympy.Symbol]) -> None:
    for size in sympy.ordered(size for size in finite if isinstance(size, Space)):
        raise Refused(f"the space {size} may be infinite, so use only sums, multiples and inner()")

"""Terms as LaTeX, in the order in which they were written."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import sympy

from svmlib.verify.language.terms import Node, Statement, Term, as_term, printed
from svmlib.verify.language.trees import is_whole

# How tightly a printed term holds together. A sum sign reaches to the end of its product.
ADDITION, OPEN_ENDED, DOTTED, PRODUCT, POWER, ATOM = range(6)
SIGNS = {"=": "=", "≠": r"\ne", "≤": r"\le", "≥": r"\ge", "<": "<", ">": ">"}
LINE_WIDTH = 74


@printed.register(Term)
def latex(node: Node, decimals: int | None = None) -> str:
    """Print a term. If it is plain numbers, floats among them are rounded to `decimals` places."""
    is_numbers = all(part.op in ("constant", "stack") for part in node.walk())
    return _Printer(decimals if is_numbers else None).at(node, ADDITION)


def is_formula(statement: Statement) -> bool:
    """Say whether a statement is a relation or a chain of them, which needs no words."""
    if statement.op == "relation":
        return not is_finding(statement.args[0])
    return statement.op == "all" and statement.data is not None


def is_finding(term: Node) -> bool:
    return term.op == "definition" and len(term.args) == 1 and "#1" in (term.data or "")


def relation_latex(
    relation: Statement, decimals: int | None = None, equals: str = "="
) -> tuple[str, str]:
    """Print a relation or a chain as its left side, and the rest. Only equations are rounded."""
    links = relation.parts("all")
    decimals = decimals if all(link.data == "=" for link in links) else None
    signs = SIGNS | {"=": equals}
    rest = (f"{signs[link.data]} {latex(link.args[1], decimals)}" for link in links)
    return latex(links[0].args[0], decimals), " ".join(rest)


def is_counted(relation: Statement) -> bool:
    """Say whether both sides are whole numbers, which are equal if they differ by less than 1."""
    return all(is_whole(side) for link in relation.parts("all") for side in link.args)


def width(source: str) -> int:
    """Estimate the printed width of LaTeX, in characters."""
    source = re.sub(
        r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}",
        lambda rows: "xx" + max(rows[1].split("\\\\"), key=len).replace("&", "xx"),
        source,
    )
    source = re.sub(r"\\(sum|prod)_\{[^}]*\}(\^\{[^}]*\})?", "xxx", source)
    source = re.sub(r"\\t?frac\{([^{}]*)\}\{([^{}]*)\}", lambda m: max(m.groups(), key=len), source)
    source = re.sub(r"\\(Bigl|Bigr|left|right|text|mathrm|operatorname|small)\b", "", source)
    source = re.sub(r"\\[a-zA-Z]+|\\,", "x", source)
    return len(re.sub(r"[{}_^& ]", "", source)) + len(re.findall(r" [-+=] ", source)) * 2


def side_by_side(equations: list[tuple[str, str]]) -> str:
    """Set equations on one line if they fit, and else one below another."""
    line = r", \qquad ".join(f"{left} {right}" for left, right in equations)
    rows = [line] if width(line) + 4 * len(equations) <= LINE_WIDTH else None
    return aligned(rows or [f"{left} &{right}" for left, right in equations])


def aligned(rows: list[str]) -> str:
    body = " \\\\[3pt]\n".join(rows)
    return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"


def _bracketed(source: str) -> str:
    if r"\begin" in source or r"\frac" in source:
        return rf"{{\left({source}\right)}}"
    return rf"\Bigl({source}\Bigr)" if re.search(r"\\(sum|prod|int)", source) else f"({source})"


@cache
def name_latex(name: str) -> str:
    stem = name.strip().rstrip("'")
    source = stem if "\\" in name else str(sympy.latex(sympy.Symbol(stem)))
    # In italics, the name ab would be the product of a and b.
    source = rf"\mathrm{{{source}}}" if re.fullmatch("[A-Za-z]{2,}", source) else source
    return source + name.strip()[len(stem) :]


def _named(name: str) -> tuple[str, int]:
    """Print a name, which may itself read as a sum or a product, and then needs brackets."""
    source = outside = name_latex(name)
    fenced = r"\{[^{}]*\}|\([^()]*\)|\\l(angle|Vert|vert).*?\\r\1|\|[^|]*\|"
    while (shorter := re.sub(fenced, "§", outside)) != outside:
        outside = shorter
    outside = re.sub(r"[_^](\\[a-zA-Z]+|.)", "", outside)
    if re.search(r"[-+/]|\\(circ|odot|cdot|times)\b", outside):
        return source, ADDITION
    factors = re.findall(
        r"\\[a-zA-Z]+|[a-zA-Z0-9/]", re.sub(r"\\(bar|hat|tilde|widehat)\b", "", outside)
    )
    return source, DOTTED if len(factors) > 1 else ATOM


def is_sum(name: str) -> bool:
    source, strength = _named(name)
    return strength == ADDITION and bool(re.search(r"[-+]", source))


@dataclass(frozen=True)
class _Printer:
    decimals: int | None

    def at(self, term: Node, needed: int) -> str:
        source, strength = self._print(term)
        return source if strength >= needed else _bracketed(source)

    def _print(self, term: Node) -> tuple[str, int]:
        args, at = term.args, self.at
        match term.op:
            case "constant":
                return self._constant(term.data)
            case "variable" | "index":
                return _named(term.data.name)
            case "definition" if "#1" in term.data:
                return self._filled(term.data, args[1:] or args)
            case "definition":
                return _named(term.data)
            case "family":
                ranges = ", ".join(rf"{i} \le {as_term(i.data.size)}" for i in args[1:])
                return f"{_bracketed(at(args[0], ADDITION))}_{{{ranges}}}", POWER
            case "identity":
                return "I", ATOM
            case "stack":
                # A point on a line prints as the number that it is.
                return self._print(args[0]) if term.shape == (1,) else (self._stack(term), ATOM)
            case "entry":
                return self._entry(term), ATOM
            case "transpose":
                return self._raised(args[0], r"\top"), POWER
            case "inverse":
                return self._raised(args[0], "{-1}"), POWER
            case "pow":
                return self._raised(args[0], f"{{{at(args[1], ADDITION)}}}"), POWER
            case "neg":
                return f"-{at(args[0], OPEN_ENDED)}", ADDITION
            case "add":
                return " ".join([at(args[0], ADDITION), *map(self.signed, args[1:])]), ADDITION
            case "mul" if sum(bool(f.shape) or f.op == "matmul" for f in args) > 1:
                # Side by side, two matrix products would read as one.
                return self._product(
                    tuple(_apart(f) if not f.shape and f.op == "matmul" else f for f in args)
                )
            case "mul" | "matmul" | "outer":
                return self._product(args)
            case "div":
                return rf"\frac{{{at(args[0], ADDITION)}}}{{{at(args[1], ADDITION)}}}", PRODUCT
            case "dot":
                return rf"{at(args[0], PRODUCT)} \cdot {at(args[1], PRODUCT)}", DOTTED
            case "inner":
                return self._fenced(r"\langle", self._list(args), r"\rangle"), ATOM
            case "norm":
                return self._fenced(r"\lVert", at(args[0], ADDITION), r"\rVert"), ATOM
            case "call" if "#1" in args[0].data:
                return self._filled(args[0].data, args[1:])
            case "call":
                return at(args[0], ATOM) + _bracketed(self._list(args[1:])), ATOM
            case "apply":
                return self._apply(term)
            case "derivative":
                return self._derivative(*args)
            case "sum" | "product":
                signs = self._sum_signs(r"\sum" if term.op == "sum" else r"\prod", args[1:])
                return f"{signs} {at(args[0], OPEN_ENDED)}", OPEN_ENDED
            case "series" | "integral":
                body, over, low, high = at(args[0], OPEN_ENDED), *(at(a, 0) for a in args[1:])
                if term.op == "series":
                    return rf"\sum_{{{over}={low}}}^{{{high}}} {body}", OPEN_ENDED
                return rf"\int_{{{low}}}^{{{high}}} {body} \, d{over}", OPEN_ENDED
            case "largest":
                below = latex(args[2])
                if args[1].args:  # a test that is named for its index says it all
                    test = _test(args[1])
                    below = test if test.startswith(f"{below} \\text") else rf"{below} \,:\, {test}"
                name = r"\max" if term.data > 0 else r"\min"
                return f"{name}_{{{below}}} {at(args[0], OPEN_ENDED)}", OPEN_ENDED
            case "indicator":
                return rf"\mathbf{{1}}[{_test(args[0])}]", ATOM
            case "piecewise":
                first = rf"{at(args[0], ADDITION)} & \text{{if }} {_test(args[1])}"
                second = rf"{at(args[2], ADDITION)} & \text{{otherwise}}"
                return rf"\begin{{cases}} {first} \\ {second} \end{{cases}}", OPEN_ENDED
        raise AssertionError(f"unknown operation {term.op}")

    def signed(self, addend: Term) -> str:
        if addend.op == "neg":
            return f"- {self.at(addend.args[0], OPEN_ENDED)}"
        return f"+ {self.at(addend, OPEN_ENDED)}"

    def _list(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(self.at(term, ADDITION) for term in terms)

    def _fenced(self, opening: str, source: str, closing: str) -> str:
        left, right = (r"\Bigl", r"\Bigr") if re.search(r"\\(sum|frac)", source) else ("", "")
        return f"{left}{opening} {source} {right}{closing}"

    def _constant(self, value: sympy.Expr) -> tuple[str, int]:
        if value.is_Symbol:
            return _named(value.name)
        if value.is_Float and self.decimals is None:
            source = re.sub(r"\.0$", "", repr(float(value) + 0.0))
            source = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", source).removeprefix(
                r"1 \times "
            )
            return source, ADDITION if value < 0 else PRODUCT if "^" in source else ATOM
        if value.is_Float:
            # Adding 0.0 turns −0.0, which differs between processors, into 0.0.
            source = f"{round(float(value), self.decimals) + 0.0:.{self.decimals}f}"
            source = source.rstrip("0").rstrip(".") if "." in source else source
        elif value.is_Rational and not value.is_Integer:
            source = rf"{'-' * bool(value < 0)}\tfrac{{{abs(value.p)}}}{{{value.q}}}"
        else:
            source = sympy.latex(value, ln_notation=True)
        if value.is_Add or source.startswith("-"):
            return source, ADDITION
        return source, PRODUCT if value.is_Mul or value.is_Pow or "frac" in source else ATOM

    def _stack(self, term: Node) -> str:
        if len(term.shape) == 1:
            entries = (self.at(entry, ADDITION) for entry in term.args)
            # Without braces, a minus after the space would be set as a subtraction.
            return _bracketed(r",\ ".join(f"{{{e}}}" if e[0] == "-" else e for e in entries))
        rows = (
            " & ".join(self.at(entry, ADDITION) for entry in row.parts("stack"))
            for row in term.args
        )
        return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"

    def _entry(self, term: Node) -> str:
        subscripts: list[str] = []
        while term.op == "entry":
            term, subscripts = term.args[0], [*map(latex, term.args[1:]), *subscripts]
        base = self.at(term, ATOM)
        # Two digits are a row and a column in a square matrix, and elsewhere one number.
        is_square, digits = term.shape[:1] == term.shape[1:], sum(map(str.isdigit, subscripts))
        is_plain = all(len(s) == 1 for s in subscripts) and (is_square or digits < 2)
        if is_square and digits == len(subscripts) == 1 and not is_plain:
            subscripts.append(r"\cdot")
        joined = ("" if is_plain else ",").join(subscripts)
        return f"{_bracketed(base) if '_' in base and base[-1] != ')' else base}_{{{joined}}}"

    def _raised(self, base: Term, exponent: str) -> str:
        source = self.at(base, ATOM)
        is_raised = base.op in ("variable", "definition", "entry", "constant") and "^" in source
        needs_brackets = (is_raised and not source.endswith((")", ")}"))) or source.endswith("'")
        return f"{_bracketed(source) if needs_brackets else source}^{exponent}"

    def _product(self, factors: tuple[Term, ...]) -> tuple[str, int]:
        source = self.at(factors[0], PRODUCT)
        for position, factor in enumerate(factors[1:], 2):
            is_last = position == len(factors)
            following = self.at(factor, OPEN_ENDED if is_last else PRODUCT)
            if re.match(r"(\\frac\{)?(\d|\\tfrac)", following):
                source += r" \cdot"
            elif factor.op in ("dot", "call", "apply", "inner"):
                source += r" \,"
            source += f" {following}"
        last = self._print(factors[-1])[1]
        return source, last if last in (OPEN_ENDED, DOTTED) else PRODUCT

    def _filled(self, template: str, values: tuple[Term, ...]) -> tuple[str, int]:
        """Place the arguments in a name. One that the name does not fence in gets brackets."""

        def fill(slot: re.Match[str]) -> str:
            before, after = template[: slot.start()].rstrip(), template[slot.end() :].lstrip()
            is_fenced = before.endswith(tuple("({,;")) and after.startswith(tuple(")},;"))
            return self.at(values[int(slot[1]) - 1], ADDITION if is_fenced else ATOM)

        return re.sub(r"#(\d)", fill, template), _named(re.sub(r"#\d", "x", template))[1]

    def _apply(self, term: Node) -> tuple[str, int]:
        template: str = term.data.template
        is_bare = template.endswith(("#1", "!"))

        def fill(slot: re.Match[str]) -> str:
            return self.at(term.args[int(slot[1]) - 1], ATOM if is_bare else ADDITION)

        source = re.sub(r"#(\d)", fill, template)
        if template == r"\lvert #1 \rvert":
            return self._fenced(r"\lvert", self.at(term.args[0], ADDITION), r"\rvert"), ATOM
        if template.endswith(")"):
            name, _, _ = template.rpartition("(")
            if source.startswith(f"{name}("):
                source = name + _bracketed(source[len(name) + 1 : -1])
        if template.endswith("#1"):  # det M would seem to take in what follows it
            return source, OPEN_ENDED
        return source, POWER if is_bare or source.startswith(r"\sqrt") else ATOM

    def _derivative(self, formula: Term, by: Term) -> tuple[str, int]:
        variable = self.at(by, ATOM)
        if by.shape:
            return rf"\nabla_{{{variable}}} {self.at(formula, POWER)}", OPEN_ENDED
        if formula.op in ("definition", "call"):
            return rf"\frac{{\partial {self.at(formula, ATOM)}}}{{\partial {variable}}}", PRODUCT
        return rf"\frac{{\partial}}{{\partial {variable}}} {self.at(formula, POWER)}", OPEN_ENDED

    def _sum_signs(self, sign: str, over: tuple[Term, ...]) -> str:
        signs = []
        for (size, degree), group in groupby(over, lambda i: (i.data.size, i.data.degree)):
            names = ",".join(map(latex, group))
            if degree is None:
                signs.append(f"{sign}_{{{names}=1}}^{{{latex(as_term(size))}}}")
            else:
                signs.append(f"{sign}_{{|{names}|={latex(as_term(degree))}}}")
        return " ".join(signs)


def _apart(factor: Term) -> Term:
    """Return a sum of one term, which is printed in brackets."""
    return Term("add", (factor,))


def _test(statement: Statement) -> str:
    """Set a statement's words and formulas as one formula."""
    parts = (f"${statement}$" if is_formula(statement) else repr(statement)).split("$")
    parts[::2] = [rf"\text{{{text}}}" if text else "" for text in parts[::2]]
    return " ".join(filter(None, parts))


def broken_lines(term: Term, room: int, decimals: int | None = None) -> list[str]:
    """Print a term on as many lines as it needs, breaking before a plus or a minus."""
    if term.op != "add":
        return [latex(term, decimals)]
    printer = _Printer(None)
    first, *rest = term.parts("add")
    lines = [printer.at(first, ADDITION)]
    for addend in map(printer.signed, rest):
        if width(f"{lines[-1]} {addend}") <= room:
            lines[-1] += f" {addend}"
        else:
            lines.append(addend)
    return lines

"""The page must say what was checked: same order, and brackets wherever meaning needs them."""

import numpy as np
import pytest
from sympy import Rational

from svmlib.verify import (
    Sum,
    array,
    check,
    define,
    derivative,
    derive,
    det,
    dot,
    factorial,
    half,
    indices,
    inverse,
    norm,
    scalars,
    show,
    sizes,
)
from svmlib.verify.language.terms import as_term

n = sizes("n")
i = indices("i", n)
a, b, c = scalars("a b c")
u, w, A = array("u", n), array("w", n), array("A", n, n)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (c + b - a, "c + b - a"),
        (a - (b + c), "a - (b + c)"),
        (a - (-b), "a - (-b)"),
        (a * -b, "a (-b)"),
        (-a * b + c, "-a b + c"),
        ((-a) ** 2, "(-a)^{2}"),
        ((a**2) ** 3, "(a^{2})^{3}"),
        (2 * half * a, r"2 \cdot \tfrac{1}{2} a"),
        (2 * (as_term(1) / 2), r"2 \cdot \frac{1}{2}"),
        (det(A) * inverse(A), r"(\det A) A^{-1}"),
        (Rational(4, 3) * a, r"\tfrac{4}{3} a"),
        ((u.T @ w) * (w.T @ w), r"(u^\top w) (w^\top w)"),
        (A[1, 2], "A_{12}"),
        (A[12], r"A_{12,\cdot}"),
        (array("x", n, 3)[1, 2], "x_{1,2}"),
        (0.00004 * a, r"4 \times 10^{-5} a"),
        (2 * define("P - D", 1), "2 (P - D)"),
        (2 * (a / b), r"2 \frac{a}{b}"),
        (a * Rational(-1, 2), r"a (-\tfrac{1}{2})"),
        (factorial(a + b), "(a + b)!"),
        (dot(u, w) ** 2, r"(u \cdot w)^{2}"),
        (dot(u + w, w), r"(u + w) \cdot w"),
        (half * norm(w) ** 2, r"\tfrac{1}{2} \lVert w \rVert^{2}"),
        (Sum(u[i] + a, i), r"\sum_{i=1}^{n} (u_{i} + a)"),
        (Sum(u[i], i) * a, r"\Bigl(\sum_{i=1}^{n} u_{i}\Bigr) a"),
        (Sum(u[i], i) ** 2, r"\Bigl(\sum_{i=1}^{n} u_{i}\Bigr)^{2}"),
        ((A @ u).T @ w, r"(A u)^\top w"),
        ((A @ u)[i], "(A u)_{i}"),
        (derivative(a * b, a), r"\frac{\partial}{\partial a} (a b)"),
    ],
)
def test_terms_print_as_written(term, expected):
    assert repr(term) == expected


def test_matrix_formulas_mean_what_numpy_means():
    rng = np.random.default_rng(0)
    U, W, B = rng.normal(size=3), rng.normal(size=3), rng.normal(size=(3, 3))
    values = [u == U, w == W, A == B]
    check("forms", u.T @ A @ w == U @ B @ W, A.T @ u == B.T @ U, given=values, tol=1e-12)
    claim = check("outer", u @ w.T @ A == np.outer(U, W) @ B, given=values, tol=1e-12)
    assert claim.strength == "numerical, to $10^{-12}$"


def test_definitions_show_their_arguments():
    page = show(define("f", a + b, of=a), define("v", a * u[i], over=i))._repr_markdown_()
    assert "f(a) = a + b" in page and "v_{i} = a u_{i}" in page


def test_only_guaranteed_digits_are_printed():
    page = check("digits", define("g", 0.123456) == 0.123457, tol=1e-3)._repr_markdown_()
    assert r"g \approx 0.123" in page and "0.1234" not in page


def test_titles_and_reasons_stay_text():
    page = derive("<b>*x*</b>", a + a, "50% of {this} & $a$", 2 * a)._repr_markdown_()
    assert r"\<b\>\*x\*\</b\>" in page
    assert r"\text{50}\%\text{ of }\{\text{this}\}\text{ }\&\text{ }{a}" in page

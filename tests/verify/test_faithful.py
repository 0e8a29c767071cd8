"""A reader who has only a box and its fold can rebuild what was checked."""

from functools import cache

import pytest

from svmlib import verify as v
from svmlib.verify import CheckFailed, check, condition, define, step, theorem
from tests.verify.faithful import missing, omissions

n, d = v.sizes("n d")
i, j = v.indices("i j", n)
a, t, C = *v.scalars("a t"), v.scalars("C", positive=True)
beta, q = v.scalars("beta", nonnegative=True), v.scalars("q", integer=True, nonnegative=True)
u, alpha, x = v.array("u", n), v.array("alpha", n), v.array("x", n, d)
y, K = v.array("y", n, values=(-1, 1)), v.array("K", n, n, symmetric=True)
A, w = v.array("A", n, n), define("w", v.Sum(alpha[i] * y[i] * x[i], i))
D = define("D", v.norm(w) ** 2, of=alpha)
kept = define(r"\text{number of support vectors}", v.Sum(v.indicator(alpha[i] > 0), i))
is_psd = condition("$#1$ is PSD", v.for_all(u, u.T @ K @ u >= 0), of=K)


def refutation(*statements, **how):
    with pytest.raises(CheckFailed) as caught:
        check("False", *statements, **how)
    return caught.value


# Each box, and what it would mislead without.
BOXES = {
    "a name": (lambda: check("", define("b", a + 1) > a), "- $b = a + 1$"),
    "a name behind a name": (
        lambda: check("", define("N", v.norm(w) ** 2) >= 0),
        r"- $w = \sum_{i=1}^{n} \alpha_{i} y_{i} x_{i}$",
    ),
    "a named number": (lambda: check("", t <= define("c", 5), given=[t <= 4]), "- $c = 5$"),
    "a named number in a hypothesis": (
        lambda: check("", a**2 == 9, given=[a == define("b", 3)]),
        "- $b = 3$",
    ),
    "a named number in a theorem": (
        lambda: theorem("", t <= define("c", 5), given=[t <= 4]),
        "- $c = 5$",
    ),
    "a name in the statement": (
        lambda: theorem("", v.norm(w) ** 2 >= 0, where=w),
        r"Here $w = \sum_{i=1}^{n} \alpha_{i} y_{i} x_{i}$",
    ),
    "a long name in the statement": (
        lambda: theorem("", kept >= 0, where=[define("m", kept), kept]),
        r"&\text{number of support vectors} \\[3pt]",
    ),
    "a name in a refutation": (lambda: refutation(define("b", a + 1) > 0), "- $b = a + 1$"),
    "a condition": (
        lambda: check("", u.T @ K @ u >= 0, given=[is_psd]),
        "We say that $K$ is PSD when",
    ),
    "a Python function": (
        lambda: check("", v.function("f", lambda z: 2 * z)(a) == a + a),
        "- $f(a) = 2 a$",
    ),
    "an argument behind a name": (
        lambda: check("", D(u) >= 0),
        r"D(\alpha) = \Bigl\lVert \sum_{i=1}^{n} \alpha_{i} y_{i} x_{i} \Bigr\rVert^{2}",
    ),
    "a sign of what is set": (lambda: check("", a <= C, given=[beta == C - a]), r"$\beta \ge 0$"),
    "a symmetry of what is set": (
        lambda: check("", A[i, j] == A[j, i], given=[K == A]),
        "$K$ is symmetric",
    ),
    "labels": (lambda: theorem("", y[i] ** 2 == 1, standing=y), r"$y_{i} = \pm 1$"),
    "for every i": (
        lambda: check("", v.Sum(u[j], j) == n * t, given=[t == u[i]]),
        "for every $i$",
    ),
    "a hypothesis": (lambda: theorem("", a**3 > 0, given=[a > 1]), "$a > 1$"),
    "a proviso": (lambda: check("", a / a == 1), r"$a \ne 0$"),
    "an unknown of the proof": (
        lambda: theorem(
            "", a**2 >= 0, proof=[v.obtain("Take", q, q < 1, at={q: 0}), step("So", q == 0)]
        ),
        r"$q \in \{0, 1, \ldots\}$",
    ),
}


@cache
def box(name):
    return BOXES[name][0]()


@pytest.mark.parametrize("name", BOXES)
def test_a_box_holds_all_that_was_checked(name):
    assert BOXES[name][1] in box(name).card().markdown
    assert omissions(box(name)) == []


@pytest.mark.parametrize("name", BOXES)
def test_what_is_cut_from_a_box_is_missed(name):
    page = box(name).card().markdown.replace(BOXES[name][1], "")
    assert list(missing(box(name), page))


def test_a_name_that_hides_a_quantified_unknown_is_written_out():
    naive = r"\lVert w \rVert^{2} \ge 0"
    claim = check("", v.for_all(alpha, v.norm(w) ** 2 >= 0))
    page = claim.card().markdown
    assert naive not in page and r"\sum_{i=1}^{n} \alpha_{i} y_{i} x_{i}" in page
    assert omissions(claim) == []
    assert "hides a bound variable" in "".join(missing(claim, f"{page} ${naive}$"))


def test_whole_numbers_that_a_tolerance_lets_differ_are_not_printed_as_equal():
    assert r"m \approx 1000" in check("", define("m", 1003) == 1000, tol=5).card().markdown

"""True theorems pass, and no kind of step can be bent into proving a false one."""

import pytest

from svmlib import verify as v
from svmlib.verify import CheckFailed, Refused, check, step, theorem
from svmlib.verify.core.deciding import Attempt
from svmlib.verify.core.proofs import Effort, StepFailed
from svmlib.verify.core.setting import Setting
from svmlib.verify.core.verdicts import prove
from svmlib.verify.language import results
from svmlib.verify.language.logic import closed
from svmlib.verify.search.stages import stages
from tests.verify.perturb import sharpenings, survives

n, d, m = v.sizes("n d m")
i, j = v.indices("i j", n)
r = v.indices("r", d)
a, b, t = v.scalars("a b t")
C, q = v.scalars("C", positive=True), v.scalars("q", integer=True, nonnegative=True)
u, s, w, z = v.array("u", n), v.array("s", n), v.array("w", d), v.array("z", d)
y, K = v.array("y", n, values=(-1, 1)), v.array("K", n, n, symmetric=True)
A, c, e = v.array("A", n, n), v.sequence("c"), v.identity(n)
H = v.space("H")
g, h = v.array("g", H), v.array("h", H)
is_psd = v.condition("$#1$ is PSD", v.for_all(u, u.T @ K @ u >= 0), of=K)
count = v.define("N", v.Sum(1, v.indices("l", m)), of=m)
square = theorem("Square", v.norm(w - z) ** 2 >= 0, label="square")
first = theorem(
    "First",
    v.norm(w) ** 2 >= w[1] ** 2 - 0 * d,
    given=[w[r] == 1],
    label="first",
    proof=[step("", v.norm(w) ** 2 == d)],
)
inverse = theorem("Inverse", C / C == 1, label="inverse")
labels = theorem("Labels", v.Sum(y[i] ** 2, i) == n, label="labels")
symmetry = theorem("Symmetry", K[i, j] == K[j, i], label="symmetry")


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (v.Sum((u[i] - s[i]) ** 2, i) >= 0, []),
        (v.Sum(u[i], i) <= n * C, [u[i] <= C]),
        (v.Sum(u[i] * s[i], i) <= C * v.Sum(s[i], i), [u[i] <= C, s[i] >= 0]),
        (u[i] == 0, [u[i] >= 0, v.Sum(u[i], i) == 0]),
        (u[j] <= v.Sum(u[i], i), [u[i] >= 0]),
        (v.iff(v.norm(w - z) == 0, w == z), []),
        (b * v.Sum(u[i] * y[i], i) == 0, [v.Sum(u[i] * y[i], i) == 0]),
        (s.T @ K @ u == s.T @ y, [K @ u == y]),
        (v.exists(i, u[i] >= a), [v.Sum(u[i], i) == n * a]),
        (v.any_of(u[i] == 0, s[i] == 0), [u[i] * s[i] == 0]),
        (v.smallest(u[i], i) <= v.largest(u[i], i), []),
    ],
)
def test_one_check_settles_what_is_obvious(goal, given):
    assert check("obvious", goal, given=given).strength == "symbolic, all sizes"


def test_a_check_takes_an_instance():
    check("PSD", (A @ s).T @ K @ (A @ s) >= 0, given=[is_psd], at={u: A @ s})


def test_a_chain_may_mix_equations_and_inequalities():
    means = a**2 + b**2
    claim = v.derive("Means", 2 * a * b, "square", means - (a - b) ** 2, "drop it", "<=", means)
    assert r"&\le a^{2} + b^{2}" in claim.card().markdown
    with pytest.raises(CheckFailed, match="step 2 is false"):
        v.derive("Means", 2 * a * b, "square", means - (a - b) ** 2, "drop it", "<", means)


def test_a_false_implication_fails_with_numbers_that_show_it():
    with pytest.raises(CheckFailed, match="is false") as failure:
        check("converse", v.implies(a * b == 0, a == 0))
    found = {repr(unknown): value.data for unknown, value in failure.value.counterexample.values}
    assert found["b"] == 0 != found["a"]
    assert "It fails at $a = " in failure.value.card().markdown


def test_an_instance_an_induction_and_a_space():
    theorem("PSD", K[i, i] >= 0, given=[is_psd], proof=[step("", at={u: e[i]})])
    total = v.define("S", v.Sum(v.indices("l", m), v.indices("l", m)), of=m)
    closed_form = 2 * total(m) == m * (m + 1)
    theorem("Gauss", closed_form, proof=[v.induction("", m, closed_form)])
    cite = step("", using=square, at={d: H, w: g, z: h})
    theorem("Means", 2 * v.inner(g, h) <= v.norm(g) ** 2 + v.norm(h) ** 2, proof=[cite])


FALSE = {
    "a supposition outlives its block": (
        [],
        a > 0,
        [v.suppose("", a > 0, then=[step("", a >= 0)])],
    ),
    "a supposed unknown is generalised": ([a > 0], b > 0, [step("", a > 0), step("", at={a: b})]),
    "a fixed index is generalised": (
        [v.exists(i, u[i] > 0)],
        u[j] > 0,
        [v.obtain("", i, u[i] > 0), step("", u[i] > 0)],
    ),
    "a fixed index is generalised inside": (
        [],
        v.implies(v.exists(i, u[i] > 0), u[j] > 0),
        [v.suppose("", u[i] > 0, fix=[i], then=[step("", u[j] > 0)])],
    ),
    "a witness is the conclusion's own": ([], a > 0, [v.obtain("", a, a > 0, at={a: 1})]),
    "a witness escapes": (
        [],
        t > 0,
        [
            v.suppose("", b == b + 0, then=[v.obtain("", a, a > 0, at={a: 1}), step("", a > 0)]),
            step("", at={a: t}),
        ],
    ),
    "a witness serves every value": (
        [],
        v.exists(a, v.for_all(t, a > t)),
        [v.obtain("", a, a > b, at={a: b + 1}), step("", a > b), step("", at={b: t})],
    ),
    "a witness serves every index": (
        [v.exists(a, a == u[i])],
        v.exists(b, v.for_all(i, b == u[i])),
        [],
    ),
    "a witness is outside its kind": ([], v.exists(C, C < 0), [step("", at={C: -1})]),
    "a fraction for a whole number": ([], v.exists(q, 2 * q == 1), [step("", at={q: v.half})]),
    "an induction with no base": ([], count(m) == m + 1, [v.induction("", m, count(m) == m + 1)]),
    "an induction with no step": ([], count(m) == 1, [v.induction("", m, count(m) == 1)]),
    "an induction from the wrong start": ([], q >= 1, [v.induction("", q, q >= 1)]),
    "an induction on a supposed number": ([m <= 2], m <= 1, [v.induction("", m, m <= 1)]),
    "a citation outside its sign": ([], a / a == 1, [step("", using=inverse, at={C: a})]),
    "a citation outside its labels": (
        [],
        v.Sum(u[i] ** 2, i) == n,
        [step("", using=labels, at={y: u})],
    ),
    "a citation outside its symmetry": (
        [],
        A[i, j] == A[j, i],
        [step("", using=symmetry, at={K: A})],
    ),
    "a citation without its hypotheses": ([], v.norm(w) ** 2 >= 1, [step("", using=first)]),
    "a cancelled zero": ([], a == 1, [step("", a / a == 1), step("", at={a: 0})]),
    "a cancelled zero behind a value": (
        [t == 1 / a],
        a != 0,
        [step("", t * a == 1)],
    ),
    "a sum that may be empty": ([], v.Series(1, q, 1, n - 1) > 0, []),
    "a size that may be zero": ([], n >= 2, [step("", v.Sum(1, v.indices("l", n - 1)) >= 1)]),
    "an entry past the end": ([], n >= 3, [step("", v.Sum(e[i, 3], i) == 1)]),
    "a maximum of nothing": (
        [],
        v.exists(i, u[i] > 0),
        [step("", v.largest(u[i], i, where=u[i] > 0) > 0)],
    ),
    "a fact that was never shown": ([], a > 0, [step("", a > 0, only=[a > 0])]),
}


@pytest.mark.parametrize("name", FALSE)
def test_the_proof_alone_stops_a_false_theorem(name):
    """With no search for a counterexample, which would hide a fault in a rule."""
    given, goal, proof = FALSE[name]
    with pytest.raises((StepFailed, Refused)):
        prove([closed(hypothesis) for hypothesis in given], [closed(goal)], proof, Effort(stages))


@pytest.mark.parametrize(
    "picks_out", [lambda k: (e @ u)[k] == u[k], lambda k: v.Sum(e[i, k] * c[i], i) == c[k]]
)
def test_the_rules_read_no_vector_past_the_end_of_the_identity(picks_out):
    inside, beyond = picks_out(j), picks_out(v.indices("l", n + 1))
    assert Attempt(stages).by_rules(closed(inside), Setting())
    assert not Attempt(stages).by_rules(closed(beyond), Setting())


@pytest.mark.parametrize(
    ("goal", "how", "advice"),
    [
        (a > 5, {"given": [a > 1, a < 0]}, "satisfy the hypotheses"),
        (
            a > 5,
            {"given": [is_psd, K[i, i] < 0], "proof": [step("", at={u: e[i]})]},
            "satisfy the hypotheses",
        ),
        (n >= 2, {"proof": [step("", v.dot(u, [1, 1]) == u[1] + u[2])]}, "have to be equal"),
        (v.norm(g) >= 0, {"proof": [step("", using=first, at={d: H, w: g})]}, "may be infinite"),
        (v.function("f", abs)(a) >= 0, {}, "Python function"),
    ],
)
def test_a_theorem_that_is_vacuous_or_not_general_is_refused(goal, how, advice):
    with pytest.raises(Refused, match=advice):
        theorem("Refused", goal, **how)


def test_a_false_theorem_a_false_step_and_a_false_assumption_are_told_apart():
    with pytest.raises(CheckFailed, match="the claim is false"):
        theorem("Wrong", v.norm(w) > 0)
    with pytest.raises(CheckFailed, match="the step “Surely” is false"):
        theorem("Right", a**2 >= 0, proof=[step("Surely", a >= 0)])
    with pytest.raises(CheckFailed, match="an assumption is false"):
        theorem("Right", a**2 >= 0, proof=[v.assume("that all is well", a >= 0)])


def test_a_statement_must_have_a_value():
    with pytest.raises(CheckFailed, match="have values"):
        theorem("Square", (1 / a) ** 2 >= 0)


def test_an_assumption_follows_a_theorem_into_those_that_cite_it(tmp_path, monkeypatch):
    has_root = v.exists(t, t**3 == a)
    roots = theorem(
        "Roots", has_root, label="roots", proof=[v.assume("that it has a root", has_root)]
    )
    monkeypatch.setattr(results, "PROVED", tmp_path)
    (tmp_path / "roots.json").write_text(roots.stored(), "utf-8")
    recalled = v.recall("roots")
    assert recalled.statement.form == roots.statement.form
    two = theorem(
        "Two", v.exists(t, t**3 == 2), proof=[step("By @roots.", using=recalled, at={a: 2})]
    )
    assert two.card().parts["assuming"] == "assuming that it has a root"
    assert two.card().parts["proof"] == "By {prf:ref}`roots`."


def test_what_could_be_sharpened_survives_and_nothing_else():
    blunt = theorem("Blunt", a * b >= 0, 2 * a * b <= a**2 + b**2, given=[a > 0, b > 0, t > 0])
    survivors = {each.change for each in sharpenings(blunt) if survives(each, blunt)}
    assert survivors == {"without $t > 0$", r"$a b \ge 0$ made strict"}


def test_a_condition_with_arguments_is_tightened_too():
    is_upright = v.condition("$#1$ is upright", t >= 0, of=t)
    blunt = theorem("Blunt", is_upright(a * b), given=[a > 0, b > 0])
    survivors = {each.change for each in sharpenings(blunt) if survives(each, blunt)}
    assert survivors == {r"$t \ge 0$ made strict"}


def test_the_rules_know_a_determinant_and_look_inside_a_python_function():
    check("Determinant", v.implies(a * b > 1, v.det([[a, 1], [1, b]]) > 0))
    twice = v.function("f", lambda x: 2 * x)
    check("Twice", v.implies(a > 0, twice(a) > a))
    with pytest.raises(CheckFailed, match="false"):
        check("Twice", v.implies(a > 0, twice(a) > 2 * a))


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        (v.any_of([a > 0, b > 0], t > 0), "($a > 0$ and $b > 0$) or $t > 0$"),
        (v.all_of(a > 0, v.any_of(b > 0, t > 0)), "$a > 0$ and ($b > 0$ or $t > 0$)"),
        (v.implies(v.implies(a > 0, b > 0), t > 0), "if (if $a > 0$, then $b > 0$), then $t > 0$"),
        (v.negation([a > 0, b > 0]), "it is false that ($a > 0$ and $b > 0$)"),
        (v.exists(C, C < a), "there is some $C > 0$ such that $C < a$"),
        (v.condition("<b>#1</b> is *fine*", a > 0, of=a), r"\<b\>$a$\</b\> is \*fine\*"),
    ],
)
def test_words_keep_the_structure(statement, said):
    assert repr(statement) == said

"""Build a tiny book with the real configuration, and read what the extension made of it."""

import importlib
import re
import shutil

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from booktools.main_line import FURTHER_NOTE
from booktools.notebooks import ROOT
from booktools.pdf import faults
from booktools.refresh import NOTEBOOK_METADATA
from svmlib import verify as v
from svmlib.teaching.checkers import NO_ANSWER
from tests.book.apart import jupyter_book, run_apart

TOC = """
format: jb-book
root: index
parts:
  - {numbered: 2, chapters: [{file: chapter}]}
  - {chapters: [{file: formulas}, {file: ledger}, {file: mistakes}]}
"""
PROSE = """
# Duality

See {ref}`exercise-offset`. Both ($a$, $b$) and $c$ matter.

Try [it yourself](#exercise-offset).

:::{prf:theorem} Weak duality
:label: weak
A bound.
:::

(before-proof)=
:::{prf:proof}
Add the terms.
:::

:::{prf:lemma} Slater
:label: slater
:class: cited
No gap.
:::

:::{admonition} Common mistake: dropping $C$
:class: mistake
:name: no-box
It matters.
:::

(wrong-sign)=
**Common mistake: flipping the sign.** It matters too.

:::{exercise} The offset ★
:label: exercise-offset
Find it.
:::
"""


def displaying(shown, **changes):
    data, metadata = shown._repr_mimebundle_()
    metadata["svmlib"] |= changes
    output = new_output("display_data", data, metadata=metadata)
    return new_code_cell("check()", execution_count=1, outputs=[output])


def checked_cells():
    n, (a, b) = v.sizes("n"), v.scalars("a b")
    u = v.array("u", n)
    with pytest.raises(v.CheckFailed) as failure:
        v.check("A wrong step", a + b == a)
    square = v.theorem("Squares", v.labelled("eq-square", a**2 >= 0), label="squares", name="Lemma")
    has_root = v.exists(b, b**3 == a)
    proof = [v.assume("that $x^3$ is onto", has_root), v.step("And @squares.", using=square)]
    roots = v.theorem("<b>Roots</b>", has_root, label="roots", proof=proof, fold_proof=True)
    cost = v.define("P", v.define("q", 7 * a) ** 2)
    return [
        displaying(v.check("The dual", v.dot(u, u) == v.norm(u) ** 2, n + n == 2 * n)),
        new_markdown_cell("(aside)=\n:::{fold-start} A test of $g$\n:::\n\nFolded words."),
        displaying(v.check("The dual", v.define("g", 0.5) == v.half, tol=1e-8)),
        new_markdown_cell(":::{fold-end}\n:::\n\nOpen words."),
        displaying(failure.value),
        displaying(square),
        displaying(roots),
        new_markdown_cell(":::{prf:proof}\nIn words.\n:::\n\n## Going further"),
        displaying(v.definition("A toy", "*Minimise* <i>", cost, "given", a >= 1, label="toy")),
    ]


def write_book(folder, *cells, formulas=(), execution="off"):
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    config["execute"]["execute_notebooks"] = execution
    config["bibtex_bibfiles"] = ["empty.bib"]
    (folder / "empty.bib").touch()
    (folder / "_config.yml").write_text(yaml.safe_dump(config))
    (folder / "_toc.yml").write_text(TOC)
    (folder / "index.md").write_text("# Book\n\n(strength-marks)=\n## Marks\n[Weak](#weak)\n")
    entries = "".join(f":::{{formula}} chapter#{place} Key {place}\n:::\n" for place in formulas)
    (folder / "formulas.md").write_text(f"# Formulas\n\n{entries}")
    shutil.copytree(ROOT / "booktools", folder / "booktools")
    for name in ("ledger.md", "mistakes.md"):
        shutil.copy(ROOT / "chapters" / name, folder)
    notebook = new_notebook(cells=list(cells), metadata=NOTEBOOK_METADATA)
    nbformat.write(notebook, folder / "chapter.ipynb")


def build(folder, builder):
    options = ["--warningiserror", "--keep-going", "--builder", builder]
    return run_apart(jupyter_book, "build", folder, *options)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    write_book(
        folder,
        new_markdown_cell(PROSE),
        *checked_cells(),
        new_code_cell(
            "answers.offset(...)",
            execution_count=1,
            outputs=[new_output("execute_result", {"text/plain": NO_ANSWER}, execution_count=1)],
        ),
        formulas=["toy", "squares", "slater", "claim-the-dual"],
    )
    for builder in ("html", "latex"):
        result = build(folder, builder)
        assert not result.failed, result.stderr
    return folder / "_build"


def page(book, name):
    return BeautifulSoup((book / "html" / f"{name}.html").read_text("utf-8"), "html.parser").article


def test_the_ledger_lists_theorems_and_claims_in_order_but_no_refutation(book):
    rows = page(book, "ledger").select("table.ledger tbody tr")
    assert [[cell.text for cell in row("td")] for row in rows] == [
        ["Theorem 1.1 (Weak duality)", "proved in prose"],
        ["Lemma 1.2 (Slater)", "cited, not proved here"],
        ["The dual", "symbolic, all sizes"],
        ["The dual", r"numerical, to \(10^{-8}\)"],
        ["Lemma 1.3 (Squares)", "proved by machine"],
        [
            r"Theorem 1.4 (<b>Roots</b>). Checked assuming that \(x^3\) is onto.",
            "proved by machine, with an assumption",
        ],
    ]
    totals = page(book, "ledger").select("table.ledger-totals td:last-child")
    assert [cell.text for cell in totals] == ["1", "1", "1", "0", "0", "1", "1", "1", "6"]


def test_each_line_of_the_ledger_leads_to_the_same_mark_in_the_chapter(book):
    chapter = page(book, "chapter")
    for row in page(book, "ledger").select("table.ledger tbody tr"):
        mark = chapter.find(id=row.a["href"].split("#")[1]).select_one("[class^=strength-]")
        assert mark.text == row("td")[1].text
        assert mark.a["href"] == "index.html#strength-marks"


def test_a_checked_theorem_numbers_its_equations_and_links_what_it_cites(book):
    chapter = page(book, "chapter")
    assert chapter.find(id="squares").find(id="equation-eq-square")
    assert chapter.find("a", href="#squares", string="Lemma 1.3")


def test_each_kind_of_box_has_its_names_on_the_site_and_on_paper(book):
    chapter, tex = page(book, "chapter"), (book / "latex" / "book.tex").read_text("utf-8")
    for box, words in [("claim-the-dual", r"u \in \mathbb{R}^{n}"), ("toy", "q = 7 a")]:
        assert words in chapter.find(id=box).select_one(".names").text
        assert re.search(rf"begin{{booknames}}(?:(?!booknames).)*{re.escape(words)}", tex, re.S)
    assert tex.count("It is assumed that") == chapter.find(id="roots").text.count("It is assumed")


def test_a_refutation_says_so_first(book):
    assert page(book, "chapter").select_one(".refuted").text.split()[:2] == ["✗", "False:"]


def test_a_fold_holds_its_cells_and_nothing_after_them(book):
    fold, tex = (
        page(book, "chapter").find(id="aside"),
        (book / "latex" / "book.tex").read_text("utf-8"),
    )
    assert "dropdown" in fold["class"] and fold.find(id="claim-the-dual-2")
    assert "Folded words" in fold.text and "Open words" not in fold.text
    assert re.search(r"begin{bookfold}.*Folded words.*end{bookfold}.*Open words", tex, re.S)


def test_a_folded_proof_follows_the_one_in_words(book):
    fold = page(book, "chapter").select_one(".checked-proof")
    assert "is onto" in fold.text and "In words." in fold.find_previous_sibling().text


def test_going_further_says_that_it_can_be_skipped(book):
    assert FURTHER_NOTE in page(book, "chapter").select_one("section.further").text
    assert r"\bookfurther" in (book / "latex" / "book.tex").read_text("utf-8")


def test_key_formulas_are_copies_that_link_to_their_places(book):
    toy, squares, _, claim = entries = page(book, "formulas").select(".formula")
    sources = [(e.a.text, e.a["href"].removeprefix("chapter.html#")) for e in entries]
    assert sources == [
        ("Definition 1.5", "toy"),
        ("Lemma 1.3", "squares"),
        ("Lemma 1.2", "slater"),
        ("Chapter 1", "claim-the-dual"),
    ]
    assert "P = q^{2}" in toy.text and toy.em.text == "Minimise" and "<i>" in toy.text
    assert r"a^{2} \ge 0" in squares.text and not squares.select(".eqno")
    assert "n + n" in claim.text and "✓" not in claim.text


def test_both_kinds_of_mistake_are_listed(book):
    links = page(book, "mistakes").select("ul.mistakes a")
    assert [(link.text, link["href"]) for link in links] == [
        (r"Dropping \(C\)", "chapter.html#no-box"),
        ("Flipping the sign", "chapter.html#wrong-sign"),
    ]


def test_a_plain_link_finds_a_theorem_on_another_page(book):
    assert page(book, "index").find("a", href="chapter.html#weak").text == "Weak"


def test_maths_is_bound_to_the_punctuation_that_touches_it(book):
    paragraph = page(book, "chapter").p
    assert [span.text for span in paragraph.select(".unbroken")] == [r"(\(a\),", r"\(b\))"]
    assert paragraph.text.endswith(r"Both (\(a\), \(b\)) and \(c\) matter.")


def test_a_cell_that_awaits_an_answer_is_on_the_site_but_not_on_paper(book):
    tex = (book / "latex" / "book.tex").read_text("utf-8")
    for words in (NO_ANSWER, "answers"):
        assert words in page(book, "chapter").text
        assert words not in tex


@pytest.mark.parametrize("package", ["svmlib", "svmlib.kernels", "svmlib.dual", "svmlib.verify"])
def test_the_api_reference_has_every_exported_name(package):
    source = (ROOT / "chapters" / "api.md").read_text("utf-8")
    named = set(re.findall(r"(?:\.\. auto\w+:: |`)(\w+)", source))
    assert set(importlib.import_module(package).__all__) <= named


def test_ids_are_kept_and_not_repeated(book):
    ids = [element["id"] for element in page(book, "chapter")(id=True)]
    assert "before-proof" in ids
    assert len(ids) == len(set(ids))


def test_latex_has_the_numbers_of_the_site_and_one_label_for_each_link(book):
    tex = (book / "latex" / "book.tex").read_text("utf-8")
    assert r"\begin{booktheorem}{Lemma 1.2" in tex
    assert r"\begin{bookexercise}{Exercise 1.1" in tex
    assert "exercise:exercise-offset" not in tex
    labels = re.findall(r"\\label\{\\detokenize\{(.*?)\}", tex)
    links = set(re.findall(r"\\hyperref\[\\detokenize\{(.*?)\}", tex))
    assert {"chapter:exercise-offset", "chapter:claim-the-dual-2", "chapter:no-box"} <= links
    assert {link: labels.count(link) for link in links} == dict.fromkeys(links, 1)


def test_what_cannot_be_marked_fails_the_build(tmp_path):
    write_book(
        tmp_path,
        new_markdown_cell("# Faults\n\n:::{prf:theorem}\n:label: bare\nTrue.\n:::"),
        new_markdown_cell("**Common mistake: no target.** So no link."),
        displaying(v.check("The dual", v.half + v.half == 1), strength="obvious"),
        new_markdown_cell(":::{fold-start} Never closed\n:::"),
        displaying(v.theorem("Alone", v.half > 0, label="alone", fold_proof=True)),
        formulas=["bare"],
    )
    result = build(tmp_path, "html")
    assert result.failed
    for warning in ("'bare' has no prf:proof", "a mistake needs an id", "strength 'obvious'"):
        assert warning in result.stderr
    for warning in ("needs its fold-end", "folded needs a prf:proof", "bare is typed by hand"):
        assert warning in result.stderr


@pytest.mark.parametrize(
    ("message", "is_fault"),
    [
        ("LaTeX Warning: Reference `a:b' on page 3 undefined on input line 1.", True),
        ("LaTeX Warning: Hyper reference `a:b' on page 3 undefined on input line 1.", True),
        ("Missing character: There is no ∰ (U+2230) in font FreeSerif!", True),
        (r"Overfull \hbox (31.5pt too wide) detected at line 1", True),
        (r"Overfull \vbox (2.6pt too high) detected at line 1", True),
        ("! Unable to load picture or PDF file 'gone.png'.", True),
        (r"Overfull \hbox (0.4pt too wide) in paragraph at lines 1--1", False),
        (r"Underfull \hbox (badness 10000) in paragraph at lines 1--1", False),
    ],
)
def test_the_pdf_is_refused_for_what_a_reader_would_see(message, is_fault):
    assert bool(list(faults(message, "source"))) == is_fault

"""Folded code, excerpts, the glossary, search and the PDF's back pages, in a tiny book."""

import json
import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from svmlib.verify import check, half, implies, scalars, step, suppose, theorem
from tests.book.test_extension import PROSE, build, displaying, page, write_book

ANSWERS = """
:::{admonition} Hint
:class: dropdown hint
Look at a free point.
:::

:::{solution-start} exercise-offset
:class: dropdown
:::

It is nought.

$$b = 0$$ (nought)

:::{solution-end}
:::

(after)=
## Afterwards
The last words.

:::{prf:lemma} Cases
:label: cases
Either way.

```{admonition} The names used
:class: dropdown names
A reminder.
```
:::

:::{prf:proof}
There are two.

- The first.
- The second.
:::
"""
ENTRY = """
:::{entry} offset
:also: bias, intercept
:see: chapter#after chapter#weak
The constant $b$.
:::

```{subject-index}
```
"""
CLAIM = displaying(check("The dual", half + half == 1)).outputs
PRINTED = [new_output("stream", text="3")]
CELLS = {  # the source of a cell: its outputs, its tags, and whether it is folded
    "from svmlib.verify import check, sizes": ([], [], True),
    "count = sizes('n')": ([], [], True),
    "check(boxed)": (CLAIM, [], True),
    "check(lesson)": (CLAIM, ["show-input"], False),
    "check(printing)": (PRINTED + CLAIM, [], False),
    "model = fit(data)": ([], [], False),
    "def step():\n    return sizes": ([], [], False),
    "%time fit(data)": ([], [], False),
    "print(three)": (PRINTED, [], False),
}
t = scalars("t")
CASE = suppose("Suppose that", t > 1, then=[step("Then", t**2 > t)])
ONE_CASE = theorem("Growth", implies(t > 1, t**2 > t), label="growth", proof=[CASE])
CONFIRMED = [new_output("execute_result", {"text/plain": "Right."})]
SOLVED = {
    "from svmlib.teaching.exercises import first_steps as answers": [],
    "answers.two_multipliers.confirm([1 / 2, 2])": CONFIRMED,
    "found = work()\nanswers.distance.confirm(found)": CONFIRMED,
}


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    code = [
        new_code_cell(source, outputs=outputs, metadata={"tags": tags})
        for source, (outputs, tags, _) in CELLS.items()
    ]
    code += [new_code_cell(source, outputs=outputs) for source, outputs in SOLVED.items()]
    code.append(displaying(ONE_CASE))
    write_book(folder, new_markdown_cell(PROSE), new_markdown_cell(ANSWERS), *code)
    append(folder / "index.md", "\n:::{excerpt} chapter#weak\n:::\n")
    append(folder / "mistakes.md", ENTRY)
    for builder in ("html", "latex"):
        result = build(folder, builder)
        assert not result.failed, result.stderr
    return folder / "_build"


@pytest.fixture(scope="module")
def tex(book):
    return (book / "latex" / "book.tex").read_text("utf-8")


def test_code_is_folded_by_what_it_shows_or_declares(book):
    cells = page(book, "chapter").select(".cell")[: len(CELLS)]
    folded = {cell.pre.text.strip(): cell.details is not None for cell in cells}
    assert folded == {source: is_folded for source, (*_, is_folded) in CELLS.items()}


def test_an_answer_takes_the_place_of_its_confirmation(book, tex):
    article = page(book, "chapter")
    assert [line.text for line in article.select(".answer")] == ["Answer: [1/2, 2]", "Answer: 2"]
    assert article.select(".cell")[-2].text.strip() == "found = work()"
    assert tex.count("Answer:") == 2
    assert not any(words in text for words in ("confirm", "Right.") for text in (article.text, tex))


def test_paper_has_only_the_code_that_is_open(tex):
    names = set(re.findall(r"\\PYG\{[\w+]+\}\{(\w+)\}", tex))
    assert {"lesson", "printing", "model", "step", "three"} <= names
    assert not {"svmlib", "count", "boxed"} & names


def test_hints_and_then_solutions_follow_the_last_chapter_on_paper(tex):
    order = ["Find it.", "The last words.", r"\chapter{Hints}", "Look at a free point."]
    order += [r"\chapter{Solutions}", r"\def\theequation{1.1}", r"\chapter{Ledger"]
    positions = [tex.index(words) for words in order]
    assert positions == sorted(positions)
    assert positions[4] < tex.index("It is nought.") < positions[6]


def test_an_exercise_and_its_answers_give_each_other_s_pages(tex):
    pointers = re.findall(r"\\book(?:from|pointer\{\w+\})\{\\detokenize\{(.*?)\}", tex)
    assert len(pointers) == 4
    assert all(tex.count(rf"\label{{\detokenize{{{label}}}}}") == 1 for label in pointers)


def test_on_paper_a_theorem_keeps_its_names_and_a_proof_may_end_in_a_list(tex):
    assert "A reminder." in tex
    assert re.search(r"The second\.\s?\\bookqed", tex)


def test_an_excerpt_is_the_chapter_s_own_theorem_and_is_printed_once(book, tex):
    box = page(book, "index").select_one(".proof")
    assert box.text.split() == page(book, "chapter").find(id="weak").text.split()
    assert box.a["href"] == "chapter.html#weak"
    assert tex.count("A bound.") == 1


def test_the_index_lists_each_synonym_with_the_places_of_its_term(book):
    lines = page(book, "mistakes").select(".subjects p:not(.rubric)")
    heads = ["bias (offset)", "intercept (offset)", "offset"]
    assert [line.text.partition(":")[0] for line in lines] == heads
    for line in lines:
        links = [link["href"] for link in line("a")]
        assert links == ["#term-offset", "chapter.html#after", "chapter.html#weak"]
        assert line("a")[1].text.split() == ["1.1", "Afterwards"]


def test_a_proof_of_one_case_has_no_bullet(book):
    proof = page(book, "chapter").select(".proof")[-1]
    assert "Suppose that" in proof.text and not proof.select("li")


def test_long_appendices_open_with_links_to_their_parts(book):
    for name, expected in {"mistakes": ["O", "B", "I", "O"], "ledger": ["1"]}.items():
        html = page(book, name)
        links = html.select(".jumps a")
        assert [link.text for link in links] == expected
        assert all(html.find(id=link["href"][1:]) for link in links)


def test_search_knows_sections_but_no_answer_and_no_folded_code(book):
    script = (book / "html" / "_static" / "search-sections.js").read_text("utf-8")
    sections = json.loads(script.partition("=")[2].rstrip(";\n"))["sections"]
    (section,) = (each for each in sections if "The last words." in each["passages"])
    assert (section["title"], section["page"]) == ("1.1. Afterwards", "chapter.html")
    assert not any(words in script for words in ("free point", "is nought", "boxed"))


def test_a_place_that_does_not_exist_fails_the_build(tmp_path):
    write_book(tmp_path, new_markdown_cell(PROSE))
    append(tmp_path / "mistakes.md", ENTRY)
    result = build(tmp_path, "html")
    assert result.failed
    assert "no place 'chapter#after'" in result.stderr

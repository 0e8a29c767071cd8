"""What a build and a preview run, in a tiny book."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from booktools import preview as previewing
from tests.book.apart import run_apart
from tests.book.test_extension import PROSE, build, write_book


def preview(book, *notebooks):
    result = run_apart(previewing.preview, book, list(notebooks))
    assert not result.failed, result.stderr
    return (book / "_build" / "preview" / "html" / "chapter.html").read_text("utf-8")


def test_a_preview_runs_the_chapter_named_and_sets_no_other_page_again(tmp_path):
    cell = new_code_cell("print(1234 * 1001)", outputs=[new_output("stream", text="stale words")])
    write_book(tmp_path, new_markdown_cell(PROSE), cell)
    source = (chapter := tmp_path / "chapter.ipynb").read_bytes()
    assert "stale words" in preview(tmp_path)
    other = tmp_path / "_build" / "preview" / "html" / "formulas.html"
    written = other.stat().st_mtime_ns
    page = preview(tmp_path, chapter)
    assert "1235234" in page and "stale words" not in page
    assert (chapter.read_bytes(), other.stat().st_mtime_ns) == (source, written)


def test_jupyter_book_can_build_one_page_alone(tmp_path):
    write_book(tmp_path, new_markdown_cell("# Alone\n\nSome words."))
    result = build(tmp_path / "chapter.ipynb", "html")
    assert not result.failed, result.stderr


def test_a_build_runs_a_chapter_once_and_stops_at_a_cell_that_raises(tmp_path):
    cell = new_code_cell("print(1234 * 1001, file=open('runs', 'a'))\n1234 * 1001")
    write_book(tmp_path, new_markdown_cell("(weak)=\n# Sums"), cell, execution="force")
    assert not build(tmp_path, "html").failed
    assert "1235234" in (tmp_path / "_build" / "html" / "chapter.html").read_text("utf-8")
    assert (tmp_path / "runs").read_text() == "1235234\n"
    chapter = tmp_path / "chapter.ipynb"
    chapter.write_text(chapter.read_text("utf-8").replace("* 1001", "/ 0"), "utf-8")
    result = build(tmp_path, "html")
    assert result.failed and "chapter.ipynb did not run" in result.stderr
    assert "ZeroDivisionError" in result.stderr

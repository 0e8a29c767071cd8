"""Make plain links of a chapter's references and citations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from pybtex.backends import html, plaintext
from pybtex.database import BibliographyData, Entry, parse_file
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style
from sphinxcontrib.bibtex.style.names.last import LastNameStyle

from booktools.notebooks import CHAPTERS
from booktools.plain import anchor

ROLE = re.compile(r"\{([a-z:]+)\}`([^`]+)`")
LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([\w-]+\.(?:md|ipynb)|)(?:#([\w.:-]+))?\)")


class SurnamesFirst(Style):
    """Works are cited and sorted by surname, so that is how each one starts."""

    def __init__(self) -> None:
        super().__init__(name_style="lastfirst", abbreviate_names=True)


@cache
def bibliography() -> BibliographyData:
    return parse_file(CHAPTERS / "references.bib")


@cache
def site_labels() -> dict[str, str]:
    """The file of each label on a page that has no notebook."""
    return {
        label: page.name
        for page in CHAPTERS.glob("*.md")
        for label in re.findall(r"^\((\S+)\)=$", page.read_text("utf-8"), re.MULTILINE)
    }


def page_title(file: str) -> str:
    return re.findall("^# (.*)", (CHAPTERS / file).read_text("utf-8"), re.MULTILINE)[0]


def authors(entry: Entry) -> str:
    style, text = LastNameStyle(), plaintext.Backend()
    people = entry.persons.get("author") or entry.persons["editor"]
    names = [style.format(person, abbr=True).format().render(text) for person in people]
    return " and ".join(names) if len(names) < 3 else f"{names[0]} *et al.*"


class Target(NamedTuple):
    file: str
    fragment: str  # for links from other notebooks
    name: str


@dataclass
class Links:
    """Resolves the references of the notebook `file`, and notes which works it cites."""

    file: str
    targets: Mapping[str, Target]  # under their labels
    site: str  # its address, if that is known
    cited: set[str] = field(default_factory=set)
    footnotes: list[str] = field(default_factory=list)  # of the cell in hand

    def resolve(self, text: str) -> str:
        self.footnotes.clear()
        text = ROLE.sub(self._role, LINK.sub(self._link, text))
        pages = ", ".join(f"*{title}*" for title in dict.fromkeys(self.footnotes))
        return f"{text}\n\n† On the book’s site: {pages}." if pages else text

    def _to_site(self, page: str, label: str | None, words: str) -> str:
        if self.site:
            address = f"{self.site}chapters/{page.removesuffix('.md')}.html"
            return f"[{words or page_title(page)}]({address}{f'#{label}' if label else ''})"
        self.footnotes.append(page_title(page))
        return f"{words or page_title(page)}†"

    def _to(self, label: str, words: str) -> str:
        if words and label not in self.targets and label in site_labels():
            return self._to_site(site_labels()[label], label, words)
        file, fragment, name = self.targets.get(label, ("", "", ""))
        if not file or not (words or name):
            raise ValueError(f"{self.file} refers to {label}, which is missing or has no name")
        words = re.sub(r"%s|\{number\}", name.rpartition(" ")[2], words) or name
        return f"[{words}](#{label})" if file == self.file else f"[{words}]({file}#{fragment})"

    def _link(self, link: re.Match[str]) -> str:
        words, page, label = link.groups()
        if page.endswith(".md"):
            return self._to_site(page, label, words)
        return self._to(label, words) if label else link[0]

    def _role(self, role: re.Match[str]) -> str:
        kind, content = role.groups()
        if kind in ("cite:t", "cite:p"):
            works = [self._citation(key.strip(), kind) for key in content.split(",")]
            return ", ".join(works) if kind == "cite:t" else f"[{', '.join(works)}]"
        explicit = re.fullmatch(r"(.*?) *<(.*)>", content, re.DOTALL)
        words, label = explicit.groups() if explicit else ("", content)
        if kind in ("term", "index"):
            return words or label
        if kind in ("ref", "numref", "eq", "prf:ref"):
            return self._to(label, words)
        raise ValueError(f"the role {kind} has no form in a reader's notebook")

    def _citation(self, key: str, kind: str) -> str:
        self.cited.add(key)
        entry = bibliography().entries[key]
        who, year = authors(entry), Text.from_latex(entry.fields["year"])
        if kind == "cite:t":
            return f"{who} [[{year}](#cite-{key})]"
        return f"[{who}, {year}](#cite-{key})"

    def works_cited(self) -> str:
        style = SurnamesFirst()
        entries = style.format_entries([bibliography().entries[key] for key in sorted(self.cited)])
        lines = [f"- {anchor(f'cite-{e.key}')}{e.text.render(html.Backend())}" for e in entries]
        return "## References\n\n" + "\n".join(line.replace("\n", " ") for line in lines)

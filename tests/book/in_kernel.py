"""Every tick in the book comes from a real check, which rejects wrong versions and is all printed.

This is an IPython extension. `after_cells.py` loads it into the kernel in which nbval runs a
chapter, so that the chapter need not be run a second time.
"""

import tomllib
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits

from svmlib.engine import switch
from svmlib.verify import CheckFailed, Claim, Theorem
from tests.verify.faithful import omissions
from tests.verify.perturb import falsehoods, is_rejected, sharpenings, stages_used, survives

SURVIVORS = Path(__file__).parent / "survivors"
made = []  # claims, theorems and failures, until the cell that makes them ends
parts_of = {}  # each box, under its Markdown
too_large = []  # work that goes to the engine at once, even if that must be compiled


def noting_large_work(pays):
    def note(job, seconds=0.0):
        if seconds > switch.COMPILING:
            too_large.append(job)
        return pays(job, seconds)

    return note


def recording(create):
    def record(checked, *args, **kwargs):
        create(checked, *args, **kwargs)
        made.append(checked)

    return record


def just_checked():
    """The claims, theorems and failures since the last call, under their Markdown."""
    cards = [(checked.card(), checked) for checked in made]
    made.clear()
    parts_of.update({card.markdown: card.parts for card, _ in cards})
    return {card.markdown: checked for card, checked in cards}


def load_ipython_extension(shell):
    for kind in (Claim, Theorem, CheckFailed):
        kind.__init__ = recording(kind.__init__)
    threadpool_limits(1)  # other workers have the other cores
    switch.pays = noting_large_work(switch.pays)
    shell.chapter = Chapter(shell.user_ns)
    shell.events.register("post_run_cell", shell.chapter.note)


class Chapter:
    """A chapter's names, and what each of its cells has checked."""

    def __init__(self, names):
        self.names, self.sources, self.checks = names, [], []

    def note(self, result):
        self.sources.append(result.info.raw_cell)
        self.checks.append(just_checked())

    def test(self, name, chapter, sources, boxes):
        """Run a test, given the stored notebook's code and the Markdown and parts of its boxes."""
        assert self.sources == sources, "every cell must be run first"
        self.name, self.boxes = chapter, boxes
        getattr(self, name)()

    def again(self, source):
        """What a cell checks if it is the first to be run again, or else its error."""
        before = dict(self.names)
        made.clear()
        try:
            exec(source, self.names)
            return list(just_checked())
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        finally:
            self.names.clear()
            self.names.update(before)

    def no_fit_waits_for_the_compiler(self):
        assert not too_large, f"too large for NumPy: {set(too_large)}"

    def any_claim_can_be_run_again(self):
        changed = []
        for number, (source, first) in enumerate(zip(self.sources, self.checks, strict=True), 1):
            if first and (now := self.again(source)) != list(first):
                titles = [checked.title for checked in first.values()]
                changed.append(f"code cell {number} {titles}: {str(now)[:200]}")
        assert not changed, "a later cell rebinds a name that these use:\n" + "\n".join(changed)

    def every_perturbation_is_rejected(self):
        shown = [checked for checked in self.boxed() if not isinstance(checked, CheckFailed)]
        tried, accepted, survivors = Counter(), [], set()
        for checked in shown:
            wrong = list(falsehoods(checked)) if isinstance(checked, Claim) else []
            sharper = list(sharpenings(checked))
            assert wrong or sharper, f"nothing can be perturbed in {checked}"
            tried.update(false=len(wrong), sharper=len(sharper))
            accepted += [
                (checked.title, relation)
                for relation in wrong
                if not is_rejected(relation, checked.verdict.setting, stages_used(checked))
            ]
            survivors |= {(checked.title, s.change) for s in sharper if survives(s, checked)}
        print(f"{self.name}: {len(shown)} checks, {dict(tried)}, {len(survivors)} survivors")
        assert not accepted, f"a route does not reject {accepted}"
        listed = explained(self.name)
        assert survivors == listed, (
            f"sharpen the statement, or say in survivors/ why not: {sorted(survivors - listed)}\n"
            f"listed there, but no longer a survivor: {sorted(listed - survivors)}"
        )

    def every_box_holds_what_was_checked(self):
        missing = [f"{each.title}: {what}" for each in self.boxed() for what in omissions(each)]
        assert not missing, "\n".join(missing)

    def boxed(self):
        """The claim, theorem or failure behind each tick or cross among the stored outputs."""
        known = {markdown: checked for each in self.checks for markdown, checked in each.items()}
        assert self.boxes, "the chapter checks nothing"
        for markdown, parts in self.boxes:
            assert markdown in known, f"no check made {markdown}"
            assert parts == parts_of[markdown], f"the metadata is stale for {markdown}"
        return [known[markdown] for markdown, _ in self.boxes]


def explained(chapter):
    """The stronger statements that hold too, each listed with why the book does not make them."""
    files = SURVIVORS.glob(f"{chapter[:2]}.toml")
    tables = {
        title: t for file in files for title, t in tomllib.loads(file.read_text("utf-8")).items()
    }
    reasons = [reason for table in tables.values() for reason in table.values()]
    assert all(len(reason) > 20 for reason in reasons), "give each survivor a reason"
    return {(title, change) for title, table in tables.items() for change in table}

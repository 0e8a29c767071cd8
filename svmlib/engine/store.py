"""Where compiled code is kept between processes."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

_PACKAGE = Path(__file__).parents[1]
_BESIDE = _PACKAGE / "engine" / "__pycache__"
_PREFIX = f"svmlib-{sys.implementation.cache_tag}-"


def edition(sources: list[str]) -> str:
    """A name for some Python code, which its comments and docstrings do not change."""
    code = re.sub(r'""".*?"""|#[^\n]*', "", "\n".join(sources), flags=re.DOTALL)
    lines = filter(None, map(str.rstrip, code.splitlines()))
    return f"{crc32(str(list(lines)).encode()):08x}"


def _is_writable(path: Path) -> bool:
    there = next((part for part in (path, *path.parents) if os.path.exists(part)), path)
    return os.access(there, os.W_OK)


@cache
def folder() -> Path:
    """This edition's folder. numba alone would miss edits to what a function calls."""
    paths = [*_PACKAGE.glob("engine/*.py"), *_PACKAGE.glob("dual/*.py")]
    paths += [_PACKAGE / "kernels" / name for name in ("values.py", "distances.py")]
    name = _PREFIX + edition([path.read_text("utf-8") for path in sorted(paths)])
    own = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    places = [Path(place) for place in (os.environ.get("NUMBA_CACHE_DIR"), _BESIDE, own) if place]
    return next(filter(_is_writable, places), _BESIDE) / name


def has(job: str) -> bool:
    """Whether the engine has done this kind of work before, and so has the code for it."""
    return os.path.exists(folder() / job)


def note(job: str) -> None:
    """Record a kind of work, and remove the editions that this installation has left behind."""
    with suppress(OSError):  # a full disk costs only a compilation
        folder().mkdir(parents=True, exist_ok=True)
        (folder() / job).touch()
        for other in _BESIDE.glob(f"{_PREFIX}*"):
            if other.name != folder().name:
                shutil.rmtree(other)

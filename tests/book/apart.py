"""Run a build in a process of its own, forked from one that has made the slow imports."""

import io
import multiprocessing
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

SLOW = ["jupyter_book.cli.main", "jupyter_book.sphinx", "myst_nb.sphinx_ext", "svmlib.verify"]


class Result(NamedTuple):
    failed: bool
    stderr: str


def _reporting(function, *arguments):
    with redirect_stdout(io.StringIO()), redirect_stderr(stderr := io.StringIO()):
        try:
            function(*arguments)
        except (Exception, SystemExit):
            return Result(True, stderr.getvalue() + traceback.format_exc())
    return Result(False, stderr.getvalue())


def run_apart(function, *arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW)
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_reporting, function, *arguments).result()


def jupyter_book(*arguments):
    from jupyter_book.cli.main import main

    main([str(argument) for argument in arguments], standalone_mode=False)

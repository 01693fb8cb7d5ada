"""Exercises and hand-ins of several files, written in the test that uses them."""

import json
import textwrap

from tests.support.grading import SEED, runner_for
from worker.exercise.revision import Revision
from worker.model.source import SourceTree
from worker.service.job import Job


def exercise(harness, files=None, *, cases=({},), data=None, **settings):
    """`harness` is the body of `run`, which has NumPy and each case's `n`."""
    lines = [
        f"{key} = {json.dumps(value)}" for key, value in ({"api": 1, "title": "t", "summary": "s"} | settings).items()
    ]
    tables = (", ".join(f"{key} = {json.dumps(value)}" for key, value in case.items() if key != "n") for case in cases)
    listed = (
        f"{{ params = {{ n = {case.get('n', 0)} }}{more and ', '}{more} }}"
        for case, more in zip(cases, tables, strict=True)
    )
    body = textwrap.indent(textwrap.dedent(harness), "    ")
    own = {
        "exercise.toml": "\n".join([*lines, f"cases = [{', '.join(listed)}]"]),
        "harness.py": f"import numpy as np\ndef run(trial, n):\n{body}",
        "statement.md": "",
    }
    return Revision(
        slug="test", files=own | (files or {}), binary={f"data/{name}": each for name, each in (data or {}).items()}
    )


def graded(revision, files, environment=None, **options):
    """A lone text stands for the exercise's first file."""
    files = {revision.settings.first_file: files} if isinstance(files, str) else files
    sources = SourceTree(files={name: text.encode() for name, text in files.items()})
    return runner_for(environment).grade(Job(sources=sources, revision=revision, seed=SEED), **options)


def errors(report):
    return [(each.code, each.file, each.line) for each in report.findings if each.severity == "error"]

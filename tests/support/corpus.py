"""The model-labelled submissions in tests/corpus. Its README gives the format."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from worker.exercise.revision import find
from worker.model.findings import Code, Severity

FOLDER = Path(__file__).parents[1] / "corpus"


@dataclass(frozen=True)
class Sample:
    path: Path

    def __str__(self):
        return f"{self.exercise}/{self.path.stem}"

    @property
    def exercise(self):
        return self.path.parent.name

    @property
    def has_host_code(self):
        return _has_host_code(self.exercise)

    @property
    def source(self):
        """Without the labels, but with every line where it was."""
        return "\n".join(line.partition("//!")[0].rstrip() for line in self._lines())

    @property
    def verdict(self):
        return self._label("verdict")

    @property
    def codes(self):
        """Any one of these is right. There are none for a clean file."""
        return {Code(code) for code in self._label("finding").split(" or ") if code}

    @property
    def marked(self):
        return self._lines_with(r"//! here\s*$")

    @property
    def spare_barriers(self):
        return self._lines_with("//! spare:")

    def check(self, report):
        found = accusations(report)
        told = [(finding.code.value, finding.line, finding.message) for finding in report.findings]
        assert report.verdict == self.verdict, told
        if score := self._label("score"):
            assert report.score == float(score), [line.detail for line in report.rubric]
        if self.verdict == "passed":
            assert {finding.code for finding in found} <= self.codes, told
        if self.codes:
            root = found[0] if found else None
            assert root, told
            assert root.code in self.codes or self._label("must") == "root", told
            named = {line for f in found if f.code in self.codes for line in (f.line, *f.related_lines[:2])}
            assert not self.marked or named & self.marked, told
            roots = [f for f in found if f.severity is Severity.ERROR and f.caused_by is None]
            if must := self._label("must"):
                assert any(f.code in self.codes for f in roots), told
            if must == "alone":
                assert len(roots) == 1, told
                assert not self.marked or roots[0].line in self.marked, told
            words = " ".join(f"{f.title} {f.message} {f.hint}" for f in found if f.code in self.codes)
            assert self._label("says") in words, words
            assert not self._label("never") or self._label("never") not in words, words

    def _lines(self):
        return self.path.read_text(encoding="utf-8").split("\n")

    def _lines_with(self, pattern):
        return {number for number, line in enumerate(self._lines(), 1) if re.search(pattern, line)}

    def _label(self, name):
        prefix = f"//! {name}:"
        return next((line.removeprefix(prefix).strip() for line in self._lines() if line.startswith(prefix)), "")


@cache
def _has_host_code(exercise):
    return find(exercise).settings.has_host_code


def samples():
    return [Sample(path) for path in sorted(FOLDER.glob("*/*.cu"))]


def accusations(report):
    return [f for f in report.findings if f.severity is not Severity.NOTE and f.code is not Code.COMPILER_WARNING]

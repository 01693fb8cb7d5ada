"""`warpgrade run` as a user's shell would start it, and the model-labelled programs in tests/programs."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "programs"


def run(folder, *words, stdin=""):
    command = [sys.executable, "-m", "grader.cli", "run", *words]
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    return done


def report_on(folder, source, *words):
    """For a program of one file, `main.cu`."""
    (folder / "main.cu").write_text(source)
    return json.loads(run(folder, "--json", "main.cu", *words).stdout)


def accusations(report):
    return [each for each in report["findings"] if each["severity"] != "note" and each["code"] != "compiler-warning"]


@dataclass(frozen=True)
class Program:
    path: Path

    def __str__(self):
        return self.path.stem

    @property
    def is_correct(self):
        return self._label("verdict") == "passed"

    @property
    def build_words(self):
        sources = [name for name in self._texts() if name.endswith((".cu", ".cpp", ".c"))]
        return [*self._label("flags").split(), *sources]

    @property
    def words(self):
        return [*self.build_words, "--", *self._label("args").split()]

    def save(self, folder):
        """Without the labels."""
        for name, text in self._texts().items():
            Path(folder, name).write_text(re.sub(r"[ \t]*//!.*", "", text))

    def report(self, folder, *options):
        self.save(folder)
        return json.loads(run(folder, "--json", *options, *self.words).stdout)

    def check(self, report):
        found = accusations(report)
        assert report["verdict"] == self._label("verdict"), report
        if self.is_correct:
            assert not found
            assert report["stdout"] == self.path.with_suffix(".out").read_text()
            return
        lines = ((name, *line) for name, text in self._texts().items() for line in enumerate(text.split("\n"), 1))
        marked = {(name, number) for name, number, line in lines if line.endswith("//! here")}
        assert marked & {
            (each["file"], each["line"]) for each in found if each["code"] in self._label("finding").split()
        }

    def _texts(self):
        return {
            file.name: file.read_text() for file in (sorted(self.path.iterdir()) if self.path.is_dir() else [self.path])
        }

    def _label(self, name):
        return "".join(re.findall(rf"^//! {name}: (.*)$", "\n".join(self._texts().values()), re.M))


def programs():
    return [Program(path) for path in sorted(FOLDER.iterdir()) if path.is_dir() or path.suffix == ".cu"]

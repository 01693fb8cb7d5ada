"""What the scripts of a Gradescope zip call, as `python -m grader.cli.autograder`. It is no command for users."""

import sys
from pathlib import Path

import click

from grader.cli import feedback, files
from grader.gradescope.grading import Autograder
from grader.handins.files import HandIn
from worker.model.errors import WarpgradeError
from worker.model.report import Report


def render(report: Report, handin: HandIn) -> str:
    return click.unstyle(feedback.render(report, files.listed(handin.label or "your submission", handin)))


def main(action: str, folder: str, home: str) -> None:
    autograder = Autograder(Path(folder), Path(home), render)
    try:
        {"set-up": autograder.set_up, "run": autograder.run}[action]()
    except WarpgradeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])

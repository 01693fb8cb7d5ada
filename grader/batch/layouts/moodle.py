"""Moodle: `Full Name_n_assignsubmission_file`, as a folder or as the start of each file's name."""

import re

from grader.batch.layouts.model import Claim, Student, Top

_NAME = re.compile(r"(?P<name>.+?)_(?P<participant>\d+)_assignsubmission_")


def claims(top: Top) -> dict[str, Claim]:
    return {
        name: Claim((Student(match["name"], match["participant"]),)) for name in top if (match := _NAME.match(name))
    }

"""Canvas: one flat folder of `name_[LATE_]userid_attachmentid_file`."""

import re
from pathlib import PurePosixPath

from grader.batch.layouts.model import Claim, Student, Top

# An answer typed into Canvas, or a link, has no attachment.
_NAME = re.compile(
    r"(?P<name>.+?)_(?P<late>late_)?(?P<user>\d+)_(?:(?P<attachment>\d+)_.+|(?:text|link)\.html)", re.I | re.S
)


def claims(top: Top) -> dict[str, Claim]:
    found = {name: match for name in top if (match := _NAME.fullmatch(name))}
    loose = {name: match for name, match in found.items() if top[name].is_loose}
    uploads = {(match["attachment"], PurePosixPath(name).stem) for name, match in loose.items() if match["attachment"]}
    # Names such as `lab_1_2_ann.cu` and `lab_1_2_bob.cu` fit too, but Canvas gives each upload its own number.
    if not loose or (len(uploads) > 1 and len({number for number, _ in uploads}) == 1):
        return {}
    return {
        name: Claim((Student(match["name"], match["user"]),), late=bool(match["late"])) for name, match in found.items()
    }

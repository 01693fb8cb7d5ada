"""Gradescope's roster and download: `submission_ID` folders, and a YAML file that says whose each is."""

import re

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from grader.errors import Refused
from grader.lms.files import Claim, File, Folder, Submitter, Unreadable
from grader.lms.formats import Lms, RosterFormat

MAX_METADATA_BYTES = 64 * 2**20
_METADATA = "submission_metadata.yml"
# Some exports end the YAML document between submissions, and start no new one.
_DOCUMENT_END = re.compile(rb"^\.\.\.[ \t]*\r?$", re.MULTILINE)


class _Person(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str | None = Field(None, alias=":name")
    sid: str | None = Field(None, alias=":sid")
    email: str | None = Field(None, alias=":email")


class _Submission(BaseModel):
    submitters: list[_Person] = Field(alias=":submitters", max_length=100)


def claims(entries: Folder) -> dict[str, Claim]:
    if _METADATA not in entries:
        return {}
    found = {_METADATA: Claim(())}
    for folder, submission in _submissions(entries[_METADATA].files[0]).items():
        students = (
            Submitter(
                each.name or each.email or folder, each.sid or "", each.email or "", f"{folder}/{n}", "student_id"
            )
            for n, each in enumerate(submission.submitters)
        )
        found[folder] = Claim(tuple(students) or (Submitter(folder),), team=folder * (len(submission.submitters) > 1))
    return found


def _submissions(file: File) -> dict[str, _Submission]:
    try:
        data = file.read(MAX_METADATA_BYTES + 1)
        if len(data) <= MAX_METADATA_BYTES:
            documents = list(filter(None, yaml.safe_load_all(_DOCUMENT_END.sub(b"", data)))) or [None]
            parts = TypeAdapter(list[dict[str, _Submission]]).validate_python(documents)
            return {folder: submission for part in parts for folder, submission in part.items()}
        cause = f"over the limit of {MAX_METADATA_BYTES >> 20} MiB"
    except Unreadable as error:
        cause = str(error)
    except ValidationError:
        cause = "it does not list the :submitters of each submission"
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"not plain YAML at line {mark.line + 1}" if mark else "not plain YAML"
    raise Refused(
        f"Gradescope's {_METADATA} cannot be used ({cause}). Export the submissions again, "
        "or give --layout plain to name each student by folder."
    )


LMS = Lms("Gradescope", RosterFormat(("SID", "Email")), claims=claims)

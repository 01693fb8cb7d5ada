"""Whether a time that was taken under one revision of an exercise holds under another."""

from worker.exercise.revision import SETTINGS_FILE, Revision

_NEVER_RUN = (SETTINGS_FILE, "statement.md", "starter.cu", "starter/", "mistakes/")
_NOT_ABOUT_TIME = {"title", "summary", "order", "cases", "rubric", "mistakes"}


def is_timed_alike(one: Revision, other: Revision) -> bool:
    """They may differ in words, in other cases, and in what a ratio earns."""
    return _timed(one) == _timed(other)


def _timed(revision: Revision) -> tuple[object, ...]:
    settings, files = revision.settings, revision.files | revision.binary
    return (
        {name: contents for name, contents in files.items() if not name.startswith(_NEVER_RUN)},
        settings.model_dump(exclude=_NOT_ABOUT_TIME),
        [(line.name, settings.case_with(line.case)) for line in settings.rubric.speed],
    )

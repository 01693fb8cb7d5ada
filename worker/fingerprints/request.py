"""What the confined process is given, as a file in its folder."""

from worker.model.value import Value

REQUEST, ANSWER = "request.json", "answer.json"


class FingerprintRequest(Value):
    text: str
    """The files, joined and preprocessed."""
    files: dict[str, int]
    """How many lines each has."""
    ptx: str | None = None
    provided: tuple[str, ...] = ()
    """The exercise's files, which the PTX may have lines of too."""
    entries: frozenset[str] = frozenset()
    """The names that the exercise's own code may call."""
    is_base: bool = False

"""Canvas's way with names, which its rosters and its gradebooks share."""

POINTS_POSSIBLE = "Points Possible"


def natural_name(listed: str) -> str:
    """`Lovelace, Ada` is Ada Lovelace."""
    last, _, first = listed.partition(",")
    return f"{first.strip()} {last.strip()}".strip()


def listed_name(name: str) -> str:
    """A form that `natural_name` turns back into the name. Which words are the surname is unknown, so none moves."""
    return f", {name}" if "," in name or is_test_student(name) else name


def is_test_student(listed: str) -> bool:
    return listed.casefold() in ("student, test", "test student")

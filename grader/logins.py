"""The rule for a valid login, which accounts and roster files share."""

import re

_LOGIN = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,127}")
_FROM_LMS = re.compile(r"[^@+]+\+[0-9a-f]{4}")
RULE = "Use up to 128 ASCII letters, digits and . _ @ + -, starting with a letter or a digit."


def canonical(login: str) -> str | None:
    """The login as it is stored, or None where the text cannot be one."""
    name = login.strip().lower()
    return name if _LOGIN.fullmatch(name) else None


def is_from_lms(login: str) -> bool:
    """Whether it has the form of those that a launch makes, such as `ann+3f9a`."""
    return bool(_FROM_LMS.fullmatch(login))

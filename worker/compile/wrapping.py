"""What notebooks, chats and editors leave round source code."""

import re

_WRAPPING = re.compile(
    r"""
      \A\s*%%(?:writefile|file|cuda|cu)\b.*                                 # A notebook's cell magic
    | ^[ \t]*```[\w+]*[ \t]*$                                               # A Markdown fence
    | ^[ \t]*\#[ \t]*(?:line[ \t]+)?\d+(?:[ \t]+"[^"\n]*"[ \t\d]*)?[ \t]*$  # It would renumber the student's lines
    | \x1a(?=\s*\Z)                                                         # The end-of-file mark of DOS
    """,
    re.M | re.X,
)


def unwrapped(source: str) -> str:
    """Every line stays where it was."""
    return _WRAPPING.sub(lambda match: "\n" * match[0].count("\n"), source)

"""Whether a file or folder is named after a person, a piece of work or a part of the class.

`ann/` with `kernel.cu` and `old.cu`, and `lab/` with `ann.cu` and `bo.cu`, differ in nothing else.
"""

import re
from collections.abc import Iterable

from grader.lms.files import Folder, source_text

# None of these is a common name or login.
_WORK = """
    answer answers assignment attempt backup baseline bench benchmark build code common copy cpu cuda device doc docs
    draft driver ex example exercise final fixed global gpu handout helper helpers homework host hw include index
    instructions kernel kernels lab lib main my naive new notes old optimised optimized orig original output part
    problem program project question ref reference report results rubric sample shared skeleton slides solution solve
    source spec src starter task template test tests tiled tmp util utils v version writeup
"""
_SECTION = re.compile(
    r"(?i:\b(?:submissions|students|uploads|hand.?ins|downloads?|class|late)\b|\b(?:section|tutorial|recitation)s?)"
    r"|\b(?:(?i:sec)(?![^\W\d])|[Ss]ec(?=[A-Z]\b))"
)


class Coursework:
    """Holds the names made only of the usual words for coursework, and of those in the exercise's own names."""

    def __init__(self, exercise: str = "", entry: str = "", files: Iterable[str] = ()) -> None:
        self.titles = {words(exercise), words(entry)}
        self._words = {*_WORK.split(), *words(exercise), *words(entry)}
        self._words.update(word for name in files for word in words(stem(name)))
        # A declaration or a call reaches a semicolon before any brace.
        self._definition = re.compile(rf"\b{re.escape(entry)}\s*\((?![^;{{]{{0,1000}};)")

    def __contains__(self, name: str) -> bool:
        # A long number may be a student's.
        return bool(found := words(name)) and self._words.issuperset(found) and not re.search(r"\d{3}", name)

    def is_section(self, name: str) -> bool:
        """`cs101 Section B` is. `tutorial3_ann` has a word that may be a person's."""
        rest, found = _SECTION.subn(" ", name.replace("_", " "))
        others = (word for word in re.findall(r"\w+", rest) if len(word) > 1 and word.isalpha())
        return found > 0 and all(word in self for word in others)

    def answers(self, entries: Folder) -> list[str]:
        """The entries with a file that defines the exercise's entry. Where none has, all that hold source."""
        sources = [name for name, item in entries.items() if item.holds_source]
        defining = (n for n in sources if any(self._definition.search(source_text(f)) for f in entries[n].files))
        return (list(defining) or sources) if len(sources) > 1 else sources


def words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def stem(file_name: str) -> str:
    return re.sub(r"(\.cu|\.tar)?\.[^.]*$", "", file_name, flags=re.IGNORECASE)

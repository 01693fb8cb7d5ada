"""The files in an exercise's editor."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from worker.exercise.revision import Revision


@dataclass(frozen=True)
class Code:
    text: str
    """Of the first file. It has no name of its own, since the exercise may give it another."""
    others: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Mapping[str, str], revision: Revision) -> Self:
        """From a hand-in's files, or the starter's."""
        first = first_name(revision) if first_name(revision) in texts else next(iter(texts))
        return cls(texts[first], {name: text for name, text in texts.items() if name != first})

    @classmethod
    def starter(cls, revision: Revision) -> Self:
        return cls.of(revision.starter_files, revision)

    def named(self, revision: Revision) -> dict[str, str]:
        return {first_name(revision): self.text} | {n: t for n, t in self.others.items() if n != first_name(revision)}

    @property
    def joined(self) -> str:
        return "\n".join([self.text, *self.others.values()])

    @property
    def stored_others(self) -> str | None:
        return json.dumps(self.others, sort_keys=True) if self.others else None

    @property
    def version(self) -> str:
        return hashlib.sha256((self.text + (self.stored_others or "")).encode()).hexdigest()


def first_name(revision: Revision) -> str:
    return next(iter(revision.starter_files))

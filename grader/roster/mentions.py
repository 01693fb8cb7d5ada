"""Finding one person's name, login, email and ids in what staff and classmates have typed."""

import re
import unicodedata
from collections.abc import Iterable

from grader.accounts.models import User
from grader.user_text import ERASED

_LETTER = "[0-9A-Za-z\u00c0-\u024f\u0300-\u052f\u1e00-\u1fff]"
"""Of the scripts that put spaces between words. A Chinese name has none around it."""
_LEAST_DIGITS = 5
"""A shorter number is more likely a grade or a line than an id."""

_NAMES_THAT_ARE_WORDS = """
    an art bill block brown case chase day do drew early field ford frank go good grace grant gray green guy hall he
    hill hope im king lane law long low man mark marks max may me miles min more my no page park pass price read ray
    rich rose short small so soon still strong sum sun to way west white will win wise young
"""
_BEFORE_A_PERSON = re.compile(r"(?:@|\b(?:copied from|worked with|helped by|thanks to|told|login):? )$", re.I)
_AFTER_A_PERSON = re.compile(r" (?:said|says|told|asked|found|wrote|gave|sent|helped|copied|showed|reported)\b")


class Mentions:
    """A first or last name alone counts too, where it is capitalised and nobody else has it.

    An ordinary word, such as the login `max` or the name Will, counts only where the sentence uses it for a person.
    """

    def __init__(self, person: User, others: Iterable[User], ordinary_words: Iterable[str]) -> None:
        whole, parts = _whole(person), _parts(person)
        others_whole: set[str] = set()
        for other in others:
            others_whole |= _whole(other)
            parts -= _parts(other)
        self._ordinary = {*map(_key, ordinary_words), *_NAMES_THAT_ARE_WORDS.split()}
        self._whole = whole
        self._parts = parts - others_whole
        ours = self._whole | self._parts
        # The login `ann` is no mention within `ann.lee`. The longest match wins, and another's is left alone.
        longer = {term for term in others_whole if any(own in term for own in ours)}
        terms = sorted(ours | longer, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern, terms)) or "(?!)", re.IGNORECASE)

    def removed_from(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        found, key = match[0], _key(match[0])
        before, after = match.string[max(0, match.start() - 20) : match.start()], match.string[match.end() :][:20]
        is_ours = key in self._whole or (key in self._parts and not found[0].islower())
        if key.isalpha() and key.isascii() and re.match(r"[(\[]|<<<|->", after):
            return found  # A call or an index.
        if self._ordinary.issuperset(key.split()) and not _is_used_as_a_name(found, before, after):
            return found
        return ERASED if is_ours else found


def _is_used_as_a_name(found: str, before: str, after: str) -> bool:
    if _BEFORE_A_PERSON.search(before):
        return True
    if len(words := found.replace(",", " ").split()) > 1:
        return not any(word.islower() for word in words)
    if re.search(r"\b(?:the|an?|each|every|this|that|your) $", before, re.I) or re.match(r" \d", after):
        return False  # "the Block", "Lane 3"
    is_mid_sentence = before.endswith(" ") and before.rstrip(" ,")[-1:].isalnum()
    is_possessive = after.startswith(("'s", "\u2019s"))
    return bool(_AFTER_A_PERSON.match(after)) or (found.istitle() and (is_mid_sentence or is_possessive))


def _key(text: str) -> str:
    return " ".join(text.replace(",", " ").replace("İ", "i").lower().split())


def _spellings(terms: Iterable[str]) -> set[str]:
    """Composed, decomposed, and as typed without accents."""
    found = set()
    for term in terms:
        apart = unicodedata.normalize("NFD", term)
        plain = re.sub("[\u0300-\u036f]", "", apart)
        found |= {_key(each) for each in (unicodedata.normalize("NFC", term), apart, plain)}
    return {term for term in found if len(term) >= (_LEAST_DIGITS if term.isdigit() else 2)}


def _whole(user: User) -> set[str]:
    words = user.name.replace(",", " ").split()
    turned = " ".join(words[-1:] + words[:-1])
    ids = (user.login, user.email, user.student_id, user.canvas_id, user.canvas_login)
    return _spellings((user.name, turned, user.canvas_name, *ids))


def _parts(user: User) -> set[str]:
    return _spellings(word for word in user.name.replace(",", " ").split() if not word.endswith("."))


def _pattern(term: str) -> str:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, term[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, term[-1]) else ""
    return before + r"[\s,]+".join(map(re.escape, term.split())) + after

"""Which account a roster's row describes, and when that is too doubtful to act on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from grader import logins
from grader.accounts.models import User
from grader.lms.person import Person

_IDENTIFIERS = ("login", "canvas_id", "student_id", "email")


class Directory:
    """The course's accounts, by each thing that a row may say of them."""

    def __init__(self, users: Iterable[User]) -> None:
        self._users: dict[tuple[str, str], list[User]] = defaultdict(list)
        for user in users:
            for key in _IDENTIFIERS:
                self._users[key, getattr(user, key).lower()].append(user)
            for word in _words(user.name):
                self._users["word", word].append(user)
            self._users["mailbox", _mailbox(user.email)].append(user)

    def identified(self, person: Person) -> list[User]:
        """Everyone with whom the row shares an identifier."""
        return self._find([*((key, getattr(person, key)) for key in _IDENTIFIERS), ("login", person.email)])

    def resembling(self, person: Person) -> list[User]:
        """Everyone with the row's name, middle names aside, or where one's login starts the other's email."""
        named = [user for user in self.sharing_a_name(person) if has_much_the_same_name(person, user)]
        by_address = self._find([("login", _mailbox(person.email or "")), ("mailbox", person.login)])
        return list(dict.fromkeys(named + by_address))

    def sharing_a_name(self, person: Person) -> list[User]:
        """Everyone with one word of the row's name, as Bob Chan has of Robert Chan's."""
        return self._find(("word", word) for word in _words(person.name))

    def _find(self, clues: Iterable[tuple[str, str | None]]) -> list[User]:
        found = (user for key, value in clues if value for user in self._users.get((key, value.lower()), ()))
        return list(dict.fromkeys(found))


def is_someone_else(person: Person, user: User) -> bool:
    """For a row that shares an identifier. Taken at its word, a reused one would hand over the grades."""
    if user.login in (person.login, person.email) or _has_same_name(person, user):
        return False
    if person.canvas_id and person.canvas_id == user.canvas_id:
        return _differ(person.student_id, user.student_id)
    if person.email and person.email == user.email:
        # A user of the LMS may have typed in someone else's email, to be given that person's login.
        if logins.is_from_lms(user.login) and not (person.student_id and person.student_id == user.student_id):
            return not has_much_the_same_name(person, user)
        return _differ(person.student_id, user.student_id) and _differ(person.name, user.name)
    # A student ID alone may be a mere row number.
    return can_tell_apart(person, user)


def is_same_person(person: Person, user: User) -> bool:
    """For a row that shares no identifier, as Canvas gives no emails and Moodle no logins. Two things must agree."""
    agrees = user.login == _mailbox(person.email or "") or person.login == _mailbox(user.email)
    differs = can_tell_apart(person, user) or _differ(person.student_id, user.student_id)
    return agrees and has_much_the_same_name(person, user) and not differs


def can_tell_apart(person: Person, user: User) -> bool:
    """Both have an identifier of one kind, and it differs. Two systems may number one student differently."""
    own_login = "" if user.login == user.email else user.login
    pairs = ((person.login, own_login), (person.email, user.email), (person.canvas_id, user.canvas_id))
    return any(_differ(*pair) for pair in pairs)


def garbled(person: Person, user: User, *, is_guessed: bool) -> Iterator[tuple[str, str]]:
    """Each stored text with the row's, where an encoding has replaced its accented letters. Excel writes `?` or `_`."""
    for stored, given in ((user.name, person.name or ""), (user.section, person.section or "")):
        is_lost = any(not letter.isascii() and letter not in given for letter in stored)
        if is_lost and ({"?", "_"} & ({*given} - {*stored}) or (is_guessed and not given.isascii())):
            yield stored, given


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.lower() != other.lower())


def _has_same_name(person: Person, user: User) -> bool:
    return bool(words := _words(user.name)) and words == _words(person.name)


def has_much_the_same_name(person: Person, user: User) -> bool:
    fewer, more = sorted((set(_words(person.name)), set(_words(user.name))), key=len)
    return _has_same_name(person, user) or (len(fewer) > 1 and fewer < more)


@lru_cache(maxsize=2**16)
def _words(name: str | None) -> tuple[str, ...]:
    """Sorted, and without accents, punctuation or letter case."""
    apart = unicodedata.normalize("NFKD", (name or "").casefold())
    return tuple(sorted(re.findall(r"\w+", "".join(each for each in apart if not unicodedata.combining(each)))))


def _mailbox(email: str) -> str:
    return email.partition("@")[0]

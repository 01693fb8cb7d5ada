from datetime import timedelta

import pytest
from sqlalchemy import select

from grader import demo
from grader.accounts import passwords, people, tokens
from grader.accounts.models import Role
from grader.errors import NotFound, Refused
from grader.storage.columns import Base
from tests.support.builders import NOON, PASSWORD, account_of, link, person, set_password


def signs_in(course, login, password):
    with course.database.reading() as session:
        return passwords.check(session, login, password)


def use(course, secret, now=NOON):
    with course.database.writing() as session:
        return passwords.use_link(session, secret, passwords.hashed(PASSWORD), now)


def test_a_link_works_once(course, ann):
    secret = link(course, ann)
    assert use(course, secret).login == "ann"
    assert signs_in(course, " Ann ", PASSWORD).login == "ann"
    with pytest.raises(NotFound):
        use(course, secret)


def test_a_link_ends_when_it_expires_or_is_replaced(course, ann):
    old, new = link(course, ann), link(course, ann)
    for secret, now in ((old, NOON), (new, NOON + passwords.LINK_LIFE)):
        with pytest.raises(NotFound):
            use(course, secret, now)
    assert use(course, new, NOON + passwords.LINK_LIFE - timedelta(seconds=1)).login == "ann"


def test_nothing_signs_in_before_a_password_is_set(course, ann):
    assert [signs_in(course, login, "") for login in ("ann", "nobody", "a\0", "")] == [None] * 4


def test_no_secret_is_stored_as_given(course, ann, monkeypatch):
    monkeypatch.undo()  # The real cost of hashing.
    set_password(course, ann, PASSWORD)
    secret = link(course, ann)
    with course.database.writing() as session:
        token = tokens.issue(session, ann, NOON)
    with course.database.reading() as session:
        everything = str([session.execute(select(table)).all() for table in Base.metadata.tables.values()])
    assert "$argon2id$v=19$m=65536,t=3," in everything
    assert [given for given in (PASSWORD, secret, token) if given in everything] == []


@pytest.mark.parametrize("login", ["", "two words", "-flag", "é", "a\0", "x" * 129, "ANN"])
def test_a_bad_or_taken_login_is_refused(course, ann, login):
    with pytest.raises(Refused, match=r"cannot be a login|already has an account"):
        person(course, login)


def test_every_demo_start_gives_passwords_that_work_and_ends_the_last(course):
    first, second = demo.prepare(course.database, NOON), demo.prepare(course.database, NOON)
    assert [account_of(course, signs_in(course, each.login, each.password).login).role for each in second] == list(Role)
    assert signs_in(course, first[0].login, first[0].password) is None


def test_the_demo_leaves_real_accounts_alone(course):
    set_password(course, person(course, "instructor", Role.STUDENT))
    demo.prepare(course.database, NOON)
    with course.database.reading() as session:
        adopted = people.find(session, "ta")
    set_password(course, adopted)
    assert [each.login for each in demo.prepare(course.database, NOON) if each.password] == ["student"]
    assert account_of(course, signs_in(course, "instructor", PASSWORD).login).role is Role.STUDENT
    assert signs_in(course, "ta", PASSWORD).login == "ta"

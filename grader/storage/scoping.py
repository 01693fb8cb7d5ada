"""Sessions that see one course. They add its condition to every ORM statement, and its id to every new row.

Text is not covered, nor is a subquery that names no model among its columns or in `select_from`, such as
`exists().where(a & b)`. Tie that one to a row of the outer query.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Engine, FromClause, Select, event
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from grader.storage.columns import COURSE_ID, InCourse

ALL_COURSES = {"all_courses": True}
"""The execution options of a statement that looks past its session's course."""


def session_of(engine: Engine, course_id: int | None) -> Session:
    return Session(engine, expire_on_commit=False, info={COURSE_ID: course_id})


def course_id_of(session: Session) -> int | None:
    """None for a session of the installation."""
    found: int | None = session.info.get(COURSE_ID)
    return found


@contextmanager
def in_course(session: Session, course_id: int) -> Iterator[None]:
    """Scope a session for a while, within its transaction. It flushes, so it cannot be used during a flush."""
    outer = course_id_of(session)
    session.flush()
    connection = session.connection()
    session.info[COURSE_ID] = course_id
    connection.execution_options(**{COURSE_ID: course_id})
    try:
        yield
        session.flush()
    finally:
        session.info[COURSE_ID] = outer
        connection.execution_options(**{COURSE_ID: outer})


class _Broad(FunctionElement[bool]):
    """A condition that many rows meet.

    SQLite has no statistics, and would take the index of `course_id` to be as narrow as a student's.
    """

    inherit_cache = True


@compiles(_Broad)
def _plainly(element: _Broad, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


@compiles(_Broad, "sqlite")
def _with_a_hint(element: _Broad, compiler: SQLCompiler, **options: Any) -> str:
    return f"likelihood({compiler.process(element.clauses, **options)}, 0.05)"


def is_of_course(table: FromClause, course_id: int | None) -> ColumnElement[bool]:
    """The condition for a bare table."""
    return _Broad(table.c[COURSE_ID] == course_id)


@event.listens_for(Session, "do_orm_execute")
def _add_the_course(state: ORMExecuteState) -> None:
    course_id = course_id_of(state.session)
    # A relationship or a deferred column is reached from a row that the session may see.
    if course_id is None or state.is_column_load or state.is_relationship_load:
        return
    if state.execution_options.get("all_courses"):
        return

    def is_in_course(model: type[InCourse]) -> ColumnElement[bool]:
        return _Broad(model.course_id == course_id)

    criteria = with_loader_criteria(InCourse, is_in_course, include_aliases=True, propagate_to_loaders=False)
    statement = state.statement.options(criteria)
    # SQLAlchemy takes `select(func.count()).where(a & b)` for a statement on bare tables, and ignores the option.
    if isinstance(statement, Select) and not state.is_orm_statement:
        tables = [each for each in statement.get_final_froms() if COURSE_ID in each.c]
        statement = statement.where(*(is_of_course(each, course_id) for each in tables))
    state.statement = statement

"""An archived course's work, grades, rules and exercises do not change. Its connections refuse such a statement.

People may still be added, removed and erased, and what was queued is still graded, through the installation's sessions.
"""

from sqlalchemy import Connection, Engine, TableClause, UpdateBase, event
from sqlalchemy.orm import Session

from grader.errors import Forbidden

ARCHIVED = "This course is archived: it can be read, but takes no more work or changes."
IS_ARCHIVED = "is_archived"
"""The execution option of such a connection."""
KEPT = frozenset(
    {"course_rules", "exercises", "revisions", "extensions", "overrides", "regrades", "regrade_items"}
    | {"drafts", "draft_documents", "submissions", "submission_files", "authors", "runs", "programs", "program_runs"}
    | {"marks", "marking_claims", "deductions", "comments", "appeals", "teams", "team_members", "team_invitations"}
)


def is_archived(session: Session) -> bool:
    return bool(session.connection().get_execution_options().get(IS_ARCHIVED))


def allow_changes(session: Session) -> None:
    """Until the transaction ends. It is for erasing or renaming a person."""
    session.connection().execution_options(**{IS_ARCHIVED: False})


@event.listens_for(Engine, "before_execute")
def _refuse_changes(connection: Connection, statement: object, *_: object) -> None:
    if isinstance(statement, UpdateBase) and connection.get_execution_options().get(IS_ARCHIVED):
        table = statement.table
        if isinstance(table, TableClause) and table.name in KEPT:
            raise Forbidden(ARCHIVED)

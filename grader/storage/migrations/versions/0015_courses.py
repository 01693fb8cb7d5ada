"""Courses, and accounts apart from a person's row in each. What the database holds becomes the first course."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "0015"
down_revision = "0014"

_IN_COURSE = (
    "users revisions exercises drafts draft_documents extensions overrides submissions submission_files runs appeals "
    "comments marks marking_claims deductions leaderboard_names regrades regrade_items audit programs program_runs"
)
_WITH_A_REVISION = ("exercises", "runs", "regrades")


def upgrade() -> None:
    _courses()
    for name in _IN_COURSE.split():
        _add_course_id(name)
    _accounts()
    _revisions()
    with _altering("leaderboard_names") as names:
        names.drop_constraint("uq_leaderboard_names_folded", type_="unique")
        names.create_unique_constraint("uq_leaderboard_names_course_id_folded", ["course_id", "folded"])
    op.drop_index("ix_runs_results", "runs")
    results = ["submission_id", "verdict", "score", "max_score", "untimed", "markable", "course_id"]
    op.create_index("ix_runs_results", "runs", results)


def _courses() -> None:
    op.create_table(
        "courses",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("slug", sa.String(64), nullable=False, unique=True),
        sa.Column("title", sa.String(100), nullable=False),
        sa.Column("archived_at", sa.DateTime(timezone=True)),
        sqlite_autoincrement=True,
    )
    op.execute("INSERT INTO courses (slug, title) VALUES ('main', 'Main course')")
    op.create_table(
        "course_rules",
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), primary_key=True, index=True),
        sa.Column("rules", sa.Text, nullable=False),
    )
    op.execute("INSERT INTO course_rules (course_id, rules) SELECT 1, rules FROM course")
    op.drop_table("course")


def _add_course_id(table: str) -> None:
    """SQLite keeps the default, since it would copy the whole table to drop one. The models always give a value."""
    column = f"course_id INTEGER NOT NULL DEFAULT 1 CONSTRAINT fk_{table}_course_id REFERENCES courses (id)"
    op.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    if not _is_sqlite():
        op.alter_column(table, "course_id", server_default=None)
    op.create_index(f"ix_{table}_course_id", table, ["course_id"])


def _accounts() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("login", sa.String(128), nullable=False, unique=True),
        sa.Column("password_hash", sa.Text),
        sa.Column("session_key", sa.String(32), nullable=False),
        sa.Column("demo", sa.Boolean, nullable=False),
        sa.Column("is_administrator", sa.Boolean, nullable=False),
        sa.Column("used_staff_link", sa.Boolean, nullable=False, server_default=sa.false()),
        sqlite_autoincrement=True,
    )
    moved = "id, login, password_hash, session_key, demo"
    op.execute(f"INSERT INTO accounts ({moved}, is_administrator) SELECT {moved}, 1 = 0 FROM users")
    if not _is_sqlite():
        op.execute("SELECT setval(pg_get_serial_sequence('accounts', 'id'), max(id)) FROM accounts")
    with _altering("users") as users:
        for name in ("password_hash", "session_key", "demo"):
            users.drop_column(name)
        users.drop_constraint("uq_users_login", type_="unique")
        users.create_unique_constraint("uq_users_login_course_id", ["login", "course_id"])
        users.create_foreign_key("fk_users_login", "accounts", ["login"], ["login"], onupdate="CASCADE")
    op.drop_index("ix_browser_sessions_user_id", "browser_sessions")
    for name in ("browser_sessions", "password_links", "api_tokens", "identities"):
        op.alter_column(name, "user_id", new_column_name="account_id")
        with _altering(name) as table:
            table.drop_constraint(f"fk_{name}_user_id", type_="foreignkey")
            table.create_foreign_key(f"fk_{name}_account_id", "accounts", ["account_id"], ["id"], ondelete="CASCADE")
    op.create_index("ix_browser_sessions_account_id", "browser_sessions", ["account_id"])
    op.add_column("password_links", sa.Column("by_staff", sa.Boolean, nullable=False, server_default=sa.true()))


def _revisions() -> None:
    """Each course has its own, so the course becomes a part of the key."""
    if not _is_sqlite():  # PostgreSQL will not drop a key that others point at.
        for name in _WITH_A_REVISION:
            op.drop_constraint(f"fk_{name}_revision_hash", name, type_="foreignkey")
    with _altering("revisions") as revisions:
        revisions.drop_constraint("pk_revisions", type_="primary")
        revisions.create_primary_key("pk_revisions", ["hash", "course_id"])
    for name in _WITH_A_REVISION:
        with _altering(name) as table:
            key = f"fk_{name}_revision_hash"
            if _is_sqlite():
                table.drop_constraint(key, type_="foreignkey")
            table.create_foreign_key(key, "revisions", ["revision_hash", "course_id"], ["hash", "course_id"])
            if name == "exercises":
                table.drop_constraint("uq_exercises_slug", type_="unique")
                table.create_unique_constraint("uq_exercises_slug_course_id", ["slug", "course_id"])


@contextmanager
def _altering(name: str) -> Iterator[BatchOperations]:
    """SQLite makes the table anew, and would forget the highest id that it ever gave out."""
    connection, is_this = op.get_bind(), f"name = '{name}'"
    columns = [column["name"] for column in sa.inspect(connection).get_columns(name)]
    last = connection.scalar(sa.text(f"SELECT seq FROM sqlite_sequence WHERE {is_this}")) if _is_sqlite() else None
    # SQLite reaches a column by reading those before it, and a report is large.
    order = [(columns[0], "course_id", *columns[1:-1])] if columns[-1] == "course_id" else None
    options = {"sqlite_autoincrement": "id" in columns}
    with op.batch_alter_table(name, partial_reordering=order, table_kwargs=options) as table:
        yield table
    if last is not None:
        op.execute(f"DELETE FROM sqlite_sequence WHERE {is_this}")
        op.execute(f"INSERT INTO sqlite_sequence (name, seq) VALUES ('{name}', {last:d})")


def _is_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"

"""Teams, their invitations, and the authors of their submissions, whose sender may be erased."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "teams",
        sa.Column("id", sa.Integer, primary_key=True),
        _key("exercise_id", "exercises", index=True),
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("is_set_by_staff", sa.Boolean, nullable=False),
        _key("course_id", "courses", index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "team_members",
        _key("exercise_id", "exercises", primary_key=True),
        _key("user_id", "users", primary_key=True, index=True),
        _key("team_id", "teams", index=True),
        _key("course_id", "courses", index=True),
    )
    op.create_table(
        "team_invitations",
        sa.Column("id", sa.Integer, primary_key=True),
        _key("exercise_id", "exercises"),
        _key("sender_id", "users", index=True),
        _key("invitee_id", "users", index=True),
        _key("course_id", "courses", index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "authors",
        _key("submission_id", "submissions", primary_key=True),
        _key("user_id", "users", primary_key=True, index=True),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("sent_alone", "after_closing", "while_dropped")),
        _key("course_id", "courses", index=True),
    )
    last_ids = _last_ids()
    with op.batch_alter_table("submissions", table_kwargs={"sqlite_autoincrement": True}) as submissions:
        submissions.alter_column("user_id", existing_type=sa.Integer, nullable=True)
        submissions.add_column(sa.Column("team_id", sa.Integer))
        submissions.create_foreign_key("fk_submissions_team_id", "teams", ["team_id"], ["id"])
    op.create_index("ix_submissions_team_id", "submissions", ["team_id"])
    op.add_column("appeals", sa.Column("asked_by_id", sa.Integer))
    op.add_column("appeals", sa.Column("is_for_team", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE appeals SET asked_by_id = (SELECT user_id FROM submissions WHERE id = appeals.submission_id)")
    with op.batch_alter_table("appeals", table_kwargs={"sqlite_autoincrement": True}) as appeals:
        appeals.alter_column("asked_by_id", existing_type=sa.Integer, nullable=False)
        appeals.create_foreign_key("fk_appeals_asked_by_id", "users", ["asked_by_id"], ["id"])
    for name, last in last_ids.items():
        op.execute(f"DELETE FROM sqlite_sequence WHERE name = '{name}'")
        op.execute(f"INSERT INTO sqlite_sequence (name, seq) VALUES ('{name}', {last:d})")


def _key(name: str, table: str, *, primary_key: bool = False, index: bool = False) -> sa.Column[int]:
    return sa.Column(
        name, sa.Integer, sa.ForeignKey(f"{table}.id"), nullable=False, primary_key=primary_key, index=index
    )


def _last_ids() -> dict[str, int]:
    """SQLite makes an altered table anew, and would forget the highest id that it ever gave out."""
    if op.get_bind().dialect.name != "sqlite":
        return {}
    rows = op.get_bind().execute(sa.text("SELECT name, seq FROM sqlite_sequence"))
    return {name: last for name, last in rows if name in ("submissions", "appeals")}

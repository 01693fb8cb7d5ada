"""Changes of grades, and the figures that are stored from them. All start empty, and fill themselves."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.drop_index("ix_runs_verdict", "runs")  # The overview would read every course's unscored runs through it.
    op.create_index(None, "runs", ["verdict", "course_id"])
    op.create_table(
        "grade_changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _course(),
        sa.Column("reader", sa.String(32), nullable=False),
        sa.Column("user_id", sa.Integer),
        sa.Column("submission_id", sa.Integer),
        sqlite_autoincrement=True,
    )
    op.create_index(None, "grade_changes", ["course_id", "reader", "user_id"])
    op.create_table(
        "grade_readers",
        _course(),
        sa.Column("reader", sa.String(32), nullable=False),
        sa.Column("batches", sa.BigInteger, nullable=False),
        sa.Column("code", sa.String(64), nullable=False),
        sa.Column("as_of", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("course_id", "reader"),
    )
    op.create_table(
        "exercise_figures",
        _course(),
        sa.Column("exercise", sa.String(64), nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("course_id", "exercise"),
    )
    op.create_table(
        "student_figures",
        _course(),
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.Column("exercise", sa.String(64), nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("zero_after", sa.DateTime(timezone=True)),
        sa.Column("points", sa.Double),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("is_waiting", "is_late", "is_by_hand")),
        sa.PrimaryKeyConstraint("user_id", "exercise", "course_id"),
    )
    op.create_index(None, "student_figures", ["course_id", "exercise"])
    op.create_table(
        "student_lists",
        _course(),
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.Column("exercise", sa.String(64), nullable=False),
        sa.Column("name", sa.String(80), nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "exercise", "name", "course_id"),
    )
    op.create_index(None, "student_lists", ["course_id", "name", "exercise", "rank", "user_id"])


def _course() -> sa.Column[Any]:
    return sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), nullable=False, index=True)

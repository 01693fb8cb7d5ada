"""Checks for copied work: what is compared, the pairs, and what staff made of them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "similarity_checks",
        sa.Column("exercise_id", sa.Integer, sa.ForeignKey("exercises.id"), primary_key=True),
        sa.Column("stage", sa.String(32), nullable=False),
        sa.Column("started_at", _TIME, nullable=False),
        sa.Column("finished_at", _TIME),
        sa.Column("is_too_short", sa.Boolean, nullable=False),
        *_lease(),
        _course(),
    )
    op.create_table(
        "similarity_files",
        *_of_an_exercise(),
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("is_base", sa.Boolean, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "similarity_works",
        *_of_an_exercise(),
        sa.Column("kind", sa.String(32), nullable=False),
        _going_with("submissions", "submission_id", index=True),
        _going_with("similarity_files", "file_id", index=True),
        sa.Column("revision_hash", sa.String(64), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("is_wanted", sa.Boolean, nullable=False),
        sa.Column("is_compiled", sa.Boolean, nullable=False),
        sa.Column("failure", sa.Text),
        *_lease(),
        sa.Column("fingerprint", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "similarity_pairs",
        _going_with("similarity_works", "a_id", primary_key=True),
        _going_with("similarity_works", "b_id", primary_key=True, index=True),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("flagged", sa.Boolean, nullable=False),
        sa.Column("matches", sa.Text, nullable=False),
        _course(),
    )
    op.create_table(
        "similarity_reviews",
        *_of_an_exercise(),
        _going_with("users", "user_id", nullable=False, index=True),
        _going_with("users", "other_id", index=True),
        _going_with("similarity_files", "file_id", index=True),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("dismissed_through", _TIME),
        sa.Column("saved_by", sa.String(128), nullable=False),
        sa.Column("saved_at", _TIME, nullable=False),
        sqlite_autoincrement=True,
    )


def _course() -> sa.Column[Any]:
    return sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), nullable=False, index=True)


def _of_an_exercise() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("exercise_id", sa.Integer, sa.ForeignKey("exercises.id"), nullable=False, index=True),
        _course(),
    ]


def _lease() -> list[sa.Column[Any]]:
    return [
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("lease_token", sa.String(32)),
        sa.Column("lease_expires_at", _TIME),
    ]


def _going_with(table: str, name: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)

"""Marks by hand, points for speed, and leaderboards."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("runs", sa.Column("untimed", sa.Double, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("markable", sa.Double, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("ratios", sa.Text))
    op.add_column("runs", sa.Column("timed_run_id", sa.Integer))
    op.create_index("ix_runs_timed_run_id", "runs", ["timed_run_id"])
    op.drop_index("ix_runs_results", "runs")
    op.create_index(
        "ix_runs_results", "runs", ["submission_id", "verdict", "score", "max_score", "untimed", "markable"]
    )
    op.execute(
        "UPDATE runs SET timed_run_id = (SELECT graded.id FROM submissions JOIN runs AS graded "
        "ON graded.id = current_run_id WHERE submissions.id = runs.submission_id "
        "AND graded.revision_hash = runs.revision_hash) WHERE kind = 'timing'"
    )
    op.create_table(
        "marks",
        sa.Column("submission_id", sa.Integer, sa.ForeignKey("submissions.id"), primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("points", sa.Double, nullable=False),
        sa.Column("released", sa.Boolean, nullable=False),
        sa.Column("marked_by", sa.String(128), nullable=False),
        sa.Column("marked_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "marking_claims",
        sa.Column("submission_id", sa.Integer, sa.ForeignKey("submissions.id"), primary_key=True),
        sa.Column("claimed_by", sa.String(128), nullable=False),
        sa.Column("claimed_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "deductions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("exercise_id", sa.Integer, sa.ForeignKey("exercises.id"), nullable=False, index=True),
        sa.Column("line", sa.String(100), nullable=False),
        sa.Column("text", sa.String(500), nullable=False),
        sa.Column("points", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "leaderboard_names",
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("name", sa.String(32), nullable=False),
        sa.Column("folded", sa.String(255), nullable=False, unique=True),
    )

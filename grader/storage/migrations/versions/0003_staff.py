"""The roster, grading by hand, comments, regrades, the audit log and the workers' signs of life."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TIME = sa.DateTime(timezone=True)
LOGIN = sa.String(128)
WORD = sa.String(32)
_SUMMARY = ("codes", "causes", "engines", "compiler")


def upgrade() -> None:
    _people()
    _by_hand()
    _regrades()
    _runs()


def _people() -> None:
    for name in ("name", "email", "section", "student_id", "canvas_id"):
        op.add_column("users", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("users", sa.Column("enrolment", WORD, nullable=False, server_default="by-hand"))
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", LOGIN, nullable=False),
        sa.Column("what", sa.String(128), nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("subject_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
        sa.ForeignKeyConstraint(["subject_id"], ["users.id"], name="fk_audit_subject_id"),
    )
    op.create_index("ix_audit_subject_id", "audit", ["subject_id"])


def _by_hand() -> None:
    op.add_column("submissions", sa.Column("decision", sa.Text))
    op.add_column("submissions", sa.Column("decided_score", sa.Double))
    op.create_table(
        "overrides",
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.Column("exercise_id", sa.Integer, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "exercise_id", name="pk_overrides"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_overrides_user_id"),
        sa.ForeignKeyConstraint(["exercise_id"], ["exercises.id"], name="fk_overrides_exercise_id"),
    )
    op.create_table(
        "comments",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("submission_id", sa.Integer, nullable=False),
        sa.Column("line", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("author", LOGIN, nullable=False),
        sa.Column("written_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_comments"),
        sa.ForeignKeyConstraint(["submission_id"], ["submissions.id"], name="fk_comments_submission_id"),
    )
    op.create_index("ix_comments_submission_id", "comments", ["submission_id"])


def _regrades() -> None:
    op.create_table(
        "regrades",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("exercise_id", sa.Integer, nullable=False),
        sa.Column("revision_hash", sa.String(64), nullable=False),
        sa.Column("selection", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("stage", WORD, nullable=False),
        sa.Column("started_by", LOGIN, nullable=False),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("applied_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_regrades"),
        sa.ForeignKeyConstraint(["exercise_id"], ["exercises.id"], name="fk_regrades_exercise_id"),
        sa.ForeignKeyConstraint(["revision_hash"], ["revisions.hash"], name="fk_regrades_revision_hash"),
    )
    targets = {"regrade_id": "regrades", "submission_id": "submissions", "new_run_id": "runs", "old_run_id": "runs"}
    op.create_table(
        "regrade_items",
        *(sa.Column(name, sa.Integer, nullable=name == "old_run_id") for name in targets),
        sa.Column("taken", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("regrade_id", "submission_id", name="pk_regrade_items"),
        *(
            sa.ForeignKeyConstraint([name], [f"{to}.id"], name=f"fk_regrade_items_{name}")
            for name, to in targets.items()
        ),
    )
    for name in ("submission_id", "new_run_id", "old_run_id"):
        op.create_index(f"ix_regrade_items_{name}", "regrade_items", [name])
    op.create_index("ix_submissions_current_run_id", "submissions", ["current_run_id"])


def _runs() -> None:
    op.create_table(
        "workers",
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("card", sa.Text),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("unfit", sa.Text),
        sa.Column("heard_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_workers"),
    )
    op.create_index("ix_runs_verdict", "runs", ["verdict"])
    for name in _SUMMARY:
        op.add_column("runs", sa.Column(name, sa.Text, nullable=False, server_default=""))
    runs, connection = sa.table("runs", *map(sa.column, ("id", "report", *_SUMMARY))), op.get_bind()
    for run_id in connection.scalars(sa.select(runs.c.id).where(runs.c.report.is_not(None))).all():
        report = json.loads(connection.scalars(sa.select(runs.c.report).where(runs.c.id == run_id)).one())
        findings = report.get("findings", [])
        summary = {
            "codes": " ".join(sorted({each["code"] for each in findings})),
            "causes": " ".join(sorted({each["code"] for each in findings if each.get("caused_by") is None})),
            "engines": " and ".join(report.get("engines", [])),
            "compiler": report.get("compiler") or "",
        }
        connection.execute(sa.update(runs).where(runs.c.id == run_id).values(summary))

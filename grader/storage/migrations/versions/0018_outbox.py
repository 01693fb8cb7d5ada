"""The outbox of grades for the LMS."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "lti_scores",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), nullable=False, index=True),
        sa.Column("context_id", sa.Integer, sa.ForeignKey("lti_contexts.id", ondelete="CASCADE"), nullable=False),
        sa.Column("link_id", sa.Integer, sa.ForeignKey("lti_links.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("member_id", sa.Integer, sa.ForeignKey("lti_members.id", ondelete="CASCADE"), nullable=False),
        sa.Column("target", sa.String(64), nullable=False),
        sa.Column("points", sa.Double),
        sa.Column("maximum", sa.Double),
        sa.Column("submitted_at", _TIME),
        sa.Column("changed_at", _TIME, nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("timestamp", _TIME),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("tried_at", _TIME),
        sa.Column("next_try_at", _TIME),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lti_scores_member_id_link_id", "lti_scores", ["member_id", "link_id"])
    op.create_index("ix_lti_scores_context_id_next_try_at", "lti_scores", ["context_id", "next_try_at"])
    op.create_table(
        "lti_outboxes",
        sa.Column("context_id", sa.Integer, sa.ForeignKey("lti_contexts.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), nullable=False, index=True),
        sa.Column("paused_for", sa.Text),
        sa.Column("lease", sa.String(32)),
        sa.Column("free_at", _TIME),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("failing_since", _TIME),
        sa.Column("problem", sa.Text, nullable=False),
    )

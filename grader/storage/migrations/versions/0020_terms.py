"""The course that a course was copied from, and each course's turn at the workers."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    with op.batch_alter_table("courses", table_kwargs={"sqlite_autoincrement": True}) as courses:
        courses.add_column(sa.Column("copied_from_id", sa.Integer))
        courses.add_column(sa.Column("last_turn", sa.BigInteger, nullable=False, server_default="0"))
        courses.create_foreign_key(
            "fk_courses_copied_from_id", "courses", ["copied_from_id"], ["id"], ondelete="SET NULL"
        )
    op.drop_index("ix_runs_state_priority_turn_id", "runs")
    op.create_index("ix_runs_queue", "runs", ["state", "course_id", "priority", "turn", "id"])

"""The courses that a credential opens, where a course's staff may hold it."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

# The release did not record who made a link, but its audit log does. A class's links name nobody there.
_STAFF_MADE_A_LINK = """
UPDATE accounts SET used_staff_link = TRUE WHERE password_hash IS NOT NULL AND NOT is_administrator AND EXISTS (
    SELECT 1 FROM users JOIN audit ON audit.course_id = users.course_id
    WHERE users.login = accounts.login AND audit.topic IS NULL AND audit.actor <> 'the command line' AND (
        audit.what = 'Made a password link' AND audit.subject_id = users.id
        OR audit.what = 'Made password links' AND users.role = 'student' AND users.created_at <= audit.at
    )
)
"""
_FIRST_COURSE = "(SELECT CAST(MIN(course_id) AS TEXT) FROM users WHERE users.login = accounts.login)"


def upgrade() -> None:
    for table in ("accounts", "browser_sessions", "api_tokens", "lti_link_codes"):
        op.add_column(table, sa.Column("only_courses", sa.Text))
    op.add_column("users", sa.Column("link_digest", sa.String(64)))
    op.add_column("users", sa.Column("link_expires_at", sa.DateTime(timezone=True)))
    op.create_index("ix_users_link_digest", "users", ["link_digest"])
    op.add_column("lti_members", sa.Column("is_confined", sa.Boolean, nullable=False, server_default=sa.false()))

    op.execute(_STAFF_MADE_A_LINK)
    op.execute(f"UPDATE accounts SET only_courses = {_FIRST_COURSE} WHERE used_staff_link")
    for table in ("browser_sessions", "api_tokens"):
        op.execute(f"UPDATE {table} SET only_courses = (SELECT only_courses FROM accounts WHERE id = account_id)")
    op.execute("UPDATE lti_members SET is_confined = TRUE WHERE proof = 'staff'")

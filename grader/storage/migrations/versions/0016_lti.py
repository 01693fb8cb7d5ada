"""LTI: our keys, the platforms, and what ties their courses, assignments and users to ours."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _of_the_installation()
    _of_a_course()


def _of_the_installation() -> None:
    op.create_table(
        "lti_keys",
        sa.Column("kid", sa.String(64), primary_key=True),
        sa.Column("private_pem", sa.Text, nullable=False),
        sa.Column("signs_from", _TIME, nullable=False),
    )
    op.create_table(
        "lti_platforms",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String(100), nullable=False),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("client_id", sa.String(255), nullable=False),
        sa.Column("auth_url", sa.Text, nullable=False),
        sa.Column("token_url", sa.Text, nullable=False),
        sa.Column("jwks_url", sa.Text, nullable=False),
        sa.Column("token_audience", sa.Text, nullable=False),
        sa.Column("key_set", sa.Text, nullable=False),
        sa.Column("keys_fetched_at", _TIME),
        sa.Column("keys_asked_at", _TIME),
        sa.UniqueConstraint("issuer", "client_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_deployments",
        sa.Column("platform_id", sa.Integer, sa.ForeignKey("lti_platforms.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("deployment_id", sa.String(255), primary_key=True),
        sa.Column("is_accepted", sa.Boolean, nullable=False),
    )
    op.create_table(
        "lti_invitations",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("name", sa.String(100), nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.Column("is_used", sa.Boolean, nullable=False),
    )
    op.create_table(
        "lti_launches",
        sa.Column("nonce", sa.String(64), primary_key=True),
        sa.Column("ticket_digest", sa.String(64), unique=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("expires_at", _TIME, nullable=False, index=True),
    )
    op.create_table(
        "lti_link_codes",
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False, unique=True),
        sa.Column("expires_at", _TIME, nullable=False),
    )


def _of_a_course() -> None:
    op.create_table(
        "lti_contexts",
        sa.Column("id", sa.Integer, primary_key=True),
        _course(),
        sa.Column("platform_id", sa.Integer, sa.ForeignKey("lti_platforms.id"), nullable=False),
        sa.Column("lms_id", sa.String(255), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("members_url", sa.Text),
        sa.Column("line_items_url", sa.Text),
        sa.Column("scopes", sa.Text, nullable=False),
        sa.UniqueConstraint("platform_id", "lms_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_links",
        sa.Column("id", sa.Integer, primary_key=True),
        _course(),
        _context(),
        sa.Column("exercise_id", sa.Integer, sa.ForeignKey("exercises.id"), nullable=False, index=True),
        sa.Column("resource_link_id", sa.String(255), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("line_item_url", sa.Text),
        sa.UniqueConstraint("context_id", "resource_link_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_members",
        sa.Column("id", sa.Integer, primary_key=True),
        _course(),
        _context(),
        _user(),
        sa.Column("subject", sa.String(255), nullable=False, index=True),
        sa.Column("proof", sa.String(32), nullable=False),
        sa.Column("lms_role", sa.String(32)),
        sa.UniqueConstraint("context_id", "subject"),
        sa.UniqueConstraint("context_id", "user_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_link_requests",
        sa.Column("id", sa.Integer, primary_key=True),
        _course(),
        _context(),
        _user(),
        sa.Column("subject", sa.String(255), nullable=False),
        sa.Column("lms_user", sa.Text, nullable=False),
        sa.UniqueConstraint("context_id", "subject"),
        sqlite_autoincrement=True,
    )


def _course() -> sa.Column[int]:
    return sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id"), nullable=False, index=True)


def _context() -> sa.Column[int]:
    return sa.Column("context_id", sa.Integer, sa.ForeignKey("lti_contexts.id", ondelete="CASCADE"), nullable=False)


def _user() -> sa.Column[int]:
    return sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True)

"""A submission has several files, a draft too, and a comment is on one of them."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "submission_files",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("submission_id", sa.Integer, sa.ForeignKey("submissions.id"), nullable=False, index=True),
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("path", sa.String(255)),
        sa.Column("is_document", sa.Boolean, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.execute(
        "INSERT INTO submission_files (submission_id, name, path, is_document, data) "
        "SELECT id, 'kernel.cu', filename, 1 = 0, source FROM submissions ORDER BY id"
    )
    _drop_source()
    op.add_column("comments", sa.Column("file", sa.String(255)))
    op.add_column("drafts", sa.Column("other_files", sa.Text))
    op.create_table(
        "draft_documents",
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("exercise_id", sa.Integer, sa.ForeignKey("exercises.id"), primary_key=True),
        sa.Column("name", sa.String(255), primary_key=True),
        sa.Column("path", sa.String(255), nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )


def _drop_source() -> None:
    """SQLite makes the table anew, and would forget the highest id that it ever gave out."""
    is_sqlite, name = op.get_bind().dialect.name == "sqlite", "name = 'submissions'"
    last = op.get_bind().scalar(sa.text(f"SELECT seq FROM sqlite_sequence WHERE {name}")) if is_sqlite else None
    with op.batch_alter_table("submissions", table_kwargs={"sqlite_autoincrement": True}) as submissions:
        submissions.drop_column("source")
    if last is not None:
        op.execute(f"DELETE FROM sqlite_sequence WHERE {name}")
        op.execute(f"INSERT INTO sqlite_sequence (name, seq) VALUES ('submissions', {last:d})")

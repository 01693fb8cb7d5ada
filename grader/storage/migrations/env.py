"""Alembic runs this for `grader.storage.schema.upgrade`, which owns the connection and its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()

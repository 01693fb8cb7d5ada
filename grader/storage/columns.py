"""The base of every table, the table of courses, and the column types that the two databases do not share."""

from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import BigInteger, DateTime, Dialect, Enum, ForeignKey, MetaData, String, Text, TypeDecorator
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from worker.model.value import Value

COURSE_ID = "course_id"
"""The key under which a session and its connection know their course."""


class UtcTime(TypeDecorator[datetime]):
    """Times go in with any zone and come out in UTC. SQLite by itself would drop the zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is not None and value.tzinfo is None:
            raise ValueError("a stored time needs a time zone")
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class JsonOf(TypeDecorator[Value]):
    """A value as JSON text. PostgreSQL's jsonb would refuse the NUL that a student's printf can write."""

    impl = Text
    cache_ok = True

    def __init__(self, model: type[Value]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: Value | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Value | None:
        return None if value is None else self.model.model_validate_json(value)


class IdSet(TypeDecorator[frozenset[int]]):
    """As text, with spaces between."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: frozenset[int] | None, dialect: Dialect) -> str | None:
        return None if value is None else " ".join(map(str, sorted(value)))

    def process_result_value(self, value: str | None, dialect: Dialect) -> frozenset[int] | None:
        return None if value is None else frozenset(map(int, value.split()))


def by_value(members: type[StrEnum]) -> Enum:
    """An enum stored as plain text, so that a new member needs no migration."""
    return Enum(members, native_enum=False, length=32, values_callable=lambda kind: [member.value for member in kind])


class Base(DeclarativeBase):
    # A migration can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {datetime: UtcTime}


class StoredCourse(Base):
    __tablename__ = "courses"

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(String(64), unique=True)
    title: Mapped[str] = mapped_column(String(100))
    archived_at: Mapped[datetime | None]
    copied_from_id: Mapped[int | None] = mapped_column(ForeignKey("courses.id", ondelete="SET NULL"))
    last_turn: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")
    """Higher for a course that the workers served later, of those that waited together."""


def current_course_id(context: DefaultExecutionContext) -> int | None:
    found: int | None = context.root_connection.get_execution_options().get(COURSE_ID)
    return found


class InCourse:
    """For every table that belongs to a course. A course's session sees only its rows, and fills the column in."""

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True, default=current_course_id)

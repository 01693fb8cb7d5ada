"""What the database holds, for comparing it before and after."""

from sqlalchemy import Text, select, type_coerce

from grader.storage.columns import Base, JsonOf


def as_stored(table):
    """Its rows in order, with JSON as the text that is stored."""
    columns = (type_coerce(c, Text) if isinstance(c.type, JsonOf) else c for c in table.c)
    return select(*columns).order_by(*table.primary_key)


def rows_of(course):
    """One course's rows in each table."""
    with course.installation.database.reading() as session:
        return {
            table.name: session.execute(as_stored(table).where(table.c.course_id == course.id)).all()
            for table in Base.metadata.tables.values()
            if "course_id" in table.c
        }

"""Copying rows from one database to another, of either kind and in today's format, and deleting a course's."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, DateTime, MetaData, Table, bindparam, func, select, text, true

from grader.errors import Conflict
from grader.storage.columns import COURSE_ID, UtcTime

_BATCH = 200
# Submissions and runs point at each other, so this column is filled last.
_LATE_TABLE, _LATE_COLUMN = "submissions", "current_run_id"
_CREDENTIALS = {"api_tokens": ("digest",), "identities": ("issuer", "subject")}
"""With the columns that no two rows share."""
_Tables = Mapping[str, Table]


def copy_rows(source: Connection, target: Connection) -> dict[str, int]:
    """Replace whatever the target holds. Returns each table's count of rows."""
    tables = _tables(target)
    _delete(target, tables, dict.fromkeys(tables, true()))
    counts = _insert(source, target, tables, dict.fromkeys(tables, true()))
    for table in tables.values():
        if "id" in table.c:
            _set_last_id(target, table, _last_id(source, table))
    return counts


def empty(connection: Connection) -> None:
    tables = _tables(connection)
    _delete(connection, tables, dict.fromkeys(tables, true()))


def copy_course(source: Connection, target: Connection, course_id: int, slug: str) -> dict[str, int]:
    """Add one course to what the target holds, with its ids, which addresses and the audit log name.

    The accounts and LMS registrations that it needs come along where they are missing.
    """
    tables = _tables(target)
    courses = tables["courses"]
    course = source.execute(select(courses).where(courses.c.id == course_id)).mappings().one()
    earlier = target.scalar(select(courses.c.id).where(courses.c.id == course["copied_from_id"]))
    target.execute(courses.insert(), {**course, "slug": slug, "copied_from_id": earlier})
    accounts = _copy_accounts(source, target, tables, course_id)
    _copy_platforms(source, target, tables, course_id)
    own = {name: _of_course(table, course_id) for name, table in tables.items() if COURSE_ID in table.c}
    counts = _insert(source, target, tables, own)
    for table in (tables[name] for name in (*own, "courses", "lti_platforms")):
        if "id" in table.c and (last := _last_id(target, table)) > _last_given(target, table):
            _set_last_id(target, table, last)
    return counts | {"accounts": accounts, "courses": 1}


def delete_course(connection: Connection, course_id: int) -> None:
    tables = _tables(connection)
    own = {name: table.c[COURSE_ID] == course_id for name, table in tables.items() if COURSE_ID in table.c}
    _delete(connection, tables, own | {"courses": tables["courses"].c.id == course_id})


def _of_course(table: Table, course_id: int) -> ColumnElement[bool]:
    """Without the rows that hang on another course's, as a comparison with an earlier term's work does."""
    condition = table.c[COURSE_ID] == course_id
    for key in table.foreign_keys:
        if key.ondelete == "CASCADE" and COURSE_ID in key.column.table.c:
            own = select(key.column).where(_of_course(key.column.table, course_id))
            condition &= key.parent.is_(None) | key.parent.in_(own)
    return condition


def _copy_accounts(source: Connection, target: Connection, tables: _Tables, course_id: int) -> int:
    """One that the target has stays as it is. None becomes an administrator."""
    accounts, users = tables["accounts"], tables["users"]
    wanted = accounts.c.login.in_(select(users.c.login).where(users.c[COURSE_ID] == course_id))
    rows = source.execute(select(accounts).where(wanted).order_by(accounts.c.id)).mappings().all()
    known = set(target.scalars(select(accounts.c.login)))
    for row in (each for each in rows if each["login"] not in known):
        account = _new(row, is_administrator=False, **_within(row, course_id))
        new_id = target.scalar(accounts.insert().returning(accounts.c.id), account)
        for name, unique in _CREDENTIALS.items():
            table = tables[name]
            for each in source.execute(select(table).where(table.c.account_id == row["id"])).mappings():
                # An account that has been renamed since still has it.
                if not target.execute(select(table).filter_by(**{key: each[key] for key in unique})).first():
                    target.execute(table.insert(), _new(each, account_id=new_id, **_within(each, course_id)))
    return len(rows)


def _within(credential: Mapping[Any, Any], course_id: int) -> dict[str, str]:
    """Where it goes, the ids of other courses may come to mean others again."""
    if (opened := credential.get("only_courses")) is None:
        return {}
    return {"only_courses": " ".join({str(course_id)} & set(opened.split()))}


def _new(row: Mapping[Any, Any], **changes: object) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name != "id"} | changes


def _copy_platforms(source: Connection, target: Connection, tables: _Tables, course_id: int) -> None:
    platforms, deployments, contexts = (tables[f"lti_{name}"] for name in ("platforms", "deployments", "contexts"))
    wanted = platforms.c.id.in_(select(contexts.c.platform_id).where(contexts.c[COURSE_ID] == course_id))
    for row in source.execute(select(platforms).where(wanted)).mappings().all():
        is_this = platforms.c.id == row["id"]
        if (found := target.execute(select(platforms).where(is_this)).first()) is None:
            its_own = {platforms.name: is_this, deployments.name: deployments.c.platform_id == row["id"]}
            _insert(source, target, tables, its_own)
        elif (found.issuer, found.client_id) != (row["issuer"], row["client_id"]):
            raise Conflict(f"Its LMS, {row['name']}, has the number of another that is registered here.")


def _delete(connection: Connection, tables: _Tables, chosen: Mapping[str, ColumnElement[bool]]) -> None:
    connection.execute(tables[_LATE_TABLE].update().where(chosen[_LATE_TABLE]).values({_LATE_COLUMN: None}))
    for name in _in_order(reversed(list(tables)), chosen):
        connection.execute(tables[name].delete().where(chosen[name]))


def _insert(
    source: Connection, target: Connection, tables: _Tables, chosen: Mapping[str, ColumnElement[bool]]
) -> dict[str, int]:
    counts = dict.fromkeys(_in_order(tables, chosen), 0)
    for name in counts:
        table, blank = tables[name], {_LATE_COLUMN: None} if name == _LATE_TABLE else {}
        query = select(table).where(chosen[name]).order_by(*table.primary_key)  # A course follows what it copies.
        for rows in source.execute(query, execution_options={"yield_per": _BATCH}).mappings().partitions():
            target.execute(table.insert(), [{**row, **blank} for row in rows])
            counts[name] += len(rows)
    if _LATE_TABLE in chosen:
        late = tables[_LATE_TABLE]
        link = late.update().where(late.c.id == bindparam("row")).values({_LATE_COLUMN: bindparam("run")})
        links = source.execute(select(late.c.id, late.c[_LATE_COLUMN]).where(chosen[_LATE_TABLE]))
        for pairs in links.partitions(_BATCH):
            target.execute(link, [{"row": row, "run": run} for row, run in pairs])
    return counts


def _in_order(names: Iterable[str], chosen: Mapping[str, object]) -> list[str]:
    return [name for name in names if name in chosen]


def _last_id(connection: Connection, table: Table) -> int:
    """The highest that was ever given out. Its row may be gone, and the id must still not be used again."""
    return max(_last_given(connection, table), connection.scalar(select(func.max(table.c.id))) or 0)


def _last_given(connection: Connection, table: Table) -> int:
    query = (
        "SELECT seq FROM sqlite_sequence WHERE name = :name"
        if connection.dialect.name == "sqlite"
        else "SELECT last_value FROM pg_sequences "
        "WHERE quote_ident(schemaname) || '.' || quote_ident(sequencename) = pg_get_serial_sequence(:name, 'id')"
    )
    return connection.scalar(text(query), {"name": table.name}) or 0


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        row = {"name": table.name, "last": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), row)
        connection.execute(text("INSERT INTO sqlite_sequence (name, seq) VALUES (:name, :last)"), row)
    else:
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), max(last, 1), last > 0)))


def _tables(connection: Connection) -> dict[str, Table]:
    """Those that others point at come first. They are read from the database, so that JSON stays the text it is."""
    (metadata := MetaData()).reflect(connection, only=lambda name, _: name != "alembic_version")
    for table in metadata.tables.values():
        for column in table.columns:
            if isinstance(column.type, DateTime):
                column.type = UtcTime()
    for key in metadata.tables[_LATE_TABLE].c[_LATE_COLUMN].foreign_keys:
        assert key.constraint is not None
        key.constraint.use_alter = key.use_alter = True
    return {table.name: table for table in metadata.sorted_tables}

"""Which tests `make quick` runs, and which run on PostgreSQL for every change. docs/testing.md states the rules."""

SERVERS = {"stack", "served", "celery_stack", "browser", "redis_server", "tls_redis", "shared_provider"}
"""Fixtures. PostgreSQL is asked for by a parameter."""
ON_BOTH = (
    {"storage/database", "storage/upgrade", "courses/scoping", "changes/feed", "changes/watching"}
    | {"submissions/intake", "submissions/resending", "delivery/leases", "lifecycle/turns", "teams/at_once"}
    | {"dashboard/many_at_once", "dashboard/statistics", "regrades/service", "roster/erasure", "marking/marks"}
    | {"portal/forms", "similarity/background"}
)
"""The files whose subject is locks, migrations or SQL. The others' cases on PostgreSQL are exhaustive."""


def needs_a_server(test):
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else ()
    names = {each for each in parameters if isinstance(each, str)}
    return "postgresql" in names or not SERVERS.isdisjoint(test.fixturenames)


def mark_all(tests):
    known = {test.nodeid for test in tests}
    for test in tests:
        has_a_twin = "postgresql" in test.name and test.nodeid.replace("postgresql", "sqlite") in known
        if has_a_twin and f"{test.path.parent.name}/{test.path.stem.removeprefix('test_')}" not in ON_BOTH:
            test.add_marker("exhaustive")
        mark(test)


def mark(test):
    if needs_a_server(test):
        test.add_marker("server")
    if not any(map(test.get_closest_marker, ("server", "slow", "gpu", "exhaustive", "seeds", "bare_root"))):
        test.add_marker("quick")

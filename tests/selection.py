"""Which tests `make quick` runs. docs/testing.md states the rule."""

SERVERS = {"stack", "served", "celery_stack", "browser", "redis_server", "tls_redis", "shared_provider"}
"""Fixtures. PostgreSQL is asked for by a parameter."""


def needs_a_server(test):
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else ()
    names = {each for each in parameters if isinstance(each, str)}
    return "postgresql" in names or not SERVERS.isdisjoint(test.fixturenames)


def mark(test):
    if needs_a_server(test):
        test.add_marker("server")
    if not any(map(test.get_closest_marker, ("server", "slow", "gpu", "exhaustive", "seeds", "bare_root"))):
        test.add_marker("quick")

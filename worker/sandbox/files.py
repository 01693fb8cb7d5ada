"""Landlock: which files a process may open."""

from landlock import FSAccess, Ruleset

from worker.sandbox.policy import Policy


def restrict_files(policy: Policy) -> None:
    """Binds this thread and all it starts, for good. A second call can only take more away."""
    ruleset = Ruleset()
    on_files = FSAccess.all_file()
    read = FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.EXECUTE
    special = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO | FSAccess.MAKE_SYM
    for paths, access in (
        (policy.readable, read),
        (policy.listable, FSAccess.READ_DIR),
        (policy.devices, on_files & ~FSAccess.EXECUTE),
        ((policy.folder,), FSAccess.all() & ~special & ~FSAccess.EXECUTE),
    ):
        for path in paths:
            if path.exists():
                ruleset.allow(path, rules=access if path.is_dir() else access & on_files)
    ruleset.apply()

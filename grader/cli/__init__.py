"""The `warpgrade` command. Its subcommands read options and settings, call the services, and print.

Exit status: 0 done, 1 a file did not pass, 2 wrong use or our own failure.
"""

import errno
import traceback
from importlib import import_module
from typing import Any

import click
from pydantic import ValidationError

from grader.errors import cause_of
from worker import __version__
from worker.model.errors import WarpgradeError

_COMMANDS = {
    "check": "check",
    "run": "run",
    "batch": "batch",
    "similarity": "similarity",
    "submit": "submit",
    "serve": "serve",
    "course": "course",
    "admin": "admin",
    "user": "user",
    "token": "user",
    "roster": "roster",
    "lti": "lti",
    "exercise": "exercise",
    "rules": "rules",
    "teams": "teams",
    "grades": "grades",
    "regrade": "regrade",
    "worker": "worker",
    "recorder": "serve",
    "migrate": "database",
    "doctor": "doctor",
    "backup": "database",
    "restore": "database",
}
"""Each subcommand, and the module that has a function of its name."""
_COURSE = "warpgrade.course"
_SETTINGS = ("WorkerSettings", "CourseSettings")


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Imports only the subcommand that runs, so `check` never pays for Flask, SQLAlchemy or Celery."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except WarpgradeError as error:
            raise _Failure(str(error)) from None
        except Exception as error:
            if isinstance(error, ValidationError) and error.title in _SETTINGS:
                raise _Failure(_bad_settings(error)) from None
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise _Failure(f"{error.filename or 'A file'} cannot be written: {error.strerror}.") from None
            # Python would exit with 1, which here says that a student's file did not pass.
            traceback.print_exc()
            raise _Failure("Warpgrade failed unexpectedly. The traceback above belongs in a bug report.") from None


def _bad_settings(error: ValidationError) -> str:
    # The values stay out of the message: a URL may hold a password.
    return " ".join(f"WARPGRADE_{str(problem['loc'][0]).upper()}: {cause_of(problem)}." for problem in error.errors())


@click.group("warpgrade", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="warpgrade")
@click.option(
    "--course",
    metavar="SLUG",
    envvar="WARPGRADE_COURSE",
    show_envvar=True,
    help="The course that the command acts on. Without it, the installation's first.",
)
def main(course: str | None) -> None:
    """An autograder for CUDA courses."""
    click.get_current_context().meta[_COURSE] = course


def chosen_course() -> str | None:
    """The slug that `--course` or WARPGRADE_COURSE gave."""
    slug: str | None = click.get_current_context().meta.get(_COURSE)
    return slug

"""`warpgrade run`: builds a whole program and runs it here, with every check."""

import sys
from pathlib import Path

import click

from grader.cli import feedback, files
from grader.cli.engines import Engines, engine_option, environment_for
from worker.model import program
from worker.model.limits import MIB, HostLimits
from worker.model.nvcc_flags import read_command
from worker.model.program import ProgramJob, ProgramReport
from worker.service.program_runner import run_program

_BILLION = 10**9


class _WithArguments(click.Command):
    """Click drops the `--` that ends nvcc's words and begins the program's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["arguments"] = tuple(args[end + 1 :])
        return rest


@click.command(cls=_WithArguments, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="[NVCC FLAGS] FILE... [-- ARGS]", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--json", "as_json", is_flag=True, help="Print only the report, as JSON, with the program's output in it."
)
@engine_option
@click.option(
    "--max-memory",
    type=click.IntRange(64, 1 << 20),
    default=program.MEMORY_MIB,
    show_default=True,
    help="MiB on the device, and as many on the host.",
)
@click.option(
    "--max-seconds",
    type=click.IntRange(1, 10**6),
    default=program.CPU_SECONDS,
    show_default=True,
    help="CPU time of the host code. The compiler and a GPU each have as long.",
)
@click.option(
    "--max-work",
    type=click.IntRange(1, _BILLION),
    default=program.WORK // _BILLION,
    show_default=True,
    help="Billions of units for all the kernels.",
)
def run(
    words: tuple[str, ...],
    arguments: tuple[str, ...],
    as_json: bool,
    engine: Engines,
    max_memory: int,
    max_seconds: int,
    max_work: int,
) -> None:
    """Build a CUDA program, and run it in this folder with every check. It needs no GPU.

    Flags are spelt as for nvcc: -I, -D, -U, -O, -l, -arch=, -std=, -rdc=true, --extended-lambda,
    --expt-relaxed-constexpr, --use_fast_math, --default-stream and -Xcompiler -fopenmp.
    """
    sources, flags = read_command(words)
    job = ProgramJob(
        folder=Path.cwd(),
        files=sources,
        flags=flags,
        arguments=arguments,
        limits=HostLimits(cpu_seconds=max_seconds, host_bytes=max_memory * MIB, device_bytes=max_memory * MIB),
        work=max_work * _BILLION,
        simulates=engine != "gpu",
        keeps_output=as_json,
    )
    environment = environment_for(engine)
    toolchain = environment.toolchain.model_copy(
        update={"chosen_seconds": max(max_seconds, environment.toolchain.cpu_seconds)}
    )
    report = run_program(job, environment.model_copy(update={"toolchain": toolchain}), _show_progress)
    click.echo(
        report.model_dump_json() if as_json else feedback.render_program(report, _texts(report)), err=not as_json
    )
    raise files.exit_for([report.verdict])


def _show_progress(seconds: float) -> None:
    if sys.stderr.isatty():
        click.secho(f"warpgrade: still running, after {seconds:.0f} s", dim=True, err=True)


def _texts(report: ProgramReport) -> dict[str, str]:
    names = {finding.file for finding in report.findings if finding.file}
    return {name: files.text(files.read(Path(name))) for name in names if Path(name).is_file()}

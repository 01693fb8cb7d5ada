"""Records the probes on a GPU: python -m tests.hardware.record FOLDER [SUITE ...]"""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from tests.hardware import card, recording
from tests.hardware.kernels import builds_of
from tests.hardware.probes import SUITES


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
def record(folder, names):
    """Writes a recording of each suite named, or of all, into FOLDER. A probe that fails is left out."""
    folder.mkdir(parents=True, exist_ok=True)
    made_with, failures = card.describe(), []
    click.echo(made_with)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        started = {
            name: [
                (build, pool.submit(card.run, build, made_with["architecture"])) for build in builds_of(SUITES[name])
            ]
            for name in names or SUITES
        }
        for name, runs in started.items():
            outputs = []
            for build, run in runs:
                if run.exception():
                    failures.append(f"{build.name}: {run.exception()}")
                    continue
                for probe, output in zip(build.kernels.values(), run.result(), strict=True):
                    if isinstance(output, str):
                        failures.append(f"{build.name}: {probe.name}: {output}")
                    else:
                        outputs.append((build, probe, output))
            if outputs:
                recording.save(folder, SUITES[name], made_with, outputs)
            click.echo(f"{name}: {len(outputs)} launches, {sum(o.results.size for *_, o in outputs)} values")
    if failures:
        raise click.ClickException("\n".join(failures))


if __name__ == "__main__":
    record()

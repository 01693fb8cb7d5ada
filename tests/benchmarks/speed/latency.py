"""One submission at a time. A ratio is the median of each file's own."""

import os
import sys
import tempfile
from collections import defaultdict

from tests.benchmarks.speed import usual
from tests.benchmarks.speed.node import running_node, unseen
from tests.benchmarks.speed.tables import as_labelled, heading, ratios, row, spread
from worker.exercise.revision import find
from worker.model.source import SourceTree
from worker.service.job import Job
from worker.service.job_runner import JobRunner


def warm(samples, environment, options):
    """No GPU: an idle worker, from the API call to the stored report."""
    floor, seconds, right = {}, {}, 0
    with running_node(1, with_card=False) as node:
        node.grade(samples[0])
        for sample in samples:
            floor[sample] = usual.floor(sample, environment)
            seconds[sample], report = node.grade(sample)
            right += as_labelled(sample, report)
    heading(f"No GPU, a warm idle worker, through the API and Celery: {len(samples)} files, {right} as labelled")
    _beside_floor(seconds, floor, "  (target: at most 2)")
    return right == len(samples)


def cold(samples, environment, options):
    """No GPU: `warpgrade check` in a new process, with an empty cache."""
    floor, seconds, right = {}, {}, 0
    for sample in samples:
        floor[sample] = usual.floor(sample, environment)
        with usual.saved(sample.source) as path, tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "grader.cli", "check", "--engine", "sim", sample.exercise, path]
            seconds[sample], status = usual.timed(command, None, env=os.environ | {"WARPGRADE_CACHE_DIR": cache})
        right += status == int(sample.verdict != "passed")
    heading(f"No GPU, cold `warpgrade check`: {len(samples)} files, {right} with the right exit status")
    _beside_floor(seconds, floor, "  (target: at most 4)")
    return right == len(samples)


def gpu(samples, environment, options):
    """A GPU node, from the API call to the stored report, beside the usual way."""
    floor, seconds, theirs, right = {}, {}, {}, 0
    compared = [sample for sample in samples if not usual.may_hang(sample)][:: options.usual_every]
    with running_node(options.slots, with_card=True) as node:
        node.grade(samples[0])
        for sample in samples:
            seconds[sample], report = node.grade(sample)
            right += as_labelled(sample, report)
    heading(f"GPU node, through the API and Celery: {len(samples)} files, {right} as labelled")
    row("Warpgrade", f"{spread(list(seconds.values()), 's')}  (aim: 0.5 s)")
    # Afterwards, so that the node's timing of passed work does not slow the usual way.
    for sample in compared:
        floor[sample], theirs[sample] = usual.floor(sample, environment), usual.grade(sample, environment)
    heading(f"Beside the usual way, on {len(compared)} of those that cannot hang a card")
    _stages([each.seconds for each in theirs.values()], "the usual way's ")
    totals = {sample: sum(each.seconds.values()) for sample, each in theirs.items()}
    row("the usual way", spread(list(totals.values()), "s"))
    _beside_floor({sample: seconds[sample] for sample in compared}, floor)
    ratios("the usual way / Warpgrade", totals, seconds)
    # The usual way runs every tool on a faulty file too, and Warpgrade may stop before the card.
    ratios(
        "the same, on correct files alone",
        {s: t for s, t in totals.items() if s.verdict == "passed"},
        seconds,
        "  (target: at least 8)",
    )
    row("files on which the usual way broke down", sum(bool(each.broken) for each in theirs.values()))
    return right == len(samples)


def stages(samples, environment, options):
    """Where a warm worker's time goes, with the card if there is one."""
    with JobRunner(environment.model_copy(update={"cache": None})) as job_runner:
        jobs = [
            Job(sources=SourceTree.of(unseen(each).encode()), revision=find(each.exercise), seed=1) for each in samples
        ]
        judged = [job_runner.run(job) for job in (jobs[0], *jobs)][1:]
    heading(f"Warpgrade's stages, each over the files that reach it: {len(samples)} files")
    _stages([each.seconds for each in judged])
    return not any(each.failure for each in judged)


def _stages(each_file, whose=""):
    by_stage = defaultdict(list)
    for seconds in each_file:
        for stage, spent in seconds.items():
            by_stage[stage].append(spent)
    for stage, spent in by_stage.items():
        row(f"{whose}{stage} ({len(spent)} files)", spread(spent, "s"))


def _beside_floor(seconds, floor, target=""):
    row("the floor, one `nvcc -ptx`", spread(list(floor.values()), "s"))
    row("Warpgrade", spread(list(seconds.values()), "s"))
    ratios("Warpgrade / the floor", seconds, floor, target)

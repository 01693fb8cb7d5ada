import re

import pytest

from grader.authoring.verification import verify
from tests.support.corpus import accusations
from tests.support.grading import SEEDS, graded, simulator_environment
from worker.exercise.revision import BUILT_IN, SETTINGS_FILE, Revision, built_in, find

EXERCISES = [pytest.param(revision, id=revision.slug) for revision in built_in()]
TRIED_BRIEFLY = ["softmax", "spmv", "tensor-cores", "grid-barrier", "first-program", "cuda-graph", "texture-sample"]
"""For every change, only their solutions are graded, and only on the visible small cases."""
VERIFIED = {"add", "reduction-host", "transpose"}
"""For every change."""
MISTAKES = [pytest.param(r, name, id=f"{r.slug}/{name}") for r in built_in() for name in r.settings.mistakes]


@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.exhaustive)], ids=["", "mutants"])
@pytest.mark.parametrize(
    "revision",
    [pytest.param(r, id=r.slug, marks=[pytest.mark.exhaustive] * (r.slug not in VERIFIED)) for r in built_in()],
)
@pytest.mark.usefixtures("verifying_here")
@pytest.mark.slow
def test_it_verifies_with_no_warning(revision, thorough):
    checks = verify(revision, simulator_environment(), thorough=thorough).checks
    assert [check.told for check in checks if check.outcome != "ok"] == []


@pytest.mark.slow
@pytest.mark.parametrize("slug", TRIED_BRIEFLY)
def test_the_solution_gets_full_marks_on_the_visible_small_cases(slug):
    files = find(slug).files
    revision = Revision(
        slug=slug, files=files | {SETTINGS_FILE: re.sub(r".*(hidden|size) = .*", "", files[SETTINGS_FILE])}
    )
    report = graded(revision, revision.solution)
    assert (report.score, report.findings) == (100, ())


@pytest.mark.parametrize("revision", EXERCISES)
def test_the_statement_gives_the_signature_and_every_threshold(revision):
    settings, words = revision.settings, " ".join(revision.statement.split())
    assert settings.signature in words
    for line in settings.rubric.efficiency:
        assert f"| {line.name} | {line.points:g} |" in words
        assert [most for most in line.at_most.values() if most and not re.search(f" {most:,g}[ %]", words)] == []


def test_the_docs_list_every_exercise_in_order():
    listed = re.findall(r"^\| `(.+?)` \|.*\| (.+) \|$", (BUILT_IN.parent / "docs" / "catalogue.md").read_text(), re.M)
    assert listed == [(revision.slug, revision.settings.summary.removesuffix(".")) for revision in built_in()]


@pytest.mark.parametrize("revision", EXERCISES)
def test_the_harness_is_short(revision):
    assert len([line for line in revision.harness.splitlines() if line.strip()]) < 30


@pytest.mark.exhaustive
@pytest.mark.parametrize("revision", EXERCISES)
def test_the_solution_draws_no_finding_and_an_empty_entry_earns_nothing(revision):
    assert graded(revision, revision.solution).findings == ()
    empty = "#include <cuda_fp16.h>\n" * ("half" in revision.settings.signature) + (
        revision.settings.signature or "int main()"
    )
    report = graded(revision, empty + " {}")
    assert (report.verdict, report.score) == ("failed", 0)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("revision", "name"), MISTAKES)
def test_a_known_mistake_is_told_first(revision, name):
    mistake, report = revision.settings.mistakes[name], graded(revision, revision.files[f"mistakes/{name}.cu"])
    if mistake.finding == "efficiency":
        assert (report.verdict, accusations(report), report.score < 100) == ("passed", [], True)
    else:
        assert (report.verdict, report.findings[0].code) == ("failed", mistake.finding)


@pytest.mark.seeds
@pytest.mark.parametrize("revision", EXERCISES)
def test_the_solution_gets_full_marks_under_every_seed(revision):
    assert [seed for seed in SEEDS if graded(revision, revision.solution, seed=seed).score != 100] == []


@pytest.mark.seeds
@pytest.mark.parametrize(("revision", "name"), MISTAKES)
def test_a_known_mistake_draws_its_finding_and_hint_under_every_seed(revision, name):
    mistake = revision.settings.mistakes[name]
    for seed in SEEDS:
        report = graded(revision, revision.files[f"mistakes/{name}.cu"], seed=seed)
        assert report.verdict == ("passed" if mistake.finding == "efficiency" else "failed"), seed
        assert any(f.code == mistake.finding and mistake.hint in (f.hint or "") for f in report.findings), seed

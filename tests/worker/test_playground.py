"""A playground's program on a worker: it runs as `warpgrade run` would, within limits that nobody can raise."""

import os
import subprocess
import tempfile

import pytest

from tests.support.playground import SLEEPS
from tests.support.stack import descendants, is_running
from worker.model import playground
from worker.model.playground import PlaygroundJob
from worker.service.playground import play

pytestmark = pytest.mark.slow


@pytest.fixture
def run(environment):
    return lambda source, **fields: play(PlaygroundJob(source=source, **fields), environment, lambda: False)


def test_it_has_its_input_arguments_and_flags_and_nothing_of_the_workers(run, monkeypatch):
    monkeypatch.setenv("WARPGRADE_REDIS_URL", "a secret")
    source = r"""
    #include <cstdio>
    #include <cstdlib>
    int main(int, char **words) {
        int n;
        if (scanf("%d", &n) == 1) printf("%d %s %d\n", n, words[1], N);
        fprintf(stderr, "%d %d\n", !!getenv("WARPGRADE_REDIS_URL"), !!fopen("../request.json", "r"));
        for (int i = 0; i < 70000; i++) putchar('x');
        return 3;
    }"""
    report = run(source, stdin="41", arguments=("é b",), flags=("-DN=7",))
    assert (report.verdict, report.exit_status, report.stderr) == ("failed", 3, "0 0\n")
    assert report.stdout.startswith("41 é b 7\nxxx")
    assert report.stdout.endswith("x\n[4,473 more characters are left out.]\n")


@pytest.mark.parametrize("path", ["/etc/passwd", "../request.json"])
@pytest.mark.exhaustive
def test_it_cannot_include_a_file_of_the_workers(run, path):
    report = run(f'#include "{path}"\nint main() {{}}')
    assert report.verdict != "passed"
    assert not any(word in report.model_dump_json() for word in ("root:", "toolchain"))


def test_a_flag_that_the_portal_would_refuse_is_refused_here_too(run):
    assert run("int main() {}", flags=("-I/",)).verdict == "error"


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("for (;;) mkdir(std::to_string(rand()).c_str(), 0700), usleep(100);", "the program writes too much"),
        (
            "pthread_attr_t small; pthread_attr_init(&small); pthread_attr_setstacksize(&small, 65536); pthread_t t;"
            "for (int i = 0; i < 400; i++) pthread_create(&t, &small, [](void *) { sleep(99); return (void *)0; }, 0);"
            "sleep(99);",
            "too many threads on the host",
        ),
        ("for (volatile int i = 0;; i = 0) {}", "the host code runs past the limit"),
    ],
    ids=["folders", "threads", "loop"],
)
def test_a_greedy_program_is_stopped(run, body, title):
    headers = "".join(f"#include <{name}>\n" for name in ("pthread.h", "string", "sys/stat.h", "unistd.h"))
    report = run(f"{headers}int main() {{ {body} }}")
    assert (report.verdict, report.findings[0].title) == ("failed", title)


@pytest.mark.exhaustive
def test_one_that_sleeps_is_stopped_with_what_it_had_printed(run, monkeypatch):
    run(SLEEPS.replace("600", "0"))
    monkeypatch.setattr(playground, "SECONDS", 30)
    report = run(SLEEPS)
    assert (report.verdict, report.stdout, report.exit_status) == ("failed", "Asleep.\n", None)
    assert [each.title for each in report.findings] == ["the program takes too long"]


@pytest.mark.exhaustive
def test_one_that_gets_no_processor_is_not_blamed(run, monkeypatch):
    monkeypatch.setattr(playground, "SECONDS", 6)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    with subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"]) as rival:
        try:
            report = run(SLEEPS)
        finally:
            os.sched_setaffinity(0, cores)
            rival.terminate()
    assert (report.verdict, report.findings[0].message[:23]) == ("error", "The server was too busy")


def test_giving_way_in_the_middle_of_a_build_leaves_no_process_and_no_file(environment, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before, seen = set(descendants(os.getpid())), set()

    def is_compiling():
        seen.update(set(descendants(os.getpid())) - before)
        return len(seen) > 4

    job = PlaygroundJob(source="#include <thrust/sort.h>\nint main() {}")
    assert play(job, environment.model_copy(update={"cache": None}), is_compiling) is None
    assert [pid for pid in seen if is_running(pid)] == []
    assert list(tmp_path.iterdir()) == []

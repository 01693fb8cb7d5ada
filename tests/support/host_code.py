"""Exercises for tests of host code, and many short programs compiled as one."""

import tempfile
import textwrap
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support import grading
from worker.compile.host import PROGRAM
from worker.cudart.launcher import LocalLauncher
from worker.exercise.revision import Revision

_CALLING = """
def run(trial, n):
    trial.call(n)
    trial.expect_value("nothing", 0, 0)
"""
_DOUBLING = """
import numpy as np

def run(trial, n):
    x = trial.rng.uniform(1, 2, 300).astype(np.float32)
    a, c = trial.input("a", x, host=True), trial.output("c", np.float32, 300, host=True)
    trial.call(a, c, 300, n)
    trial.expect(c, 2 * x)
"""
_PARAMETERS = "const float *a, float *c, int n"
_PRELUDE = """
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define H2D cudaMemcpyHostToDevice
#define D2H cudaMemcpyDeviceToHost
#define BYTES (n * sizeof(float))
__global__ void twice(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}
float *upload(const float *a, int n)
{
    float *d;
    cudaMalloc(&d, BYTES);
    cudaMemcpy(d, a, BYTES, H2D);
    return d;
}
void download(float *c, float *d, int n) { cudaMemcpy(c, d, BYTES, D2H); cudaFree(d); }
void right(const float *a, float *c, int n) { float *d = upload(a, n); twice<<<2, 256>>>(d, d, n); download(c, d, n); }
"""


def exercise(signature, harness, cases, **files):
    listed = ", ".join(f"{{ params = {{ n = {n} }} }}" for n in cases)
    settings = f'api = 1\ntitle = "t"\nsummary = "s"\nsignature = "{signature}"\ncases = [{listed}]\n'
    return Revision(slug="host-test", files={"exercise.toml": settings, "harness.py": harness, **files})


def calling_with(numbers):
    """Calls `void solve(int n)` with each number, and expects nothing of it."""
    return exercise("void solve(int n)", _CALLING, numbers)


@contextmanager
def built(revision, source):
    """Gives a function that judges the one build against any exercise of the same signature."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        builds = grading.built(source, revision, root)
        threads = bool(builds.host and builds.host.has_host_functions)
        with closing(LocalLauncher(root / PROGRAM, root / "host", sandboxed=True, has_threads=threads)) as launcher:
            yield lambda against=revision, **options: grading.judged(against, builds, launcher=launcher, **options)


class Programs:
    """Each body is to set the 300 floats of `c` to twice those of `a`, both on the host. `right` does just that."""

    def __init__(self, bodies, declarations=""):
        self._names, self._marked = list(bodies), {}
        lines = (_PRELUDE + declarations).split("\n")
        for number, (name, body) in enumerate(bodies.items()):
            lines.append(f"void body{number}({_PARAMETERS}) {{")
            for line in textwrap.dedent(body).strip().split("\n"):
                lines.append(line)
                if line.endswith("// here"):
                    self._marked[name] = len(lines)
            lines.append("}")
        table = ", ".join(f"body{number}" for number in range(len(bodies)))
        lines += [f"void (*bodies[])({_PARAMETERS}) = {{{table}}};", f"{self._signature} {{ bodies[k](a, c, n); }}"]
        self.source = "\n".join(lines)

    _signature = f"void solve({_PARAMETERS}, int k)"

    def marked(self, name):
        return self._marked.get(name)

    def exercise(self, *names):
        return exercise(self._signature, _DOUBLING, [self._names.index(name) for name in names or self._names])

    @contextmanager
    def compiled(self):
        """Gives a function from a body's name to its report."""
        with built(self.exercise(), self.source) as judge:
            yield lambda name: judge(self.exercise(name))

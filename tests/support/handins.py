"""A program exercise whose students hand in several files, and the forms that they send them in."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

from grader.exercises import catalogue
from tests.support.builders import NOON
from worker.exercise.revision import Revision

INTERFACE = "#pragma once\nvoid scale(int *values, int n);\n"
SCALE = """\
#include "scale.h"
#include "twice.cuh"

void scale(int *values, int n)
{
    int *onDevice;
    cudaMalloc(&onDevice, n * sizeof(int));
    cudaMemcpy(onDevice, values, n * sizeof(int), cudaMemcpyHostToDevice);
    twice<<<(n + 63) / 64, 64>>>(onDevice, n);
    cudaMemcpy(values, onDevice, n * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(onDevice);
}
"""
TWICE = """\
#pragma once
__global__ void twice(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] *= 2;
}
"""
UNGUARDED = TWICE.replace("if (i < n) ", "")
"""Out of bounds on its line 5."""
RIGHT = {"scale.cu": SCALE, "twice.cuh": TWICE}
PDF = b"%PDF-1.4\n\0\xff A report.\n%%EOF\n"
MARKED = '[[rubric.manual]]\nname = "Report"\npoints = 10\nfile = "report.pdf"\n'
_DRIVER = """\
#include <cstdio>
#include <vector>
#include "scale.h"

int main()
{
    std::vector<int> values;
    for (int value; scanf("%d", &value) == 1;) values.push_back(value);
    scale(values.data(), values.size());
    for (int value : values) printf("%d\\n", value);
}
"""
_HARNESS = """\
def run(trial, n):
    values = trial.rng.integers(1, 1000, n)
    result = trial.run(stdin=" ".join(map(str, values)).encode())
    trial.expect_text("the output", result.stdout, " ".join(map(str, 2 * values)))
"""


def scale_exercise(submit=("scale.cu", "*.cuh"), more=""):
    settings = (
        'api = 1\ntitle = "Scale"\nsummary = "Double each number."\nprogram = true\n'
        f"submit = {json.dumps(submit)}\n"
        f"cases = [{{ params = {{ n = 5 }} }}, {{ params = {{ n = 131 }}, hidden = true }}]\n{more}"
    )
    files = {"exercise.toml": settings, "statement.md": "Double each number.\n", "harness.py": _HARNESS}
    files |= {"provided/scale.h": INTERFACE, "private/main.cpp": _DRIVER}
    files |= {"starter/scale.cu": '#include "scale.h"\nvoid scale(int *, int) {}\n', "starter/twice.cuh": "// Here.\n"}
    return Revision(slug="scale", files=files | {f"solution/{name}": text for name, text in RIGHT.items()})


def publish(course, revision):
    with course.database.writing() as session:
        catalogue.publish(session, revision, NOON)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(data))
    return folder


def encoded(data):
    return data.encode() if isinstance(data, str) else data


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*cells):
    """As Jupyter saves one, with a cell of prose first."""
    code = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": each.splitlines(True)} for each in cells]
    prose = {"cell_type": "markdown", "metadata": {}, "source": ["%%writefile prose.cu\n"]}
    return json.dumps({"cells": [prose, *code], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def project(files):
    """The files in a folder, among all that a build, git, an editor and the handout leave there."""
    around = {
        "Makefile": "all:\n\tnvcc *.cu\n",
        "handout.pdf": PDF,
        "handout.zip": zipped({"scale.cu": "// The starter.\n"}),
        "scale.h": "// Their copy of ours.\n",
        "main.cpp": "int main() {}\n",
        "scale": b"\x7fELF" + bytes(300_000),
        "scale.cudafe1.cpp": "// nvcc --keep\n",
        "scale.cu~": "// Older.\n",
        "build/scale.cu": "// A stale copy.\n",
        "build/CMakeFiles/CompilerIdCUDA/CMakeCUDACompilerId.cu": "int main() {}\n",
        ".git/objects/ab/cd": b"\0",
        ".ipynb_checkpoints/scale-checkpoint.cu": "// Older.\n",
    }
    return {f"lab/{name}": data for name, data in (around | files).items()} | {"__MACOSX/lab/._scale.cu": b"\0\5"}

import pytest

from tests.support.grading import graded

BODY = "{ *c = *a + *b; }"


@pytest.mark.parametrize(
    "source",
    [
        f'extern "C" __global__ void add(const int *__restrict__ a, int const *b, volatile int *c) {BODY}',
        f"static __global__ void add(int a[], int b[1], int *const c) {BODY}",
        f"namespace {{ namespace lab {{ __global__ void add(int *a, int *b, int *c) {BODY} }} }}",
        f"#include <cstdint>\ntypedef int32_t word; __global__ void add(word *a, signed *b, int *c) {BODY}",
        f"__global__ void add(float *a, float *b, float *c) {{}}\n__global__ void add(int *a, int *b, int *c) {BODY}",
        f"template <class T> __global__ void add(T *a, T *b, T *c) {BODY}\n"
        "int main() { int *p = 0; add<<<1, 1>>>(p, p, p); }",
    ],
    ids=["extern-c", "static", "namespaces", "typedefs", "overloaded", "template"],
)
def test_the_entry_is_found_by_name_and_types(source):
    assert graded("add", source).verdict == "passed"


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("int main() {}", "missing-kernel", "no `__global__` function called `add`"),
        (f"__global__ void Add(int *a, int *b, int *c) {BODY}", "missing-kernel", "`Add`"),
        (f"template <class T> __global__ void add(T *a, T *b, T *c) {BODY}", "missing-kernel", "no `__global__`"),
        (
            "".join(f"namespace {n} {{ __global__ void add(int *a, int *b, int *c) {BODY} }}" for n in "xy"),
            "missing-kernel",
            "not clear which",
        ),
        (f'extern "C" __global__ void add(float *a, int *b, int *c) {BODY}', "wrong-signature", "`a` is `float *`"),
        (f"__global__ void add(unsigned *a, int *b, int *c) {BODY}", "wrong-signature", "`unsigned int *`"),
        (f"__global__ void add(int *a, int *b, int *c, int n) {BODY}", "wrong-signature", "takes 4 parameters"),
    ],
    ids=["none", "misspelt", "unused-template", "ambiguous", "extern-c-type", "signedness", "count"],
)
def test_an_entry_that_cannot_be_launched_is_a_compile_error(source, code, words):
    report = graded("add", source)
    assert (report.verdict, report.findings[0].code) == ("compile-error", code)
    assert words in report.findings[0].message

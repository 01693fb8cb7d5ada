import re

import pytest

from worker.exercise.signature import read_signature


@pytest.mark.parametrize(
    ("text", "is_kernel", "result", "parameters"),
    [
        ('extern "C" __global__ void f(float *a, int n);', True, "void", [("float *", "a"), ("int", "n")]),
        (
            "void __global__ __launch_bounds__(256, 2)\nf(\n  const float* __restrict__ a // in\n)",
            True,
            "void",
            [("const float* __restrict__", "a")],
        ),
        ("static inline double lab::f(void) noexcept", False, "double", []),
        ("__host__ cudaError_t f() {}", False, "cudaError_t", []),
        ("auto f(float &low, const Params &p) -> int", False, "int", [("float &", "low"), ("const Params &", "p")]),
        (
            "void f(float a[], int m[][16], float (*t)[2 * (N + 1)])",
            False,
            "void",
            [("float *", "a"), ("int *", "m"), ("float *", "t")],
        ),
        (
            "void f(unsigned n = 1 << 4, Vec<float, 3> v = {1, 2})",
            False,
            "void",
            [("unsigned", "n"), ("Vec<float, 3>", "v")],
        ),
        (
            "void f(unsigned int, const Mode, std::size_t)",
            False,
            "void",
            [("unsigned int", "parameter 1"), ("const Mode", "parameter 2"), ("std::size_t", "parameter 3")],
        ),
    ],
)
def test_it_is_read_as_people_write_it(text, is_kernel, result, parameters):
    assert read_signature(text) == (is_kernel, result, "f", tuple(parameters))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("f", "write it as"),
        ("f(int n)", "`f` has no return type"),
        ("template <class T> void f(T *a)", "a template has no code"),
        ("__device__ float f(float x)", "`f` is a `__device__` function"),
        ("__global__ int f(int n)", "the kernel returns `int`"),
        ("float *f(int n)", "it returns `float *`"),
        ("int Filter::f(int n) const", "a member of a class"),
        ("void f(int n) { return; }", "follows the parameters"),
        ("void f(int n, std::vector<float> &v)", "parameter 2 is `std::vector<float> &`, which only C++"),
        ("void f(int n, ...)", "parameter 2 is `...`"),
        ("void f(int n,)", "parameter 2 is empty"),
        ("void f(float (*op)(float))", "parameter 1, `float (*op)(float)`, is a function"),
        ("void f(long double x)", "parameter 1 is `long double`"),
        ("void f(int n; int m)", "parameter 1, `int n; int m`, is no type"),
    ],
)
def test_a_refusal_says_which_part_and_why(text, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        read_signature(text)

import pytest

from tests.support.exercises import exercise
from tests.support.grading import built
from worker.model.errors import StudentError

pytestmark = pytest.mark.slow

LIBRARIES = """
namespace thrust { inline void sort() {} }
namespace cub { inline void scan() {} }
inline void cublasSgemm() {}
inline void provided_sort() { thrust::sort(); }
"""


def refusal(source, tmp_path, **settings):
    """The stand-ins compile in a fraction of the libraries' time."""
    settings = {"forbid": ["thrust"]} | settings
    revision = exercise("", {"provided/libraries.h": LIBRARIES}, signature="void solve()", **settings)
    try:
        built(f'#include "libraries.h"\n{source}', revision, tmp_path)
    except StudentError as error:
        return error.args[0].kind, error.args[0].facts.get("library"), error.args[0].location.line
    return None


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("source", "library", "line"),
    [
        ("using namespace thrust;\nvoid solve() { sort(); }", "thrust", 2),
        ("#define JOIN(a, b) a##b\nstatic void f() { JOIN(thr, ust)::sort(); }\nvoid solve() { f(); }", "thrust", 3),
        ("namespace lab { void solve() {\n#ifndef __CUDA_ARCH__\ncublasSgemm();\n#endif\n} }", "cublas", 4),
        ("void solve() { cublasZgeru(); }", "cublas", 2),
        ("#include <cublasLt.h>\nvoid solve() {}", "cublas", 2),
    ],
    ids=["directive", "pasted", "cuBLAS by default", "a call that we lack", "a header that we lack"],
)
def test_a_use_is_refused_on_its_line(tmp_path, source, library, line):
    assert refusal(source, tmp_path) == ("compile-error.forbidden", library, line)


def test_a_plain_use_is_refused_on_its_line(tmp_path):
    assert refusal("void solve()\n{\n    thrust :: sort();\n}", tmp_path) == ("compile-error.forbidden", "thrust", 4)


def test_a_use_is_refused_before_the_compiler_finds_fault_with_it(tmp_path):
    assert refusal("void solve() { thrust::sort(1, 2); }", tmp_path) == ("compile-error.forbidden", "thrust", 2)


def test_what_is_no_use_of_the_students_own_is_allowed(tmp_path):
    source = """
        #if 0
        void old() { thrust::sort(); }
        #endif
        void reference();
        void solve() { float thrust = 1; const char *name = "thrust::sort"; provided_sort(); cub::scan(); } // thrust::
        void reference() { cublasSgemm(); thrust::sort(); }
        int main() { reference(); }
    """
    assert refusal(source, tmp_path) is None


@pytest.mark.exhaustive
def test_cublas_may_be_allowed(tmp_path):
    assert refusal("void solve() { cublasSgemm(); }", tmp_path, allow=["cublas"]) is None

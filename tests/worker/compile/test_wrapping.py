import pytest

from tests.support.grading import graded
from worker.compile.units import unwrapped

OVERRUN = "__global__ void add(int *a, int *b, int *c)\n{\n    c[1] = *a + *b;\n}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%%writefile add.cu", ""),
        ("\n%%cuda", ""),
        ("```cpp", "```\n"),
        ("#line 100", ""),
        ('#line 1 "mine.cu"', ""),
        ('# 7 "mine.cu" 2', ""),
        ("", "\x1a"),
    ],
)
@pytest.mark.slow
def test_a_wrapped_file_is_graded_on_its_own_lines(before, after):
    first = graded("add", f"{before}\n{OVERRUN}{after}").findings[0]
    assert (first.code, first.line) == ("out-of-bounds", 4 + before.count("\n"))


@pytest.mark.parametrize("source", ["/* Steps:\n#1 load */", 'asm("mov.u32 %0,"\n"\n%%cuda;");', "#define line 1"])
def test_code_that_only_looks_like_wrapping_stays(source):
    assert unwrapped(source) == source

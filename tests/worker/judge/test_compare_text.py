import pytest

from worker.judge.compare_text import first_difference


@pytest.mark.parametrize(
    ("received", "expected", "tolerance"),
    [
        ("sum=3,max=4\r\n", "sum = 3 , max = 4", 0),
        ("3.000 -0.0 1e3 +5 .5 2.e1", "3 0 1000 5 0.5 20", 0),
        ("took 3ms.", "took 3 ms .", 0),
        ("1-2", "1 - 2", 0),
        ("-nan INF", "nan inf", 0),
        ("0.3 -1.1", "0.2 -1", 0.1),
    ],
)
def test_spacing_and_the_spelling_of_numbers_do_not_matter(received, expected, tolerance):
    assert first_difference(received, expected, tolerance) is None


@pytest.mark.parametrize(
    ("received", "expected", "difference"),
    [
        ("1 2\n3 5", "1 2 3 4", (2, "5", "4")),
        ("12", "1 2", (1, "12", "1")),
        ("9007199254740993", "9007199254740992", (1, "9007199254740993", "9007199254740992")),
        ("success", "Success", (1, "success", "Success")),
        ("float4", "float 4", (1, "float4", "float")),
        ("-1", "1", (1, "-1", "1")),
        ("nan", "1", (1, "nan", "1")),
        ("inf", "-inf", (1, "inf", "-inf")),
        ("1e99999999999999999999", "1", (1, "1e99999999999999999999", "1")),
        ("1\n\n", "1 2", (1, "", "2")),
        ("1\n`\x1b", "1", (2, "\ufffd", "")),
    ],
)
def test_the_first_difference_is_named(received, expected, difference):
    assert first_difference(received, expected, 0.25)[:3] == difference

import shlex

import pytest
from click.testing import CliRunner

from grader.cli import main


@pytest.fixture
def rules(course, ann):
    env = {"WARPGRADE_HOME": str(course.home.path), "WARPGRADE_DATABASE_URL": course.settings.database_url}
    return lambda line: CliRunner().invoke(main, ["rules", *shlex.split(line)], env=env)


def test_rules_are_set_one_by_one_and_taken_back(rules):
    assert (
        rules("course --time-zone europe/berlin --grace-days 3").stdout == "Time zone: Europe/Berlin\nGrace days: 3\n"
    )
    plain = rules("exercise add").stdout
    rules("exercise add --opens 2030-03-20 --due '2030-03-30 17:00' --closes 2030-04-02 --draft")
    rules("exercise add --late-penalty 12.5% --attempts 4 --counts last")
    assert rules("extend add ANN --due 2030-04-01").stdout == (
        "add (draft)\n"
        "  opens      Wed 20 Mar 2030, 00:00 CET\n"
        "  due        Sat 30 Mar 2030, 17:00 CET\n"
        "  closes     Tue 2 Apr 2030, 23:59 CEST\n"
        "  late       12.5% a day\n"
        "  attempts   4; the last counts\n"
        "  extension  ann, Mon 1 Apr 2030, 23:59 CEST\n"
    )
    assert "no effect" in rules("exercise add --due 2030-04-02").stdout
    rules("extend add ann --due none")
    back = "exercise add --opens none --due none --closes none --attempts none --counts best --no-draft"
    assert rules(back).stdout == plain


def test_a_bad_rule_changes_nothing_and_names_its_cause(rules):
    rules("exercise add --due 2030-03-01")
    before = rules("show").stdout
    for line, cause in {
        "course --time-zone Mars --grace-days 1": "no zone 'Mars'",
        "course --time-zone ../../etc/passwd": "no zone",
        "course --grace-days -1": "grace days",
        "exercise add --closes 2030-02-01 --attempts 2": "would close before it would be due",
        "exercise add --late-penalty nan": "late penalty",
        "exercise add --attempts 0": "attempts",
        "exercise add --due tomorrow": "not a time",
        "exercise nope --draft": "no exercise",
        "extend vecadd ann --due 2030-03-05": "no deadline",
        "extend add ann nobody --due 2030-03-05": "Nobody has the login",
    }.items():
        result = rules(line)
        assert (result.exit_code, rules("show").stdout) == (2, before)
        assert cause in result.stderr

import subprocess

import pytest

from worker.cudart.debug_info import HostDebugInfo


@pytest.mark.slow
def test_the_last_line_of_optimised_code_does_not_spread_to_what_follows_it(tmp_path):
    (tmp_path / "unit0.cpp").write_text("void empty() { __builtin_unreachable(); }\nint main() {}\n")
    command = ["g++", "-O3", "-gdwarf-4", "-ffunction-sections", "-static", "unit0.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)
    debug = HostDebugInfo(tmp_path / "a.out", ["unit0.cpp"])
    addresses = {function.name: function.address for function in debug.functions("empty")}
    assert debug.locations([addresses["main"]]) == (("unit0.cpp", 2),)
    assert ("unit0.cpp", 1) not in debug.locations([addresses["empty"]])

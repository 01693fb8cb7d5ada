"""Many short bodies as one whole program, which the cache then builds once."""

from tests.support.programs import accusations, report_on


class ProgramCases:
    """`head` ends within `main`, whose arguments are `argv`. A body marks its mistake with `// here`."""

    def __init__(self, head, bodies):
        self._marked, self.source = {}, head
        for name, body in bodies.items():
            self.source += f'if (!strcmp(argv[1], "{name}")) {{\n'
            if "// here" in body:
                self._marked[name] = (self.source + body[: body.index("// here")]).count("\n") + 1
            self.source += f"{body}\n}}\n"
        self.source += "}\n"

    def report(self, folder, name, *flags):
        return report_on(folder, self.source, *flags, "--", name)

    def check_right(self, folder, name, printed, *flags):
        report = self.report(folder, name, *flags)
        assert accusations(report) == []
        assert (report["verdict"], report["stdout"]) == ("passed", printed)

    def check_wrong(self, folder, name, code, *flags, verdict="failed"):
        report = self.report(folder, name, *flags)
        first = next((each for each in report["findings"] if each["code"] != "compiler-warning"), {})
        assert (report["verdict"], first.get("code"), first.get("line")) == (verdict, code, self._marked[name])

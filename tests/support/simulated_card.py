"""Stands in for the process that drives a card, so that all around it can be tested without one.

It runs the optimised build on the simulator. A launch takes a millisecond for each million of its work.
"""

import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path

from tests.support.grading import simulator_environment
from worker.engine import POISON, Buffer, Ending, Launch
from worker.gpu import bulk
from worker.gpu.messages import Card, Reply, Request
from worker.model.timing import KernelFacts
from worker.ptx.parser import parse
from worker.service import job_runner
from worker.simulator.engine import Simulator
from worker.simulator.options import Options
from worker.simulator.program.program import Program

COPY_GB_PER_SECOND = 1.0


class SimulatedCard:
    def __init__(self):
        self.modules = {}
        self.loaded = []
        """The number of each module that was loaded, in order. The submission's are even, and the solution's odd."""

    def with_cubin(self, builds):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.ptx").write_text(builds.optimised)
            ptxas = simulator_environment().toolchain.nvcc.with_name("ptxas")
            subprocess.run([ptxas, "-arch=sm_80", "k.ptx", "-o", "k.cubin"], cwd=folder, check=True)
            cubin = Path(folder, "k.cubin").read_bytes() + bytes([len(self.modules)])
        self.modules[cubin] = parse(builds.optimised, builds.files)
        return builds.model_copy(update={"cubin": cubin})

    def prepare(self):
        pass

    @contextmanager
    def take(self):
        ours, theirs = Pipe()
        threading.Thread(target=self._serve, args=[ours], daemon=True).start()
        with theirs:
            yield theirs

    def _serve(self, judge):
        with judge, suppress(EOFError):
            while True:
                request = Request.model_validate_json(judge.recv_bytes())
                data = bulk.receive(judge, request.size) if request.action in ("load", "write") else b""
                judge.send_bytes((self._do(request, data) or Reply()).model_dump_json().encode())
                if request.action == "read":
                    bulk.send(judge, bytes(self._engine.read(request.address, request.size).data))

    def _do(self, request, data):
        match request.action:
            case "load":
                self.loaded.append(data[-1])
                self._module = self.modules[data]
                self._engine = Simulator(Program(self._module))
                self._engine.configure(Options(checks_ordering=False))
                self._engine.reset()
            case "allocate":
                buffer = Buffer.untyped("", request.size, None)
                return Reply(address=self._engine.allocate(buffer, bytes([POISON]) * request.size))
            case "locate":
                return Reply(address=self._engine.locate(request.symbol))
            case "write":
                self._engine.write(request.address, data)
            case "copy":
                self._engine.copy(request.address, request.source, request.size)
            case "bandwidth":
                return Reply(figure=COPY_GB_PER_SECOND)
            case "launch":
                return self._launch(request)
        return None

    def _launch(self, request):
        parameters, arguments, at = self._module.functions[request.symbol].parameters, [], 0
        for each in parameters:
            at += -at % each.alignment
            arguments.append(request.arguments[at : (at := at + each.size)])
        shape = {"grid": request.grid, "block": request.block, "shared_bytes": request.shared_bytes}
        alignments = tuple(each.alignment for each in parameters)
        outcome = self._engine.launch(
            Launch(kernel=request.symbol, arguments=arguments, alignments=alignments, **shape)
        )
        facts = KernelFacts(name=request.symbol, registers=32, shared_bytes=0, occupancy=1)
        return Reply(figure=outcome.work / 1e6, timed_out=outcome.ending is not Ending.FINISHED, facts=facts)


@contextmanager
def timing_runner(monkeypatch):
    """A job runner that can only time, and its card."""
    card, build = SimulatedCard(), job_runner.build

    def build_for_card(texts, revision, _, *rest, **options):
        return card.with_cubin(build(texts, revision, None, *rest, **options))

    monkeypatch.setattr(job_runner, "build", build_for_card)
    with job_runner.JobRunner(simulator_environment()) as runner:
        runner.environment = runner.environment.model_copy(update={"card": Card(name="Test", architecture="sm_80")})
        runner._standby = card
        yield runner, card

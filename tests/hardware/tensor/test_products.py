"""The simulator's tensor cores give what a card's gave, bit for bit."""

import json

import numpy as np
import pytest

from tests.hardware.tensor.probes import PROBES, module
from tests.hardware.tensor.record import RECORDING, checksums, on_the_card
from worker.engine import Buffer, Ending, Launch
from worker.ptx.parser import parse
from worker.simulator.engine import Simulator
from worker.simulator.program.program import Program


def simulated(probe):
    simulator, blank = Simulator(Program(parse(module([probe])))), probe.blank_results()
    addresses = [
        simulator.allocate(Buffer(name=name, element="char", element_size=1, count=array.size), array.tobytes())
        for name, array in (("in", probe.operands), ("out", blank))
    ]
    arguments = tuple(address.to_bytes(8, "little") for address in addresses)
    shape = {"grid": (len(blank), 1, 1), "block": (32, 1, 1), "shared_bytes": 0}
    outcome = simulator.launch(Launch(kernel="probe0", arguments=arguments, alignments=(8, 8), **shape))
    assert (outcome.ending, outcome.noticed) == (Ending.FINISHED, ()), probe.name
    return np.frombuffer(simulator.read(addresses[1], blank.size).data, np.uint8).reshape(blank.shape)


def differing(outputs):
    """The warps of each probe that are not as recorded."""
    recorded = json.loads(RECORDING.read_text())["probes"]
    pairs = {
        probe.name: zip(checksums(probe, results).split(), recorded[probe.name].split(), strict=True)
        for probe, results in outputs
    }
    warps = {name: [n for n, (ours, theirs) in enumerate(each) if ours != theirs] for name, each in pairs.items()}
    return {name: each for name, each in warps.items() if each}


@pytest.mark.parametrize("family", ["wmma.load", "wmma.store", "wmma.mma", "mma", "ldmatrix", "movmatrix", "cvt", "cp"])
def test_the_simulator_agrees_with_the_recording(family):
    outputs = [(probe, simulated(probe)) for probe in PROBES if probe.name.startswith(family)]
    assert outputs
    assert differing(outputs) == {}


def test_one_wrong_bit_is_found():
    results = simulated(PROBES[0]).copy()
    results[3, -1] ^= 1
    assert differing([(PROBES[0], results)]) == {PROBES[0].name: [3]}


@pytest.mark.gpu
def test_a_card_of_the_same_kind_agrees_with_the_recording():
    card, outputs = on_the_card()
    if not any(kind in card for kind in ("H100", "H200")):
        pytest.skip("other cards round their sums in other ways")
    assert differing(zip(PROBES, outputs, strict=True)) == {}

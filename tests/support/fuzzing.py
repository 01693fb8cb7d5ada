"""Seeded damage on its way into the simulator's core. A crash takes the process, so tests run this in another.

    python -m tests.support.fuzzing {ptx,routine} FIRST_SEED COUNT

It prints each seed before it tries it, and then what came of it.
"""

import faulthandler
import random
import re
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache
from unittest import mock

from tests.hardware.probes import BUILDS
from tests.hardware.tensor import probes as tensor
from tests.support.corpus import FOLDER, Sample, samples
from tests.support.grading import compiled
from tests.worker.simulator.generated.as_ptx import as_ptx
from tests.worker.simulator.generated.generator import generate
from worker.engine import Buffer, Launch, NoRoom
from worker.model.textures import Format, Geometry, Layout, Sampling, Texture
from worker.ptx.parser import parse
from worker.ptx.tokens import PtxSyntaxError
from worker.simulator.core.encoding import encode
from worker.simulator.engine import Simulator
from worker.simulator.options import Budget, Options
from worker.simulator.program.program import Program

_STUCK_SECONDS = 120
_WORDS = 16384
_EDGES = [0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 1024, 65536, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63]
_KINDS = [
    r"%[a-z]+\d+",
    r"(?<![\w$%.])-?\d+\b",
    r"\.(?:[bsuf]\d+|pred)\b",
    r"\.(?:global|shared|local|const|param)\b",
    r"\.(?![bsuf]\d)[a-z]\w*",
    r"\$L\w+",
    r"(?<=\t)[a-z]+(?=[.;])",
    r"\b_Z\w+",
]
_FOREIGN = """
    .b8 .s8 .u16 .s16 .f16 .f16x2 .b64 .s64 .f64 .b128 .pred .v2 .v4 .v8 .shared .local .const .param .global
"""


_RICH = """
    add/virtual-expression-tree sync-correctness/read-between-arrive-and-wait add/list-node-read-after-free
    add/alloca-decimal-digits reduction/match-any-histogram reduction/global-lock-guard-object
    vecadd/clamped-load-assert vecadd/thread-pipeline-two-stages
"""


_PARENT = """
struct Pair { char tag; int *to; };
__global__ void child(Pair);
__global__ void parent(int *data, int count)
{
    int *block;
    cudaStream_t stream;
    cudaEvent_t event;
    data[threadIdx.x] = count;
    if (threadIdx.x || blockIdx.x > 1 || cudaMalloc(&block, 64)) return;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    child<<<2, 8, 0, stream>>>(Pair{1, block});
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(0, event, 0);
    cudaMemcpy2DAsync(data, 16, block, 8, 8, 4, cudaMemcpyDeviceToDevice);
    cudaMemsetAsync(data + 8, 0, 16, cudaStreamTailLaunch);
    data[1] = *cudaGetErrorName(cudaGetLastError());
}
__global__ void child(Pair pair) { pair.to[blockIdx.x * 8 + threadIdx.x] = pair.tag; }
"""


@cache
def _corpus():
    rich = [Sample(FOLDER / f"{name}.cu") for name in _RICH.split()]
    kernels = [each for each in samples() if each.verdict != "compile-error" and not each.has_host_code]
    return rich + [each for each in kernels if '#include "' not in each.source]


def texture_ptx(chance):
    """One fetch, one access to a surface or one skip of cuRAND's, with operands from memory."""
    name = chance.choice(["1d", "2d", "3d", "a1d", "a2d", "cube", "acube"])
    place, four, mode = "[%rd0, {%r1, %r2, %r3, %r4}]", "{%r5, %r6, %r7, %r8}", chance.choice(["trap", "clamp", "zero"])
    surface = f"b.{name.replace('acube', 'a2d').replace('cube', '3d')}.v4.{chance.choice(['b8', 'b32'])}.{mode}"
    skip = "call (r), __warpgrade_skip_ahead, (%r1, %r2, %r3, %r4, %r1, %rd2, %r2)"
    statement = chance.choice(
        [
            f"tex.{name}.v4.f32.f32 {four}, {place}",
            f"tex.1d.v4.f32.s32 {four}, {place}",
            f"tex.level.{name}.v4.f32.f32 {four}, {place}, %r4",
            f"tex.grad.{name}.v4.f32.f32 {four}, {place}, {{%r2, %r3, %r4}}, {{%r4, %r1, %r2}}",
            f"tld4.g.2d.v4.f32.f32 {four}, {place}",
            f"and.b32 %r1, %r1, -16;\n\tsuld.{surface} {four}, {place}",
            f"and.b32 %r1, %r1, -16;\n\tsust.{surface} {place}, {{%r1, %r2, %r3, %r4}}",
            f"{{ .param .align 4 .b8 r[24];\n\t{skip};\n\tld.param.b32 %r5, [r+4]; }}\n\tmov.b32 %r6, 0",
        ]
    )
    words = ", ".join(f".param .b{bits} p{n}" for n, bits in enumerate([32] * 5 + [64, 32]))
    return f""".version 9.0
.target sm_80{chance.choice(["", ", debug"])}
.address_size 64
.func (.param .align 4 .b8 out[24]) __warpgrade_skip_ahead({words}) {{ ret; }}
.visible .entry sample(.param .u64 object, .param .u64 data)
{{
\t.reg .b32 %r<9>;
\t.reg .b64 %rd<3>;
\tld.param.u64 %rd0, [object];
\tld.param.u64 %rd1, [data];
\tmov.u32 %r0, %tid.x;
\tmov.u32 %r1, %ctaid.x;
\tmad.lo.u32 %r0, %r1, 96, %r0;
\tmad.wide.u32 %rd2, %r0, 16, %rd1;
\tld.global.v4.b32 {{%r1, %r2, %r3, %r4}}, [%rd2];
\t{statement};
\tst.global.b32 [%rd2], {"%r1" if "sust" in statement else "%r5"};
\tret;
}}
"""


def sound_ptx(seed, chance):
    """A generated kernel, one instruction's probe, a parent of kernels, or a file of the corpus."""
    roll = chance.random()
    if roll > 0.9:
        return texture_ptx(chance)
    if roll < 0.3:
        return as_ptx(generate(seed), is_debug=chance.random() < 0.7)
    if roll < 0.42:
        return tensor.module([chance.choice(tensor.PROBES)]).replace("sm_80", chance.choice(["sm_80", "sm_80, debug"]))
    if roll < 0.7:
        build = chance.choice([each for each in BUILDS.values() if each.suite.is_ptx])
        suite = replace(build.suite, probes=[chance.choice(list(build.kernels.values()))])
        return replace(build, suite=suite).ptx().replace("sm_80", chance.choice(["sm_80", "sm_80, debug"]))
    if roll < 0.76:
        builds = compiled(_PARENT, flags=["-rdc=true"])
    else:  # Later seeds reach further.
        builds = compiled(chance.choice(_corpus()[: 4 + seed // 50]).source)
    return chance.choice([builds.checked, builds.optimised])


def damaged_ptx(ptx, chance):
    """Mostly a token for another of its kind, so that the result is still read, and gets as far as the core."""
    code, *sections = re.split(r"(?=\n\s*\.section)", ptx, maxsplit=1)
    lines = code.split("\n")
    statements = [number for number, line in enumerate(lines) if ";" in line]
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, other = chance.choice(statements), chance.choice(statements)
        found = [(kind, match) for kind in _KINDS for match in re.finditer(kind, lines[at])]
        if not found or chance.random() < 0.25:
            lines[at] = chance.choice(
                ["", lines[other], lines[at] + lines[other], _with_other_operands(lines[at], chance)]
            )
            continue
        kind, match = chance.choice(found)
        token = chance.choice(re.findall(kind, code) or [""])
        if match[0][0] in "-0123456789":
            token = str(chance.choice([*_EDGES, 2**64 - 1]) * chance.choice([1, 1, -1]))
        elif match[0][0] == "." and chance.random() < 0.4:
            token = chance.choice(["", match[0]]) + chance.choice(_FOREIGN.split())
        lines[at] = lines[at][: match.start()] + token + lines[at][match.end() :]
    return "".join(["\n".join(lines), *sections])


def _with_other_operands(line, chance):
    operands = line.partition(";")[0].split(",")
    at = chance.randrange(len(operands))
    operands[at + 1 : at + 2] = chance.choice([[], operands[-1:] * 2, ["{" + ",".join(operands[-1:] * 2) + "}"]])
    return ",".join(operands) + ";"


def damaged_words(words, chance):
    for _ in range(chance.choice([1, 1, 1, 2, 5])):
        at = chance.randrange(len(words))
        near = (words[at] + 1, words[at] - 1, words[at] ^ 1 << chance.randrange(8), chance.choice(words))
        words[at] = chance.choice([*near, *near, chance.choice(_EDGES), chance.randrange(26), -1]) % 2**64
    return words[: chance.randrange(1, len(words))] if chance.random() < 0.03 else words


def any_texture(simulator, ptx, chance):
    """A handle that the code's first instruction for one is likely to take, with any format and modes."""
    found = re.search(r"\t(tex|tld4|suld|sust)\S*\.(1d|2d|3d|a1d|a2d|cube|acube)\.(\S*)", ptx)
    if not found:
        return None
    geometry = Geometry(1 + ("1d", "2d", "3d", "a1d", "a2d", "cube", "acube").index(found[2]))
    geometry = Geometry.LINEAR if found[3].endswith("32.s32") else geometry
    kind, bits = chance.choice([("float", 32), ("float", 16), ("unsigned", 8), ("signed", 8), ("signed", 16)])
    texel = Format(kind=kind, bits=bits, channels=chance.choice([1, 2, 4]))
    width, rows = chance.choice([1, 4, 7]), geometry not in (Geometry.LINEAR, Geometry.LINE, Geometry.LAYERED_LINES)
    extent = (width, width if rows else 1, 6 if geometry > Geometry.PLANE else 1)
    layout = Layout(address=0, format=texel, geometry=geometry, extent=extent, levels=chance.choice([0, 3]))
    size = chance.choice([layout.size] * 5 + [layout.size // 2 + 1])
    address = simulator.allocate(Buffer.untyped("t", size, None), chance.choice([None, chance.randbytes(size)]))
    switches = ("is_filtered", "is_normalised", "is_srgb", "is_seamless", "blends_levels")
    sampling = Sampling(
        address=chance.choices(["wrap", "clamp", "mirror", "border"], k=3),
        is_scaled=kind != "float",
        border=[chance.getrandbits(32) for _ in range(4)],
        level_range=(0, 9),
        **{each: chance.random() < 0.5 for each in switches},
    )
    layout = layout.model_copy(update={"address": address})
    return simulator.bind(Texture(name="t", layout=layout, sampling=None if found[1][0] == "s" else sampling))


def launch_all(ptx, chance):
    """Each kernel twice, with a buffer for every parameter that could be a pointer. Gives the last ending."""
    module, ending = parse(ptx), "no-kernel"
    simulator = Simulator(Program(module))
    checks, backwards, profiles = (chance.random() < odds for odds in (0.7, 0.5, 0.3))
    threads = chance.choice([1, 3])
    budget = Budget(400_000_000 if module.calls_device_runtime else 40_000_000, 5000)  # Children are dear.
    simulator.configure(Options(checks, backwards, budget, profiles and not checks, threads=threads))
    texture = any_texture(simulator, ptx, chance)
    grid, block = chance.choice([(1, (1, 1, 1)), (3, (256, 1, 1)), (2, (64, 1, 1)), (2, (5, 7, 2)), (40, (256, 1, 1))])
    for kernel in [each for each in module.functions.values() if each.is_kernel][:3]:
        buffer = Buffer(name="a", element="int", element_size=4, count=_WORDS)
        fills = [chance.choice([None, bytes(buffer.size), chance.randbytes(buffer.size)]) for _ in kernel.parameters]
        addresses = [simulator.allocate(buffer, data) for data in fills]
        count = chance.choice([100, 700, _WORDS])
        arguments = tuple(
            (count if each.size != 8 else texture if texture and not n else address).to_bytes(8, "little")
            for n, (each, address) in enumerate(zip(kernel.parameters, addresses, strict=True))
        )
        launch = Launch(
            kernel=kernel.name, grid=(grid, 1, 1), block=block, shared_bytes=2048, arguments=arguments, alignments=()
        )
        for _ in range(2):
            ending = simulator.launch(launch).ending.name.lower()
        for address in addresses:
            with suppress(NoRoom):
                simulator.read(address, buffer.size)
    simulator.profile("a case")
    return ending


def try_ptx(ptx, chance):
    """Whatever PTX says, the simulator has an answer. Any other exception would be an `error` of ours."""
    try:
        return launch_all(damaged_ptx(ptx, chance), chance)
    except PtxSyntaxError:
        return "unreadable"


def try_routine(ptx, chance):
    """Python's own picture of the routine no longer fits, so it may trip. The core may not."""

    def damaging(routine):
        words = encode(routine)
        return damaged_words(words, chance) if routine.activation.function.is_kernel or chance.random() < 0.3 else words

    with mock.patch("worker.simulator.core.device.encode", damaging):
        try:
            return launch_all(ptx, chance)
        except Exception:
            return "tripped"


def main(kind, first, count):
    faulthandler.enable()
    for seed in range(int(first), int(first) + int(count)):
        print(seed, end=" ", flush=True)
        faulthandler.dump_traceback_later(_STUCK_SECONDS, exit=True)
        chance = random.Random(f"{kind} {seed}")
        print({"ptx": try_ptx, "routine": try_routine}[kind](sound_ptx(seed, chance), chance))
    faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main(*sys.argv[1:])

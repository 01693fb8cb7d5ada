"""Makes one fingerprint. It parses the student's code, in part with a C library, so it runs confined."""

import struct
import sys
from itertools import accumulate
from pathlib import Path

from worker.fingerprints.compiled import ptx_features
from worker.fingerprints.data_flow import DataFlow
from worker.fingerprints.graph import Feature
from worker.fingerprints.request import ANSWER, REQUEST, FingerprintRequest
from worker.fingerprints.syntax import Source
from worker.fingerprints.tokens import token_features
from worker.model.fingerprint import Features, Fingerprint, View
from worker.model.source import Location

_MAX_FEATURES = 50_000
"""In each view. A term's project of 3,000 lines has about half as many."""


def fingerprint_of(request: FingerprintRequest) -> Fingerprint:
    source = Source(request.text, request.entries)
    flow = DataFlow(source, keeps_all=request.is_base)
    views = {View.TOKENS: token_features(source, flow.dead_statements()), View.DATA_FLOW: flow.features()}
    if request.is_base:  # A student may use any part of it, so runs of tokens may lack any other.
        views[View.TOKENS] |= token_features(source, DataFlow(source, keeps_all=False).dead_statements())
    if request.ptx is not None:
        starts = dict(zip(request.files, accumulate(request.files.values(), initial=0), strict=False))
        unused = {line for function in source.unused for line in source.lines_of(function)[1:-1]}

        def line_of(location: Location) -> int | None:
            line = starts[location.file] + location.line - 1 if location.file in starts else None
            return None if line in unused else line

        views[View.PTX] = ptx_features(request.ptx, [*request.files, *request.provided], line_of)
    return Fingerprint(files=request.files, views={view: _packed(found) for view, found in views.items()})


def _packed(features: set[Feature]) -> Features:
    kept = sorted(features)[:_MAX_FEATURES]
    lines = struct.pack(f"<{len(kept)}I", *(line for _, line in kept))
    return Features(hashes=b"".join(each for each, _ in kept), lines=lines)


def preload() -> None:
    fingerprint_of(FingerprintRequest.model_validate_json('{"text": "", "files": {}}')).model_dump_json()


def main() -> int:
    sys.setrecursionlimit(5000)
    request = FingerprintRequest.model_validate_json(Path(REQUEST).read_bytes())
    Path(ANSWER).write_text(fingerprint_of(request).model_dump_json())
    return 0

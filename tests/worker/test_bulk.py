import random
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import pytest

from worker.gpu import bulk


@pytest.mark.parametrize("size", [0, 5, 3_000_001])
def test_bytes_arrive_whole_after_their_message(size):
    (ours, theirs), data = Pipe(), random.Random(1).randbytes(size)
    with ours, theirs, ThreadPoolExecutor(1) as pool:
        ours.send_bytes(b"write")
        pool.submit(bulk.send, ours, data)
        assert (theirs.recv_bytes(), bulk.receive(theirs, size)) == (b"write", data)


def test_bytes_that_are_cut_short_are_never_taken_for_output():
    ours, theirs = Pipe()
    with ours:
        bulk.send(ours, b"half")
    with theirs, pytest.raises(EOFError):
        bulk.receive(theirs, 8)

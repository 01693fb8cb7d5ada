"""The process behind a `ForkServer`. It ends when its pipe does, and takes its children with it."""

import gc
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NoReturn

from worker.sandbox.forks import Order
from worker.sandbox.handover import take_over
from worker.sandbox.process import entrance, exit_status, home_in, kill_group


def serve(grader: Connection, modules: Sequence[str]) -> None:
    gc.disable()
    for module in modules:
        if preload := getattr(import_module(module), "preload", None):
            preload()
    gc.freeze()  # Or each child's first collection would copy every page.
    gc.enable()
    children: set[int] = set()
    dying: set[int] = set()
    with suppress(EOFError, ConnectionError):
        while True:
            match grader.recv():
                case Order() as order:
                    children.add(pid := _fork(order, grader))
                    grader.send(pid)
                case "status", pid:
                    grader.send(exit_status(pid))
                case "end", pid:
                    # Nobody waits for it to be gone: giving back a card's context takes a tenth of a second.
                    kill_group(pid)
                    children.remove(pid)
                    dying.add(pid)
                    grader.send(pid)
            dying = {pid for pid in dying if not os.waitpid(pid, os.WNOHANG)[0]}
    for pid in children:
        kill_group(pid)


def _fork(order: Order, grader: Connection) -> int:
    descriptors = take_over(grader, 1 + order.descriptors)
    enter = entrance(order.policy, sandboxed=order.sandboxed)
    if not (pid := os.fork()):
        _live(order, descriptors, enter, grader)
    os.setpgid(pid, pid)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _live(order: Order, descriptors: Sequence[int], enter: Callable[[], None], grader: Connection) -> NoReturn:
    status = 1
    try:
        grader.close()
        os.setpgid(0, 0)
        log, *passed = descriptors
        for standard in (1, 2):
            os.dup2(log, standard)
        os.close(log)
        os.chdir(order.policy.folder)
        os.environ.update({**home_in(order.policy.folder), **order.environment})
        tempfile.tempdir = None
        enter()
        status = sys.modules[order.module].main(*order.arguments, *passed)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(status)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])), sys.argv[2:])

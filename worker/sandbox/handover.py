"""Passing open descriptors down a pipe."""

import socket
from collections.abc import Sequence
from multiprocessing.connection import Connection


def hand_over(pipe: Connection, descriptors: Sequence[int]) -> None:
    with _socket_of(pipe) as channel:
        socket.send_fds(channel, [b"."], descriptors)


def take_over(pipe: Connection, count: int) -> list[int]:
    with _socket_of(pipe) as channel:
        return socket.recv_fds(channel, 1, count)[1]


def _socket_of(pipe: Connection) -> socket.socket:
    return socket.fromfd(pipe.fileno(), socket.AF_UNIX, socket.SOCK_STREAM)

"""Starts the simulator's process for a judge."""

from contextlib import AbstractContextManager
from dataclasses import replace
from multiprocessing.connection import Connection

from worker.sandbox.forks import ForkServer
from worker.sandbox.jail import jailed
from worker.sandbox.policy import MIB, Policy
from worker.sandbox.process import Confined
from worker.service.environment import WorkerEnvironment

SIMULATOR = "worker.simulator.process"
_MEMORY_A_THREAD = 80 * MIB
"""Address space for each further thread. It is hardly used: a stack, and an arena of malloc's."""


def start_simulator(
    forks: ForkServer, environment: WorkerEnvironment, policy: Policy, judge: Connection
) -> AbstractContextManager[Confined]:
    """The policy's memory is that for one thread."""
    threads = environment.simulator_threads
    policy = replace(policy, memory_bytes=policy.memory_bytes + (threads - 1) * _MEMORY_A_THREAD)
    policy = jailed(policy, environment.jail)
    return forks.confine(
        SIMULATOR, [str(threads)], policy, sandboxed=environment.sandboxed, descriptors=[judge.fileno()]
    )

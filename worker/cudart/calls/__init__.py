"""The calls that the student's program may make, a file for each family. Importing one enters it in the table."""

from worker.cudart.calls import (  # noqa: F401
    array_copies,
    captures,
    conditions,
    copies,
    devices,
    executables,
    functions,
    graph_memory,
    graphs,
    kernels,
    managed,
    memory,
    memsets,
    nodes,
    ordering,
    pinned,
    pools,
    program,
    streams,
)

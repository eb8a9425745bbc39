"""Times mpi4py calls as calls.c does. On two ranks, it is also a small application."""
import time
from array import array
from typing import Callable

from mpi4py import MPI

ROUNDS = 20000
BLOCKS = 5
world = MPI.COMM_WORLD
peer = (world.rank + 1) % world.size
sent, got = array("i", [0]), array("i", [0])


def exchange_buffers() -> None:
    world.Send(sent, peer)
    world.Recv(got)


def report(name: str, calls: int, action: Callable[[], object]) -> None:
    times = []
    for _ in range(BLOCKS):
        start = time.perf_counter_ns()
        for _ in range(ROUNDS):
            action()
        times.append(time.perf_counter_ns() - start)
    if world.rank == 0:
        print(f"{name} {min(times) / ROUNDS / calls:.2f}")


report("Barrier", 1, world.Barrier)
report("Allreduce", 1, lambda: world.Allreduce(sent, got))
report("Send/Recv", 2, exchange_buffers)

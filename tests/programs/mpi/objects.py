"""Sends an object and a buffer through mpi4py, which loads MPI late and uses matched probes."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
numbers = array("d", [1.0] * 10)
if world.rank == 0:
    world.send({"answer": 42}, dest=1, tag=1)
    world.Send(numbers, dest=1, tag=2)
else:
    print(world.recv(source=0)["answer"])
    world.Recv(numbers)
world.Allreduce(MPI.IN_PLACE, numbers)

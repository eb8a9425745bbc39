"""Names a region, counts its page faults, and records them as a metric."""

import contextlib
import ctypes
import mmap
from typing import Iterator

api = ctypes.CDLL("libranktrace-api.so")
api.ranktrace_counters_message.restype = ctypes.c_char_p


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    api.ranktrace_region_begin(name.encode())
    try:
        yield
    finally:
        api.ranktrace_region_end(name.encode())


def require(error: int) -> None:
    if error:
        raise SystemExit(api.ranktrace_counters_message().decode())


counters = ctypes.c_void_p()
faults = ctypes.c_double()
require(api.ranktrace_counters_open(ctypes.byref(counters), b"perf::PAGE-FAULTS", 0))
require(api.ranktrace_counters_start(counters))
with region("touch pages"), mmap.mmap(-1, 100 * mmap.PAGESIZE) as memory:
    memory[::mmap.PAGESIZE] = bytes(100)
require(api.ranktrace_counters_read(counters, ctypes.byref(faults), 1))
api.ranktrace_counters_close(counters)
api.ranktrace_metric(b"page faults", faults)
print(f"{faults.value:.0f} page faults")

"""Spares a long-running process the page faults that would cost more than copying its images does."""

import ctypes
import gc
import mmap
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
RESERVED = 3 << 29  # bytes of address space, which take no memory until they are used


def keep_freed_memory() -> None:
    """From now on, one heap in huge pages serves all threads, and one frame's buffers serve the next."""
    libc = ctypes.CDLL(None)
    for option, value in ((M_TRIM_THRESHOLD, 2**31 - 1), (M_MMAP_MAX, 0), (M_ARENA_MAX, 1)):
        libc.mallopt(option, value)
    libc.valloc.restype = ctypes.c_void_p
    heap = ctypes.c_void_p(libc.valloc(RESERVED))
    libc.madvise(heap, RESERVED, mmap.MADV_HUGEPAGE)
    libc.free(heap)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For imports. The collector would scan their objects again and again, and later stall a frame to do so."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

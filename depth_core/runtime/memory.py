"""Settings for a whole process's memory. Only entry points make them; docs/speed.md has their gain."""

import ctypes
import gc
import mmap
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
RESERVED = 1536 << 20  # bytes of address space, which take no memory until they are used


def keep_freed_memory() -> None:
    """From now on, one heap in huge pages serves all threads, and one frame's buffers serve the next.

    That spares each frame its page faults. Only glibc has these settings.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    for option, value in ((M_TRIM_THRESHOLD, 2**31 - 1), (M_MMAP_MAX, 0), (M_ARENA_MAX, 1)):
        libc.mallopt(option, value)
    libc.valloc.restype = ctypes.c_void_p
    if address := libc.valloc(RESERVED):  # A limit on address space may refuse it.
        heap = ctypes.c_void_p(address)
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

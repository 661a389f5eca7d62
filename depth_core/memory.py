"""Spares a long-running process the page faults that would cost more than copying its images does."""

import ctypes
import gc
import mmap
import threading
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


def map_ahead(size: int) -> None:
    """Have an idle core touch and free so many bytes, so that what takes them next does not wait for the kernel."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p

    def touch() -> None:
        if block := libc.malloc(ctypes.c_size_t(size)):
            ctypes.memset(block, 0, size)
            libc.free(ctypes.c_void_p(block))

    threading.Thread(target=touch, name="mapping", daemon=True).start()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For imports. The collector would scan their objects again and again, and later stall a frame to do so."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

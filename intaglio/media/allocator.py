"""What glibc does with the buffers of captures once they are freed."""

import ctypes
import sys

import PIL.Image

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Buffers up to 1080p stay in the heap. Those of a 4K clip would fragment it, by 80 MB in two clips.
HEAP_BUFFER_BYTES = 8 * 2**20
SPARE_BYTES = 64 * 2**20


def keep_buffers() -> None:
    """For a process that examines case after case. It saves a photo 8,000 page faults, or 15 ms."""
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, HEAP_BUFFER_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, SPARE_BYTES)


def give_back() -> None:
    """A video's decoder needs what Pillow and glibc keep from earlier captures, which can pass 200 MB."""
    PIL.Image.core.clear_cache()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)

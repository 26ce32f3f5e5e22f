"""Telling that a large file is as it was written, usually without reading it."""

import os
import zlib
from pathlib import Path

from msgspec import Struct


class Seal(Struct, frozen=True):
    size: int
    modified: int
    crc32: int

    def holds_for(self, path: Path) -> bool:
        """Only a file that was touched or copied since it was sealed is read."""
        status = path.stat()
        if status.st_size != self.size:
            return False
        return status.st_mtime_ns == self.modified or _crc32(path) == self.crc32


def seal(path: Path) -> Seal:
    """Flush a finished file to disk and describe it."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    status = path.stat()
    return Seal(status.st_size, status.st_mtime_ns, _crc32(path))


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum

"""The checksums in a rar archive's headers."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

RAR4_MAGIC = b"Rar!\x1a\x07\x00"
RAR5_MAGIC = b"Rar!\x1a\x07\x01\x00"


def member_checksums(archive: Path) -> list[int | None]:
    with archive.open("rb") as file:
        is_rar5 = file.read(len(RAR5_MAGIC)) == RAR5_MAGIC
        return list(_rar5_crcs(file) if is_rar5 else _rar4_crcs(file))


def _rar4_crcs(file: IO[bytes]) -> Iterator[int]:
    file_block, end_block = 0x74, 0x7B
    has_data, is_large = 0x8000, 0x100
    position, end = len(RAR4_MAGIC), file.seek(0, os.SEEK_END)
    while position != end:  # the end block is optional in this version
        file.seek(position)
        kind, flags, header_size = _fields(file, "<2xBHH")
        if kind == end_block:
            return
        if header_size == 0:
            raise ValueError("an empty header")
        position += header_size + (_fields(file, "<I")[0] if flags & has_data else 0)
        if kind == file_block:
            yield _fields(file, "<5xI12x")[0]
            if flags & is_large:
                position += _fields(file, "<I")[0] << 32


def _rar5_crcs(file: IO[bytes]) -> Iterator[int | None]:
    file_block, end_block = 2, 5
    has_extra, has_data = 1, 2  # flags of a block
    has_time, has_crc = 2, 4  # flags of a file
    while True:
        file.read(4)  # the header's own checksum, which libarchive does verify
        header_size = _varint(file)
        header_start = file.tell()
        kind, flags = _varint(file), _varint(file)
        if kind == end_block:
            return
        _extra_size = _varint(file) if flags & has_extra else 0
        data_size = _varint(file) if flags & has_data else 0
        if kind == file_block:
            file_flags, _size, _attributes = _varint(file), _varint(file), _varint(file)
            file.read(4 if file_flags & has_time else 0)
            yield _fields(file, "<I")[0] if file_flags & has_crc else None
        file.seek(header_start + header_size + data_size)


def _fields(file: IO[bytes], layout: str) -> tuple[int, ...]:
    content = file.read(struct.calcsize(layout))
    if len(content) < struct.calcsize(layout):
        raise EOFError("it ends too early")
    return struct.unpack(layout, content)


def _varint(file: IO[bytes]) -> int:
    """Seven bits a byte, lowest first; the top bit says that more follow."""
    (byte,) = _fields(file, "B")
    return byte if byte < 0x80 else byte & 0x7F | _varint(file) << 7

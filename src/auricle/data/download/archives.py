"""Unpack zip, tar and rar archives without trusting what they hold."""

import errno
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from typing import IO

from auricle.data.download.rar import RAR4_MAGIC, RAR5_MAGIC, member_checksums
from auricle.errors import AuricleError

MAX_BYTES = 100 * 2**30
_CHUNK_BYTES = 2**20

# What the readers raise on bad bytes. For zipfile, RuntimeError means a password or an unknown
# compression method.
_DAMAGE = (
    EOFError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int  # as its header says
    is_folder: bool
    is_special: bool  # a link, a device or the like
    chunks: Iterable[bytes]  # lazy, and readable only until the next member is drawn


_Members = Generator[_Member, None, None]


def unpack(archive: Path, folder: Path, *, max_bytes: int = MAX_BYTES) -> None:
    """Unpack a zip, tar (plain, gz, bz2, xz) or rar archive, whatever its name, into `folder`.

    Only plain files and folders are written, only inside `folder`, and at most `max_bytes` of them
    (100 GiB by default); an archive whose headers promise more is refused before anything is
    written. What `folder` already holds stays, unless a member has the same name.
    After an error, the members that came before it remain.
    """
    try:
        read = _reader_for(archive)
        with closing(read(archive)) as members:
            if any(total > max_bytes for total in accumulate(member.size for member in members)):
                raise _too_large(archive, max_bytes)
        with closing(read(archive)) as members:
            _write(members, archive, folder.resolve(), max_bytes)
    except _DAMAGE as error:
        raise _damaged(archive, error) from error
    except OSError as error:
        if error.errno in (None, errno.EINVAL):  # bad gzip or bzip2 data, or a bad offset in a zip
            raise _damaged(archive, error) from error
        raise AuricleError(
            f"Cannot unpack {archive} into {folder}: {error}. "
            "Check the paths, their permissions and the free space."
        ) from error


def _damaged(archive: Path, error: Exception) -> AuricleError:
    return AuricleError(
        f"{archive} is truncated, corrupt or encrypted ({error}). "
        "Download it again or, if it has a password, unpack it by hand."
    )


def _too_large(archive: Path, max_bytes: int) -> AuricleError:
    return AuricleError(
        f"{archive} unpacks to more than {max_bytes:,} bytes. "
        "If that is as it should be, unpack it by hand."
    )


def _write(members: _Members, archive: Path, folder: Path, max_bytes: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for member in members:
        path = _destination(member, archive, folder)
        if member.is_folder:
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # it may be a hard link to a file elsewhere
        with path.open("xb") as file:
            for chunk in member.chunks:
                written += len(chunk)  # counted, since the sizes in headers can lie
                if written > max_bytes:
                    raise _too_large(archive, max_bytes)
                file.write(chunk)


def _destination(member: _Member, archive: Path, folder: Path) -> Path:
    name = PureWindowsPath(member.name)  # knows both kinds of slash, and drive letters
    path = folder.joinpath(*name.parts).resolve()  # follows any link already in the folder
    if member.is_special:
        fault = "is a link or a device"
    elif name.anchor or ".." in name.parts or not path.is_relative_to(folder):
        fault = "has a path that could lead out of the folder"
    else:
        return path
    raise AuricleError(
        f"Refusing to unpack {archive}: its member {member.name!r} {fault}. "
        "If you trust the archive, unpack it by hand."
    )


def _reader_for(archive: Path) -> Callable[[Path], _Members]:
    with archive.open("rb") as file:
        head = file.read(tarfile.BLOCKSIZE)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members
    if head.startswith((RAR4_MAGIC, RAR5_MAGIC)):
        return _rar_members
    if head.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or tarfile.is_tarfile(archive):
        return _tar_members
    if re.search(rb"<(!doctype html|html|head|body)", head, re.IGNORECASE):
        raise AuricleError(
            f"{archive} is a web page, not an archive: the server probably sent an error or a "
            "login form. Open the address in a browser and download the archive from there."
        )
    raise AuricleError(
        f"{archive} is not a zip, tar or rar archive. Download it again, or unpack it by hand."
    )


def _chunks(open_member: Callable[[], IO[bytes] | None]) -> Iterator[bytes]:
    stream = open_member()
    assert stream is not None  # tarfile gives None for folders and devices, which are never read
    with stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _zip_members(archive: Path) -> _Members:
    with zipfile.ZipFile(archive) as reader:
        for entry in reader.infolist():
            file_type = stat.S_IFMT(entry.external_attr >> 16)  # 0 unless packed on Unix
            yield _Member(
                entry.filename,
                size=entry.file_size,
                is_folder=entry.filename.endswith(("/", "\\")),
                is_special=file_type not in (0, stat.S_IFREG, stat.S_IFDIR),
                chunks=_chunks(partial(reader.open, entry)),
            )


def _tar_members(archive: Path) -> _Members:
    with tarfile.open(archive) as reader:
        for entry in reader:
            yield _Member(
                entry.name,
                size=entry.size,
                is_folder=entry.isdir(),
                is_special=not (entry.isfile() or entry.isdir()),
                chunks=_chunks(partial(reader.extractfile, entry)),
            )
        # tarfile takes a missing or broken header for the end, so look for the real end marker.
        reader.fileobj.seek(reader.offset)
        if reader.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("no end-of-archive marker")
        while reader.fileobj.read(_CHUNK_BYTES):
            pass  # a compressed stream's checksum is verified only at its end


def _rar_members(archive: Path) -> _Members:
    try:
        import libarchive
    except (ImportError, OSError, AttributeError, TypeError) as error:  # varies with the platform
        raise AuricleError(
            f"{archive} is a rar archive, which needs libarchive-c and the system's libarchive. "
            "Install the latter (apt install libarchive-dev, brew install libarchive or "
            "conda install -c conda-forge libarchive), or unpack the archive by hand."
        ) from error

    def chunks(entry: libarchive.ArchiveEntry, expected_crc: int | None) -> Iterator[bytes]:
        crc = 0
        try:
            for chunk in entry.get_blocks():
                crc = zlib.crc32(chunk, crc)
                yield chunk
        except libarchive.ArchiveError as error:
            raise ValueError(error.msg) from error
        if expected_crc not in (None, crc):
            raise ValueError(f"wrong checksum for {entry.pathname!r}")

    # libarchive does not verify stored members, as JPEGs often are, and can take a cut for the
    # archive's end. Reading the headers' checksums here catches both.
    crcs = member_checksums(archive)
    try:
        with libarchive.file_reader(str(archive)) as reader:
            for entry, crc in zip(reader, crcs, strict=True):
                yield _Member(
                    os.fsdecode(entry.pathname or ""),
                    size=entry.size or 0,
                    is_folder=entry.isdir,
                    is_special=entry.islnk or not (entry.isfile or entry.isdir),
                    chunks=chunks(entry, crc),
                )
    except libarchive.ArchiveError as error:
        raise ValueError(error.msg) from error

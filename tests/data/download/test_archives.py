import io
import random
import re
import stat
import struct
import sys
import tarfile
import zipfile
import zlib
from functools import partial

import pytest

from auricle.data.download.archives import unpack
from auricle.errors import AuricleError

NOISE = random.Random(0).randbytes(20_000)
FILES = {"ears/001.Tên/001 (1).jpg": NOISE, "ears/empty.txt": b"", "notes.txt": b"hello"}


def zip_of(files, mode=stat.S_IFREG):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as writer:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            writer.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tar_of(files, compression="", kind=tarfile.REGTYPE):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as writer:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.type = len(content), kind
            writer.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def rar4_of(files, mode=stat.S_IFREG, flags=0):
    def block(kind, flags, body=b""):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    unix, date, version, stored, packed = 3, 0x50210000, 20, 0x30, 0x33
    archive = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, content in files.items():
        kind, method = (0x7A, packed) if name == "CMT" else (0x74, stored)  # a comment, or a file
        header = struct.pack("<IIBI", len(content), len(content), unix, zlib.crc32(content))
        header += struct.pack("<IBBHI", date, version, method, len(name.encode()), mode | 0o644)
        archive += block(kind, 0x8000 | flags, header + name.encode()) + content
    return archive + block(0x7B, 0x4000)


def rar5_of(files):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(*fields, tail=b""):
        body = b"".join(map(number, fields)) + tail
        header = number(len(body)) + body
        return struct.pack("<I", zlib.crc32(header)) + header

    file, has_data, has_crc, stored, unix = 2, 2, 4, 0, 1
    archive = b"Rar!\x1a\x07\x01\x00" + block(1, 0, 0)
    for name, content in files.items():
        size, mode = len(content), stat.S_IFREG | 0o644
        tail = struct.pack("<IBBB", zlib.crc32(content), stored, unix, len(name.encode()))
        archive += block(file, has_data, size, has_crc, size, mode, tail=tail + name.encode())
        archive += content
    return archive + block(5, 4, 0)


PACKERS = {
    "zip": zip_of,
    "tar": tar_of,
    "rar4": rar4_of,
    "rar5": rar5_of,
    **{f"tar.{kind}": partial(tar_of, compression=kind) for kind in ("gz", "bz2", "xz")},
}


@pytest.fixture(params=PACKERS)
def pack(request):
    return PACKERS[request.param]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def unpack_bytes(tmp_path, folder):
    def run(content, **options):
        archive = tmp_path / "file_downloaded"
        archive.write_bytes(content)
        unpack(archive, folder, **options)
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return run


def flip(content, position):
    changed = bytearray(content)
    changed[position] ^= 0xFF
    return bytes(changed)


def test_formats_are_recognised_by_content(pack, unpack_bytes):
    assert unpack_bytes(pack(FILES)) == FILES


def test_several_archives_share_a_folder(unpack_bytes):
    unpack_bytes(zip_of({"ears/a": b"1", "readme": b"old"}))
    merged = unpack_bytes(tar_of({"./ears/b": b"2", "readme": b"new"}))
    assert merged == {"ears/a": b"1", "ears/b": b"2", "readme": b"new"}


@pytest.mark.parametrize(
    "archive",
    [
        zip_of({"ears/": b""}, stat.S_IFDIR),
        tar_of({".": b"", "ears": b""}, kind=tarfile.DIRTYPE),
        rar4_of({"ears": b""}, stat.S_IFDIR, flags=0xE0),
    ],
    ids=["zip", "tar", "rar"],
)
def test_folder_members_become_folders(archive, unpack_bytes, folder):
    unpack_bytes(archive)
    assert (folder / "ears").is_dir()


def test_backslashes_from_windows_separate_folders(unpack_bytes):
    assert unpack_bytes(zip_of({"ears\\": b"", "ears\\a": b"1"}, mode=0)) == {"ears/a": b"1"}


@pytest.mark.parametrize(
    "name", ["../stray", "a/../../stray", "..\\stray", "{tmp}/stray", "C:\\stray", "C:stray"]
)
def test_paths_that_lead_out_are_refused(pack, name, unpack_bytes, tmp_path):
    with pytest.raises(AuricleError, match="stray' has a path that could lead out"):
        unpack_bytes(pack({name.format(tmp=tmp_path): b"1"}))
    assert not list(tmp_path.rglob("*stray"))


@pytest.mark.parametrize(
    "archive",
    [
        zip_of({"odd": b"other"}, stat.S_IFLNK),
        rar4_of({"odd": b"other"}, stat.S_IFLNK),
        tar_of({"odd": b""}, kind=tarfile.SYMTYPE),
        tar_of({"odd": b""}, kind=tarfile.LNKTYPE),
        tar_of({"odd": b""}, kind=tarfile.CHRTYPE),
        tar_of({"odd": b""}, kind=tarfile.FIFOTYPE),
    ],
    ids=["zip link", "rar link", "tar link", "hard link", "device", "pipe"],
)
def test_links_and_devices_are_refused(archive, unpack_bytes, folder):
    with pytest.raises(AuricleError, match="'odd' is a link or a device"):
        unpack_bytes(archive)
    assert not list(folder.iterdir())


def test_links_already_in_the_folder_are_not_written_through(unpack_bytes, folder, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("mine")
    folder.mkdir()
    (folder / "soft").symlink_to(tmp_path)
    (folder / "hard").hardlink_to(precious)
    with pytest.raises(AuricleError, match="soft/precious"):
        unpack_bytes(zip_of({"hard": b"1", "soft/precious": b"2"}))
    assert precious.read_text() == "mine"


def test_the_size_limit_counts_all_members(pack, unpack_bytes):
    files = {"a": bytes(600), "b": bytes(400)}
    assert unpack_bytes(pack(files), max_bytes=1000) == files
    with pytest.raises(AuricleError, match="more than 999 bytes"):
        unpack_bytes(pack(files), max_bytes=999)


def test_an_oversized_archive_is_refused_before_anything_is_written(pack, tmp_path):
    (archive := tmp_path / "large").write_bytes(pack({"a": bytes(600), "b": bytes(400)}))
    with pytest.raises(AuricleError, match="more than 999 bytes"):
        unpack(archive, tmp_path / "unpacked", max_bytes=999)
    assert not (tmp_path / "unpacked").exists()


def test_a_truncated_archive_is_an_error(pack, unpack_bytes):
    with pytest.raises(AuricleError, match="truncated"):
        unpack_bytes(pack(FILES)[:10_000])


@pytest.mark.parametrize("kind", [kind for kind in PACKERS if kind != "tar"])  # it has no checksum
def test_corrupt_content_is_an_error(kind, unpack_bytes):
    with pytest.raises(AuricleError, match="corrupt"):
        unpack_bytes(flip(PACKERS[kind](FILES), 10_000))


def test_a_tar_that_breaks_between_members_is_an_error(unpack_bytes):
    archive, second_header = tar_of({"a": b"1", "b": b"2"}), 1024
    for broken in (archive[:second_header], flip(archive, second_header)):
        with pytest.raises(AuricleError, match="truncated, corrupt"):
            unpack_bytes(broken)


@pytest.mark.parametrize("pack_rar", [rar4_of, rar5_of])
def test_a_rar_that_breaks_inside_a_header_is_an_error(pack_rar, unpack_bytes):
    archive = pack_rar({"a": b"first", "b": b"second"})
    for length in range(archive.index(b"first") + len(b"first") + 1, archive.index(b"second")):
        with pytest.raises(AuricleError, match="truncated"):
            unpack_bytes(archive[:length])


def test_only_rar4_may_lack_its_end_block(unpack_bytes):
    assert unpack_bytes(rar4_of(FILES)[:-7]) == FILES
    with pytest.raises(AuricleError, match="truncated"):
        unpack_bytes(rar5_of(FILES)[:-8])


def test_a_rars_comment_needs_no_other_program(unpack_bytes, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert unpack_bytes(rar4_of({"CMT": b"packed", **FILES})) == FILES


def test_an_encrypted_zip_is_an_error(unpack_bytes):
    archive = bytearray(zip_of({"a": b"1"}))
    archive[archive.index(b"PK\x01\x02") + 8] |= 1  # the directory's flag for a password
    with pytest.raises(AuricleError, match="password required"):
        unpack_bytes(archive)


def test_an_encrypted_rar_is_an_error(unpack_bytes):
    archive = rar4_of({"a": b"plain text"}, flags=0x04).replace(b"plain text", NOISE[:10])
    with pytest.raises(AuricleError, match="encrypted"):
        unpack_bytes(archive)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n<!DOCTYPE html><title>Sign in</title>", "is a web page"),
        (b"some text", "not a zip, tar or rar"),
        (b"", "not a zip, tar or rar"),
    ],
)
def test_other_files_are_named_for_what_they_are(content, message, unpack_bytes):
    with pytest.raises(AuricleError, match=message):
        unpack_bytes(content)


def test_a_missing_archive_is_an_error(tmp_path, folder):
    with pytest.raises(AuricleError, match=re.escape("absent.zip")):
        unpack(tmp_path / "absent.zip", folder)


def test_only_rar_needs_libarchive(unpack_bytes, monkeypatch):
    monkeypatch.setitem(sys.modules, "libarchive", None)
    assert unpack_bytes(zip_of(FILES)) == unpack_bytes(tar_of(FILES)) == FILES
    with pytest.raises(AuricleError, match="apt install libarchive"):
        unpack_bytes(rar4_of(FILES))

"""The checksums in a rar archive's headers, which libarchive doesn't give."""

from pathlib import Path

import rarfile

RAR4_MAGIC, RAR5_MAGIC = rarfile.RAR_ID, rarfile.RAR5_ID

rarfile.RAR_MAX_COMMENT = -1  # or it would need another program, just to unpack the comment


def member_checksums(archive: Path) -> list[int | None]:
    """List each member's CRC-32 in order, or None where the archive stores none."""
    headers: list[rarfile.RarInfo] = []  # infolist() leaves out a file's older versions
    try:
        rarfile.RarFile(archive, errors="strict", part_only=True, info_callback=headers.append)
    except rarfile.Error as error:
        raise ValueError(error) from error
    return [header.CRC for header in headers if header.type == rarfile.RAR_BLOCK_FILE]

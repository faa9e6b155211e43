"""Keeping a copy of images or embeddings closed to everyone who can't read its source."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

OWNER, GROUP, OTHERS = stat.S_IRWXU, stat.S_IRWXG, stat.S_IRWXO
EVERYONE = OWNER | GROUP | OTHERS


def readers_of(sources: Iterable[Path], copy: Path) -> int:
    """The permission bits of those who can read all the sources, for a copy that exists.

    A folder above both counts for nothing, since it shields the copy as well.
    """
    group, readers = copy.stat().st_gid, EVERYONE
    folders: set[str] = set()
    for source in sources:
        if readers == OWNER:
            return readers
        try:
            readers &= _admitted(source.stat(), group, stat.S_IROTH)
        except OSError:  # a manifest may list what isn't there, and then nothing is copied
            continue
        folders.add(str(source.resolve().parent if source.is_symlink() else source.parent))
    real = {Path(folder).resolve() for folder in folders}
    above = {parent for folder in real for parent in (folder, *folder.parents)}
    for folder in above.difference(copy.resolve().parents):
        readers &= _admitted(folder.stat(), group, stat.S_IXOTH)
    return readers


def restrict(path: Path, readers: int) -> bool:
    """Take away every permission beyond those bits. Says whether there was any."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if excess := mode & EVERYONE & ~readers:
        path.chmod(mode & ~excess)
    return bool(excess)


@contextmanager
def creating_for(readers: int) -> Iterator[None]:
    """Within the block, this process and its children give new files no more than these bits."""
    before = os.umask(EVERYONE & ~OWNER)
    os.umask(before | (EVERYONE & ~readers))
    try:
        yield
    finally:
        os.umask(before)


def _admitted(status: os.stat_result, group: int, right: int) -> int:
    """`right` is the bit that others need. The members of another group count as others."""
    admits_others = status.st_mode & right
    admits_group = status.st_mode & (right << 3) if status.st_gid == group else admits_others
    return OWNER | (GROUP if admits_group else 0) | (OTHERS if admits_others else 0)

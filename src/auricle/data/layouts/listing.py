"""Finding a dataset's files."""

import os
from collections.abc import Iterable
from pathlib import Path

from auricle.data.image_formats import is_camera_raw, is_image, starts_like_image
from auricle.errors import AuricleError

AWE_ANNOTATIONS = "annotations.json"
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "lost+found"}
_CLUTTER |= {"system volume information"}
# `auricle deocclude` writes these beside its images, which are a dataset without them.
MASKS, SHEET = "deocclusion_masks", "deocclusion_sheet.png"
_CLUTTER |= {MASKS, SHEET}


def root_of(location: Path) -> Path:
    """The folder that a dataset's paths are relative to."""
    return location.parent if location.is_file() else location


def walk(root: Path) -> list[Path]:
    """The files below a folder, relative to it, without hidden ones and systems' clutter."""
    found, visited = [], set()
    for folder, folders, files in os.walk(root, onerror=_refuse_folder, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # links can form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_wanted, folders))
        relative = Path(folder).relative_to(root)
        found += [relative / name for name in sorted(files) if _is_wanted(name)]
    return found


def list_files(root: Path) -> list[Path]:
    """The files that a layout looks at: images by any name, raw files and AWE's annotations."""
    files = [
        path
        for path in walk(root)
        if is_image(path)
        or is_camera_raw(path)
        or path.name == AWE_ANNOTATIONS
        or starts_like_image(root / path)
    ]
    for path in files:
        _require_unicode(root, path)
    return files


def images_among(files: Iterable[Path]) -> list[Path]:
    """The images in what `list_files` gives."""
    return [path for path in files if path.name != AWE_ANNOTATIONS and not is_camera_raw(path)]


def list_images(root: Path) -> list[Path]:
    """The image files below a folder, relative to it."""
    return images_among(list_files(root))


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _CLUTTER


def _refuse_folder(error: OSError) -> None:
    raise AuricleError(
        f"The folder {error.filename} can't be listed: {error.strerror}. "
        "Check its path and permissions."
    )


def _require_unicode(root: Path, path: Path) -> None:
    try:
        str(path).encode()
    except UnicodeEncodeError:
        shown = os.fsencode(root / path).decode(errors="backslashreplace")
        raise AuricleError(
            f"The name of {shown} is not UTF-8, so no table could hold it. "
            "Rename it; `convmv` does that for a whole folder."
        ) from None

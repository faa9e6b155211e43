"""Download files and datasets so that they appear whole or not at all."""

import hashlib
import logging
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
from filelock import FileLock
from tqdm import tqdm

from auricle.data.archives import unpack
from auricle.errors import AuricleError
from auricle.files import sha256_of

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60.0  # of silence, not for the whole download
_PROBE_TIMEOUT_SECONDS = 10.0
_CHUNK_BYTES = 2**16


class _WrongChecksum(requests.RequestException):
    """The body arrived, but is not the one expected."""


def is_in_place(folder: Path) -> bool:
    """Whether the path is a file or a non-empty folder."""
    return folder.is_file() or (folder.is_dir() and any(folder.iterdir()))


def why_unreachable(url: str) -> str | None:
    """Probe an address without reading its body. Return what is wrong, or None if it answers."""
    try:
        # GET, since file hosts and signed links often refuse HEAD.
        with requests.get(url, stream=True, timeout=_PROBE_TIMEOUT_SECONDS) as response:
            response.raise_for_status()
    except requests.RequestException as error:
        return _describe(error)
    return None


def download_file(
    url: str, target: Path, *, sha256: str | None = None, attempts: int = 4, pause: float = 2.0
) -> str:
    """Download `url` to `target`, which appears whole or not at all, and return its sha256.

    A failure that may pass is tried again after `pause` seconds, then twice that, and so on.
    """
    try:
        return _download(url, target, sha256, attempts, pause)
    except (AuricleError, OSError) as error:
        raise AuricleError(f"{error}\nOr download {url} by hand and save it as {target}") from error


def fetch_dataset(
    sources: Mapping[str, str | None], folder: Path, *, attempts: int = 4, pause: float = 2.0
) -> dict[str, str]:
    """Fill `folder` from archives, given as url to sha256 (or None), unless it holds data already.

    The folder appears whole or not at all, and archives that arrived are kept for the next try.
    Return url to measured sha256, or nothing if the data was already in place.
    """
    if is_in_place(folder):
        return {}
    if not sources:
        raise AuricleError(f"{folder} holds no data and has no address. Put the dataset there.")
    destination = folder.resolve()  # a link to a larger disk is filled, not replaced
    lock = destination.with_name(f".{destination.name}.lock")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            # Another process may have done the work while this one waited.
            done = is_in_place(destination)
            checksums = {} if done else _assemble(sources, destination, attempts, pause)
    except (AuricleError, OSError) as error:
        addresses = "".join(f"\n  {url}" for url in sources)
        raise AuricleError(
            f"{error}\nTo do it by hand, download these and unpack them into {folder}:{addresses}"
        ) from error
    # Safe only after success: whoever still gets a lock finds the folder in place.
    lock.unlink(missing_ok=True)
    return checksums


def _assemble(
    sources: Mapping[str, str | None], folder: Path, attempts: int, pause: float
) -> dict[str, str]:
    staging = folder.with_name(f".{folder.name}.download")  # beside it, so the rename is atomic
    unpacked = staging / "unpacked"
    shutil.rmtree(unpacked, ignore_errors=True)  # half-filled by an earlier try
    unpacked.mkdir(parents=True)
    checksums = {}
    for url, expected in sources.items():
        archive = staging / _archive_name(url)
        if archive.exists() and _matches(kept := sha256_of(archive), expected):
            checksums[url] = kept
        else:
            checksums[url] = _download(url, archive, expected, attempts, pause)
        try:
            unpack(archive, unpacked)
        except AuricleError:
            archive.unlink()
            raise
    if not is_in_place(unpacked):
        shutil.rmtree(staging)
        raise AuricleError("The downloaded archives are empty.")
    unpacked.replace(folder)
    shutil.rmtree(staging)
    return checksums


def _archive_name(url: str) -> str:
    """A name that is readable in messages, and differs even where two addresses end alike."""
    ending = Path(url.partition("?")[0]).name[-60:]
    return f"{hashlib.sha256(url.encode()).hexdigest()[:12]}-{ending}"


def _download(url: str, target: Path, expected: str | None, attempts: int, pause: float) -> str:
    attempt = 1
    while True:
        try:
            return _download_once(url, target, expected)
        except requests.RequestException as error:
            problem = f"Cannot download {url} (attempt {attempt}): {_describe(error)}."
            if attempt >= attempts or not _may_pass(error):
                raise AuricleError(f"{problem} Check the address, or try again later.") from error
            logger.warning("%s Trying again in %g s.", problem, pause)
        time.sleep(pause)
        attempt, pause = attempt + 1, pause * 2


def _download_once(url: str, target: Path, expected: str | None) -> str:
    target.parent.mkdir(parents=True, exist_ok=True)
    as_stored = {"Accept-Encoding": "identity"}  # so that Content-Length is the file's size
    with (
        TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch,
        requests.get(url, headers=as_stored, stream=True, timeout=_TIMEOUT_SECONDS) as response,
    ):
        response.raise_for_status()
        partial = Path(scratch, target.name)
        size = response.raw.length_remaining
        with (
            partial.open("wb") as file,
            tqdm(desc=target.name, total=size, unit="B", unit_scale=True, disable=None) as progress,
        ):
            for chunk in response.iter_content(_CHUNK_BYTES):  # raises if the body is short
                progress.update(file.write(chunk))
        measured = sha256_of(partial)
        if not _matches(measured, expected):
            raise _WrongChecksum(f"its sha256 is {measured}, but {expected} was expected")
        partial.replace(target)
    return measured


def _may_pass(error: requests.RequestException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return not isinstance(error, ValueError)  # as requests marks a malformed address


def _describe(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke before the whole file had arrived"
    if isinstance(error, requests.Timeout):
        return "the server did not answer in time"
    if isinstance(error, requests.ConnectionError):
        return f"the connection failed ({error})"
    return str(error)


def _matches(measured: str, expected: str | None) -> bool:
    return expected is None or measured == expected.lower()

"""Download files and datasets so that they appear whole or not at all."""

import logging
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch
import requests
import tenacity
from filelock import FileLock

from auricle.data.download.archives import unpack
from auricle.errors import AuricleError
from auricle.files import atomic, is_in_place, sha256_of

logger = logging.getLogger(__name__)
pooch.get_logger().setLevel(logging.WARNING)  # its notes are advice to programmers

_TIMEOUT_SECONDS = 60.0  # of silence, not for the whole download
_PROBE_TIMEOUT_SECONDS = 10.0
_CHUNK_BYTES = 2**16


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
        with atomic(target) as partial, TemporaryDirectory(dir=target.parent) as scratch:
            # A copy, since pooch's own file is readable by its owner alone.
            shutil.copyfile(_download(url, Path(scratch), sha256, attempts, pause), partial)
        return sha256_of(target)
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
        archive = _download(url, staging, expected, attempts, pause)
        checksums[url] = sha256_of(archive)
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


def _download(url: str, folder: Path, sha256: str | None, attempts: int, pause: float) -> Path:
    """The address's file in `folder`. One that is there already is kept if its checksum fits."""
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(),
        chunk_size=_CHUNK_BYTES,
        timeout=_TIMEOUT_SECONDS,
        headers={"Accept-Encoding": "identity"},  # so that Content-Length is the file's size
    )
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=pause),
        before_sleep=tenacity.before_sleep_log(logger, logging.WARNING),
        reraise=True,
    )
    try:
        return Path(retrying(pooch.retrieve, url, sha256, path=folder, downloader=downloader))
    except (requests.RequestException, ValueError) as error:
        raise AuricleError(
            f"Cannot download {url} (attempt {retrying.statistics['attempt_number']}): "
            f"{_describe(error).rstrip('.')}. Check the address, or try again later."
        ) from error


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    # An error that is both marks a malformed address. A plain ValueError is a wrong checksum.
    return isinstance(error, requests.RequestException) != isinstance(error, ValueError)


def _describe(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke before the whole file had arrived"
    if isinstance(error, requests.Timeout):
        return "the server did not answer in time"
    if isinstance(error, requests.ConnectionError):
        return f"the connection failed ({error})"
    return str(error)

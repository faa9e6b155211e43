"""Bringing pretrained weights into the store, so that later jobs need no network."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from uuid import NAMESPACE_URL, uuid5

import pooch

from auricle.config.conditions import KNOWN_CHECKSUMS
from auricle.config.model_names import HUB_PREFIX
from auricle.data.download.fetching import download_file, why_unreachable
from auricle.errors import AuricleError
from auricle.files import link_or_copy, sha256_of, write_json

log = logging.getLogger(__name__)

# Tensors and their settings only: nothing that could run code.
PLAIN_SUFFIXES = (".safetensors", ".json", ".txt")
_PATTERNS = [f"*{suffix}" for suffix in PLAIN_SUFFIXES]


def fetch_weights(source: str, out: Path) -> None:
    """Fill `out` from `hub:<id>[@revision]`, an address or a path. origin.json records which."""
    out.mkdir(parents=True, exist_ok=True)
    revision = None
    if source.startswith(HUB_PREFIX):
        _copy(location := _download(source), out, link_or_copy)
        revision = location.name
    elif _is_address(source):
        parts = urlsplit(source)
        target = out / (Path(parts.path).name or "weights.pt")
        sha256 = parts.fragment.removeprefix("sha256=") or KNOWN_CHECKSUMS.get(source)
        try:
            download_file(source, target, sha256=sha256)
        except AuricleError as error:
            raise AuricleError(f"{error.__cause__} {remedy(source)}") from None
    elif (location := Path(source).expanduser()).exists():
        _copy(location, out, shutil.copyfile)  # a link would change with the user's file
    else:
        raise AuricleError(f"The weights {source} do not exist. {remedy(source)}")
    files = filter(Path.is_file, sorted(out.rglob("*")))
    checksums = {file.relative_to(out).as_posix(): sha256_of(file) for file in files}
    write_json(out / "origin.json", {"source": source, "revision": revision, "sha256": checksums})


def cached_weights(source: str) -> Path:
    """A folder with a source's weights, for a command that has no store. Each is fetched once."""
    if source.startswith(HUB_PREFIX):
        return _whole_copy_in_cache(*_parse(source)) or _download(source)
    if (location := Path(source).expanduser()).is_dir():
        return location
    content = sha256_of(location) if location.is_file() else source
    folder = pooch.os_cache("auricle") / uuid5(NAMESPACE_URL, content).hex
    if not (folder / "origin.json").exists():
        fetch_weights(source, folder)
    return folder


def why_unavailable(source: str) -> str | None:
    """Why a source's weights can't be had, or None if they are at hand or can be fetched."""
    if _is_address(source):
        return why_unreachable(source)
    if not source.startswith(HUB_PREFIX):
        return None if Path(source).expanduser().exists() else "there is no such file or folder"
    import huggingface_hub as hub

    repository, revision = _parse(source)
    cached = hub.try_to_load_from_cache(repository, "model.safetensors", revision=revision)
    if isinstance(cached, str):
        return None
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, "config.json", revision=revision))
    except hub.errors.RemoteEntryNotFoundError:
        pass  # the repository is there; a pipeline's has no such file
    except Exception as error:  # the hub's errors, and those of whichever HTTP client it uses
        return f"Hugging Face did not serve them ({_brief(error)})"
    return None


def remedy(source: str) -> str:
    """What a user can do about weights that can't be had from this source."""
    if _is_address(source):
        return (
            "Download the file elsewhere, and give its path as `weights` in place of the address."
        )
    if not source.startswith(HUB_PREFIX):
        return "Put them there, or correct the path in the config."
    return (
        f"Check the name and the network, or run `hf download {_parse(source)[0]} --local-dir "
        "FOLDER` elsewhere and name that folder under `weights`: the tool's own for SAM 2 or a "
        "detector, and the top level's otherwise."
    )


def _is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _copy(location: Path, out: Path, copy: Callable[[Path, Path], object]) -> None:
    """A diffusers pipeline keeps each of its models in a folder of its own."""
    is_pipeline = (location / "model_index.json").exists()
    files = [location] if location.is_file() else location.glob("**/*" if is_pipeline else "*")
    for file in filter(Path.is_file, files):
        target = out / (file.name if location.is_file() else file.relative_to(location))
        target.parent.mkdir(parents=True, exist_ok=True)
        copy(file, target)


def _download(source: str) -> Path:
    from huggingface_hub import snapshot_download

    repository, revision = _parse(source)
    try:
        folder = Path(snapshot_download(repository, revision=revision, allow_patterns=_PATTERNS))
    except Exception as error:  # as above
        problem = f"The weights {source} could not be downloaded ({_brief(error)})."
        # The hub turns to its cache after some failures only.
        if not (cached := _whole_copy_in_cache(repository, revision)):
            raise AuricleError(f"{problem} {remedy(source)}") from None
        log.warning("%s Using the cached revision %s.", problem, cached.name)
        return cached
    if not any(folder.rglob("*.safetensors")):
        raise AuricleError(f"{source} has no safetensors file. {remedy(source)}")
    return folder


def _whole_copy_in_cache(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            repository, revision=revision, allow_patterns=_PATTERNS, local_files_only=True
        )
    except (OSError, ValueError):  # absent, incomplete, or no repository's name
        return None
    return Path(folder) if any(Path(folder).rglob("*.safetensors")) else None


def _parse(source: str) -> tuple[str, str | None]:
    repository, _, revision = source.removeprefix(HUB_PREFIX).partition("@")
    return repository, revision or None


def _brief(error: BaseException) -> str:
    """The hub wraps what went wrong in an error that only says that nothing is cached."""
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"status {status}"
    return _brief(error.__cause__) if error.__cause__ else type(error).__name__

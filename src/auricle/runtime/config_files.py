"""Getting a config through Snakemake's reader, which knows only UTF-8 and YAML 1.1, unchanged."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from auricle.config.base import merged
from auricle.config.yaml_files import Numeral, StandardLoader, read_yaml, read_yaml_text

COPIES = Path(".snakemake/auricle/configs")


def readable_by_snakemake(file: Path) -> Path:
    """Check a config. Gives the file itself, or a copy if Snakemake would stumble over it."""
    settings, text, content = read_yaml(file), read_yaml_text(file), file.read_bytes()
    if _standard_reading(text) is None:
        text = yaml.dump(settings, Dumper=_Dumper, sort_keys=False)
    elif content.decode("utf-8", "ignore").encode() == content:
        return file
    copy = COPIES / hashlib.sha256(content).hexdigest()[:16] / file.name
    if not copy.exists() or copy.read_bytes() != text.encode():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text.encode())
    return copy


def config_of(workflow: Any, config: Mapping[str, Any]) -> dict[str, Any]:
    """A Snakefile's `config`, as its files and the command line meant it."""
    from_command_line = list(workflow.overwrite_configfiles or [])
    files = [file for file in workflow.configfiles if file not in from_command_line]
    # --config wins over the files, even with the very number that was misread.
    overrides = workflow.config_settings.config or {}
    kept = {k: v for k, v in overrides.items() if k in config and config[k] == v}
    return as_written(config, [*files, *from_command_line]) | kept


def as_written(config: Mapping[str, Any], files: Sequence[Path | str]) -> dict[str, Any]:
    """`config`, with each value that Snakemake misread from these files as auricle reads it."""
    theirs, ours = _both_readings([Path(file) for file in files])
    corrected = dict(config)
    for misread, meant in _sections(theirs, ours):
        corrected = _corrected(corrected, misread, meant)
    return corrected


class _Dumper(yaml.SafeDumper):
    """Writes numerals as they were typed, and puts quotes around what looks like a date."""


def _as_typed(dumper: _Dumper, numeral: Numeral) -> yaml.ScalarNode:
    tag = dumper.resolve(yaml.ScalarNode, numeral, (True, False))
    return dumper.represent_scalar(tag, str(numeral))


_Dumper.add_representer(Numeral, _as_typed)


def _standard_reading(text: str) -> Any:
    try:
        return yaml.load(text, StandardLoader)
    except (yaml.YAMLError, ValueError):  # such as 2026-26-12, taken for a date
        return None


def _both_readings(files: Sequence[Path]) -> tuple[dict[str, Any], dict[str, Any]]:
    theirs: dict[str, Any] = {}
    ours: dict[str, Any] = {}
    for file in files:
        ours = merged(ours, read_yaml(file))
        theirs = merged(theirs, _standard_reading(read_yaml_text(file)) or {})
    return theirs, ours


def _sections(theirs: Any, ours: Any) -> Iterator[tuple[Any, Any]]:
    """The whole, and any config within it, which a user's Snakefile may hand to the module."""
    yield theirs, ours
    for key, section in ours.items():
        if isinstance(section, dict) and "datasets" in section and "experiments" in section:
            yield theirs.get(key), section


def _corrected(value: Any, misread: Any, meant: Any) -> Any:
    if not all(isinstance(each, Mapping) for each in (value, misread, meant)):
        return meant if value == misread else value
    if len(misread) != len(meant):  # two keys were read as one, such as 8 and 010
        return meant if value == misread else value
    spelled = dict(zip(misread, meant, strict=True))
    return {
        spelled.get(key, key): (
            _corrected(each, misread[key], meant[spelled[key]]) if key in misread else each
        )
        for key, each in value.items()
    }

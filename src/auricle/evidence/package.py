"""Reading a package that `auricle share` wrote. It may come from anyone, so nothing is trusted."""

import zlib
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from auricle.errors import AuricleError
from auricle.evidence.scored import Scored, score_pairs, score_ranks
from auricle.evidence.systems import System, systems_of
from auricle.files import parse_json, require_at_most
from auricle.metrics.cosines import Scores
from auricle.metrics.roc import FAR_ONE_IN

CONTENTS = "package.json"
PACKAGE_FORMAT = 1
MOST_IMAGES = 10_000  # of a test set in verification, whose pairs then take 200 MB
MOST_BYTES = 2**35  # of a package, packed or unpacked
_MOST_TEXT_BYTES = 2**27  # of one table or JSON file
_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)
_MISFITS = (LookupError, ValueError, TypeError, AttributeError, StopIteration, OverflowError)


def read_package(file: Path) -> list[System]:
    """Its systems, whose figures are computed from its scores. Nothing is unpacked to disk."""
    require_at_most(file, MOST_BYTES)
    try:
        archive = ZipFile(file)
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise AuricleError(f"{file} would unpack to more than {MOST_BYTES // 2**30} GiB.")
        contents = parse_json(_read(archive, CONTENTS, _MOST_TEXT_BYTES))
        if contents["format_version"] > PACKAGE_FORMAT:
            raise AuricleError(f"{file} was written by a newer auricle. Upgrade to read it.")
        run = parse_json(_read(archive, "run.json", _MOST_TEXT_BYTES))
        systems = systems_of(run, cache(lambda place: _scored(archive, contents["tests"], place)))
        texts = (text for s in systems for text in [s.name, *s.settings, *s.settings.values()])
        if not all(map(str.isprintable, texts)):
            raise ValueError("a name holds a control character")
    except (*_DAMAGE, *_MISFITS) as error:
        raise _no_package(file, error) from None
    return systems


def _scored(archive: ZipFile, tests: dict[str, Any], place: str) -> Scored:
    try:
        if (test := tests[place]) is None:  # its training has diverged
            return Scored({}, {}, None)
        content = BytesIO(_read(archive, test["images"], _MOST_TEXT_BYTES))
        images = pd.read_csv(content, dtype=str, keep_default_na=False)
        if "scores" in test:
            if not (thresholds := test["thresholds"]).keys() <= {"eer", *FAR_ONE_IN}:
                raise ValueError("a threshold has an unknown name")
            return score_pairs(images, _triangle(archive, test["scores"], len(images)), thresholds)
        ranks = pd.to_numeric(images["rank"].mask(images["role"] != "test", "1"))
        if not ranks.between(1, images["subject"].nunique()).all():
            raise ValueError("a rank lies outside the subjects")
        return score_ranks(images.assign(rank=ranks))
    except (*_DAMAGE, *_MISFITS) as error:
        raise _no_package(archive.filename, error) from None


def _triangle(archive: ZipFile, name: str, images: int) -> Scores:
    """By the size that the images give, and not by the one that the file's header claims."""
    if images > MOST_IMAGES:
        raise ValueError(f"a test set has more than {MOST_IMAGES:,} images")
    pairs, header = images * (images - 1) // 2, BytesIO()
    expected = {"descr": "<f4", "fortran_order": False, "shape": (pairs,)}
    np.lib.format.write_array_header_1_0(header, expected)
    content = _read(archive, name, header.tell() + 4 * pairs)
    if not content.startswith(header.getvalue()):
        raise ValueError(f"{name} doesn't hold a score for each pair")
    scores = np.frombuffer(content, "<f4", pairs, header.tell())
    if not (np.abs(scores) < 2).all():
        raise ValueError(f"{name} holds scores that are no cosines")
    return scores


def _read(archive: ZipFile, name: str, most_bytes: int) -> bytes:
    if archive.getinfo(name).file_size > most_bytes:
        raise ValueError(f"{name} has more than {most_bytes:,} bytes")
    with archive.open(name) as entry:
        return entry.read(most_bytes)


def _no_package(file: object, error: Exception) -> AuricleError:
    return AuricleError(
        f"{file} is damaged, or is no package of `auricle share` ({error!r:.200}). "
        "Ask for it again."
    )

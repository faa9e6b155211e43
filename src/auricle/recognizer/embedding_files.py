"""Embedding a folder of images into the two files that `auricle score` reads."""

from pathlib import Path

import numpy as np

from auricle.data.external import EMBEDDINGS, LABELS
from auricle.data.spreadsheets import write_csv
from auricle.files import sha256_of
from auricle.permissions import readers_of, restrict
from auricle.recognizer.inputs import Files
from auricle.recognizer.recognizer import load
from auricle.written import OutputFolder, starts_with_header

_EARLIER_COLUMNS = ("path", "subject", "status")  # of the releases that kept no list of their files


def write_embeddings(model: Path, files: Files, out: Path, device: str) -> tuple[int, int]:
    """Write embeddings.npy and labels.csv. Gives the number of embeddings and their width."""
    folder = OutputFolder(out)
    if starts_with_header(out / LABELS, _EARLIER_COLUMNS) and (out / EMBEDDINGS).exists():
        folder.take_over([EMBEDDINGS, LABELS])
    folder.require_free([LABELS, EMBEDDINGS])
    embeddings, labels = load(model, device).embed_files(files)
    sources = [files.root / path for path in labels["path"]]
    with folder.writing(EMBEDDINGS) as vectors, folder.writing(LABELS) as table:
        for file in (vectors, table):
            file.touch()
            restrict(file, readers_of(sources, file))
        np.save(vectors, embeddings)
        write_csv(labels.assign(sha256=list(map(sha256_of, sources))), table)
    return len(labels), embeddings.shape[1]

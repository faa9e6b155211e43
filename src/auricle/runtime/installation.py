"""Where the workflow's own files lie."""

from pathlib import Path

from auricle.errors import AuricleError

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside an installed package, or at the root of a checkout."""
    for folder in (PACKAGE / "pipeline", PACKAGE.parents[1]):
        if (folder / "Snakefile").is_file():
            return folder
    raise AuricleError(f"The workflow is missing from {PACKAGE}. Install auricle again.")

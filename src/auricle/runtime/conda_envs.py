"""The conda environments of jobs that use a GPU."""

from pathlib import Path

import yaml

from auricle.files import atomic

_FOLDER = Path(".snakemake/gpu-envs")


def with_cuda(environment: Path, newest_cuda: str | None) -> Path:
    """A copy of an environment's file that insists on PyTorch's CUDA build.

    Snakemake tells environments apart by their files alone. Without the copy, a CPU build that was
    first made on a login node would serve the GPU jobs too.
    """
    settings = yaml.safe_load(environment.read_bytes())
    limit = [f"cuda-version<={newest_cuda}"] if newest_cuda else []
    settings["dependencies"][:0] = ["pytorch=*=cuda*", *limit]
    copy = (_FOLDER / (newest_cuda or "local") / environment.name).absolute()
    files = {copy: yaml.safe_dump(settings, sort_keys=False).encode()}
    if (script := environment.with_suffix(".post-deploy.sh")).exists():
        files[copy.with_name(script.name)] = script.read_bytes()
    for file, content in files.items():
        if not file.exists() or file.read_bytes() != content:  # each cluster job comes here too
            with atomic(file) as partial:
                partial.write_bytes(content)
    return copy

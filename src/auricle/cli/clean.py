"""auricle clean"""

import json
from pathlib import Path
from typing import Annotated

import typer

from auricle.cli.options import AsJson
from auricle.errors import AuricleError


def clean(
    configs: Annotated[
        list[Path] | None, typer.Argument(help="More configs whose work is to be kept.")
    ] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Remove it, for good.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what results/store holds that no config uses.

    Kept is the work of auricle.yaml, config/*.yaml, CONFIGS, and every run under results/.
    """
    from auricle.runtime import store

    if not (in_use := store.configs_in_use(configs or [])):
        raise AuricleError("There is no config or run here. Name the configs to keep.")
    sizes = {path: store.size_of(path) for path in store.unused(in_use.values())}
    if delete:
        store.delete(sizes)
    if as_json:
        entries = [{"path": str(path), "bytes": size} for path, size in sizes.items()]
        summary = {"configs": list(map(str, in_use)), "unused": entries, "deleted": delete}
        print(json.dumps(summary, indent=2))
        return
    for path, size in sizes.items():
        print(f"{size / 1e6:10,.1f} MB  {path}")
    total = f"{len(sizes)} entries, {sum(sizes.values()) / 1e9:.2f} GB"
    print(f"{'Removed' if delete else 'Unused'}: {total}. Kept for: {', '.join(map(str, in_use))}")
    if sizes and not delete:
        print("Add --delete to remove them.")

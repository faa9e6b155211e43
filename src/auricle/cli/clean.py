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
    check: Annotated[
        bool, typer.Option("--check", help="Verify every file instead. Exit 1 if one is damaged.")
    ] = False,
) -> None:
    """Show what results/store holds that no config uses.

    Kept is the work of auricle.yaml, config/*.yaml, CONFIGS, and every run under results/, here and
    in each folder that shares the store.
    """
    from auricle.store import cleaning, projects

    if folders := [path for path in configs or [] if path.is_dir()]:
        raise AuricleError(
            f"{folders[0]} is a folder, and `clean` takes the configs whose stored work is to be "
            "kept. To remove earrings from images, use `auricle deocclude`."
        )
    if check:
        if delete:
            raise AuricleError("--check removes nothing. Give it or --delete, not both.")
        if configs:
            raise AuricleError("--check reads the whole store. Leave the configs out.")
        return _check(as_json)
    if not (in_use := projects.configs_in_use(configs or [])):
        raise AuricleError("There is no config or run here. Name the configs to keep.")
    sizes = {path: cleaning.size_of(path) for path in cleaning.unused(in_use.values())}
    if delete:
        cleaning.delete(sizes)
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


def _check(as_json: bool) -> None:
    from auricle.plan.jobs import STORE
    from auricle.store import cleaning

    if not STORE.is_dir():
        raise AuricleError(f"There is no {STORE} here. Run this in the folder that the run used.")
    found = dict(cleaning.check())
    damaged = [str(file) for files in found.values() for file in files or []]
    unchecked = [str(folder) for folder, files in found.items() if files is None]
    checked = len(found) - len(unchecked)
    if as_json:
        print(
            json.dumps({"checked": checked, "damaged": damaged, "unchecked": unchecked}, indent=2)
        )
    else:
        print(*(f"Damaged: {file}\n" for file in damaged), sep="", end="")
        outcome = (
            "The next run that needs a damaged one makes it again." if damaged else "All are whole."
        )
        print(f"Checked {checked:,} entries. {outcome}")
        if unchecked:
            print(
                f"{len(unchecked):,} more are from an earlier auricle and have no checksums yet. "
                "`auricle run -n` adds them to those of its config."
            )
    if damaged:
        raise typer.Exit(1)

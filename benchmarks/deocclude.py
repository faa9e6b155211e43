"""Measure `auricle deocclude` on the model-labelled images of EarVN1.0.

python benchmarks/deocclude.py rates EARVN validation OUT [--threshold 0.013]
python benchmarks/deocclude.py rates EARVN test OUT
python benchmarks/deocclude.py speed EARVN OTHER_CHECKOUT

`rates` also draws every changed image into OUT/sheets, to tell which have lost a part of the ear.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from auricle.data.layouts.listing import MASKS
from auricle.recognizer.before_and_after import before_and_after
from auricle.recognizer.deocclusion import deocclude_files
from auricle.recognizer.deocclusion_chains import pretrained_chain, weights_of
from auricle.steps.restoring import CHANGED

LABELS = Path(__file__).parent / "labels/earvn_accessories.csv"
ON_A_SHEET, TIMED = 24, 40
NEWER_SETTINGS = {"boxes": ["bfloat16"], "masks": ["bfloat16", "square", "find_ear"]}
# It runs under either checkout, and leaves the loading of the networks out.
TIMING = """
import json, sys, time, torch
from pathlib import Path
from auricle.data.decoding import read_image
from auricle.recognizer.chain import Chain
from auricle.recognizer.preparer import Preparer
chain, folders, files = json.load(sys.stdin)
folders = {place: Path(folder) for place, folder in folders.items()}
prepare = Preparer(Chain.model_validate(chain), folders, torch.device("cpu"))
images = [read_image(Path(file)) for file in files]
prepare([{}], images[:1])
began = time.process_time()
prepare([{}] * len(images), images)
print((time.process_time() - began) / len(images))
"""


def labelled(earvn: Path, part: str) -> pd.DataFrame:
    files = {file.name: file for file in earvn.rglob("*.jpg")}
    labels = pd.read_csv(LABELS).query("part == @part")
    return labels.assign(file=[files[Path(name).name] for name in labels["id"]])


def rates(earvn: Path, part: str, out: Path, threshold: float | None) -> None:
    labels, images, cleaned = labelled(earvn, part), out / "images", out / "cleaned"
    images.mkdir(parents=True, exist_ok=True)
    for file in labels["file"]:
        shutil.copy(file, images)
    chain = pretrained_chain(threshold=threshold)
    table = deocclude_files(chain, lambda: weights_of(chain), images, cleaned, "auto")
    table = table.merge(labels.assign(path=[file.name for file in labels["file"]]))
    changed, bare = table["restoration"].isin(CHANGED), table["accessory"] == "none"
    print(pd.crosstab(table["accessory"], table["restoration"]))
    for title, among in (("With an accessory", changed[~bare]), ("Bare", changed[bare])):
        low, high = binomtest(int(among.sum()), len(among)).proportion_ci()
        counts = f"{among.sum()} of {len(among)}"
        print(f"{title}: {counts} changed ({among.mean():.1%}, {low:.0%} to {high:.0%})")
    pairs = [
        (row.path, images / row.path, cleaned / row.output, cleaned / MASKS / row.output)
        for row in table[changed].itertuples()
    ]
    (out / "sheets").mkdir(exist_ok=True)
    for start in range(0, len(pairs), ON_A_SHEET):
        before_and_after(pairs[start : start + ON_A_SHEET]).save(out / f"sheets/{start}.png")


def speed(earvn: Path, other: Path) -> None:
    """The other checkout gets the same detector, prompts and threshold."""
    chain = pretrained_chain()
    folders = {place: str(folder) for place, folder in weights_of(chain).items()}
    files = labelled(earvn, "test")["file"].sample(TIMED, random_state=0).map(str).tolist()
    ours, theirs = (chain.model_dump(mode="json", by_alias=True) for _ in range(2))
    del theirs["steps"][0]["guard"]
    for tool, names in NEWER_SETTINGS.items():
        for name in names:
            del theirs["tools"][tool][name]
    seconds = []
    for checkout, settings in ((Path(__file__).parents[1], ours), (other, theirs)):
        said = subprocess.check_output(
            [sys.executable, "-c", TIMING],
            input=json.dumps([settings, folders, files]).encode(),
            env=os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_NUM_THREADS": "1"},
        )
        seconds.append(float(said))
    print(f"{seconds[0]:.2f} s an image, against {seconds[1]:.2f} s: {seconds[0] / seconds[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    of_rates, of_speed = commands.add_parser("rates"), commands.add_parser("speed")
    for command in (of_rates, of_speed):
        command.add_argument("earvn", type=Path)
    of_rates.add_argument("part", choices=["validation", "test"])
    of_rates.add_argument("out", type=Path)
    of_rates.add_argument("--threshold", type=float)
    of_speed.add_argument("other", type=Path)
    args = parser.parse_args()
    if args.command == "rates":
        rates(args.earvn, args.part, args.out, args.threshold)
    else:
        speed(args.earvn, args.other)


if __name__ == "__main__":
    main()

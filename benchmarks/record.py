"""Keep a run's evidence in benchmarks/records/: its resolved config, figures and curves.

python benchmarks/record.py results/earvn NAME
"""

import argparse
import shutil
from pathlib import Path

import yaml

from auricle.files import read_json


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("name")
    args = parser.parse_args()
    (folder := Path(__file__).parent / "records" / args.name).mkdir(parents=True, exist_ok=True)
    config = read_json(args.results / "run.json")["config"] | {"data_dir": "data"}
    for dataset in config["datasets"].values():  # where the data lay is no evidence
        dataset["path"] = None
    (folder / "config.yaml").write_text(
        yaml.safe_dump(config, sort_keys=False, default_flow_style=None, width=100)
    )
    for name in ("metrics.csv", "comparisons.csv", "curves.csv"):
        shutil.copyfile(args.results / name, folder / name)


if __name__ == "__main__":
    main()

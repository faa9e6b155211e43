from pathlib import Path

from auricle.data.download.fetching import fetch_dataset
from auricle.files import write_json
from auricle.runtime.runner import logged

config, dataset = snakemake.params.config, snakemake.wildcards.dataset
with logged(snakemake, f"download {dataset}"):
    checksums = fetch_dataset(config.archives(dataset), config.location(dataset))
    write_json(Path(snakemake.output[0]), checksums)

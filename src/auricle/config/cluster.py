"""What each job asks of a cluster."""

import re
from pathlib import Path

from pydantic import PositiveFloat, PositiveInt, field_validator

from auricle.config.base import Settings
from auricle.config.schema import parse_settings
from auricle.config.yaml_files import read_yaml

CLUSTER_FILE = Path("profiles/slurm/cluster.yaml")


class Cluster(Settings):
    """The settings in cluster.yaml: the account, the partitions, and the limits of one job."""

    account: str | None = None
    partition: str | None = None
    gpu_partition: str | None = None
    gpu_type: str | None = None
    gpu_teraflops: PositiveFloat = 40
    max_threads: PositiveInt = 8
    max_memory_gb: PositiveFloat = 64
    max_hours: PositiveFloat = 48
    cuda: str = "12.9"

    @field_validator("gpu_type")
    @classmethod
    def _is_one_word(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[\w.+-]+", name, re.ASCII):
            raise ValueError("give the type alone, such as a100, as `sinfo -o %G` lists it.")
        return name

    def memory_mb(self, gigabytes: float, attempt: int) -> int:
        return round(1000 * min(gigabytes * attempt, self.max_memory_gb))

    def minutes(self, minutes: float, attempt: int, jobs: int = 1) -> int:
        """The time to ask for, for one of several `jobs` that share a submission."""
        return max(1, min(round(minutes * attempt), int(60 * self.max_hours / jobs)))

    def placement(self, gpus: int) -> dict[str, int | str]:
        """Only what applies: a GPU type, say, would get any job a GPU."""
        resources: dict[str, int | str | None] = {
            "slurm_account": self.account,
            "slurm_partition": (gpus and self.gpu_partition) or self.partition,
            "gpu": gpus,
            "gpu_model": gpus and self.gpu_type,
            "nodes": 1 if gpus > 1 else None,  # or SLURM may find the GPUs on several
        }
        if gpus and not re.fullmatch(r"[\w.]*", self.gpu_type or ""):
            # The SLURM plugin refuses such a name, and SLURM a second request without the type.
            resources |= {"gpu": 0, "gpu_model": None}
            resources["slurm_extra"] = f"--gpus-per-node={self.gpu_type}:{gpus}"
        return {name: value for name, value in resources.items() if value}


def load_cluster(workflow: Path) -> Cluster:
    """Read the cluster's settings from the working folder's file, or else the shipped one."""
    file = CLUSTER_FILE if CLUSTER_FILE.exists() else workflow / CLUSTER_FILE
    return parse_settings(Cluster, read_yaml(file), str(file))

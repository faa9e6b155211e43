"""What each job asks of a cluster."""

from pathlib import Path

from pydantic import PositiveFloat, PositiveInt

from auricle.config.base import Settings
from auricle.config.schema import parse_settings
from auricle.config.yaml_files import read_yaml

CLUSTER_FILE = Path("profiles/slurm/cluster.yaml")


class Cluster(Settings):
    account: str | None = None
    partition: str | None = None
    gpu_partition: str | None = None
    gpu_type: str | None = None
    max_threads: PositiveInt = 8
    max_memory_gb: PositiveFloat = 64
    max_hours: PositiveFloat = 48
    cuda: str = "12.9"

    def memory_mb(self, gigabytes: float, attempt: int) -> int:
        return round(1000 * min(gigabytes * attempt, self.max_memory_gb))

    def minutes(self, minutes: float, attempt: int) -> int:
        return max(1, round(min(minutes * attempt, 60 * self.max_hours)))

    def placement(self, gpus: int) -> dict[str, int | str]:
        """Only what applies: a GPU type, say, would get any job a GPU."""
        resources: dict[str, int | str | None] = {
            "slurm_account": self.account,
            "slurm_partition": (gpus and self.gpu_partition) or self.partition,
            "gpu": gpus,
            "gpu_model": gpus and self.gpu_type,
        }
        return {name: value for name, value in resources.items() if value}


def load_cluster(workflow: Path) -> Cluster:
    """The working folder's file, or else the shipped one."""
    file = CLUSTER_FILE if CLUSTER_FILE.exists() else workflow / CLUSTER_FILE
    return parse_settings(Cluster, read_yaml(file), str(file))

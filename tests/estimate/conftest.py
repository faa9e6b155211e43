import pytest

from auricle.estimate.rig import Rig


@pytest.fixture
def rig(tmp_path, cpu):
    (scratch := tmp_path / "scratch").mkdir()
    return Rig(
        device=cpu,
        description="a test's processor",
        threads=1,
        scratch=scratch,
        step_seconds=10,
        flops=1e11,
        free_bytes=16e9,
        plain_start=0.8,
        network_start=5.8,
    )

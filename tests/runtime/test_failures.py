import os

from auricle.runtime.failures import failures_in

STAMP = "2026-01-01 12:00:00,000"


def test_mistakes_limits_and_bugs_are_told_apart_and_old_logs_passed_over(tmp_path):
    logs = {
        "mistake": f"{STAMP} INFO Device: cpu\n{STAMP} ERROR Error: Wrong.\nMend it.\n",
        "the same": f"{STAMP} ERROR Error: Wrong.\nMend it.\n",
        "own step": "Error: its own print\n[own_step] Error: No such class.\n",
        "limit": f"{STAMP} CRITICAL Error: The disk is full.\n",
        "bug": f"{STAMP} ERROR The job failed\nTraceback\nValueError: oh\n",
        "old": f"{STAMP} ERROR Error: Long mended.\n",
    }
    for name, text in logs.items():
        (tmp_path / name).write_text(text)
    os.utime(tmp_path / "old", (1, 1))
    assert failures_in([tmp_path / name for name in [*logs, "never started"]], since=2) == [
        ("Error: Wrong.\nMend it.", True, True),
        ("Error: No such class.", True, True),
        ("Error: The disk is full.", False, True),
        (f"A job did not finish; see {tmp_path / 'bug'}", False, False),
    ]

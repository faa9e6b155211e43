"""Run the checks that need a real GPU: all of them, or those that are named.

    make test-gpu ARGS="compiling speed"

It needs neither pytest nor Snakemake, which a GPU machine may lack.
"""

import argparse
import os
import sys
import time
import traceback
from importlib.util import find_spec

NAMES = ("agreement", "mixed_precision", "resuming", "compiling", "memory", "speed")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="CHECK", help=", ".join(NAMES))
    names = parser.parse_args(arguments).names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no check '{unknown[0]}'. Choose from: {', '.join(NAMES)}")
    if reason := why_skipped():
        print(f"Skipped, so nothing was checked: {reason}.")
        return 0
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # for `resuming` to be exact
    try:
        import checks
    except ModuleNotFoundError as error:
        remedy = "Install it, or run `make setup`."
        print(f"Error: {sys.executable} has no module '{error.name}'. {remedy}", file=sys.stderr)
        return 2
    import torch

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    device = torch.device("cuda", 0)
    return run({name: getattr(checks, name) for name in names}, device, checks.Scale())


def why_skipped():
    if not find_spec("torch"):
        return f"{sys.executable} has no PyTorch. Run `make setup`, or name another as PYTHON"
    import torch

    return None if torch.cuda.is_available() else f"PyTorch {torch.__version__} finds no GPU"


def run(checks, device, scale):
    """Each check runs whatever became of those before it. Returns the exit status."""
    failed = []
    for name, check in checks.items():
        print(f"\n{name}: {check.__doc__}", flush=True)
        began = time.monotonic()
        try:
            check(device, scale)
        except Exception:
            traceback.print_exc(file=sys.stdout)
            failed.append(name)
        outcome = "FAILED" if name in failed else "passed"
        print(f"{name} {outcome} in {time.monotonic() - began:.0f} s", flush=True)
    print(f"\nFailed: {', '.join(failed)}" if failed else f"\nPassed: {', '.join(checks)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

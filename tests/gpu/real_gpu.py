"""Run the checks that need a real GPU: all of them, or those that are named.

    make test-gpu ARGS="compiling speed"

It needs neither pytest nor Snakemake, which a GPU machine may lack.
"""

import argparse
import sys
import time
import traceback
from importlib.util import find_spec
from unittest import SkipTest

NAMES = ("agreement", "mixed_precision", "resuming", "two_gpus", "compiling", "memory", "speed")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="CHECK", help=", ".join(NAMES))
    names = parser.parse_args(arguments).names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no check '{unknown[0]}'. Choose from: {', '.join(NAMES)}")
    if reason := why_skipped():
        print(f"Skipped, so nothing was checked: {reason}.")
        return 0
    try:
        import checks
    except ModuleNotFoundError as error:
        remedy = "Install it, or run `make setup`."
        print(f"Error: {sys.executable} has no module '{error.name}'. {remedy}", file=sys.stderr)
        return 2
    import torch

    from auricle.gpu_claims import claim_whole, visible_gpus
    from auricle.hardware import default_threads, describe_device, take_device

    # As a job does, so that the checks run under its settings.
    (gpu,) = claim_whole(visible_gpus()).gpus
    device = take_device("cuda", default_threads(), gpu=gpu)
    torch.backends.cudnn.benchmark = True  # as the training loop sets it
    print(f"{describe_device(device)}, PyTorch {torch.__version__}")
    return run({name: getattr(checks, name) for name in names}, device, checks.Scale())


def why_skipped():
    if not find_spec("torch"):
        return f"{sys.executable} has no PyTorch. Run `make setup`, or name another as PYTHON"
    import torch

    return None if torch.cuda.is_available() else f"PyTorch {torch.__version__} finds no GPU"


def run(checks, device, scale):
    """Each check runs whatever became of those before it. Returns the exit status."""
    failed, passed = [], []
    for name, check in checks.items():
        print(f"\n{name}: {check.__doc__}", flush=True)
        began = time.monotonic()
        try:
            check(device, scale)
            passed.append(name)
        except SkipTest as reason:
            print(f"{name} was skipped, since {reason}")
            continue
        except Exception:
            traceback.print_exc(file=sys.stdout)
            failed.append(name)
        outcome = "FAILED" if name in failed else "passed"
        print(f"{name} {outcome} in {time.monotonic() - began:.0f} s", flush=True)
    print(f"\nFailed: {', '.join(failed)}" if failed else f"\nPassed: {', '.join(passed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

#!/usr/bin/env bash
# It asks for an old Pillow and NumPy but runs on ours, and an environment file can't say --no-deps.
set -euo pipefail
"$CONDA_PREFIX/bin/python" -m pip install --no-deps simple-lama-inpainting==0.1.2

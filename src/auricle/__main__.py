"""`python -m auricle` runs the `auricle` command."""

from auricle.cli.main import main

main()

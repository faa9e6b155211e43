from auricle.config.manual import MARKER, reference


def test_the_manual_lists_todays_settings_and_defaults(root):
    """Keys leave defaults out. So if a default has changed, raise its stage's version too."""
    manual = (root / "config/README.md").read_text(encoding="utf-8")
    assert manual.partition(MARKER)[2] == reference(), "run `make manual`"

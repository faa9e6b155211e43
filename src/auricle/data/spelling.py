"""The several ways in which people and their systems write a side, split or file name."""

import re
import unicodedata
from pathlib import Path

_SPLIT = re.compile(
    r"(?:(?P<train>train(?:ing)?|gallery|enroll?(?:ment)?)"
    r"|(?P<val>val(?:id(?:ation)?)?|dev(?:elopment)?)"
    r"|(?P<test>test(?:ing)?|eval(?:uation)?|probes?|query|queries))"
    r"(?:[ _-]?(?:set|data|dataset|images))?"
)


# What lists and score files call the column that says whether a pair is genuine.
ANSWER_COLUMNS = (
    *("genuine", "label", "labels", "decision", "same", "is_same", "issame", "match", "is_match"),
    *("mated", "is_genuine", "target", "truth", "gt", "y", "y_true", "same_person"),
)
_ANSWERS = {
    **dict.fromkeys(("true", "yes", "y", "genuine", "same", "match", "mated", "target"), True),
    **dict.fromkeys(("false", "no", "n", "impostor", "imposter", "different", "mismatch"), False),
    **dict.fromkeys(("non-mated", "nonmated", "nontarget", "non-match"), False),
}


def answer_named(text: str) -> bool | None:
    """Whether a word or number says that a pair is genuine: 1 or Yes, and not 0, -1 or No."""
    try:
        return {1.0: True, 0.0: False, -1.0: False}.get(float(text))
    except ValueError:
        return _ANSWERS.get(text.strip().lower())


def split_named(text: str) -> str | None:
    """The split that a word names: `train` for Training or gallery, and likewise `val`, `test`."""
    match = _SPLIT.fullmatch(text.strip().lower())
    return match.lastgroup if match else None


def side_named(text: str) -> str | None:
    """The side that a word names: `left` for L, Left or left_ear, and likewise `right`."""
    match = re.fullmatch(r"(l|left|r|right)([ _-]?ears?)?", text.strip().lower())
    return {"l": "left", "r": "right"}[match[1][0]] if match else None


def plain(name: str) -> str:
    """A name without what a reader can't see: odd or repeated spaces, and accents' encoding."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def folded(name: str) -> str:
    """A name in the form for comparing it regardless of case, spacing and Unicode form."""
    return plain(name).casefold()


def with_underscores(name: str) -> str:
    """A column's name as programs write it: `probe_key` for Probe Key."""
    return re.sub(r"[ -]", "_", folded(name))


def shape_of(name: str) -> str:
    """What ids of one series have in common: `p0.jpg` for p7.jpg and p123.jpg."""
    return re.sub(r"\d+", "0", name)


class Speller:
    """Finds files as Windows and macOS do, so that a manifest written there works anywhere."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._names: dict[Path, dict[str, list[str]]] = {}

    def on_disk(self, path: Path) -> list[Path]:
        """The path itself if it exists, or else all that are only spelled differently."""
        if path == path.parent or (self.root / path).exists():
            return [path]
        return [
            folder / name
            for folder in self.on_disk(path.parent)
            for name in self._names_in(self.root / folder).get(folded(path.name), [])
        ]

    def _names_in(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._names:
            names = self._names[folder] = {}
            for entry in sorted(folder.iterdir()) if folder.is_dir() else []:
                names.setdefault(folded(entry.name), []).append(entry.name)
        return self._names[folder]

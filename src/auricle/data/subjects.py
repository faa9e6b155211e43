"""What a dataset's subjects allow, in words for its owner."""

from collections.abc import Callable, Iterator

import pandas as pd

from auricle.data.subject_ids import by_setting, doubts_about, quoted


def why_no_study(images: pd.DataFrame) -> str | None:
    """Why these images allow no study at all, or None if they allow one."""
    counts = images["subject"].value_counts()
    if len(counts) == 1:
        return (
            f"There is only one subject, '{counts.index[0]}', and recognition needs at least two "
            "to tell apart. Add others, or check that the layout finds the subjects where they are."
        )
    if counts.max() == 1:
        return (
            "Every subject has only one image, and recognition needs a second to compare it "
            "with. Add more, or check that the layout finds the subjects where they are."
        )
    return None


def subject_warnings(
    images: pd.DataFrame, remedy: Callable[[str], str] = by_setting
) -> Iterator[str]:
    """Warn of subjects that take only a limited part in a study, or may be one person."""
    counts = images["subject"].value_counts().sort_index()
    if 0 < len(single := counts.index[counts == 1]) < len(counts):
        yield (
            f"Subjects with only one image: {quoted(single)}. Identification trains on them but "
            "can't test them, and in verification they form only impostor pairs."
        )
    yield from doubts_about(counts.index, remedy)

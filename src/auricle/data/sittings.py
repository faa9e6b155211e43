"""The column that says in which sitting each image was taken, if a dataset has one."""

import re

import pandas as pd

from auricle.data.spelling import with_underscores

_NAME = re.compile(
    r"((capture|recording|acquisition|photo)_?)?(sitting|session|visit|occasion|day|date)s?"
    r"(_?(id|no|nr|num|number|name|index|date|taken))?"
)


def sitting_column(images: pd.DataFrame) -> str | None:
    """The first column with such a name in which some subject has two values."""
    for column in images.columns:
        if _NAME.fullmatch(with_underscores(column)):
            values = images[column].mask(images[column] == "")
            if values.groupby(images["subject"]).nunique().max() > 1:
                return column
    return None

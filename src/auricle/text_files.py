"""Reading text as editors, shells and spreadsheets save it."""

from auricle.errors import AuricleError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_text(content: bytes, source: object) -> str:
    """The text in a file's bytes. `source` names the file, should they hold none."""
    import charset_normalizer  # here, as jobs load the config's modules but read no config

    # With no sample to judge, the first encoding that fits is taken. Names and paths don't read
    # like prose, so judging them takes some UTF-8 for cp1252 and refuses some cp1252.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise AuricleError(f"{source} is not plain text in a known encoding. Save it as UTF-8.")
    return str(match)

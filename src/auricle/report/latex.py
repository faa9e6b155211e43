"""Any text as LaTeX that plain pdflatex can set."""

import re
import unicodedata

from anyascii import anyascii

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "′": "$'$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "°": r"$^\circ$",
    "→": r"$\rightarrow$",
    "\N{MICRO SIGN}": r"$\mu$",
    "–": "--",
    **{letter: rf"{{\{name}}}" for letter, name in zip("øØłŁ", "oOlL", strict=True)},
    "ß": r"{\ss}",
}
_SYMBOLS = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _SYMBOLS.split(), strict=True))
# Outside a Greek word, a letter is a symbol, as in "β = 0.5".
_LONE_GREEK = re.compile(rf"(?<![\u0370-\u03ff])([{''.join(_GREEK)}])(?![\u0370-\u03ff])")
# By the combining mark.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def as_latex(text: str) -> str:
    """Escape text. Letters that LaTeX's standard fonts lack are transliterated."""
    parts = _LONE_GREEK.split(unicodedata.normalize("NFC", " ".join(text.split())))
    return "".join(
        rf"$\{_GREEK[part]}$" if part in _GREEK else "".join(map(_character, part))
        for part in parts
    )


def _character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and marks and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"  # the fonts can't stack a second one
    plain = "".join(filter(str.isprintable, anyascii(character))) or "?"
    return "".join(_LATEX.get(each, each) for each in plain)

import json
from contextlib import suppress
from copy import deepcopy

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from auricle.config import load_config, parse_config
from auricle.config.yaml_files import MAX_BYTES, MAX_DEPTH, read_yaml
from auricle.errors import AuricleError
from auricle.plan import make_plan

CONFIG = """\
version: 1
name: r  # Zoë's
datasets: {d: {layout: folders, path: ears, parts: {test: {between: [1, 50]}, train: rest}}}
conditions: {own: {step: "mine:step", options: {}}}
recipes: {q: {epochs: 1}}
experiments:
  e: {study: verification, train: "d:train", test: "d:test", grid: {model: vgg11, recipe: q}}
"""


@pytest.fixture
def loaded(tmp_path):
    def load(old, new):
        assert old in CONFIG
        (file := tmp_path / "mine.yaml").write_text(CONFIG.replace(old, new), encoding="utf-8")
        return load_config(file)

    return load


def test_leading_zeros_are_decimal_in_a_number_and_kept_in_a_name(loaded):
    def part(rule):
        return loaded("between: [1, 50]", rule).datasets["d"].parts["test"]

    assert part("between: [001, 050]").between == (1, 50)
    assert part("between: [008, 0100]").between == (8, 100)
    assert part("subjects: [007, 008, 010, 1e3]").subjects == ["007", "008", "010", "1e3"]


@pytest.mark.parametrize("name", ["2026-12-26", "2026-26-12", "007", "1e3"])
def test_a_name_like_a_date_or_a_number_stays_as_typed(loaded, name):
    assert loaded("name: r", f"name: {name}").name == name


def test_a_steps_options_get_the_numbers_that_were_typed(loaded):
    typed = "options: {a: 010, b: [1e-3], c: '010', d: 1:30, e: 2026-01-02, f: no, g: =}"
    options = loaded("options: {}", typed).conditions["own"].options
    assert options == dict(a=10, b=[0.001], c="010", d="1:30", e="2026-01-02", f=False, g="=")  # noqa: C408


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs: 1", "epochs: 1:30", "epochs: .*integer"),
        ("epochs: 1", "projection: yes", "`projection` takes a number"),
        ("epochs: 1", "canvas: [true, 9]", "`canvas` takes a number"),
        ("epochs: 1", "epochs: !!int x", "line 5"),
        ("epochs: 1", "per_model: {*_t_*: {epochs: 2}}", "YAML"),
        ("name: r", "name: no", "put it in quotes"),
        ("name: r", "name: 1.10", "put it in quotes"),
        ("name: r", "name: " + "n" * 300, "at most 200 bytes"),
        ("path: ears", "path: 2026", "put it in quotes"),
        ("path: ears", r'path: "D:\007"', "null character"),
        ("name: r", "name: &a [*a]", "no earlier value"),
    ],
)
def test_an_unclear_value_is_refused(loaded, old, new, message):
    with pytest.raises(AuricleError, match=message):
        loaded(old, new)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_give_the_same_settings(tmp_path, encoding):
    text = CONFIG.replace("ears", "Hélène")
    (file := tmp_path / "mine.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_yaml(file) == yaml.safe_load(text)


def test_json_with_tabs_is_read(tmp_path):
    (file := tmp_path / "mine.json").write_text(json.dumps(yaml.safe_load(CONFIG), indent="\t"))
    assert read_yaml(file) == yaml.safe_load(CONFIG)


def aliases(levels, width, first="x"):
    lines = (f"a{n}: &a{n} [{f'*a{n - 1}, ' * width}]" for n in range(1, levels + 1))
    return "\n".join([f"a0: &a0 {first}", *lines])


PAST_LIMITS = {
    "deep": ("a: " + "[" * 500, "32 levels"),
    "deeper than the parser goes": ("a: " + "[" * 100_000, "nesting"),
    "deep by aliases": (aliases(40, 1), "32 levels"),
    "many by aliases": (aliases(20, 10), "300,000 values"),
    "long by aliases": (aliases(3, 10, "x" * 10_000), "4,000,000 bytes"),
    "long": ("#" * (MAX_BYTES + 1), "4,000,000 bytes"),
}


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused(tmp_path, case):
    (file := tmp_path / "mine.yaml").write_text(PAST_LIMITS[case][0])
    with pytest.raises(AuricleError, match=PAST_LIMITS[case][1]):
        read_yaml(file)


def test_the_deepest_nesting_allowed_is_read(tmp_path):
    text = "a: " + "[" * (MAX_DEPTH - 1) + "1" + "]" * (MAX_DEPTH - 1)
    (file := tmp_path / "mine.yaml").write_text(text)
    assert read_yaml(file) == yaml.safe_load(text)


def test_many_mistakes_make_a_short_message():
    with pytest.raises(AuricleError, match="and 980 more") as caught:
        parse_config(yaml.safe_load(CONFIG) | {"run": [[["x" * 999] * 99] * 99] * 1000})
    assert len(str(caught.value)) < 5000


def test_a_config_that_asks_for_too_much_is_refused():
    chain = {f"c{n}": {"step": "mine:step", "from": f"c{n - 1}"} for n in range(1, 900)}
    chain["c0"] = {"step": "mine:step"}
    with pytest.raises(AuricleError, match="chain of more than 32"):
        make_plan(parse_config(yaml.safe_load(CONFIG) | {"conditions": chain}))
    wide = yaml.safe_load(CONFIG)
    wide["experiments"]["e"]["seeds"] = list(range(1000))
    wide["experiments"]["e"]["grid"]["model"] = [f"mine:net{n}" for n in range(1000)]
    with pytest.raises(AuricleError, match="1,000,000 combinations"):
        make_plan(parse_config(wide))


PIECES = [*"[]{}:,&*!|>'\"#%@`?-=\t\n \\\0", "<<: ", "&a ", "*a", "!!set ", "!!binary ", "---\n"]
PIECES += [
    "!!timestamp ",
    "!!bool ",
    "? [a]: ",
    "0x_",
    "0_",
    "010",
    "1:30",
    ".nan",
    "~",
    "耳",
    "9" * 5000,
]


@settings(max_examples=400)
@given(
    edits=st.lists(
        st.tuples(st.integers(0, len(CONFIG)), st.integers(0, 6), st.sampled_from(PIECES)),
        min_size=1,
        max_size=3,
    ),
    encoding=st.sampled_from(["utf-8", "utf-8", "utf-16", "utf-32", "cp1252", "shift_jis"]),
)
def test_any_slip_of_the_hand_gives_a_plan_or_a_short_message(tmp_path_factory, edits, encoding):
    text = CONFIG
    for place, removed, piece in edits:
        text = text[:place] + piece + text[place + removed :]
    file = tmp_path_factory.getbasetemp() / "slipped.yaml"
    file.write_bytes(text.encode(encoding, "replace"))
    try:
        assert make_plan(load_config(file)).jobs
    except AuricleError as error:
        assert 0 < len(str(error)) < 5000


def places(value, path=()):
    """The keys that lead to each value in some settings."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from places(each, (*path, key))


WORDS = [
    "",
    "raw",
    "rest",
    "a:b",
    ":",
    "synthetic",
    "synthetic:",
    "timm:",
    "given:x",
    "hub:",
    "(",
    "~x",
]
WORDS += ["step", "from", "kind", "study", "model", "recipe", "ears", "aligned", "probe", "*"]
SCALARS = st.sampled_from([*WORDS, None, True, False, 0, 1, -1, 0.5, 2**70, 1e300, float("nan")])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(SCALARS, inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def every_setting(root):
    return load_config(root / "config/config.yaml").model_dump(mode="json", by_alias=True)


@settings(max_examples=150)
@given(chance=st.randoms(use_true_random=True), value=VALUES)
def test_any_value_anywhere_gives_a_plan_or_a_message(every_setting, chance, value):
    *parents, last = chance.choice(list(places(every_setting)))
    target = changed = deepcopy(every_setting)
    for key in parents:
        target = target[key]
    target[last] = value
    with suppress(AuricleError):
        assert make_plan(parse_config(changed)).jobs

from types import SimpleNamespace

import pytest
from snakemake.common.configfile import load_configfile
from snakemake.settings.types import ConfigSettings

from auricle.config.yaml_files import read_yaml
from auricle.runtime.config_files import as_written, config_of, readable_by_snakemake

TYPED = "name: 2026-01-02\nthreads: 010\ndatasets: {007: {between: [001, 050]}}\nexperiments: {}\n"
MEANT = {
    "name": "2026-01-02",
    "threads": "010",
    "datasets": {"007": {"between": ["001", "050"]}},
    "experiments": {},
}


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="mine.yaml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return save


def through_snakemake(*files, **overrides):
    settings = ConfigSettings(config=overrides, configfiles=files)
    workflow = SimpleNamespace(
        configfiles=files, overwrite_configfiles=files, config_settings=settings
    )
    return config_of(workflow, settings.overwrite_config)


def test_what_snakemake_misreads_is_put_right(saved):
    assert load_configfile(saved(TYPED))["threads"] == 8
    assert through_snakemake(saved(TYPED)) == MEANT


def test_a_later_file_and_the_command_line_win_even_with_the_misread_number(saved):
    assert through_snakemake(saved(TYPED), threads=8) == MEANT | {"threads": 8}
    later = saved("threads: 8", "later.yaml")
    assert through_snakemake(saved(TYPED), later) == MEANT | {"threads": 8}


def test_a_section_that_is_handed_to_the_module_is_put_right(saved):
    file = saved("other: 1\nears:\n  " + TYPED.replace("\n", "\n  "))
    assert as_written(load_configfile(file)["ears"], [file]) == MEANT


@pytest.mark.parametrize(
    ("more", "encoding"),
    [("# é", "utf-16"), ("# é", "cp1252"), ("a: [2026-26-12, 'no', '1']", "utf-8")],
)
def test_snakemake_gets_a_copy_of_what_it_cannot_read(saved, more, encoding):
    file = saved(TYPED + more, encoding=encoding)
    assert through_snakemake(readable_by_snakemake(file)) == read_yaml(file)


def test_an_ordinary_file_is_not_copied(saved, tmp_path):
    assert readable_by_snakemake(file := saved(TYPED)) == file
    assert list(tmp_path.iterdir()) == [file]

import pytest

from auricle.config import load_config, parse_config
from auricle.config.recipes import CosFace, Recipe
from auricle.errors import AuricleError
from auricle.plan import make_plan


def changed(settings, place, value):
    *parents, last = place.split("/")
    target = settings
    for key in parents:
        target = target[key]
    target[last] = value
    return settings


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("data_dri", "x", "unknown key 'data_dri'. Did you mean 'data_dir'"),
        ("recipes/scratch/epoch", 3, "recipes.scratch: unknown key 'epoch'. Did you mean 'epochs'"),
        ("tools/ears/teachr", "x", "tools.ears: unknown key 'teachr'. Did you mean 'teacher'"),
        ("tools/ears/kind", "studnet", "Did you mean 'student'"),
        ("conditions/aligned/form", "raw", "Did you mean 'from'"),
        ("version", 2, "version: Input should be 1"),
        ("name", "../up", "can't be a name"),
        ("name", "store", "choose another name"),
        ("run", ["comittee"], "Did you mean 'committee'"),
        ("skip_datasets", ["synthetic", "synthetic_wide"], "leaves nothing to run"),
        ("datasets/synthetic/parts/test", {"subjects": [7]}, "put it in quotes"),
        ("datasets/synthetic/parts/test", {}, "exactly one of"),
        ("recipes/scratch/learning_rate", -1, "learning_rate: Input should be greater than 0"),
        ("recipes/scratch/per_dataset", {"synthetic": {"epocs": 1}}, "Did you mean 'epochs'"),
        ("experiments/vgg/seeds", [1, 1], "listed twice"),
        ("experiments/vgg/datasets", ["synthetic:tset"], "Did you mean 'test'"),
        ("experiments/vgg/grid/model", ["vgg_16"], "Did you mean 'vgg16'"),
        ("experiments/vgg/grid/model", ["vit_t_p30_s14"], "would leave pixels out"),
        ("experiments/vgg/grid/recipe", ["scrach"], "Did you mean 'scratch'"),
        ("experiments/vgg/grid/condition", ["alined"], "Did you mean 'aligned'"),
        ("experiments/vgg/split", {"by": "group"}, "need a `column`"),
        ("experiments/vgg/compare", [{"model": ["vgg11", "vgg13"]}], "unknown model 'vgg13'"),
        ("experiments/committee/grid/model", ["timm:resnet18"], "which pretrained weights"),
        ("experiments/overlap/test", ["synthetic:train"], "must differ"),
        ("experiments/overlap/grid/recipe", ["probe"], "`frozen` in verification"),
        ("conditions/aligned/mask", "sides", "name a tool that finds masks"),
        ("weights", {"vgg11": "mine.pth"}, "weights.vgg11: nothing starts from them"),
        ("recipes/scratch/canvas", [224], r"scratch.canvas: \[224\] is too short"),
        ("weights", {"vgg_11": "mine.pth"}, "Did you mean 'vgg11'"),
        ("recipes/scratch/per_dataset", {"synthetic": {"strategy": "probe"}}, "another recipe"),
        ("recipes/cosface", {"strategy": "frozen", "projection": 8}, "`projection` random"),
        ("recipes/scratch", {"strategy": "frozen"}, "vgg11's linear layers random"),
        ("tools/ears/condition", "aligned", "rest on each other"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(settings_of, place, value, message):
    with pytest.raises(AuricleError, match=message):
        make_plan(parse_config(changed(settings_of("wide"), place, value)))


@pytest.mark.parametrize("name", ["config", "ami", "earvn", "paper"])
def test_a_resolved_config_reads_back_to_the_same_jobs(root, name):
    config = load_config(root / f"config/{name}.yaml", run=None)
    again = parse_config(config.model_dump(mode="json", by_alias=True))
    assert config.name == name.replace("config", "demo")
    assert make_plan(again).jobs.keys() == make_plan(config).jobs.keys()


@pytest.mark.parametrize(
    ("name", "ours", "papers", "differences"),
    [
        ("earvn", "cosface", "cosface_128", {}),
        ("earvn", "cosface_256", "cosface", {}),
        ("ami", "scratch_short", "scratch", {"epochs": 20, "augmentation.chain": "plain"}),
    ],
)
def test_copies_of_the_papers_recipes_differ_only_as_they_say(
    root, name, ours, papers, differences
):
    copy = load_config(root / f"config/{name}.yaml").recipes[ours]
    original = load_config(root / "config/paper.yaml").recipes[papers].on(name, "vit_t_p56_s56")
    assert copy.model_dump() == original.with_settings(differences).model_dump()


@pytest.mark.parametrize("content", ["", "- a list", "a: [unclosed"])
def test_a_file_without_settings_is_named(tmp_path, content):
    (file := tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(AuricleError, match=r"mine\.yaml"):
        load_config(file)


def test_a_repeated_key_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "mine.yaml").write_text("a: &a {b: 1}\nc: {<<: *a, b: 2}\na: 3")
    with pytest.raises(AuricleError, match=r"'a' is given twice.*\n.*line 3"):
        load_config(file)


def test_a_nested_group_changes_only_the_keys_that_it_gives(settings_of):
    settings = changed(settings_of("config"), "tools/ears/training", {"epochs": 80})
    training = parse_config(settings).tools["ears"].training
    assert (training.epochs, training.optimizer, training.schedule) == (80, "adamw", "cosine")
    recipe = Recipe(cosface={"scale": 24}, per_dataset={"d": {"cosface": {"margin": 0.1}}})
    assert recipe.on("d").cosface == CosFace(scale=24, margin=0.1)


def test_only_the_published_dataset_in_its_usual_place_is_downloaded(settings_of):
    def archives(name, **more):
        datasets = {name: {"layout": "ami", **more}}
        return parse_config(settings_of("ami") | {"datasets": datasets}).archives(name)

    assert archives("ami")
    assert not archives("ami", path="typo")
    assert not archives("my_crops")


def test_the_open_split_has_the_documented_sizes(root):
    earvn = load_config(root / "config/earvn.yaml").datasets["earvn"]
    subjects = [f"{number:03d}" for number in range(1, 165)]
    sizes = {part: sum(map(earvn.selection(part).holds, subjects)) for part in earvn.parts}
    assert sizes == {"test": 41, "validation": 21, "train": 102}

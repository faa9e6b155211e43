import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score


@pytest.fixture
def scored(command):
    def run(*arguments):
        done = command("score", *arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def toolkits(root):
    if not (folder := root.parent / "shared/data/scores").is_dir():
        pytest.skip("needs the score files of PyEER and bob")
    return folder


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("exp1", [0.965005, 2.05906, 0.080917, 0.128894]),
        ("exp2", [0.992590, 3.68802, 0.044444, 0.088889]),
    ],
)
def test_pyeers_known_answers(scored, toolkits, name, known):
    files = [toolkits / f"pyeer/{name}_{kind}.txt" for kind in ("true", "false")]
    found = scored("--genuine", files[0], "--impostor", files[1])
    values = [found["auc"], found["d_prime"], found["eer"], 1 - found["tar_at_far_1e-2"]]
    assert values == pytest.approx(known, abs=6e-6)


def test_bobs_known_answers(scored, toolkits):
    found = scored("--scores", toolkits / "bob/scores-cmc-4col.txt")
    assert found["cmc"][:5] == pytest.approx([0.76, 0.89, 0.96, 0.98, 1])
    for name, rates in (("open-set", [0, 0]), ("open-set-two-errors", [1 / 7, 0.5])):
        found = scored("--scores", toolkits / f"bob/scores-cmc-4col-{name}.txt", "--threshold", 0.5)
        assert [found["fnir"], found["fpir"]] == pytest.approx(rates)


ROWS = [("a", "a", "p", 0.9), ("b", "a", "p", 0.4), ("a", "b", "q", 0.6), ("b", "b", "q", 0.5)]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"{c} {r} {p} {s}" for c, r, p, s in ROWS),
        "\ufeff# scores\r\n\r\n" + "\r\n".join(f"{c}\tm  {r} {p} {s} " for c, r, p, s in ROWS),
        "Score;probe_key;bio_ref_subject_id;probe_subject_id\n"
        + "\n\n".join(f"{s};{p};{c}; {r}" for c, r, p, s in ROWS),
    ],
)
def test_each_of_bobs_forms(scored, text):
    Path("s.txt").write_bytes(text.encode())
    found = scored("--scores", "s.txt")
    assert (found["auc"], found["cmc"]) == (0.75, [0.5, 1])
    assert scored("--scores", "s.txt", "--distances")["auc"] == 0.25


def test_failures_to_acquire_are_counted_and_left_out(scored):
    Path("s.txt").write_text("1 0.9\n1 nan\n-1 0.2\n-1 0.95\n")
    Path("g.txt").write_text("score\nann 0.9\nNaN\n")
    Path("i.txt").write_text("0.2\n\n9.5e-1\n", encoding="utf-16")
    found = scored("--scores", "s.txt")
    assert (found["auc"], found["fta"], found["genuine_pairs"]) == (0.5, 0.25, 1)
    assert scored("--genuine", "g.txt", "--impostor", "i.txt") == found


@pytest.fixture
def embedded(work):
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(12), 6)
    vectors = rng.normal(size=(12, 8))[people] + rng.normal(size=(72, 8))
    np.save("e.npy", vectors)
    table = pd.DataFrame({"path": [f"ears/{n} é.png" for n in range(72)], "subject": people})
    table = table.assign(side=["L", "right"] * 36, group=np.where(people < 10, "f", "m"))
    table.assign(role=(["Gallery"] * 2 + ["probe"] * 4) * 12).to_csv("l.csv", index=False)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return table, vectors @ vectors.T


def test_search_by_roles(scored, embedded):
    table, scores = embedded
    gallery, people = np.arange(72) % 6 < 2, table["subject"].to_numpy()
    hits = people[gallery][scores[~gallery][:, gallery].argmax(1)] == people[~gallery]
    found = scored("e.npy", "l.csv", "--search")
    assert list(found) == ["rank1", "rank5", "map", "cmc", "fnir_at_fpir_1e-1", "fnir_at_fpir_1e-2"]
    assert (found["rank1"], len(found["cmc"]), found["fnir_at_fpir_1e-1"]) == (
        hits.mean(),
        12,
        None,
    )
    drawn = scored("e.npy", "l.csv", "--draws", 5, "--intervals")
    assert drawn["intervals"]["rank1"][0] < drawn["rank1"] < drawn["intervals"]["rank1"][1]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{}\t{}\t{}"),
        ("img1,img2,label\n", "{},{},{}"),
        ("first;second\n", '"{}";"{}"'),
        ("", "{}\t{}\t{}\t{}"),
    ],
)
def test_listed_pairs(scored, embedded, header, line):
    table, scores = embedded
    pairs = [(a, a + step) for a in range(60) for step in (1, 7)]
    genuine = [int(a // 6 == b // 6) for a, b in pairs]
    paths = table["path"]
    lines = [
        line.format(paths[a], paths[b], g, a % 4) for (a, b), g in zip(pairs, genuine, strict=True)
    ]
    Path("p.csv").write_text(header + "\n".join(lines), encoding="utf-8")
    found = scored("e.npy", "l.csv", "--pairs", "p.csv", "--write-scores", "out.tsv")
    assert found["auc"] == pytest.approx(roc_auc_score(genuine, [scores[each] for each in pairs]))
    assert ("accuracy" in found) == (line.count("{}") == 4)
    written = pd.read_csv("out.tsv", sep="\t", header=None)
    assert written[2].tolist() == pytest.approx([scores[each] for each in pairs], abs=1e-6)


@pytest.mark.parametrize("options", [[], ["--different", "side=left,right"], ["--same", "group=f"]])
def test_written_scores_read_back_to_the_same_figures(scored, embedded, options):
    ours = scored("e.npy", "l.csv", *options, "--write-scores", "out.csv")
    assert ours["genuine_pairs"] == {0: 180, "--different": 108, "--same": 150}[(options or [0])[0]]
    again = scored("--scores", "out.csv")
    assert {name: again[name] for name in ours} == pytest.approx(ours, abs=1e-5)
    assert "rank1" not in again  # since each pair stands once, a probe meets only some identities


def test_a_list_may_tell_a_persons_ears_apart(scored, embedded):
    Path("p.csv").write_text("ears/1 é.png,ears/2 é.png,0\nears/1 é.png,ears/3 é.png,1", "utf-8")
    assert scored("e.npy", "l.csv", "--pairs", "p.csv")["impostor_pairs"] == 1


def test_a_file_past_its_limit_is_refused_unread(command, embedded):
    with Path("cut.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**9, 512)}
        np.lib.format.write_array_header_1_0(file, header)
    with Path("big.csv").open("wb") as file:
        file.truncate(5 * 2**30)  # which takes no room
    Path("model").mkdir()
    Path("model/card.json").write_text("[" * 200_000)
    for arguments, message in {
        "score cut.npy l.csv": "is cut off",
        "score --scores big.csv": "the limit for such a file is 4,096 MiB",
        "score e.npy l.csv --pairs big.csv": "2,048 MiB",
        "check big.csv": "256 MiB",
        "verify model a.png a.png": "card.json is missing or damaged",
    }.items():
        done = command(*arguments.split())
        assert done.returncode == 2 and message in done.stderr


def test_fairness_errors_and_folds(scored, command, embedded):
    groups = scored("e.npy", "l.csv", "--fairness", "group", "--errors", "worst.csv")["groups"]
    assert (groups["f"]["subjects"], groups["m"]["fnmr"]) == (10, None)
    assert set(pd.read_csv("worst.csv")["image"]) <= set(embedded[0]["path"])
    assert (
        "2 subjects, FMR not measurable"
        in command("score", "e.npy", "l.csv", "--fairness", "group").stdout
    )
    assert scored("e.npy", "l.csv", "--folds", 3)["impostor_pairs"] == 3 * 6 * 36


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        ("--scores f", "a a p 0.5\n\nb a p high\n", "f, line 3: the score 'high'"),
        ("--scores f", "a a p 0.5\nb a p\n", "f, line 2"),
        ("--scores f", "a a p 0.5\nb a p q 1\n", "line 2"),
        ("--scores f", "1 0.5\n2 0.1\n", "f, line 2: '2' is no label"),
        ("--scores f", "\n0.5\n", "f, line 2: bob's files have"),
        ("--scores f", "1 0.5\n", "f: There is no impostor score"),
        ("--scores f", "", "f holds no scores"),
        ("--genuine f --impostor f", "0.5\n0,25\n", "f, line 2: the score '0,25'"),
        ("--genuine f --impostor f", "0.5\ninf\n", "f, line 2: the score 'inf'"),
        ("--genuine f", "0.5\n", "together"),
        (
            "e.npy l.csv --pairs f",
            "ears/1 é.png\tears/2 é.png\t1\nears/1 é.png\tx.png\t0",
            "f, line 2: l.csv has no image x.png",
        ),
        ("e.npy l.csv --pairs f", "ears/1 é.png\tears/2 é.png\tmaybe", "f, line 1: 'maybe'"),
        (
            "e.npy f --search",
            "subject,role\n" + "a,probe\n" * 71 + "b,query\n",
            "f, line 73: the role 'query'",
        ),
        ("e.npy f --search", "subject\n" + "a\n" * 72, "unknown column 'role'"),
        ("e.npy l.csv --search --pairs f", "", "don't go together"),
        ("e.npy l.csv --errors l.csv", "", "is an input"),
        ("e.npy l.csv --pairs f", "ears/1 é.png,ears/9 é.png,1", "contradicts l.csv in 1 of"),
        ("e.npy l.csv --pairs f", "ears/1 é.png,ears/3 é.png,0", "'0' and '0' an impostor pair"),
        ("--genuine f --genuine f --impostor f", "0.5", "--genuine is given twice"),
        ("--scores f --merge-spellings", "", "don't go together"),
        ("--scores f --as-embeddings", "", "don't go together"),
    ],
)
def test_bad_input_is_named(command, embedded, arguments, text, message):
    Path("f").write_text(text, encoding="utf-8")
    done = command("score", *arguments.split())
    assert done.returncode == 2
    assert message in done.stderr


def test_ids_in_a_score_file_are_read_as_in_a_manifest(command):
    Path("s.txt").write_text("Zo\u00eb Zoe\u0308 p 0.9\nann ANN q 0.5\n", encoding="utf-8")
    done = command("score", "--scores", "s.txt", "--json")
    assert json.loads(done.stdout)["genuine_pairs"] == 1
    assert "differ only in case" in done.stderr


def test_a_probe_that_failed_to_acquire_is_a_miss_at_every_rank(command, work):
    scores = {"a": [0.9, 0.1, 0.1], "b": ["nan"] * 3, "c": [0.2, 0.1, "nan"], "x": [0.7, 0, 0]}
    lines = [
        f"{claimed} {real} {real}.png {score}"
        for real, row in scores.items()
        for claimed, score in zip("abc", row, strict=True)
    ]
    (work / "scores.txt").write_text("\n".join(lines))
    found = json.loads(
        command("score", "--scores", "scores.txt", "--threshold", 0.5, "--json").stdout
    )
    assert [found["rank1"], found["rank5"], *found["cmc"]] == pytest.approx([1 / 3] * 5)
    assert (found["fnir"], found["fpir"]) == (pytest.approx(2 / 3), 1)

"""A saved file holds the reading of its table, so that `check` needs no options and verifies no other question."""

import json
from pathlib import Path

import pytest

import gicsolve

NAILS = "Nail,Length,Head,Notes\nTack,10,flat,cloth\nBrad,25,none,hidden\nClout,25,flat,felt\nSpike,150,flat,heavy\n"
OPTIONS = ["--thresholds", "Length", "--ignore", "Notes", "--costs", "costs.csv", "--priors", "priors.csv"]
SAVED = ["proof.jsonl", "strategy.json", "result.json"]


@pytest.fixture(autouse=True)
def files(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nails.csv").write_text(NAILS)
    Path("costs.csv").write_text("test,cost\nHead,3\nLength <= 10,1\nLength <= 25,1\n")
    Path("priors.csv").write_text("nail,weight\nTack,9\nBrad,1\nClout,1\nSpike,1\n")
    run = cli("solve", "nails.csv", *OPTIONS, "--proof", "proof.jsonl", "-o", "strategy.json", "--json")
    Path("result.json").write_text(run.out)


@pytest.mark.parametrize("saved", SAVED)
def test_check_needs_no_options_and_no_side_files(cli, saved):
    assert cli("check", "nails.csv", saved, *OPTIONS).status == 0
    Path("costs.csv").unlink()
    Path("priors.csv").unlink()
    assert ".csv" not in Path(saved).read_text()
    run = cli("check", "nails.csv", saved)
    assert run.status == 0 and "5 (goal: concept)" in run.out
    for words in ("--thresholds Length", "--ignore Notes", "--costs (3 given)", "--priors (4 given)"):
        assert words in run.out.splitlines()[-1]
    assert (
        gicsolve.check("nails.csv", saved).to_json()["reading"]
        == json.loads(Path("result.json").read_text())["reading"]
    )


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("contradiction", ["--once Length", "--ignore Head", "--without Head", "--costs other.csv"])
def test_an_option_that_contradicts_the_reading_is_a_failure(cli, saved, contradiction):
    Path("other.csv").write_text("test,cost\nHead,2\n")
    run = cli("check", "nails.csv", saved, *contradiction.split())
    assert run.status == 1 and "reading" in run.out


@pytest.mark.parametrize("saved", SAVED)
def test_an_export_or_a_loaded_instance_serves_as_well(cli, saved):
    cli("export", "nails.csv", *OPTIONS, "-o", "nails.json")
    assert gicsolve.check("nails.json", saved).upper_bound == 5
    instance = gicsolve.load("nails.csv", thresholds="Length", ignore="Notes", costs="costs.csv", priors="priors.csv")
    assert gicsolve.check(instance, saved).upper_bound == 5


def test_changes_to_a_family_are_made_again_and_stated(cli):
    changes = ["--known", "x4=1", "--without", "x7"]
    cli("solve", "thresholds:n=7", *changes, "--proof", "proof.jsonl")
    run = cli("check", "thresholds:n=7", "proof.jsonl")
    assert run.out.splitlines() == [
        "Verified: the cost complexity is 2 (goal: concept).",
        "The instance is changed with --without x7, --known x4=1.",
    ]
    cli("export", "thresholds:n=7", *changes, "-o", "changed.json")
    assert gicsolve.check("changed.json", "proof.jsonl").value == 2


@pytest.mark.parametrize("command", ["gic", "measure fixed-set"])
def test_other_results_hold_their_reading_too(cli, command):
    Path("result.json").write_text(cli(*command.split(), "nails.csv", *OPTIONS, "--json").out)
    assert cli("check", "nails.csv", "result.json").status == 0


def test_a_proof_holds_for_an_edited_table_only_if_it_is_still_valid():
    Path("nails.csv").write_text(NAILS.replace("heavy", "for sleepers"))
    assert gicsolve.check("nails.csv", "proof.jsonl").value == 5
    Path("nails.csv").write_text(NAILS.replace("Brad,25", "Brad,90"))
    assert "about another instance" in gicsolve.check("nails.csv", "proof.jsonl").message


def test_a_valid_proof_needs_no_fingerprint():
    header, rest = Path("proof.jsonl").read_text().split("\n", 1)
    Path("proof.jsonl").write_text(json.dumps(json.loads(header) | {"instance": "0"}) + "\n" + rest)
    assert gicsolve.check("nails.csv", "proof.jsonl").value == 5


@pytest.mark.parametrize(
    "change",
    [
        {"changes": [{"costs": "costs.csv"}]},
        {"changes": [{"priors": "priors.csv"}]},
        {"changes": [{"known": ["Head"]}]},
        {"changes": 7},
        {"options": {"ignore": ["Colour"]}},
        {"options": {"words": "costs.csv"}},
        {"options": []},
        {"guesses": {"separator": 5}},
    ],
    ids=str,
)
def test_a_damaged_reading_is_rejected_and_names_no_file_to_open(change):
    result = json.loads(Path("result.json").read_text())
    Path("result.json").write_text(json.dumps(result | {"reading": result["reading"] | change}))
    verdict = gicsolve.check("nails.csv", "result.json")
    assert verdict.status == "rejected" and "reading" in verdict.message

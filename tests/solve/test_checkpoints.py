"""Checkpoints: saving a search, and resuming it. Every process here is the test's own."""

import json
import os
import random
import struct
import subprocess
import zipfile

import brute
import brute.games
import pytest
from helpers import examples, goal_of, instance_of, needs_kernel, wait_for, without_overlap
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Goal, Limits

pytestmark = needs_kernel
SPARSE = "random:concepts=120,points=60,density=0.15,seed=1"
ENDLESS = "random:concepts=300,points=150,density=1/20"


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SPARSE, {}),
        ("selection:n=7,k=4", {"first": True}),
        ("intervals:n=18", {"minimize": "average"}),
        ("intervals:n=17", {"minimize": "average", "cap": "best"}),
    ],
)
def test_runs_with_a_quarter_of_the_steps_finish(tmp_path, source, options):
    instance = gicsolve.load(source)
    options = options | ({"first": instance.query_names[0]} if "first" in options else {})
    whole = gicsolve.solve(instance, limits=Limits(threads=1), **options)
    limits, runs = Limits(threads=1, node_limit=whole.nodes // 4), []
    while not runs or runs[-1].status != "optimal":
        runs.append(gicsolve.solve(instance, limits=limits, checkpoint=tmp_path / "saved", **options))
        assert runs[-1].lower_bound <= whole.value <= runs[-1].upper_bound and len(runs) < 16
    assert len(runs) > 1
    again = gicsolve.solve(instance, limits=limits, checkpoint=tmp_path / "saved", **options)
    assert again.value == whole.value


@pytest.mark.kernel
@examples(40)
@given(
    brute.games.games(brute.cases(most_concepts=22, most_points=7).map(without_overlap)),
    st.sampled_from(["worst", "average", "size"]),
)
def test_a_resumed_search_has_the_value_of_the_plain_recursion(tmp_path, game, minimize):
    instance, options, path = instance_of(game), {"goal": goal_of(game.case), "minimize": minimize}, tmp_path / "saved"
    path.unlink(missing_ok=True)
    gicsolve.solve(instance, limits=Limits(node_limit=30), checkpoint=path, **options)
    assert (
        gicsolve.solve(instance, checkpoint=path, **options).value
        == gicsolve.solve(instance, engine="reference", **options).value
    )


def test_a_checkpoint_of_something_else_is_refused_and_kept(tmp_path):
    gicsolve.solve("intervals:n=8", checkpoint=(path := tmp_path / "saved"))
    before = path.read_bytes()
    for source, options, cause in [
        ("intervals:n=9", {}, "another instance"),
        ("intervals:n=8,k=3", {}, "another instance"),
        ("intervals:n=8", {"goal": Goal(radius="1/4")}, "another goal"),
        ("intervals:n=8", {"errors": 1, "repeat": True}, "number of errors"),
        ("intervals:n=8", {"minimize": "average"}, "another objective"),
    ]:
        with pytest.raises(gicsolve.InputError, match=cause):
            gicsolve.solve(source, checkpoint=path, **options)
    assert path.read_bytes() == before
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "gicsolve-checkpoint/2"}))
    with pytest.raises(gicsolve.InputError, match="gicsolve-checkpoint/2"):
        gicsolve.solve("intervals:n=8", checkpoint=path)


def test_damage_is_refused_or_harmless(tmp_path):
    value = gicsolve.solve("intervals:n=9", minimize="average", checkpoint=(path := tmp_path / "saved")).value
    whole, rng, refused = path.read_bytes(), random.Random(1), 0
    for trial in range(150):
        at = rng.randrange(1, len(whole))
        path.write_bytes(
            damaged := whole[:at] + (bytes([whole[at] ^ 1 << trial % 8]) + whole[at + 1 :] if trial % 5 else b"")
        )
        try:
            assert gicsolve.solve("intervals:n=9", minimize="average", checkpoint=path).value == value
        except gicsolve.InputError as error:
            refused += 1
            assert "damaged" in str(error) and path.read_bytes() == damaged
    assert refused > 50


@pytest.mark.parametrize("keyword", ["--checkpoint", "--scheduler"])
@pytest.mark.parametrize("other", ["--proof p", "--front", "--engine reference", "--pool-size 2", "--without-each"])
def test_what_cannot_be_combined_is_refused_before_the_search(cli, tmp_path, monkeypatch, keyword, other):
    monkeypatch.chdir(tmp_path)
    run = cli("solve", "warmuth", keyword, "unused", *other.split())
    assert run.status == 2 and keyword in run.err and not list(tmp_path.iterdir())


def pieces(path):
    return path.exists() and len(zipfile.ZipFile(path).namelist()) - 1


def test_a_search_resumes_after_it_is_killed(start, cli, tmp_path):
    path = tmp_path / "saved"
    process = start("gicsolve", "solve", ENDLESS, "--checkpoint", path)
    wait_for(lambda: pieces(path))
    process.kill()
    assert process.wait() < 0
    run = cli("solve", ENDLESS, "--checkpoint", path, "--time-limit", "0.2", "--json")
    assert run.status == 3 and pieces(path)


def saved_keys(path):
    """The key of each record. A record has two words of head, which give the lengths of its key and its body."""
    keys = set()
    with zipfile.ZipFile(path) as archive:
        for piece in (archive.read(name) for name in archive.namelist() if name.startswith("memo/")):
            start = 0
            while start < len(piece):
                key_and_type, body_words = struct.unpack_from("<II", piece, start + 8)
                key_end = start + 16 + 8 * (key_and_type >> 2)
                keys.add(piece[start + 16 : key_end])
                start = key_end + 8 * body_words
    return keys


def test_a_checkpoint_loses_nothing_when_it_is_resumed_with_less_memory(tmp_path):
    path, source = tmp_path / "saved", "intervals:n=22"
    gicsolve.solve(source, minimize="average", checkpoint=path, limits=Limits(node_limit=100_000, threads=1))
    size, keys = path.stat().st_size, saved_keys(path)
    assert size > 1 << 20
    for _ in range(2):
        limits = Limits(node_limit=1000, threads=1, memory_limit=1)
        gicsolve.solve(source, minimize="average", checkpoint=path, limits=limits)
        assert keys <= saved_keys(path) and size <= path.stat().st_size < 1.5 * size


def test_a_run_says_that_it_resumed(cli, tmp_path):
    arguments = ("solve", "warmuth", "--checkpoint", tmp_path / "saved")
    assert "resumed" not in cli(*arguments).err
    assert "resumed from" in cli(*arguments).err


def test_a_checkpoint_must_be_a_file(cli):
    run = cli("solve", "warmuth", "--checkpoint", os.devnull)
    assert run.status == 2 and "must be an ordinary file" in run.err


def test_sigterm_acts_as_ctrl_c(start, tmp_path):
    (folder := tmp_path / "run").mkdir()
    files = ["--checkpoint", folder / "saved", "-o", folder / "key.json"]
    process = start("gicsolve", "solve", ENDLESS, *files, "--json", stdout=subprocess.PIPE)
    wait_for(lambda: pieces(folder / "saved"))
    process.terminate()
    result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["status"]) == (130, "interrupted") and result["strategy"]
    assert sorted(path.name for path in folder.iterdir()) == ["key.json", "saved"]

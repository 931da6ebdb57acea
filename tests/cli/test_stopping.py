"""Every command at a limit and at an interrupt, placed by counts of steps and never by the real clock."""

import io
import itertools
import tracemalloc
from fractions import Fraction
from types import SimpleNamespace

import click
import pytest
from helpers import StopAfter

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._cli.main import cli as root
from gicsolve._measures.catalogue import MEASURES
from gicsolve._model import distances

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SMALL = "intervals:n=7"
CHANCES = "--epsilon 1/5 --delta 1/5"
LINES = [
    "solve intervals:n=9,k=3",
    "solve intervals:n=9 --radius 1/3 --allow-ambiguous",
    "solve intervals:n=9 --pool-size 4",
    "solve intervals:n=9,k=3 --minimize average --cap best",
    "solve intervals:n=9,k=3 --minimize size",
    "solve intervals:n=9,k=3 --front",
    "solve intervals:n=5 --errors 1 --repeat",
    "solve mastermind:pegs=3,colours=3 --steps 3",
    f"gic {SMALL}",
    f"gic {SMALL} --radius 1/3 --proof new.jsonl",
    f"gic {SMALL} --engine cpsat",
    *(
        f"measure {name} {SMALL} --tau 1/7 --radius 2/7"
        for name in MEASURES
        if name not in ("risk", "budgeted", "disagreement")
    ),
    "measure disagreement thresholds:n=9 --radius 0",
    f"measure budgeted {SMALL} --delta 1/4",
    f"report {SMALL} --radius 1/3",
    f"pac intervals:n=4 {CHANCES}",
    f"learn spy {SMALL}",
    f"learn all {SMALL} --radius 1/3",
    f"learn pac intervals:n=9,k=3 {CHANCES}",
    f"simulate all thresholds:n=9 {CHANCES} --flip 0.1 --trials 20",
    "lower coins 2/5 3/5 --delta 1/20",
    "lower worlds thresholds:n=20 --epsilon 1/100 --delta 1/20 --target t8 --target t12 --flip 2/5",
    f"lower hard star {SMALL} --epsilon 1/5",
    f"verify {SMALL} --claim gic-below-cc --claim packing-*",
    f"check {SMALL} proof.jsonl",
    "sweep intervals:n=7..8 -c gic,vc",
    "hunt gic<=cc --points 3",
    "play intervals:n=9,k=3",
    "play intervals:n=9,k=3 --minimize average --cap best",
]
STEPS = (0, 1, 4, 16, 64, 256)


def limited(limit, steps, monkeypatch):
    """The fields of Limits that end a run after so many steps. For "time", each look at the clock is a second."""
    if limit == "time":
        monkeypatch.setattr("gicsolve._model.limits.time", SimpleNamespace(perf_counter=itertools.count().__next__))
        return {"time_limit": steps}
    return {"node_limit": steps} if limit == "nodes" else {"stop": StopAfter(steps)}


def bounds_in(data, path=()):
    """Each pair of bounds in a JSON result, by its place."""
    if isinstance(data, dict) and data.get("lower_bound") is not None:
        yield (
            path,
            [Fraction(data[key]) if data[key] != "inf" else float("inf") for key in ("lower_bound", "upper_bound")],
        )
    for key, part in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from bounds_in(part, (*path, part.get("learner", key) if isinstance(part, dict) else key))


def test_the_table_has_every_command_that_takes_a_limit():
    def paths(command, path):
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                yield from paths(command.get_command(context, name), f"{path}{name} ")
        elif any(parameter.name == "time_limit" for parameter in command.params):
            yield path

    assert [path for path in paths(root, "") if not any(line.startswith(path) for line in LINES)] == []


@pytest.mark.parametrize("limit", ["time", "nodes", "interrupt"])
@pytest.mark.parametrize("line", LINES)
def test_a_stopped_command_is_honest_and_names_its_limit(line, limit, cli, monkeypatch, tmp_path):
    def run():
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"quit\n")))
        return cli(*line.split(), "--json", "--threads", 1)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(distances, "WORDS_AT_ONCE", 100)
    gicsolve.solve(SMALL, proof="proof.jsonl")
    whole = run()
    assert whole.status == 0 and "stopped_by" not in whole.json
    stops = 0
    for steps in STEPS:
        fields = limited(limit, steps, monkeypatch)
        monkeypatch.setattr("gicsolve._cli.options.Limits", lambda fields=fields, **given: Limits(**given | fields))
        part = run()
        if part.status == 2:  # with no points found, there are no hard worlds to show
            assert line.startswith("lower hard") and "before the run was stopped" in part.err
            stops += 1
            continue
        found, true = dict(bounds_in(part.json)), dict(bounds_in(whole.json))
        for place in found.keys() & true.keys():
            assert max(found[place][0], true[place][0]) <= min(found[place][1], true[place][1]), (steps, place)
        if "stopped_by" in part.json:
            stops += 1
            assert part.json["stopped_by"] == limit
            assert part.status == (0 if line.startswith("play") else 130 if limit == "interrupt" else 3)
        else:
            assert part.json.get("status") == whole.json.get("status") or part.json["status"] == "optimal"
    assert stops


TALL = "random:concepts=6000,points=40,density=0.3"
NEAR = {"goal": Goal(radius="1/10")}
NOISE = {"epsilon": "1/10", "delta": "1/10", "flip": "1/10", "trials": 1}


@pytest.mark.parametrize(
    ("function", "first", "options"),
    [
        *((function, (), NEAR) for function in ("solve", "gic")),
        ("solve", (), {"goal": Goal(allow_ambiguous=True)}),
        ("learn", ("all",), NEAR),
        ("measure", ("teaching",), NEAR),
        ("measure", ("packing",), {}),
        ("measure", ("covering",), {}),
        ("simulate", ("test-splitting",), NOISE),
    ],
)
def test_what_cannot_fit_is_not_built_and_its_size_is_told(function, first, options):
    instance, run = gicsolve.load(TALL), getattr(gicsolve, function)
    tracemalloc.start()
    try:
        with pytest.warns(RuntimeWarning, match=r"memory_limit: .* 6,000 concepts would need \d+ MB"):
            result = run(*first, instance, limits=Limits(memory_limit=4, node_limit=50), **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.status, result.stopped_by) == ("limit", "memory") and peak < 5 << 20


def test_the_size_that_is_told_is_enough():
    with pytest.warns(RuntimeWarning) as caught:
        gicsolve.measure("packing", TALL, limits=Limits(memory_limit=1))
    needed = int(str(caught[0].message).split("need ")[1].split()[0])
    assert gicsolve.measure("packing", TALL, limits=Limits(memory_limit=needed, node_limit=0)).lower_bound > 1


def test_a_run_with_no_bounds_to_give_is_refused(cli):
    run = cli("simulate", "erm", "random:concepts=6000,points=80", *CHANCES.split(), "--memory-limit", 1)
    assert run.status == 2 and "--memory-limit: the noisy labels would need 2 MB" in run.err
    run = cli("play", TALL, "--radius", "1/10", "--memory-limit", 1)
    assert run.status == 2 and "stopped at the memory limit" in run.err


def test_text_says_which_limit(cli):
    assert "(stopped at the memory limit)" in cli("measure", "packing", TALL, "--memory-limit", 1).out
    assert "Stopped at the time limit." in cli("learn", "halving", TALL, "--time-limit", 0).out
    assert "H(?)" in cli("report", TALL, "--radius", "1/10", "--time-limit", 0).out


def test_a_resumed_sweep_remembers_the_limit(tmp_path):
    first, again = (
        gicsolve.sweep(SMALL, "2*gic", save=tmp_path / "s", limits=Limits(node_limit=1, threads=1)) for _ in range(2)
    )
    assert (
        again.resumed == 1
        and first.stopped_by == again.stopped_by == again.rows[0].cells["2*gic"].stopped_by == "nodes"
    )


def test_an_infinite_cost_does_not_wait_for_its_pairs(monkeypatch):
    monkeypatch.setattr(distances, "CONCEPTS_AT_ONCE", 1)
    result = gicsolve.solve("look-alikes", limits=Limits(time_limit=0))
    assert (result.value, result.stopped_by, result.inseparable) == (float("inf"), None, None)

"""What holds for every command and function alike: attributes, places of errors, and the spelling of options."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path

import pytest

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._model.frozen import as_json
from gicsolve._model.records import Record
from gicsolve._text.columns import columns

CHANCES = {"epsilon": "1/4", "delta": "1/4"}
NOISE = "thresholds:n=4 --epsilon 1/4 --delta 1/4"
STORED = Path(__file__).parent.parent / "stored"
SAMPLES = [
    "solve dead-lamp",
    "solve look-alikes",
    "solve look-alikes --allow-ambiguous",
    "gic warmuth",
    "gic warmuth --pool-size 3",
    "measure star warmuth",
    "report warmuth",
    f"pac {NOISE}",
    "learn halving warmuth",
    "learn all warmuth",
    f"simulate erm {NOISE} --trials 5 --flip 0.1",
    "lower coins 1/4 3/4 --delta 1/4",
    "verify thresholds:n=3",
    "sweep thresholds:n=2..3 --threads 1",
    "hunt gic<=cc --points 2 --threads 1",
    f"check intervals:n=6 {STORED / '0.1.0-925a32f' / 'cost.proof.jsonl'}",
    "solve intervals:n=20,k=3 --time-limit 0",
    f"simulate all {NOISE} --trials 5 --flip 0.1",
    f"lower worlds {NOISE} --target t1 --target t4 --flip 0.1",
    "lower hard star singletons:n=4 --epsilon 1/4",
]


def records_in(value):
    if isinstance(value, Record | gicsolve.Strategy):
        yield value
        value = vars(value)
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple) else ():
        yield from records_in(item)


@pytest.mark.parametrize("line", SAMPLES)
def test_a_result_has_every_json_field_as_an_attribute(line, cli, monkeypatch):
    made, to_json = [], Record.to_json
    monkeypatch.setattr(Record, "to_json", lambda record: made.append(record) or to_json(record))
    printed = cli(*line.split(), "--json").json
    monkeypatch.undo()
    assert made[0].to_json().keys() == printed.keys()
    for record in records_in(made[0]):
        for key, value in record.to_json().items():
            attribute = getattr(record, key)
            assert key in ("nodes", "worlds", "instance") or as_json(attribute) == value  # those have their own forms


def test_a_session_has_them_too():
    session = gicsolve.play("fruit")
    assert all(hasattr(session, key) for key in session.to_json())


@pytest.mark.parametrize(
    ("line", "call", "flag", "keyword"),
    [
        ("solve warmuth --radius 0", lambda: Goal(radius=0), "--radius", "radius"),
        ("solve warmuth --time-limit -1", lambda: Limits(time_limit=-1), "--time-limit", "time_limit"),
        ("gic warmuth --pool-size 0", lambda: gicsolve.gic("warmuth", pool_size=0), "--pool-size", "pool_size"),
        (
            "solve warmuth --goal class",
            lambda: gicsolve.solve("warmuth", goal=Goal("class")),
            "--class",
            "class_column",
        ),
        ("measure testing warmuth", lambda: gicsolve.measure("testing", "warmuth"), "--tau", "tau"),
        ("hunt cc --points 99", lambda: gicsolve.hunt("cc", points=99), "--points", "points"),
        (
            f"lower worlds {NOISE} --flip 0",
            lambda: gicsolve.world_bound("warmuth", flip=0, **CHANCES),
            "--target",
            "targets",
        ),
    ],
)
def test_python_is_told_of_keywords_and_the_command_line_of_flags(line, call, flag, keyword, cli):
    assert re.search(rf"{flag}\b", cli(*line.split()).err)
    with pytest.raises(gicsolve.GicsolveError, match=keyword) as caught:
        call()
    assert "--" not in str(caught.value) and str(caught.value) == f"{caught.value.place}: {caught.value.cause}"


@pytest.mark.parametrize("threads", [1, 2])
def test_workers_spell_options_as_their_caller_does(threads, cli):
    limits = Limits(threads=threads)
    assert "needs --tau above" in cli("sweep", "warmuth", "-c", "testing", "--threads", threads).out
    assert "needs tau above" in gicsolve.sweep("warmuth", "testing", limits=limits).table()
    assert "needs --tau above" in cli("hunt", "testing", "--points", 1, "--threads", threads).err
    with pytest.raises(gicsolve.UnsupportedError, match="needs tau above"):
        gicsolve.hunt("testing", points=1, limits=limits)


def test_every_error_has_a_place_and_only_the_command_line_writes_flags():
    package = Path(gicsolve.__file__).parent
    elsewhere = (
        "_io/",
        "_solve/",
        "_gic/",
        "_model/strategy.py",
        "_model/saved_strategy.py",
        "_model/replay.py",
        "_model/batches.py",
        "_model/chance_game.py",
        "_model/items.py",
        "_cli/instance_options.py",
    )
    for path in package.rglob("*.py"):
        if (name := path.relative_to(package).as_posix()).startswith(elsewhere):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in (
                "InputError",
                "UnsupportedError",
                "TooLarge",
            ):
                assert any(keyword.arg == "place" for keyword in node.keywords), f"{name}:{node.lineno}"
            if isinstance(node, ast.Constant) and id(node) not in docstrings and not name.startswith("_cli/"):
                assert not re.search(r"(?<![!-])--[a-z]{2}", str(node.value)), f"{name}:{node.lineno}"


def test_wide_and_accented_names_line_up():
    assert columns([("猫", 1), ("e\u0301", 2), ("dog", 3)]) == ["猫   1", "e\u0301    2", "dog  3"]

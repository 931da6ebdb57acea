"""Ordinary failures are one message: bad paths, a full disk, endless input. No output harms an input."""

import io
import os
import shlex
import stat
import subprocess
import sys

import pytest

import gicsolve
from gicsolve import InputError, Limits

FILES = {
    "t.csv": "name,legs\nhen,2\ncow,4\n",
    "c.csv": "legs,2\n",
    "w.txt": "abc\nabd\n",
    "t.svg": "name,legs\nhen,2\ncow,4\n",
}
WRITERS = [
    "solve fruit -o {}.txt",
    "solve fruit --proof {}",
    "gic warmuth --proof {}",
    "gic warmuth --plot {}.png",
    "export fruit -o {}",
    "sweep fruit --threads 1 --save {}",
    "sweep fruit --threads 1 -o {}.csv",
    "hunt cc<=0 --points 1 --threads 1 -o {}",
    "lower hard star warmuth --epsilon 1/4 -o {}",
]
needs_devices = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs Linux's devices")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    yield tmp_path
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


def is_one_message(status, text):
    return status == 2 and text.splitlines()[-1].startswith("error: ") and text.count("error") == 1


@pytest.mark.parametrize("line", WRITERS)
@pytest.mark.parametrize(
    "name", ["n" * 300, "loop", "t.csv/below", pytest.param("full", marks=needs_devices)], ids=lambda name: name[:11]
)
def test_an_output_that_cannot_be_written(line, name, cli, folder):
    for ending in ("", ".txt", ".png", ".csv"):
        (folder / f"loop{ending}").symlink_to(f"loop{ending}")
        (folder / f"full{ending}").symlink_to("/dev/full")
    run = cli(*line.format(name).split())
    assert is_one_message(run.status, run.err) and name in run.err


@pytest.mark.parametrize(
    "line", ["solve {}", "check fruit {}", "solve t.csv --costs {}", "solve wordle:answers={}", "sweep {} --save s"]
)
@pytest.mark.parametrize("name", ["n" * 300, "./loop"], ids=["long", "loop"])
def test_an_input_that_cannot_be_read(line, name, cli, folder):
    (folder / "loop").symlink_to("loop")
    run = cli(*line.format(name).split())
    assert is_one_message(run.status, run.err)


@needs_devices
@pytest.mark.parametrize("line", ["solve fruit", "export cube:n=10", "--help"])
def test_a_full_standard_output(line):
    with open("/dev/full", "w") as full:
        run = subprocess.run([sys.executable, "-m", "gicsolve", *line.split()], stdout=full, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (2, b"error: standard output: cannot write it: No space left on device\n")


@needs_devices
def test_endless_input(cli, monkeypatch):
    monkeypatch.setattr("gicsolve._model.files.MAX_FILE_BYTES", 1 << 21)
    run = cli("solve", "/dev/zero")
    assert is_one_message(run.status, run.err) and "/dev/zero: too large" in run.err
    with open("/dev/zero", "rb") as zeros:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(zeros))
        run = cli("play", "fruit")
    assert is_one_message(run.status, run.err) and "standard input" in run.err


@needs_devices
@pytest.mark.parametrize("line", ["play fruit <&- >&-", "solve fruit 2>&-"])
def test_a_closed_stream_is_no_fault(line):
    assert subprocess.run(f"{shlex.quote(sys.executable)} -m gicsolve {line}", shell=True).returncode == 0


def test_running_out_of_memory(cli, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr("gicsolve._measures.quantities.cost_complexity", fail)
    for line in ("report fruit", "sweep fruit -c cc --threads 1"):
        run = cli(*line.split())
        assert run.status == 2 and "no more memory" in run.err and "Traceback" not in run.err


@pytest.mark.parametrize(
    "line",
    [
        "solve wordle:answers=w.txt -o w.txt",
        "gic wordle:answers=w.txt,guesses=w.txt --proof ./w.txt",
        "export wordle:answers=w.txt -o link.txt",
        "sweep wordle:answers=w.txt -o w.txt",
        "gic t.svg --plot t.svg",
        "measure disagreement t.svg --plot t.svg",
        "verify t.svg --plot t.svg",
        "simulate erm t.svg --epsilon 1/4 --delta 1/4 --plot t.svg",
    ],
)
def test_no_command_replaces_an_input(line, cli, folder):
    (folder / "link.txt").symlink_to("w.txt")
    run = cli(*line.split())
    assert is_one_message(run.status, run.err) and "that file is an input" in run.err


@pytest.mark.parametrize(
    "call",
    [
        lambda: gicsolve.export("t.csv", "t.csv"),
        lambda: gicsolve.export(gicsolve.load(gicsolve.load("t.csv"), costs="c.csv"), "t.csv"),
        lambda: gicsolve.solve(gicsolve.load("t.csv", costs="c.csv"), proof="c.csv"),
        lambda: gicsolve.gic(
            gicsolve.from_table({"hen": {"legs": 2}, "cow": {"legs": 4}}, costs="c.csv"), proof="c.csv"
        ),
        lambda: gicsolve.render(gicsolve.solve("wordle:answers=w.txt"), output="w.txt"),
        lambda: gicsolve.render(gicsolve.solve("t.csv").strategy, output="t.csv"),
        lambda: gicsolve.sweep(gicsolve.load("t.csv"), output="t.csv", limits=Limits(threads=1)),
    ],
)
def test_no_function_replaces_an_input(call, folder):
    with pytest.raises(InputError, match="that file is an input"):
        call()


def test_a_file_that_was_read_may_take_another_instance(folder):
    gicsolve.export("fruit", "saved.json")
    gicsolve.load("saved.json")
    gicsolve.export("warmuth", "saved.json")
    assert gicsolve.load("saved.json") == gicsolve.load("warmuth")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode(mode, cli, folder):
    (path := folder / "key.txt").write_text("old")
    path.chmod(mode)
    assert cli("solve", "fruit", "-o", path).status == 0
    assert stat.S_IMODE(path.stat().st_mode) == mode and path.read_text() != "old"

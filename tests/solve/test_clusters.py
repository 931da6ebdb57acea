"""One search on a cluster. Every process and socket here is the test's own."""

import importlib
import json
import signal
import subprocess
import threading

import pytest
from helpers import needs_kernel, wait_for

import gicsolve
from gicsolve import Limits, _kernel
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._parallel.workers import spread
from gicsolve._solve import on_cluster, on_worker
from gicsolve._solve.kernel_problem import kernel_problem, sum_objective

pytestmark = needs_kernel
ENDLESS = "random:concepts=300,points=150,density=1/20"
LONG = {
    "worst": "random:concepts=160,points=80,density=0.15,seed=1",
    "average": "intervals:n=23",
}


def test_a_workers_search_loses_nothing_between_its_jobs(monkeypatch):
    problem = Problem.of(gicsolve.load("intervals:n=17"))
    assignment = on_worker.Assignment(sum_objective(problem, "average", None), on_worker.Task(0, 10**6), 0, 1)

    def nodes_with_jobs_of(seconds):
        monkeypatch.setattr(on_worker, "VISIT_SECONDS", seconds)
        job = on_worker.Visit(
            "run", "worker", (kernel_problem(problem, None), _kernel.Settings(1 << 28, 1)), [], assignment
        )
        done = [on_worker.visit_search(job, threading.Event())]
        while not done[-1].has_ended:
            done.append(on_worker.visit_search(job._replace(opening=None), threading.Event()))
        return sum(each.nodes for each in done)

    monkeypatch.setattr(on_worker, "UNATTENDED_SECONDS", 600)
    assert nodes_with_jobs_of(0.001) == nodes_with_jobs_of(600) > 1000


def test_a_cluster_survives_losing_a_worker_and_then_the_client(cluster, start, cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    (_, address, start_worker), path = cluster, tmp_path / "saved"
    workers = [start_worker() for _ in range(2)]
    command = ["solve", LONG["worst"], "--scheduler", address, "--checkpoint", path]
    with distributed.Client(address, set_as_default=False) as watcher:

        def jobs_done():
            return list(watcher.run(lambda dask_worker: dask_worker.state.executed_count, on_error="ignore").values())

        watcher.wait_for_workers(2, timeout=60)
        client = start("gicsolve", *command)
        wait_for(lambda: min(jobs_done()) >= 1)
        workers[0].kill()
        wait_for(lambda: len(watcher.nthreads()) == 1)
        before = sum(jobs_done())
        wait_for(lambda: sum(jobs_done()) > before and path.exists())
        client.kill()
        assert client.wait() < 0
        start_worker()
        assert cli(*command, "--json").json["value"] == "12"

        before = sum(jobs_done())
        alone, shared = (
            gicsolve.solve(LONG["average"], minimize="average", scheduler=each) for each in (None, address)
        )
        assert alone.value == shared.value is not None and sum(jobs_done()) > before

        stop = threading.Event()
        limits = Limits(stop=stop, progress=lambda *_: sum(jobs_done()) > before + 2 and stop.set())
        before = sum(jobs_done())
        assert gicsolve.solve(ENDLESS, scheduler=address, limits=limits).status == "interrupted"


def test_a_frozen_or_lost_cluster_leaves_the_bounds_and_the_strategy(cluster, start, monkeypatch):
    distributed = pytest.importorskip("distributed")
    scheduler, address, start_worker = cluster
    start_worker()
    with distributed.Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(1, timeout=60)
        client = start("gicsolve", "solve", ENDLESS, "--scheduler", address, "--json", stdout=subprocess.PIPE)
        wait_for(lambda: sum(watcher.run(lambda dask_worker: dask_worker.state.executed_count).values()))
    scheduler.send_signal(signal.SIGSTOP)
    client.send_signal(signal.SIGINT)
    result = json.loads(client.communicate(timeout=30)[0])
    assert client.returncode == 130 and result["strategy"] and result["lower_bound"] != "0"

    unreached = gicsolve.solve(ENDLESS, scheduler=address, limits=Limits(time_limit=0.3))
    assert unreached.stopped_by == "time" and unreached.strategy.worst_cost == unreached.upper_bound

    monkeypatch.setattr(on_cluster, "SILENCE_SECONDS", 1)
    for blow, cause in ((signal.SIGSTOP, "has not answered"), (signal.SIGKILL, "dropped the work")):
        scheduler.send_signal(signal.SIGCONT)
        limits = Limits(progress=lambda *_, blow=blow: scheduler.send_signal(blow), threads=1)
        with pytest.warns(RuntimeWarning, match=f"{cause}.*goes on without the cluster"):
            assert gicsolve.solve(LONG["average"], minimize="average", scheduler=address, limits=limits).value
        monkeypatch.undo()


def test_a_worker_keeps_to_its_memory_and_another_version_is_named(cluster, cli):
    distributed = pytest.importorskip("distributed")
    _, address, start_worker = cluster
    start_worker("--memory-limit", "250MB")
    with distributed.Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(1, timeout=60)

        def on_worker_run(code):
            return next(iter(watcher.run(lambda: eval(code, {"module": importlib.import_module})).values()))

        jobs = [1]
        memory = dict(spread(lambda *_: Clock(Limits(memory_limit=900)).memory_bytes, jobs, Limits(), address, bool))
        assert 1 << 20 < memory[1] < 175e6

        stop = threading.Event()
        rooms = "[each._room_bytes for each, _ in module('gicsolve._solve.on_worker')._searches.values()]"
        seen = []
        limits = Limits(stop=stop, progress=lambda *_: stop.set() if seen else seen.extend(on_worker_run(rooms)))
        gicsolve.solve(ENDLESS, scheduler=address, limits=limits)
        assert seen[0] / on_worker.RECORDS_SHARE < 175e6

        on_worker_run("setattr(module('gicsolve'), '__version__', '0.0.7')")
        run = cli("solve", "warmuth", "--scheduler", address)
        assert run.status == 2 and f"has gicsolve 0.0.7, and this is gicsolve {gicsolve.__version__}" in run.err
        on_worker_run("setattr(module('sys'), 'version_info', (3, 99, 0, 'final', 0))")
        run = cli("solve", "warmuth", "--scheduler", address)
        assert run.status == 2 and "has Python 3.99, and this is 3." in run.err

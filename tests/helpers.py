"""Turns the brute force's cases into gicsolve's objects."""

import os
import threading
import time
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import settings

from gicsolve import Goal, _kernel
from gicsolve._io.instance_file import read_instance

TECHNIQUES = _kernel.native.TECHNIQUES[1:] if _kernel.is_built() else ["memo"]
needs_kernel = pytest.mark.skipif(not _kernel.is_built(), reason="no kernel was compiled")
EFFORT = float(os.environ.get("TEST_EFFORT", "1"))


class StopAfter(threading.Event):
    """Ctrl-C, just before the run looks for it for the nth time."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    def is_set(self):
        self.looks -= 1
        return self.looks < 0


def examples(count):
    """So many cases of a property, times TEST_EFFORT."""
    return settings(max_examples=max(5, round(count * EFFORT)))


def seeds(count):
    """The seeds of so many cases, times TEST_EFFORT."""
    return range(max(5, round(count * EFFORT)))


def prunes(result):
    """What each technique has pruned, in a run with `stats`."""
    return Counter({name: counts["prunes"] for name, counts in result.stats.items()})


def instance_of(case):
    return read_instance(case.to_json(), "case")


def goal_of(case):
    return Goal(**case.goal)


def without_overlap(case):
    extra = [(cost, [each.difference(*answers[:a]) for a, each in enumerate(answers)]) for cost, answers in case.extra]
    return replace(case, extra=extra)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result

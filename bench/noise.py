"""Active against passive learning under noise, the time of 1,000 trials, and the optimum."""

from __future__ import annotations

import argparse
from fractions import Fraction

from rows import print_head, print_row
from running import parse_with_only, wall_timed

import gicsolve
from gicsolve._model.limits import Clock
from gicsolve._research.noise.hard_worlds import hard_worlds
from gicsolve._research.noise.learner import Task
from gicsolve._research.noise.trials import SOUND, run_trials
from gicsolve._research.noise.worlds import World, with_noise

TRIALS = 1000
SEED = 1
DELTA = Fraction(1, 20)
STEP = Fraction(9, 10)  # by which the samples are cut
LEARNER_HEADINGS = [f"`{learner}`" for learner in SOUND]


def noisy(source: str, **noise: str) -> World:
    return World(with_noise(gicsolve.load(source), **noise)[0])


def fewest_labels(learner: str, world: World, epsilon: Fraction) -> float:
    """The mean labels once every sample is cut, a tenth at a time, for as long as the failure rate stays within δ."""
    scale, labels = Fraction(1), float("nan")
    while scale > 1e-8:
        tallies = run_trials(learner, Task(world, epsilon, DELTA, Clock(), scale), TRIALS, SEED)
        if tallies.failures > DELTA * TRIALS:
            break
        scale, labels = (scale * STEP).limit_denominator(10**12), tallies.labels / TRIALS
    return labels


def compare(title: str, world: World, epsilon: Fraction) -> None:
    print(f"\n{title}; ε = {epsilon}, δ = {DELTA}")
    print_head("Learner", "Mean labels", "Failures", "Mean labels, tuned")
    for learner in SOUND:
        tallies = run_trials(learner, Task(world, epsilon, DELTA, Clock()), TRIALS, SEED)
        tuned = fewest_labels(learner, world, epsilon)
        print_row(f"`{learner}`", f"{tallies.labels / TRIALS:,.0f}", tallies.failures, f"{tuned:,.0f}")


def timing() -> None:
    epsilon = Fraction(1, 1000)
    print(f"\n{TRIALS:,} trials on 200 concepts, flip rate 2/5, ε = {epsilon}: seconds, and mean labels")
    print_head("Class", *LEARNER_HEADINGS)
    for source in ("thresholds:n=199", "random:concepts=200,points=100,density=0.5,seed=1"):
        world, cells = noisy(source, flip="2/5"), []
        for learner in SOUND:
            tallies, seconds = wall_timed(run_trials, learner, Task(world, epsilon, DELTA, Clock()), TRIALS, SEED)
            cells.append(f"{seconds:.2f} s, {tallies.labels / TRIALS:,.0f}")
        print_row(f"`{source}`", *cells)


def optimum() -> None:
    print(f"\nThresholds, flip rate 1/10, δ = {DELTA}: the most labels, over every threshold as the target")
    print_head("Thresholds", "`lower worlds`", "Optimum", *LEARNER_HEADINGS)
    limits = gicsolve.Limits(time_limit=3600, threads=1)
    for points in range(1, 8):
        source = f"thresholds:n={points}"
        task = {"flip": "1/10", "epsilon": "1/100", "delta": DELTA, "seed": SEED, "limits": limits}
        runs = gicsolve.simulate("all", source, trials=TRIALS, **task).runs
        bound = gicsolve.world_bound(source, targets=gicsolve.load(source).concepts, **task)
        print_row(points + 1, bound.active, bound.optimum, *(f"{run.every_target.most_labels:,}" for run in runs))


def learners() -> None:
    compare("thresholds:n=511, flip rate 1/10", noisy("thresholds:n=511", flip="1/10"), Fraction(1, 1000))
    hard = hard_worlds("shattered", "cube:n=5", epsilon="1/100", nu="49/100")
    compare("The second shattered world of cube:n=5, ν = 49/100", World(hard.worlds[1]), hard.epsilon)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    _, parts = parse_with_only(parser, learners, timing, optimum)
    for part in parts:
        part()

"""Races the search against itself with its costly techniques off, on seeded mid-size instances of mixed shapes.

It prints every instance on which the full search takes over ten times as long, and fails if two values differ.
"""

import argparse
import json
import random
import sys

from running import cpu_timed, search

import gicsolve

PLAINER = {
    "no costly technique": ("oracle", "symmetry", "images", "compaction", "core_index", "close_pairs"),
    "a plain oracle bound": ("ordering", "open_queries", "symmetry", "images", "compaction"),
}
NOISE_SECONDS = 0.01  # shorter runs count as this long


def draw_concepts(rng, size, points, density, shape):
    densities = [rng.choice([0.03, 0.1, 0.5]) if shape == "mixed" else density for _ in range(points)]
    rows = [tuple(int(rng.random() < share) for share in densities) for _ in range(size)]
    if shape == "runs":
        ends = [sorted(rng.sample(range(points), 2)) for _ in rows]
        rows = [tuple(int(first <= x <= last) for x in range(points)) for first, last in ends]
    if shape == "rotations":
        rows = [row[shift:] + row[:shift] for row in rows[: size // points + 1] for shift in range(points)]
    return {f"h{h}": list(row) for h, row in enumerate(dict.fromkeys(rows))}


def draw_answers(rng, concepts):
    """Those of a query with many answers, which may be uneven and may overlap."""
    width, skew, overlap = rng.choice([3, 4, 7, 20]), rng.choice([1, 0.5, 0.2]), rng.choice([0, 0, 0.1])
    answers = {f"a{a}": [] for a in range(width)}
    for name in concepts:
        count = 2 if rng.random() < overlap else 1
        for answer in set(rng.choices(list(answers), [skew**a for a in range(width)], k=count)):
            answers[answer].append(name)
    return answers


def draw_case(seed):
    """An instance file, a goal, and a description of both."""
    rng = random.Random(seed)
    size, points = rng.choice([30, 60, 100, 150, 300]), rng.choice([12, 20, 30, 45, 70])
    density = rng.choice([0.04, 0.08, 0.15, 0.3, 0.5])
    shape = rng.choice(["random"] * 3 + ["runs", "rotations", "mixed"])
    concepts = draw_concepts(rng, size, points, density, shape)
    costliest = rng.choice([1, 1, 1, 3, 9, 50])
    queries = [{"type": "membership", "cost": {f"x{x + 1}": rng.randint(1, costliest) for x in range(points)}}]
    for number in range(rng.choice([0, 0, 1, 1, 2, 4, 8])):
        answers = draw_answers(rng, concepts)
        cost = rng.randint(1, costliest * rng.choice([1, 3, 6]))
        queries.append({"type": "explicit", "name": f"q{number}", "cost": cost, "answers": answers})
    data = {"format": "gicsolve/1", "concepts": concepts, "queries": queries}
    kind = rng.choice(["concept"] * 3 + ["class", "partial"])
    if kind == "class":
        classes = rng.choice([2, 2, 5, 20])
        data["classes"] = {name: f"c{rng.randrange(classes)}" for name in concepts}
    goal = gicsolve.Goal(delta="1/25") if kind == "partial" else gicsolve.Goal(kind)
    about = f"{shape} {len(concepts)} × {points}, density {density}, costs to {costliest}, {len(queries) - 1} rich"
    return data, goal, f"{about}, {kind}"


def timed_search(instance, goal, seconds, without=()):
    """The time is the search's own; or, if the machine is so busy that it is less, the processor's for the call."""
    result, taken = cpu_timed(search, instance, gicsolve.Limits(threads=1, time_limit=seconds), without, goal=goal)
    return result, max(min(taken, result.search_seconds), NOISE_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 3000), metavar=("FROM", "TO"))
    parser.add_argument("--seconds", type=float, default=0.5, help="for the full search; the others get a tenth")
    parser.add_argument("--show", type=int, metavar="SEED", help="print this instance's file instead")
    options = parser.parse_args()
    if options.show is not None:
        return print(json.dumps(draw_case(options.show)[0]))
    ratios, unsettled = [], 0
    for seed in range(*options.seeds):
        data, goal, about = draw_case(seed)
        instance = gicsolve.load(data)
        full, seconds = timed_search(instance, goal, options.seconds)
        unsettled += full.status != "optimal"
        ratios.append(0)
        for name, without in PLAINER.items():
            plain, plain_seconds = timed_search(instance, goal, options.seconds / 10, without)
            if max(full.lower_bound, plain.lower_bound) > min(full.upper_bound, plain.upper_bound):
                sys.exit(f"seed {seed}: the results contradict each other")
            if plain.status == "optimal":
                ratios[-1] = max(ratios[-1], seconds / plain_seconds)
                if seconds > 10 * plain_seconds:
                    print(f"seed {seed}, {about}: {seconds:.2f} s, and {plain_seconds:.2f} s with {name}", flush=True)
    losses = sum(ratio > 10 for ratio in ratios)
    print(
        f"{len(ratios)} instances, {unsettled} open; {losses} lose over tenfold; the worst ratio is {max(ratios):.1f}"
    )


if __name__ == "__main__":
    main()

"""Ways to damage a line of a proof, or to change the game that it is about."""

import copy
from dataclasses import replace
from fractions import Fraction

import brute
import brute.games

JUNK = [None, True, -1, 1.5, 10**30, "", "ff", "x", [], [[]], {}, [{}], [0, 0], {"cut": []}, {"ending": 1}]


def places(value):
    """Every container inside a JSON value, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(line, rng):
    if not (found := list(places(line))):
        return
    holder, key = rng.choice(found)
    value, kind = holder[key], rng.random()
    if kind < 0.15 and (lists := [each[name] for each, name in found if isinstance(each[name], list)]):
        del rng.choice(lists)[-rng.randint(1, 2) :]
    elif kind < 0.22:
        holder[key] = copy.deepcopy(rng.choice(JUNK))
    elif kind < 0.32:
        del holder[key]
    elif kind < 0.45 and isinstance(holder, list):
        other = rng.randrange(len(holder))
        holder[key], holder[other] = holder[other], value
    elif type(value) is int:
        holder[key] = value + rng.choice([-2, -1, 1, 1, 2])
    elif isinstance(value, str) and value.strip("0123456789abcdef") == "" != value:
        holder[key] = f"{int(value, 16) ^ 1 << rng.randrange(4 * len(value)):x}"
    else:
        source, name = rng.choice(found)
        holder[key] = copy.deepcopy(source[name])


def change_prices(game, rng):
    """A nearby game: another price, a set-up with fewer or more queries, or other rules on wrong answers."""
    game, kind = copy.deepcopy(game), rng.randrange(4)
    if kind < 2 and (priced := [(by, q) for by in (game.by_answer, game.by_target) for q in by]):
        by, q = rng.choice(priced)
        by[q] = list(by[q])
        by[q][rng.randrange(len(by[q]))] = rng.choice([0, 0, 1, max(by[q]), max(by[q]) + 2])
    elif kind < 3 and game.setups:
        cost, group = game.setups.pop()
        game.setups.append((rng.choice([cost, 1]), group ^ {rng.randrange(len(game.case.queries))} or group))
    elif game.errors:
        game.errors, game.repeat = rng.choice([(game.errors - 1, game.repeat), (game.errors, not game.repeat)])
    return game


def change_priors(game, rng):
    """The same weights in another order, so that a total's unit stays and its bounds may become false."""
    priors = game.priors or [rng.choice([0, 1, 1]) for _ in game.everyone]
    return replace(game, priors=rng.sample(priors, len(priors)) if any(priors) else None)


def loosen(record, rng):
    """A step or a conclusion about more strategies: without its first query or its cap, or under a higher cap."""
    if "cap" in record and rng.random() < 0.6:
        record["cap"] = type(record["cap"])(Fraction(record["cap"]) + rng.choice([1, 1, 3]))
    else:
        record.pop(rng.choice(["cap", "first"]), None)


def change_state(step, rng):
    """A step about an easier state, whose bound may then be false."""
    if keys := [key for key in ("lives", "unpaid", "asked") if step.get(key)]:
        items = step[key := rng.choice(keys)]
        if key == "lives":
            items[-1] = f"{int(items[-1], 16) & rng.getrandbits(16):x}"
        else:
            items.remove(rng.choice(items))


def ease(case, rng):
    """A nearby instance, which tends to be easier, so that the old lower bounds become false."""
    case, kind = copy.deepcopy(case), rng.randrange(6)
    h, x = rng.randrange(len(case.rows)), rng.randrange(len(case.point_costs))
    if case.outputs and kind in (2, 3):
        case.outputs[h].add(rng.choice(sorted(set().union(*case.outputs))))
    elif "within" in case.goal and kind in (2, 3):
        case.goal = {"within": case.goal["within"] + rng.choice(case.masses)}
    elif kind == 0 and (row := tuple(y ^ (i == x) for i, y in enumerate(case.rows[h]))) not in case.rows:
        case.rows[h] = row
    elif kind == 1 and case.point_costs[x] != "inf":
        case.point_costs[x] = rng.choice([cost for cost in case.point_costs if cost != "inf"] + [1])
    elif kind == 2:
        case.classes[h] = rng.choice(case.classes)
    elif kind == 3:
        case.goal = brute.random_case(rng).goal
    elif kind == 4 and case.extra:
        price, answers = case.extra[-1]
        home = rng.randrange(len(answers))
        case.extra[-1] = price, [answer | {h} if a == home else answer - {h} for a, answer in enumerate(answers)]
    else:
        half = frozenset(g for g in range(len(case.rows)) if rng.random() < 0.5)
        case.extra.append((1, [half, frozenset(range(len(case.rows))) - half]))
    return case

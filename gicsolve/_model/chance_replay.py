"""Turns plans that were played under chances into strategies.

A strategy that *guesses* was made with the chances in view, and names one output at each leaf. Any other was made as if
all answers were sure, and `with_chances` finds how often it is right.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from .bits import mask_of, members
from .chance_game import ChanceGame, ChanceTest, Place, PlayedPlan, play, weighted_mean
from .chance_problem import ChanceProblem
from .chances import Chances
from .errors import UnsupportedError
from .frozen import FrozenDict
from .instance import owning_test
from .limits import Clock
from .odds import likeliest
from .strategy import Node, Step, Strategy

# For each cut test that a path has asked about, the states that its answers still allow.
Allowed: TypeAlias = frozenset[tuple[str, frozenset[int]]]


def guessing_strategy(chancy: ChanceProblem, played: PlayedPlan) -> Strategy:
    """Return a plan that has been played in the problem's game, as a strategy. Each of its leaves names one output."""
    problem, worlds = chancy.problem, chancy.worlds
    unit, names = problem.game.unit, problem.instance.concepts
    worst_costs = dict.fromkeys(names, Fraction(0))
    for world, cost in zip(worlds, played.worst_costs, strict=True):
        worst_costs[names[world.concept]] = max(worst_costs[names[world.concept]], cost * unit)
    nodes = []
    for place in played.places:
        node = _leaf(chancy, place) if place.test is None else _question(chancy, place, place.test)
        right = {world for world in place.likelihoods if place.output in chancy.outputs.right_in[world]}
        nodes.append(_with_odds(chancy, node, place.likelihoods, right))
    return Strategy(
        nodes=tuple(nodes),
        costs=FrozenDict(worst_costs),
        worst_cost=played.worst_cost * unit,
        average_cost=weighted_mean(played.mean_costs, chancy.weights) * unit,
        repeat=chancy.repeat,
        guesses=True,
        flip=chancy.flip,
        error=weighted_mean(played.errors, chancy.weights),
        right=chances_right(chancy, played.errors),
        _problem=problem,
        _odds=chancy.odds,
    )


def chances_right(chancy: ChanceProblem, errors: Sequence[Fraction]) -> Mapping[str, Fraction]:
    """Return each name's chance of a right result, from each world's error."""
    pairs = zip(chancy.worlds, errors, strict=True)
    return FrozenDict({name: 1 - error for world, error in pairs for name in world.names})


def _question(chancy: ChanceProblem, place: Place, test: int) -> Node:
    query, game = chancy.problem.queries[test], chancy.problem.game
    answers = FrozenDict({query.answers.names[answer]: child for answer, child in place.following.items()})
    due = [game.setups[setup] for setup in members(game.setups_of.get(test, 0) & ~place.paid)]
    return Node(query.name, query.cost, answers, (), setups=FrozenDict({setup.name: setup.cost for setup in due}))


def _leaf(chancy: ChanceProblem, place: Place) -> Node:
    """A leaf lists the concepts that can get there, and for which its output is right."""
    problem, (output_names, outputs_of) = chancy.problem, chancy.outputs
    if place.output is None:
        return Node.leaf((), (), {}, unfinished=True)
    right = dict.fromkeys(chancy.worlds[w].concept for w in place.likelihoods if place.output in outputs_of[w])
    if not (problem.goal.kind == "class" or problem.goal.asks_for_output):
        right = {place.output: None}
    names = tuple(name for concept in right for name in problem.instance.merged_names[concept])
    name = output_names[place.output]
    classes = (name,) if problem.goal.kind == "class" else ()
    return Node.leaf(names, classes, {}, unfinished=False, output=name if problem.goal.asks_for_output else None)


def _posterior(chancy: ChanceProblem, likelihoods: Mapping[int, int]) -> Mapping[int, int]:
    """Return the worlds' weights by Bayes' rule. If only worlds of prior 0 are left, their priors count as equal."""
    priors = chancy.weights
    weights = {world: priors[world] * likelihood for world, likelihood in likelihoods.items()}
    return weights if any(weights.values()) else likelihoods


def _with_odds(chancy: ChanceProblem, node: Node, likelihoods: Mapping[int, int], right: Iterable[int]) -> Node:
    """Return the node with its likeliest outputs; and a leaf with the chance of the worlds in which it is `right`."""
    chance, weights = None, _posterior(chancy, likelihoods)
    if node.query is None:
        chance = Fraction(sum(weights.get(world, 0) for world in right), sum(weights.values()))
    return replace(node, chance=chance, likeliest=FrozenDict(likeliest(*chancy.outputs, weights)))


def with_chances(strategy: Strategy, clock: Clock) -> Strategy:
    """Return a strategy that was made to be sure, with its chance of being right under the instance's chances.

    It is wrong if it ends without the true concept, or without its class; if it stops short; or if it meets an answer
    for which it has no branch. Raises Stopped at a limit, and UnsupportedError if some answers have no chances.
    """
    if strategy._problem.instance.chances is None:
        return strategy
    chancy = ChanceProblem(strategy._problem, repeat=strategy.repeat)
    unfolded = _Unfolded(chancy, strategy, clock)
    right_at = {index: _right_worlds(chancy, node) for index, node in enumerate(strategy.nodes) if node.query is None}
    # Leaves that are right in the same worlds count as one output of the game.
    verdicts = {worlds: number for number, worlds in enumerate(dict.fromkeys(right_at.values()))}
    outputs_of: list[list[int]] = [[] for _ in chancy.worlds]
    for worlds, number in verdicts.items():
        for world in members(worlds):
            outputs_of[world].append(number)
    game = ChanceGame(unfolded.tests, outputs_of, repeat=True)
    outputs = {step: verdicts[right_at[index]] for step, (index, _) in enumerate(unfolded.states) if index in right_at}
    played = play(game, unfolded.plan, chancy.weights, clock, outputs)

    finest = max(place.scale for place in played.places)
    likelihoods: dict[int, dict[int, int]] = {}  # by node
    for place in played.places:
        if place.step is not None:
            sums = likelihoods.setdefault(unfolded.states[place.step][0], {})
            factor = game.denominator ** (finest - place.scale)
            for world, likelihood in place.likelihoods.items():
                sums[world] = sums.get(world, 0) + factor * likelihood
    nodes = list(strategy.nodes)
    for index, sums in likelihoods.items():
        clock.check_time()
        nodes[index] = _with_odds(chancy, nodes[index], sums, members(right_at.get(index, 0)))
    error, right = weighted_mean(played.errors, chancy.weights), chances_right(chancy, played.errors)
    return replace(strategy, nodes=tuple(nodes), error=error, right=right, _odds=chancy.odds)


def with_any_chances(strategy: Strategy, clock: Clock) -> Strategy:
    """Return a strategy that allows no error, with its chance of one if all the instance's answers have chances."""
    try:
        return with_chances(strategy, clock)
    except UnsupportedError:
        return strategy


def _right_worlds(chancy: ChanceProblem, leaf: Node) -> int:
    """Return the mask of the worlds in which a leaf's result is right."""
    problem = chancy.problem
    if leaf.unfinished:
        return 0
    if leaf.output is not None:
        concepts = problem.accepting(leaf.output)
    elif leaf.classes:
        concepts = mask_of(h for h, name in enumerate(problem.instance.classes or ()) if name in leaf.classes)
    else:
        concepts = mask_of(problem.instance._concept_indices[name] for name in leaf.concepts)
    if len(chancy.worlds) == problem.size:
        return concepts
    return mask_of(number for number, world in enumerate(chancy.worlds) if concepts >> world.concept & 1)


class _Unfolded:
    """A strategy as a plan in which all answers are independent.

    One state answers all the questions that are cut from a test. So such a question becomes a new test for each set of
    states that the earlier ones have left, with its chances under that condition.
    """

    def __init__(self, chancy: ChanceProblem, strategy: Strategy, clock: Clock):
        self.chancy = chancy
        self.tests: list[ChanceTest] = []
        self.plan: list[Step] = []
        self.states: list[tuple[int, Allowed]] = [(strategy.root, frozenset())]  # each step's node and states
        self._numbers = {self.states[0]: 0}
        self._test_numbers: dict[tuple[str, frozenset[int] | None], int] = {}
        for index, allowed in self.states:  # which grows as the loop runs
            clock.check_time()
            node = strategy.nodes[index]
            self.plan.append(None if node.query is None else self._step(node, node.query, allowed))

    def _step(self, node: Node, query_name: str, allowed: Allowed) -> Step:
        instance = self.chancy.problem.instance
        query, test = instance._query_indices[query_name], owning_test(instance, query_name)
        answers = instance.queries[query].answers.names
        after = dict.fromkeys(answers, allowed)
        left = None
        if test.name == query_name:
            chances = self.chancy.chances(query)
        else:
            of_states, given = self.chancy.state_chances(query_name)
            left = frozenset(range(len(given)))
            if not of_states.is_sure:
                left = dict(allowed).get(test.name, left)
                for answer in answers:
                    states = frozenset(state for state in left if given[state] == answer)
                    after[answer] = frozenset((dict(allowed) | {test.name: states}).items())
            chances = _given_that(of_states, left, [answers.index(answer) for answer in given], len(answers))
        number = self._test_numbers.setdefault((query_name, left), len(self.tests))
        if number == len(self.tests):
            self.tests.append(ChanceTest(1, chances))
        return number, {answers.index(name): self._number(child, after[name]) for name, child in node.answers.items()}

    def _number(self, node: int, allowed: Allowed) -> int:
        number = self._numbers.setdefault((node, allowed), len(self.states))
        if number == len(self.states):
            self.states.append((node, allowed))
        return number


def _given_that(of_states: Chances, left: frozenset[int], answer_of: Sequence[int], answer_count: int) -> Chances:
    """Return the chances of the answers, given that the state is one of those left."""
    if of_states.is_sure:
        return Chances.sure([answer_of[state] for state in of_states.kind_of.tolist()], answer_count)
    rows = []
    for kind in of_states.kinds:
        sums = [Fraction(0)] * answer_count
        for state in left:
            sums[answer_of[state]] += kind[state]
        if not any(sums):  # no such world gets here
            sums[0] = Fraction(1)
        rows.append([each / sum(sums) for each in sums])
    return Chances.from_rows(rows).take(of_states.kind_of)

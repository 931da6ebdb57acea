"""The witnesses that buy answers: certificates, teaching sets, fixed sets, lotteries and budgeted strategies.

Each check returns the upper bound that its witness shows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from gicsolve._check.fields import read, require, require_same
from gicsolve._check.randomized import Lottery
from gicsolve._model.answers import Answers
from gicsolve._model.bits import members
from gicsolve._model.equal_concepts import group_equal
from gicsolve._model.exact import INFINITY, Exact, read_exact

from .witness import NO_WITNESS, ZERO, Witness

_UNFINISHED = "some answers to the queries leave an unfinished set"


def oracle_masks(witness: Witness) -> list[int]:
    """Returns the concepts in the oracle's answer to each query."""
    oracle = read(witness.data, "oracle", dict)
    names = witness.instance.query_names
    require(oracle.keys() == set(names), "the oracle does not answer exactly the instance's queries")
    return [witness.concepts_in(query, witness.answer(query, oracle[name])) for query, name in enumerate(names)]


def check_certificate(witness: Witness) -> Fraction:
    """The oracle's answers to the certificate's queries must finish the whole class."""
    oracle_masks(witness)  # which checks that the oracle is whole
    names = [witness.instance.query_names[query] for query in witness.distinct("certificate", witness.query)]
    answers = {name: witness.data["oracle"][name] for name in names}
    return witness.price(witness.certificate(answers, witness.problem.everything))


def check_teaching(witness: Witness) -> Fraction:
    """Every concept must have its teaching sets. The hardest one may also be shown with an oracle."""
    if "concept" in witness.data:
        hardest = witness.concept(witness.data["concept"])
        agrees = all(concepts >> hardest & 1 for concepts in oracle_masks(witness))
        require(agrees, "the oracle does not agree with its concept")
        check_certificate(witness)
    return max(_teaching_cost(witness, h, witness.problem.everything) for h in range(witness.problem.size))


def check_recursive_teaching(witness: Witness) -> Fraction:
    """Teaching gets no costlier as the class shrinks, so no order does better than removing the easiest first."""
    cost = ZERO
    alive = witness.problem.everything
    for concept in witness.distinct("order", witness.concept):
        cost = max(cost, _teaching_cost(witness, concept, alive))
        alive ^= 1 << concept
    require(not alive, "the order leaves a concept out")
    if "hardest_subclass" in witness.data:
        require(witness.distinct("hardest_subclass", witness.concept), "the subclass is empty")
    return cost


def _teaching_cost(witness: Witness, concept: int, alive: int) -> Fraction:
    """The costliest of a concept's teaching sets. Every oracle that agrees with the concept must hold one of them."""
    name = witness.instance.concepts[concept]
    price = witness.problem.game.price
    listed = read(read(witness.data, "teaching_sets", dict), name, list)
    teaching_sets = [witness.certificate(answers, alive) for answers in listed]

    def serves_as(query: int, answer: int, needed: int) -> bool:
        is_inside = not witness.concepts_in(query, answer) & ~witness.concepts_in(query, needed)
        return is_inside and price(query, answer) <= price(query, needed)

    pending = [teaching_sets]  # what each set still needs, given some of the oracle's answers
    while pending:
        witness.clock.step()
        needs = pending.pop()
        require(needs, f"an oracle that agrees with {name!r} holds none of its teaching sets")
        shortest = min(needs, key=len)
        if not shortest:
            continue
        query = next(iter(shortest))
        true_answers = witness.problem.queries[query].answers.of(concept)
        unlike = {(witness.concepts_in(query, answer), price(query, answer)): answer for answer in true_answers}
        for answer in unlike.values():
            still_possible = [need for need in needs if query not in need or serves_as(query, answer, need[query])]
            pending.append([{other: need[other] for other in need if other != query} for need in still_possible])
    return max(map(witness.price, teaching_sets))


def check_fixed_set(witness: Witness) -> Fraction:
    """Whatever the answers to the queries, they must leave a finished set. Each is priced at its costliest answer."""
    problem = witness.problem
    queries = witness.distinct("queries", witness.query)
    columns = [problem.queries[query].answers for query in queries]
    if problem.rule.is_about_pairs:
        _require_every_pair_parted(witness, columns)
    else:
        _require_every_outcome_finished(witness, columns)
    costliest_answers = {
        query: max(range(len(answers.names)), key=partial(problem.game.price, query))
        for query, answers in zip(queries, columns, strict=True)
    }
    return witness.price(costliest_answers)


def _require_every_pair_parted(witness: Witness, columns: Sequence[Answers]) -> None:
    """This goes pair by pair, since overlapping answers can leave exponentially many sets."""
    for h in range(witness.problem.size):
        witness.clock.step()
        rivals = witness.problem.rule.rivals(h)
        for answers in columns:
            alike = 0
            for answer in answers.of(h):
                alike |= answers.masks[answer]
            rivals &= alike
        require(not rivals, _UNFINISHED)


def _require_every_outcome_finished(witness: Witness, columns: Sequence[Answers]) -> None:
    pending = [(witness.problem.everything, 0)]
    while pending:
        witness.clock.step()
        alive, asked = pending.pop()
        if not witness.problem.rule.is_finished(alive):
            require(asked < len(columns), _UNFINISHED)
            pending += [(part, asked + 1) for part in {alive & mask for mask in columns[asked].masks}]


def check_randomized(witness: Witness) -> Exact:
    """Prices the lottery. The prior's least average takes a search, or a proof, so here it need only be a prior."""
    lottery = Lottery(witness.problem, witness.clock)
    for entry in read(witness.data, "lottery", list):
        lottery.add(read_exact(read(entry, "chance", str), '"chance"'), entry.get("strategy"))
    symmetries = [
        Witness(witness.problem, {"images": each}, witness.clock) for each in read(witness.data, "symmetries", list, [])
    ]
    lottery.relabel_at_random([each.distinct("images", witness.concept) for each in symmetries])
    prior = Witness(witness.problem, read(witness.data, "prior", dict), witness.clock)
    shares = {witness.concept(name): prior.number(name) for name in prior.data}
    require(lottery.weight == sum(shares.values()) == 1, "the lottery's chances, or the prior's, do not sum to 1")
    return lottery.cost


def check_budgeted(witness: Witness) -> Exact:
    """The strategy must guess rightly for all but δ of the concepts. It guesses what the goal asks for."""
    problem = witness.problem
    needed = (1 - witness.parameter("delta")) * problem.size
    require(not problem.overlaps, "answers overlap")
    require(problem.goal.kind not in ("radius", "partial") and not problem.goal.allow_ambiguous, '"goal" is malformed')
    if "alike" in witness.data:
        _require_too_alike(witness, needed)
        return INFINITY
    require("nodes" in witness.data, NO_WITNESS)
    nodes = read(witness.data, "nodes", list)
    right = 0
    worst_cost = ZERO
    pending = [(0, problem.everything, ZERO)]
    while pending:
        witness.clock.step()
        number, alive, spent = pending.pop()
        require(number < len(nodes) and isinstance(nodes[number], dict), f"node {number} is missing")
        node = nodes[number]
        worst_cost = max(worst_cost, spent)
        if "guess" in node:
            guess = node["guess"]
            if problem.goal.kind in ("concept", "within"):
                guess = witness.instance.concepts[witness.concept(guess)]
            right += len([h for h in members(alive) if guess in problem.right_outputs(h)])
            continue
        query = problem.queries[witness.query(node.get("query"))]
        for name, mask in zip(query.answers.names, query.answers.masks, strict=True):
            if alive & mask:
                child = read(read(node, "answers", dict), name, int)
                require(child > number, f"a branch of node {number} does not lead forward")
                pending.append((child, alive & mask, spent + query.cost))
    require(right >= needed, "the strategy names too few concepts rightly")
    return worst_cost


def _require_too_alike(witness: Witness, needed: Fraction) -> None:
    """Concepts that no query separates get one guess together, so even asking everything must leave too few right."""
    problem = witness.problem
    groups = [list(range(problem.size))]
    if problem.queries:
        groups = group_equal(query.answers for query in problem.queries)
    most_right = 0
    for group in groups:
        most_right += max(Counter(guess for h in group for guess in problem.right_outputs(h)).values())
    require(most_right < needed, "the queries tell enough concepts apart")
    names = witness.instance.concepts
    require_same(witness.data, alike=[[names[h] for h in group] for group in groups if len(group) > 1])

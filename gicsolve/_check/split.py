"""The rules `split` and `relabel`.

`split` holds if every move has an answer that is too hard for what it leaves, or is the image of such a move under a
symmetry. `relabel` carries a bound over to a state that differs only in the names of its concepts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.bits import members, pack, unpack
from gicsolve._model.stop_rules import SameClass, SharedOutput

from .fields import Rejected, read_numbers, read_symmetries, require
from .position import LowerBound, Position


def check_split(position: Position, step: dict[str, Any]) -> None:
    def fails(move: int) -> bool:
        left = position.budget - position.base_costs[move]
        largest_first = sorted(position.moves[move], key=lambda branch: -branch[0].bit_count())
        return any(position.is_too_hard(state, left - extra, move) for state, extra in largest_first)

    require_every_move_to_fail(position, step, fails)


def require_every_move_to_fail(
    position: Position, step: dict[str, Any], fails: Callable[[int], bool], weights: Sequence[int] | None = None
) -> None:
    """Each move must fail, or be the image of one that does. The step's symmetries must keep any `weights`."""
    symmetries = read_symmetries(step)
    # A symmetry takes strategies to strategies of no greater cost, so a move fails if its image does.
    failing = with_images(filter(fails, position.moves), [symmetry_on_moves(position, each) for each in symmetries])
    if weights:
        for images in symmetries:
            pairs = zip(members(position.concepts), images, strict=True)
            require(all(weights[h] == weights[image] for h, image in pairs), "a symmetry does not keep the weights")
    for move in position.moves:
        if move not in failing:
            raise Rejected(f"no answer of query {position.problem.queries[move].name!r} is shown to be too hard")


def with_images(moves: Iterable[int], symmetries: Sequence[Mapping[int, int] | NDArray[np.intp]]) -> set[int]:
    """Returns the orbits of these moves. A permutation has finite order, so images lead to the pre-images too."""
    found = set(moves)
    pending = list(found)
    while pending:
        move = pending.pop()
        fresh = {int(image_of[move]) for image_of in symmetries} - found
        found |= fresh
        pending += fresh
    return found


def symmetry_on_moves(position: Position, images: list[int]) -> dict[int, int]:
    """Returns the image of each move, once it is checked that these images of the concepts are a symmetry."""
    require(sorted(images) == list(members(position.concepts)), "a symmetry is not a permutation of the set")
    return _images_of_moves(position, position, _relabelling(position, images), images)


def check_relabel(position: Position, step: dict[str, Any], children: list[LowerBound]) -> None:
    """The state must have an image that is too hard, on which every strategy for the state could be played."""
    images = read_numbers(step, "images")
    is_one_to_one = len(set(images)) == len(images) == position.concepts.bit_count()
    require(is_one_to_one and max(images) < position.problem.size, "the images are not one concept each")
    relabel = _relabelling(position, images)
    image = Position(position.problem, relabel(position.state), position.budget, children, position.clock)
    require(image.holds_hard_child(image.state, position.budget), "the image is not shown to be too hard")
    _images_of_moves(position, image, relabel, images)


def _relabelling(position: Position, images: list[int]) -> Callable[[int], int]:
    """Returns the function that takes any state within the position's to its image."""
    size = position.problem.size
    layer_starts = size * np.arange(position.game.errors + 1)[:, None]
    sources = (layer_starts + np.array(list(members(position.concepts)))).ravel()
    targets = (layer_starts + np.array(images)).ravel()
    concept_bits = size * len(layer_starts)

    @cache
    def relabel(state: int) -> int:
        setups_and_asked = state >> concept_bits << concept_bits
        moved = np.zeros(concept_bits, bool)
        moved[targets] = unpack(state ^ setups_and_asked, concept_bits)[sources]
        return pack(moved) | setups_and_asked

    return relabel


def _images_of_moves(
    source: Position, target: Position, relabel: Callable[[int], int], images: list[int]
) -> dict[int, int]:
    """Returns the image of each move, once it is checked that the relabelling keeps the state, goal and prices."""
    keeps_state = relabel(source.state) == target.state and not source.game.target_extras
    require(keeps_state, "a symmetry does not keep the state")
    if isinstance(source.rule, SharedOutput):
        _require_outputs_kept(source, source.rule, relabel)
    elif not source.goal_is_by_size:
        _require_same_conflicts(source, target, relabel, images)
    move_of_shape = {shape: move for move, shape in target.moves.items()}
    image_of = {}
    for move, shape in source.moves.items():
        source.clock.step()
        image = move_of_shape.get(frozenset((relabel(state), extra) for state, extra in shape), -1)
        require(
            image >= 0 and source.base_costs[image] == source.base_costs[move],
            "a symmetry does not take every move to one of the same cost",
        )
        image_of[move] = image
    return image_of


def _require_outputs_kept(source: Position, rule: SharedOutput, relabel: Callable[[int], int]) -> None:
    """Every finished set must have a finished image. Each lies within the concepts that accept some one output."""
    for accepting in {served & source.concepts for served in rule.served}:
        source.clock.step()
        require(rule.is_finished(relabel(accepting)), "a symmetry does not keep the goal")


def _require_same_conflicts(
    source: Position, target: Position, relabel: Callable[[int], int], images: list[int]
) -> None:
    rule = source.rule
    pairs = list(zip(members(source.concepts), images, strict=True))
    if isinstance(rule, SameClass):  # one concept of each class will do, if the others go to the same class as it
        pairs = list({(rule.classes[h], rule.classes[image]): (h, image) for h, image in pairs}.values())
    for h, image in pairs:
        keeps_rivals = relabel(rule.rivals(h) & source.concepts) == rule.rivals(image) & target.concepts
        require(keeps_rivals, "a symmetry does not keep the goal")

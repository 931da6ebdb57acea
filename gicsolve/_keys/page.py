"""One self-contained web page that takes a reader through a strategy, and on from wherever they leave it.

This module gathers the page's data, `page.js` follows the reader's answers, `chance.js` weighs them where they have
chances, and `panel.js` shows where they stand.
Prices are whole numbers of the data's `unit`, written as strings so that they stay exact.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gicsolve._model.bits import members
from gicsolve._model.chance_problem import worlds_of
from gicsolve._model.descriptions import RecordedTest, recorded_tests
from gicsolve._model.instance import owning_test, queries_by_test
from gicsolve._model.legend import CharacterLegend
from gicsolve._model.measurements import Ranges
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import AtMost, SharedOutput
from gicsolve._model.strategy import Strategy
from gicsolve._model.test import Test
from gicsolve._text.characters import Character
from gicsolve._text.leads import each_seen, joined
from gicsolve._text.outline import Lead, Outline, Reading
from gicsolve._text.terminal import plain

from .confirm import Statement
from .key import Key, Words, taxon_words
from .markup import escape_html
from .pictures import Pictures
from .printed import html_key
from .svg import colours

WIDTH = 120  # characters of a result or a price
SCRIPTS = ("page.js", "chance.js", "panel.js")
MOST_OUTPUT_BITS = 1 << 20  # one for each candidate and each output that the key does not name


def page(key: Key, facts: Sequence[tuple[str, str]]) -> str:
    pictures = Pictures(key.outline.legend.folder)
    data = _as_script(_data(key, pictures))
    slots = {
        "title": escape_html(key.title),
        "preface": "".join(f"<p>{escape_html(note)}</p>" for note in key.preface()),
        "facts": "".join(f"<tr><th>{escape_html(heading)}<td>{escape_html(value)}" for heading, value in facts),
        "key": html_key(key),
        "data": data,
        "pictures": _as_script(pictures.sources),
        "pictures_from": "data: http: https:" if pictures.has_addresses else "data:",
        "edition": f"{zlib.crc32(data.encode()):x}",
        "script": "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in SCRIPTS),
    }
    pictures.warn()
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], template)


def _as_script(data: object) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _data(key: Key, pictures: Pictures) -> dict[str, Any]:
    outline = key.outline
    strategy, problem, legend = outline.strategy, outline.strategy._problem, outline.legend
    instance, game = problem.instance, problem.game
    # The taxa have the first claim to the room for pictures, and then the tests of the key.
    captions = ([legend.taxa[name] for name in names if name in legend.taxa] for names in instance.merged_names)
    portraits = [pictures.numbers(image for caption in own for image in caption.images) for own in captions]
    queries = queries_by_test(instance)
    asked = (outline.panels.get(index, [outline.questions[index].test]) for index in outline.steps)
    in_the_key = dict.fromkeys(name for names in asked for name in names)
    tests = {name: {"name": plain(name)} for name in in_the_key}  # which is all, if there is no room for the cells
    for recorded in recorded_tests(instance, in_the_key):
        if recorded.name in queries:
            tests[recorded.name] = _test_data(problem, recorded, queries[recorded.name][0], pictures)
    numbers = {name: number for number, name in enumerate(tests)}
    outputs = {name: number for number, name in enumerate(_outputs_on_offer(key))}
    nodes = {index: _step_or_panel(key, index, numbers, pictures) for index in outline.steps}
    nodes |= {index: _end(outline, index, outputs) for index in outline.ends}
    heaviest = max(problem.weights)
    return {
        "root": outline.root,
        "nodes": nodes,
        "tests": list(tests.values()),
        "testsLeftOut": len(queries) - sum("cells" in test for test in tests.values()),
        "repairs": [numbers[name] for name in sorted(legend.repairs) if name in numbers],
        "names": [" or ".join(map(plain, names)) for names in instance.merged_names],
        "taxa": list(map(_in_italics, instance.merged_names)) if key.names_taxa else None,
        "portraits": portraits,
        "classes": [plain(name) for name in instance.classes or ()] if problem.goal.kind == "class" else None,
        "outputs": [[plain(name), hex(problem.accepting(name))] for name in outputs],
        "weights": [weight / heaviest for weight in problem.weights],
        "survivors": problem.rule.survivors if isinstance(problem.rule, AtMost) else 1,
        "odds": _odds_data(strategy, list(tests)),
        "guesses": strategy.guesses,
        "errors": strategy.errors,
        "repeat": strategy.repeat,
        "priced": key.shows_prices,
        "unit": [str(game.unit.numerator), str(game.unit.denominator)],
        "costUnit": legend.cost_unit,
        "setups": [[plain(setup.name), str(cost)] for setup, cost in zip(game.setups, game.setup_costs, strict=True)],
    }


def _in_italics(names: Sequence[str]) -> list[Words]:
    """Return a candidate's names, set as in the printed key."""
    return [words for name in names for words in (Words(" or "), *taxon_words(plain(name)))][1:]


def _step_or_panel(key: Key, index: int, test_numbers: Mapping[str, int], pictures: Pictures) -> dict[str, Any]:
    outline = key.outline
    if index in outline.panels:
        data = _panel(key, index, test_numbers)
    else:
        data = _step(key, index, test_numbers[outline.questions[index].test], pictures)
    if outline.strategy.rounds:
        _charge_for_batch(outline, index, data, test_numbers)
    return data


def _end(outline: Outline, index: int, output_numbers: Mapping[str, int]) -> dict[str, Any]:
    leaf = outline.nodes[index]
    guess = leaf.output or " or ".join(leaf.classes or leaf.concepts) or "nothing"
    return {
        "text": outline.outcome(index, WIDTH),
        "left": sorted(outline.left(index).tolist()),
        "unfinished": leaf.unfinished,
        "output": output_numbers.get(leaf.output or ""),
        "guess": plain(guess) if outline.strategy.guesses else None,
        "colour": colours(outline, index)[0],
    }


def _outputs_on_offer(key: Key) -> list[str]:
    """Return the outputs at the key's ends, and as many others as fit, for a reader who leaves the key."""
    outline, rule = key.outline, key.outline.strategy._problem.rule
    if not isinstance(rule, SharedOutput):
        return []
    at_ends = [outline.nodes[index].output for index in outline.ends]
    others = rule.names[: MOST_OUTPUT_BITS // rule.size]
    return [name for name in dict.fromkeys([*at_ends, *others]) if name is not None]


def _extras(problem: Problem, query: int) -> dict[str, Any]:
    """Return what a query costs beyond its answer's price: its set-ups, and its extras by target."""
    game = problem.game
    by_target = {concept: str(extra) for concept, extra in enumerate(game.target_extras.get(query, ())) if extra}
    return {"setups": list(members(game.setups_of.get(query, 0))), "targetExtras": by_target}


def _heading(character: Character, pictures: Pictures) -> dict[str, Any]:
    """Return a character as a question, with its comment and its pictures."""
    caption = character.legend.caption
    name = character.subject if character.is_prose and character.subject else character.test.name
    return {
        "text": plain(character.as_sentence(name)).removesuffix("?") + "?",
        "hint": plain(caption.comment) if caption.wording else "",
        "pictures": pictures.numbers(caption.images),
    }


def _state_pictures(character: CharacterLegend, states: Sequence[str], pictures: Pictures) -> list[int]:
    captions = (character.states[state] for state in states if state in character.states)
    return pictures.numbers(image for caption in captions for image in caption.images)


def _reading_data(test: Test, reading: Reading) -> dict[str, Any]:
    spans = [[None if end is None else float(end) for end in span] for span in reading.spans]
    return {"states": [test.states.index(state) for state in reading.states], "spans": spans}


def _odds_data(strategy: Strategy, test_names: Sequence[str]) -> dict[str, Any] | None:
    """Return the table for Bayes' rule. A world's chances in a test are `kinds[codes[world]]`."""
    if strategy._odds is None or strategy.error is None:
        return None
    odds, instance = strategy._odds(), strategy._problem.instance
    queries, heaviest = queries_by_test(instance), max(odds.weights)

    def test_data(name: str) -> dict[str, Any]:
        question, answers, chances = odds.tests[name]
        test = owning_test(instance, instance.query_names[queries[name][0]])
        seen = [joined(part for part, given in each_seen(question) if given == answer) for answer in answers]
        texts = [" or ".join(each.words(question)) for each in seen]
        readings = [_reading_data(test, Reading.of(question, each)) for each in seen]
        return {
            "answers": [{"text": text, **reading} for text, reading in zip(texts, readings, strict=True)],
            "kinds": None if chances.is_sure else [list(map(float, row)) for row in chances.kinds],
            "codes": chances.kind_of.tolist(),
        }

    return {
        "outputs": list(map(plain, odds.outputs)),
        "right": [list(each) for each in odds.outputs_of],
        "weights": [weight / heaviest for weight in odds.weights],
        "concepts": [world.concept for world in worlds_of(instance)],
        "tests": [test_data(name) if name in odds.tests else None for name in test_names],
        "enough": float(1 - strategy.error),
    }


def _step(key: Key, index: int, test_number: int, pictures: Pictures) -> dict[str, Any]:
    outline, problem, question = key.outline, key.outline.strategy._problem, key.outline.questions[index]
    query, character = problem.instance._query_indices[question.name], outline.character(index)
    is_follow_up = outline.is_follow_up(index)

    def lead_data(lead: Lead, also: Sequence[Statement]) -> dict[str, Any]:
        answer = problem.queries[query].answers.names.index(lead.seen.answers(question)[0])
        words = character.answer(outline.predicate(index, lead), lead.seen.states)
        return {
            "text": lead._replace(words=(words,)).text(),
            "also": "; ".join(each.text for each in also),
            "pictures": _state_pictures(character.legend, lead.seen.states, pictures),
            "node": lead.node,
            **_reading_data(character.test, Reading.of(question, lead.seen)),
            "cost": "0" if is_follow_up else str(problem.game.price(query, answer)),
        }

    data = {
        "step": outline.steps[index],
        "test": test_number,
        "price": outline.price(index, WIDTH) if key.shows_prices or is_follow_up or outline.strategy.rounds else "",
        "leads": [lead_data(*each) for each in zip(outline.leads[index], key.confirmer.of(index), strict=True)],
        **_heading(character, pictures),
        **_extras(problem, query),
    }
    if is_follow_up:
        data |= {"followsUp": True, "targetExtras": {}}
    return data


def _panel(key: Key, index: int, test_numbers: Mapping[str, int]) -> dict[str, Any]:
    """Return a batch as one question, whose leads are the rows of its table."""
    outline = key.outline
    tests = {test.name: test for test in (owning_test(outline.instance, query) for query in outline.nodes[index].batch)}

    def lead_data(lead: Lead) -> dict[str, Any]:
        readings = lead.readings if outline.strategy._odds else ()
        seen = [{"test": test_numbers[each.test], **_reading_data(tests[each.test], each)} for each in readings]
        return {"text": lead.text(), "cells": lead.cells, "node": lead.node, "readings": seen}

    return {
        "step": outline.steps[index],
        "text": outline.heading(index),
        "hint": "Choose the row that has your results.",
        "price": outline.price(index, WIDTH) if key.shows_prices else "",
        "columns": [plain(test) for test in outline.panels[index]],
        "leads": [lead_data(lead) for lead in outline.leads[index]],
        "targetExtras": {},
    }


def _charge_for_batch(outline: Outline, index: int, step: dict[str, Any], test_numbers: Mapping[str, int]) -> None:
    """In rounds, the step that opens one pays for its whole batch, whatever the answers."""
    node, game = outline.nodes[index], outline.strategy._problem.game
    step["setups"] = [number for number, setup in enumerate(game.setups) if setup.name in node.setups]
    step["batch"] = [test_numbers[query] for query in node.batch if query in test_numbers]  # the tests asked whole
    for lead in step["leads"]:
        lead["cost"] = str(node.cost / game.unit)


def _test_data(problem: Problem, recorded: RecordedTest, query: int, pictures: Pictures) -> dict[str, Any]:
    """Return a test, for a reader who leaves the key.

    `kinds[cells[concept]]` holds the states that a concept may show, its ranges, and those two in words.
    If the cell is unknown, its ranges are null, or it has all the states; and it has no words.
    """
    game, test = problem.game, owning_test(problem.instance, problem.queries[query].name)
    character = Character(problem.instance, test)
    prices = [game.price(query, answer) for answer in range(len(problem.queries[query].answers.names))]
    is_priced_by_state = query in game.answer_extras and not test.measurement and not test.is_cut
    words = ("" if recorded.is_unknown(cell) else character.describe(cell) for cell in recorded.cells)
    return {
        "name": plain(test.name),
        "heading": _heading(character, pictures),
        "unit": None if recorded.unit is None else plain(recorded.unit),
        "states": [character.answer(character.predicate([state]), [state]) for state in test.states],
        "statePictures": [_state_pictures(character.legend, [state], pictures) for state in character.legend.states],
        "kinds": [
            [cell.states, _as_floats(cell.ranges), character.as_sentence(said)]
            for cell, said in zip(recorded.cells, words, strict=True)
        ],
        "cells": recorded.codes,
        "cost": str(max(prices)),
        "costs": [str(price) for price in prices] if is_priced_by_state else None,
        "paidOnce": problem.queries[query].name == test.name,
        **_extras(problem, query),
    }


def _as_floats(ranges: Ranges) -> list[list[float]] | None:
    return None if ranges is None else [[float(low), float(high)] for low, high in ranges]

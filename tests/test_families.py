from collections import Counter
from itertools import product

import pytest

import gicsolve
from gicsolve import InputError
from gicsolve._model.instance import label_table


def answers(instance):
    """(query, concept): the one answer."""
    return {
        (query.name, concept): query.answers.names[query.answers.of(h)[0]]
        for query in instance.queries
        for h, concept in enumerate(instance.concepts)
    }


@pytest.mark.parametrize(
    ("source", "concepts", "queries"),
    [
        ("subsets:n=5,d=2", 16, 5),
        ("subsets:n=2,d=9", 4, 2),
        ("rectangles:n=2,dim=3", 27, 8),
        ("intervals:n=5,k=inf", 15, 5),
        ("intervals: n=5, k=7/2", 15, 6),
        ("coins:n=4", 8, 9),
        ("sorting:n=1", 1, 0),
        ("random:concepts=50,points=2,density=0.5,seed=3", 4, 2),
    ],
)
def test_sizes(source, concepts, queries):
    instance = gicsolve.load(source)
    assert (len(instance.concepts), len(instance.query_names)) == (concepts, queries)


def test_a_seed_names_one_table():
    table = label_table(gicsolve.load("random:concepts=2,points=8,density=0.5,seed=1"))
    assert table.tolist() == [[1, 0, 0, 1, 1, 1, 0, 0], [1, 1, 0, 1, 0, 1, 1, 0]]


def test_mastermind_scores():
    for (guess, code), answer in answers(gicsolve.load("mastermind:pegs=3,colours=3")).items():
        black = sum(a == b for a, b in zip(guess, code, strict=True))
        assert answer == f"{black} black {(Counter(guess) & Counter(code)).total() - black} white"


def test_wordle_marks_repeated_letters(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("\r\n".join("".join(letters).upper() for letters in product("abc", repeat=4)), "utf-8-sig")
    for (guess, word), answer in answers(gicsolve.load(f"wordle:answers={words},guesses={words}")).items():
        marks = ["g" if a == b else "-" for a, b in zip(guess, word, strict=True)]
        unmatched = [letter for letter, mark in zip(word, marks, strict=True) if mark == "-"]
        for place, letter in enumerate(guess):
            if marks[place] == "-" and letter in unmatched:
                marks[place] = "y"
                unmatched.remove(letter)
        assert answer == "".join(marks)


def test_wordle_names_the_line_of_a_bad_word(tmp_path):
    (tmp_path / "words").write_text("crane\nslate\ncranes\n")
    with pytest.raises(InputError, match="line 3: 'cranes' is not a word of 5 letters"):
        gicsolve.load(f"wordle:answers={tmp_path / 'words'}")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("cube:n=64", "too large"),
        ("sorting:n=20", "too large"),
        ("sorting:n=4000000000", "too large"),
        ("subsets:n=4000000000,d=4000000000", "too large"),
        ("coins:n=4000000000", "too large"),
        ("rectangles:n=1,dim=4000000000", "too large"),
        ("mastermind:pegs=4000000000,colours=1", "too large"),
        ("thresholds:n=30000", "cells"),
        ("intervals", "n is missing"),
        ("intervals:8", "expected NAME=VALUE"),
        ("intervals:n=8,n=9", "given twice"),
        ("intervals:n=8,k=0", "above zero"),
        ("intervals:n=2.5", "whole number"),
        ("interval:n=8", "did you mean 'intervals'"),
        ("mastermind:pegs=2,colors=2", "did you mean 'colours'"),
        ("group-testing:n=2,d=3", "more than n"),
    ],
)
def test_refusals(cli, source, message):
    run = cli("solve", source)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_the_listing_describes_every_bundled_instance(cli):
    listing = cli("families", "--json").json
    assert len(listing["instances"]) >= 12 and all(listing["instances"].values())
    assert all(family["usage"] in cli("families").out for family in listing["families"].values())

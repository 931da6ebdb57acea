"""Families that are search games: group testing, weighing, Mastermind and Wordle."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations, permutations, product, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._io.item_games import ONE, check_game_size, check_item_count, game_instance, numbered_items
from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError
from gicsolve._model.instance import Instance, build_instance
from gicsolve._model.items import ItemGame
from gicsolve._model.queries import Explicit, Membership, Prices
from gicsolve._model.sizes import check_size
from gicsolve._model.text import read_text

from .building import LARGEST_PARAMETER, Count, Price, Switch, Text, Whole, arrange, choose, power, set_name

MAX_WORD_LENGTH = 10
KEPT_MARKS = 1024  # pairs of a letter and its places whose marks are kept while the guesses are scored
LIST_MARKS = set(',;"[]')  # these show a list in another format. Digits and other signs are letters, as in 1+2=3.


def group_testing(name: str, n: Count, d: Whole, pool: Count = LARGEST_PARAMETER) -> Instance:
    """A test says whether a pool, of at most `pool` items, holds a positive."""
    if d > n:
        raise InputError("d cannot be more than n", place=name)
    check_item_count(n, name)
    check_game_size(choose(n, d), choose(n, d) * d, name)
    positives = list(combinations(range(n), d))
    game = ItemGame(
        items=numbered_items(n),
        values=tuple(tuple((item, 1) for item in each) for each in positives),
        roles=(1, 0),
        answer_names=("0", "1"),
        answer_to={total: min(total, 1) for total in range(d + 1)},
        prices={(size, n - size): ONE for size in range(1, min(pool, n) + 1)},
    )
    return game_instance(name, [set_name(each) for each in positives], game)


def coins(name: str, n: Count) -> Instance:
    """A weighing has two pans of equal size. The roles are left, right and off the balance."""
    check_item_count(n, name)
    game = ItemGame(
        items=numbered_items(n),
        values=tuple(((coin, weight),) for coin in range(n) for weight in (1, -1)),
        roles=(1, -1, 0),
        answer_names=("left heavier", "balanced", "right heavier"),
        answer_to={1: 0, 0: 1, -1: 2},
        prices={(size, size, n - 2 * size): ONE for size in range(1, n // 2 + 1)},
    )
    return game_instance(name, [f"{coin} {sign}" for coin in game.items for sign in ("heavy", "light")], game)


def mastermind(name: str, pegs: Count, colours: Count, repeats: Switch = 1, win: Price = ONE) -> Instance:
    return _code_game(name, pegs, colours, repeats, win, whites=True)


def black_peg(name: str, pegs: Count, colours: Count, repeats: Switch = 1, win: Price = ONE) -> Instance:
    return _code_game(name, pegs, colours, repeats, win, whites=False)


def _code_game(name: str, pegs: int, colours: int, repeats: int, win: Fraction, *, whites: bool) -> Instance:
    """Every code is a concept, and a point too: its label at a guess is the pegs that the guess scores."""
    if not repeats and pegs > colours:
        raise InputError("without repeats, there cannot be more pegs than colours", place=name)
    count = power(colours, pegs) if repeats else arrange(colours, pegs)
    check_size(count, max(count, pegs**2), name, rows=count + colours)
    codes = list(product(range(colours), repeat=pegs) if repeats else permutations(range(colours), pegs))
    score_type = np.min_scalar_type(pegs * (pegs + 1))  # holds every number that `score` computes
    by_peg = np.array(codes, np.min_scalar_type(colours)).T.copy()
    held = [(by_peg == colour).sum(axis=0, dtype=score_type) for colour in range(colours)]  # by colour and code
    if not whites:
        answers = tuple(f"{black} black" for black in range(pegs + 1))
    else:
        answers = tuple(
            f"{black} black {white} white" for black in range(pegs + 1) for white in range(pegs + 1 - black)
        )

    def score(guess: tuple[int, ...]) -> Answers:
        black = (by_peg == np.array(guess, by_peg.dtype)[:, None]).sum(axis=0, dtype=score_type)
        if not whites:
            return Answers(answers, black)
        in_common = sum(np.minimum(held[colour], guess.count(colour)) for colour in set(guess))
        # The answers with fewer blacks number black·(2·pegs + 3 − black)/2, and the whites in_common − black.
        return Answers(answers, black * (2 * pegs + 1 - black) // 2 + in_common)

    separator = "" if colours < 10 else "."
    names = [separator.join(str(colour + 1) for colour in code) for code in codes]
    prices = _win_last(answers, win)
    rule = Membership((ONE,) * count, (prices,) * count if prices else None)
    return build_instance(name, names, points=names, labels=list(map(score, codes)), rules=[rule])


def _win_last(answers: tuple[str, ...], win: Fraction) -> Prices | None:
    """The prices of a guess's answers, of which the last is the winning one."""
    return None if win == 1 else (ONE,) * (len(answers) - 1) + (win,)


def wordle(name: str, answers: Text, guesses: Text = "", win: Price = ONE, *, encoding: str | None = None) -> Instance:
    """The concepts are the words of the file `answers`, and the queries those of `guesses`, or else the same."""
    hidden = _read_words(answers, encoding)
    offered = _read_words(guesses, encoding, len(hidden[0])) if guesses else hidden
    length = len(hidden[0])
    bytes_per_answer = 1 if 3**length <= 256 else 4
    check_size(len(hidden), len(offered), name, rows=len(offered) * bytes_per_answer)
    patterns = tuple("".join(marks) for marks in product("-yg", repeat=length))
    letters = np.array([[ord(letter) for letter in word] for word in hidden]).T
    at = {letter: letters == ord(letter) for letter in set("".join(offered))}  # by place and hidden word
    code_type = np.min_scalar_type(len(patterns) - 1)

    @lru_cache(KEPT_MARKS)
    def marks(letter: str, places: tuple[int, ...]) -> NDArray[Any]:
        """What a letter, guessed at these places, adds to each hidden word's pattern.

        A pattern is a number in base 3, in which a green letter is 2 and a yellow one 1.
        """
        spare = at[letter].sum(axis=0) - at[letter][list(places)].sum(axis=0)  # the copies that no mark has used up
        added = np.zeros(len(hidden), int)
        for place in places:
            green = at[letter][place]
            yellow = (spare > 0) & ~green
            spare -= yellow
            added += (2 * green + yellow) * 3 ** (length - 1 - place)
        return added.astype(code_type)

    def score(guess: str) -> NDArray[Any]:
        places: dict[str, tuple[int, ...]] = {}
        for place, letter in enumerate(guess):
            places[letter] = (*places.get(letter, ()), place)
        return reduce(np.add, starmap(marks, places.items()))

    prices = _win_last(patterns, win)
    rules = [Explicit(word, ONE, Answers(patterns, score(word)), answer_costs=prices) for word in offered]
    instance = build_instance(name, hidden, rules=rules)
    missing = len(set(hidden).difference(offered))
    if not missing:
        return instance
    note = f"{guesses} lacks {missing:,} of the answers; add them to it if they may be guessed, as in Wordle itself"
    return replace(instance, notes=(note,))


def _read_words(path: str, encoding: str | None, length: int | None = None) -> list[str]:
    """The distinct words of a file, in lower case. All must be as long as `length`, or as most of them."""
    lines = read_text(path, encoding).lower().splitlines()
    words = [(number, word) for number, line in enumerate(lines, 1) for word in line.split()]
    if not words:
        raise InputError("there are no words", place=path)
    if length is None:
        commonest, _ = Counter(len(word) for _, word in words).most_common(1)[0]
        length = min(commonest, MAX_WORD_LENGTH)
    for number, word in words:
        if not LIST_MARKS.isdisjoint(word):
            cause = f"{word[:40]!r} is not a word; list the words one to a line, without commas or quotes"
            raise InputError(f"line {number}: {cause}", place=path)
        if len(word) != length:
            raise InputError(f"line {number}: {word[:40]!r} is not a word of {length} letters", place=path)
    return list(dict.fromkeys(word for _, word in words))

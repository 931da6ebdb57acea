import io
from collections import Counter
from itertools import combinations, permutations, product
from math import comb

import pytest

import gicsolve
from gicsolve import InputError
from gicsolve._io.families.catalogue import build_family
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
        ("intervals:n=4,k=2,subsets=all", 10, 19),
        ("mastermind:pegs=3,colours=5,repeats=0", 60, 60),
        ("group-testing:n=3,d=0", 1, 7),
        ("sorting:n=1", 1, 0),
        ("random:concepts=50,points=2,density=0.5,seed=3", 4, 2),
    ],
)
def test_each_family_has_its_number_of_concepts_and_queries(source, concepts, queries):
    instance = gicsolve.load(source)
    assert (len(instance.concepts), len(instance.query_names)) == (concepts, queries)


def test_a_seed_names_one_table():
    table = label_table(gicsolve.load("random:concepts=2,points=8,density=0.5,seed=1"))
    assert table.tolist() == [[1, 0, 0, 1, 1, 1, 0, 0], [1, 1, 0, 1, 0, 1, 1, 0]]


@pytest.mark.parametrize(
    "sizes", ["pegs=3,colours=3", "pegs=3,colours=4,repeats=0", "pegs=6,colours=2", "pegs=30,colours=1"]
)
def test_mastermind_scores(sizes):
    blacks_alone = answers(gicsolve.load(f"black-peg:{sizes}"))
    for (guess, code), answer in answers(gicsolve.load(f"mastermind:{sizes}")).items():
        black = sum(a == b for a, b in zip(guess, code, strict=True))
        assert answer == f"{black} black {(Counter(guess) & Counter(code)).total() - black} white"
        assert blacks_alone[guess, code] == f"{black} black"


@pytest.mark.parametrize("game", ["mastermind:pegs=2,colours=3", "black-peg:pegs=2,colours=3", "wordle:answers=w"])
def test_win_prices_the_winning_answer_alone(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w").write_text("on no of")
    instance = gicsolve.load(f"{game},win=0")
    assert gicsolve.load(f"{game},win=1") == gicsolve.load(game)
    for query, (h, concept) in product(instance.queries, enumerate(instance.concepts)):
        assert query.answer_costs[query.answers.of(h)[0]] == (query.name != concept)


def test_comparisons_answer_as_the_order_says():
    selection = gicsolve.load("selection:n=4,k=2")
    assert {order.replace("<", "") for order in selection.concepts} == set(map("".join, permutations("1234")))
    assert list(selection.classes) == [order[2] for order in selection.concepts]
    for (query, order), answer in answers(selection).items():
        assert int(answer) == (order.index(query[0]) < order.index(query[2]))
    merging = gicsolve.load("merging:m=3,n=4")
    assert len(set(merging.concepts)) == comb(7, 3) and len(merging.queries) == 12
    for (query, merged), answer in answers(merging).items():
        items = [f"{letter}{merged[: place + 1].count(letter)}" for place, letter in enumerate(merged)]
        assert int(answer) == (items.index(query[:2]) < items.index(query[3:]))


def test_pools_and_weighings_answer_as_the_concept_says():
    tests = answers(gicsolve.load("group-testing:n=5,d=2"))
    assert len(tests) == 31 * 10
    for (pool, group), answer in tests.items():
        assert int(answer) == any(item in pool for item in group if item.isdigit())
    for (weighing, fake), answer in answers(gicsolve.load("coins:n=6")).items():
        left, right = weighing.split(" v ")
        tilt = ((fake[0] in left) - (fake[0] in right)) * (1 if "heavy" in fake else -1)
        assert answer == ("balanced", "left heavier", "right heavier")[tilt]


@pytest.mark.parametrize(
    ("source", "cost"),
    [("selection:n=5,k=3", 6), ("selection:n=6,k=2", 7), ("merging:m=4,n=4", 7), ("merging:m=2,n=7", 6)],
)
def test_families_have_their_known_costs(source, cost):
    assert gicsolve.solve(source).value == cost


def depth(function):
    if len(set(function.values())) <= 1:
        return 0
    splits = ([{x: y for x, y in function.items() if x[i] == bit} for bit in "01"] for i in range(4))
    return 1 + min(max(map(depth, parts)) for parts in splits if all(parts))


def certificate(function, x):
    sets = (bits for size in range(5) for bits in combinations(range(4), size))
    return next(
        len(s) for s in sets if {y for z, y in function.items() if all(z[i] == x[i] for i in s)} == {function[x]}
    )


@pytest.mark.parametrize("table", ["0000011101110111", "0110100110010110", "0011010100110101", "01-1*0?110-0---1"])
def test_the_complexities_of_a_boolean_function(table):
    function = {format(x, "04b"): value for x, value in enumerate(table) if value in "01"}
    source = f"boolean:table={table}"
    assert gicsolve.solve(source).value == depth(function)
    assert gicsolve.measure("teaching", source).value == max(certificate(function, x) for x in function)


def test_a_truth_table_in_a_file(tmp_path):
    path = tmp_path / "f.txt"
    for text in (
        "0111\n",
        "[0, 1, 1, 1]",
        "0.0e+00\n1.000e+00\n1.\n1E0",
        "\ufeff0\r\n1\r\n1\r\n1\r\n\r\n",
        '"0";"1";"1";"1"',
    ):
        path.write_bytes(text.encode())
        assert gicsolve.load(f"boolean:table={path}") == gicsolve.load("boolean:table=0111")
    path.write_text("-1, -1, -1, -1")
    with pytest.raises(InputError, match="a value is -1"):
        gicsolve.load(f"boolean:table={path}")
    path.write_text("".join(f"{' '.join(x)} 1\n" for x in product("01", repeat=3)))  # 32 digits
    with pytest.raises(InputError, match="a column for each variable"):
        gicsolve.load(f"boolean:table={path}")


def test_the_limit_on_size_follows_the_memory(monkeypatch):
    monkeypatch.setattr("gicsolve._model.sizes.most_bytes", lambda: 1 << 20)
    assert len(gicsolve.load("sorting:n=6").concepts) == 720
    with pytest.raises(InputError, match=r"40,320 concepts and 28 queries would need 12 MB, and the limit .* is 1 MB"):
        gicsolve.load("sorting:n=8")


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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crane\nslate\ncranes\n", "line 3: 'cranes' is not a word of 5 letters"),
        ("# mine\ncrane\nslate\n", "line 1: '#' is not a word of 5 letters"),
        ("crane,slate\n", "line 1: 'crane,slate' is not a word; list the words one to a line"),
    ],
)
def test_wordle_names_the_line_of_a_bad_word(tmp_path, text, message):
    (tmp_path / "words").write_text(text)
    with pytest.raises(InputError, match=message):
        gicsolve.load(f"wordle:answers={tmp_path / 'words'}")


def test_wordle_notes_answers_that_cannot_be_guessed(tmp_path):
    few, more = tmp_path / "few", tmp_path / "more"
    few.write_text("crane")
    more.write_text("crane slate trace")
    assert not gicsolve.load(f"wordle:answers={few},guesses={more}").notes
    assert "lacks 2 of the answers" in gicsolve.load(f"wordle:answers={more},guesses={few}").notes[0]


def test_play_lists_the_replies_that_can_occur_in_wordle(tmp_path, cli, monkeypatch):
    (tmp_path / "words").write_text("crane crate")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"quit\n")))
    assert "[ggg-g / ggggg / or one" in cli("play", f"wordle:answers={tmp_path / 'words'}").out


def test_a_parameter_without_its_name_is_shown_the_form():
    with pytest.raises(InputError, match=r"the form is group-testing:n=…,d=…\[,pool=…\]"):
        gicsolve.load("group-testing:8,2")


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
        ("thresholds:n=3000000", "3,000,001 concepts and 3,000,000 queries would need"),
        ("merging:m=4000000000,n=4000000000", "too large"),
        ("mastermind:pegs=4000000000,colours=4000000000,repeats=0", "too large"),
        ("intervals:n=4,subsets=all", "needs a finite price k"),
        ("selection:n=3,k=4", "more than n"),
        ("selection:n=3,k=1.5", "whole number"),
        ("mastermind:pegs=3,colours=2,repeats=0", "more pegs than colours"),
        ("mastermind:pegs=2,colours=2,repeats=2", "from 0 to 1"),
        ("black-peg:pegs=2,colours=2,win=-1", "cannot be negative"),
        ("boolean:table=011", "this has 3"),
        ("boolean:table=0120", "value 3 is '2'"),
        ("boolean:table=--", "no concepts"),
        ("boolean:table=", "empty"),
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
def test_bad_parameters_are_refused_by_their_cause(cli, source, message):
    run = cli("solve", source)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_the_listing_describes_every_bundled_instance(cli):
    listing = cli("families", "--json").json
    assert len(listing["instances"]) >= 12 and all(listing["instances"].values())
    assert all(family["usage"] in cli("families").out for family in listing["families"].values())


def test_a_word_may_hold_digits_and_signs_and_its_file_any_encoding(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("1+2=3\n2×3=6\n8÷2=4\n", encoding="cp1252")
    assert build_family(f"wordle:answers={path}", "cp1252").concepts == ("1+2=3", "2×3=6", "8÷2=4")

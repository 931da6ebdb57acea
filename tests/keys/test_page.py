"""The page, in a real browser at the width of a phone."""

import random
import re
import shutil

import brute
import brute.games
import numpy as np
import pytest
from helpers import goal_of
from playwright.sync_api import sync_playwright

from gicsolve import from_table, load, play, render, solve
from gicsolve._io.instance_file import read_instance
from gicsolve._solve.doubt import DoubtTable, prior_weights

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

ODD = '=</script><b>"x"\\'
ON_THE_WEB = "https://pictures.invalid/oak.png"
ROWS = {
    ODD: {"Leaf": "lobed", "Length": "2-4", "Bark": "rough"},
    "Maple": {"Leaf": "lobed", "Length": "10-20", "Bark": "smooth"},
    "Birch": {"Leaf": "oval", "Length": "2-4", "Bark": "papery"},
    "Ash": {"Leaf": ODD, "Length": "10-20", "Bark": "rough"},
}


def test_the_page(tmp_path):
    """One browser serves all the checks, as it takes longer to start than they take."""
    with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
        faults, fetched = [], set()
        page.route(ON_THE_WEB, lambda route: route.abort())
        page.on("pageerror", faults.append)
        page.on("request", lambda request: fetched.add(request.url))

        def show(result, title=""):
            render(result, output=(path := tmp_path / f"{len(fetched)}.html"), title=title)
            page.goto(path.as_uri())

        for part in (
            follows_the_key,
            leaves_the_key,
            draws_and_prints,
            sets_authors_upright,
            ends_where_the_strategy_does,
            observes_once,
            confirms_as_play_does,
            rates_as_the_greedy_rule_does,
            names_an_acceptable_output,
            weighs_answers_by_their_chances,
        ):
            part(page, show)
        shows_pictures(page, show, tmp_path)
        assert not faults and fetched == {path.as_uri() for path in tmp_path.glob("*.html")}
        page.click("#fetch")
        assert page.locator("#confirming img").last.get_attribute("src") == ON_THE_WEB


def names_an_acceptable_output(page, show):
    outputs = {"A": ["red", "blue"], "B": ["blue"], "C": ["red"]}
    show(solve({"points": ["stains"], "concepts": {"A": [1], "B": [1], "C": [0]}, "outputs": outputs}))
    press(page, "1")
    assert page.inner_text("#text") == "blue"


def weighs_answers_by_their_chances(page, show):
    rows = {ODD: {"Gas": 90, "Acid": 80, "Slime": 99}, "Beta": {"Gas": 10, "Acid": 5, "Slime": 10}}
    prices = {"Gas": 1, "Acid": 2, "Slime": 9}
    rounded = from_table(rows, percent=(15, 85), costs=prices)
    for result in (solve(rounded), solve(rounded, rounds=1), solve(rounded, confidence=0.9)):
        show(result)
        assert page.inner_text("#likeliest") == f"Likeliest: {ODD} 50%, Beta 50%"
        press(page, "no")
        assert page.inner_text("#text") == "Beta"
        assert page.inner_text("#likeliest") == f"Likeliest: Beta 90%, {ODD} 10%"
    press(page, "Back", "Don't know", "no")  # Acid leaves it less sure than the key is, so that Slime follows
    assert page.inner_text("#likeliest") == f"Likeliest: Beta 82.6%, {ODD} 17.3%"
    press(page, "yes")
    assert page.inner_text("#likeliest") == f"Likeliest: {ODD} 67.5%, Beta 32.4%"
    assert page.inner_text("#text") == ODD

    rows = {"a": {"x": 99, "y": 99}, "b": {"x": 99, "y": 1}, "c": {"x": 1, "y": 99}, "d": {"x": 1, "y": 1}}
    show(solve(from_table(rows, percent=(15, 85)), rounds=1))
    page.locator("#answers button").first.click()
    assert page.inner_text("#likeliest").startswith("Likeliest: a 98%, b 0.9%")

    lengths = from_table({"wren": {"cm": "9-10"}, "crow": {"cm": "45-50"}}, once="cm")
    show(solve(lengths, flip="1/10", repeat=True, confidence=0.95))
    for _ in range(2):
        page.locator("#answers button").first.click()
    assert (page.inner_text("#text"), page.inner_text("#likeliest")) == ("wren", "Likeliest: wren 98.7%, crow 1.2%")


def press(page, *labels):
    for label in labels:
        page.locator("#panel button", has_text=label).first.dispatch_event("click")


def follows_the_key(page, show):
    trees = from_table(ROWS, thresholds="Length", costs={"Bark": 9, "Length": "1.5"})
    show(solve(trees, first="Leaf"), ODD)
    assert (page.title(), page.inner_text("h1"), page.inner_text("#text")) == (ODD, ODD, "Leaf?")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not page.locator("b").count() and page.is_hidden("#figures table") and page.is_hidden("#notice")
    page.get_by_role("button", name="lobed").click()
    page.reload()
    assert (page.inner_text("#text"), page.inner_text("#left summary")) == ("Length?", "2 of 4 left")
    assert page.text_content("#fallen ul") == "Leaf: lobed rules out Birch; Ash"
    press(page, "up to 7")
    assert (page.inner_text("#text"), page.inner_text("#spent")) == (ODD, "Cost so far: 2.5")
    assert page.locator("#confirming li").all_inner_texts() == ["Length 2–4", "Bark rough"]


def sets_authors_upright(page, show):
    show(solve(from_table({"Amara aenea De Geer": {"Legs": "black"}, "Trechus sp. A": {"Legs": "yellow"}})))
    assert page.locator("#left i").all_text_contents() == ["Amara aenea", "Trechus"]
    press(page, "black")
    assert (page.inner_text("#text"), page.inner_text("#text i")) == ("Amara aenea De Geer", "Amara aenea")


def leaves_the_key(page, _):
    press(page, "Back", "Don't know")
    assert "greedy rule" in page.inner_text("#notice") and page.inner_text("#text") == "Bark?"
    press(page, "Start again", "Several answers", "lobed", "oval", "Go on")
    assert page.inner_text("#left summary") == "3 of 4 left" and page.inner_text("#text") == "Length?"
    press(page, "over 7")
    assert page.inner_text("#text") == "Maple"


def draws_and_prints(page, _):
    press(page, "Start again")
    assert page.is_hidden("#drawing")
    page.set_viewport_size({"width": 1000, "height": 700})
    page.click("#fold")
    assert page.locator("#tree span:visible").count() == 4
    height = page.locator("#tree").bounding_box()["height"]
    page.click("#larger")
    assert page.locator("#tree").bounding_box()["height"] > height
    page.click("#unfold")
    assert page.locator("#tree span:visible").count() == 6
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.is_hidden("#panel") and "2 (1)" in page.inner_text("#key") and ODD in page.inner_text("#key")
    page.emulate_media(media="screen")


def ends_where_the_strategy_does(page, show):
    """Under random prices, with and without wrong answers."""
    rng, tried = random.Random(1), 0
    while tried < 8:
        game = brute.games.random_game(brute.random_case(rng, 6), rng)
        rules = {"errors": 1, "repeat": True} if tried % 2 and not game.by_target else {}
        strategy = solve(read_instance(game.to_json(), "game"), goal=goal_of(game.case), **rules).strategy
        if strategy is None or len(strategy.nodes) < 5 or game.case.goal.get("kind") == "class":
            continue
        show(strategy)
        node, tried = strategy.nodes[0], tried + 1
        while node.query:
            assert page.inner_text("#text") == f"{node.query}?"
            press(page, re.compile(rf"^(a\d(,| or) )*{(answer := rng.choice(list(node.answers)))}"))
            node = strategy.nodes[node.answers[answer]]
        assert page.inner_text("#text") == " or ".join(node.concepts)
        said = page.inner_text("#verdict")
        assert all(f"{query}: " in said for each in node.wrong.values() for query, _ in each)
        assert ("Wrong" in said) == any(node.wrong.values())


def observes_once(page, show):
    """An odd length shows in two steps, and is still one error at one price."""
    rows = {f"h{n}": {"Length": 10 * n + 0.5, "B": "abcd"[n], "C": "abcd"[n]} for n in range(4)}
    show(solve(from_table(rows, thresholds="Length", costs={"Length": 5}), errors=1, first="Length"))
    press(page, "up to 15")
    assert "same observation" in page.inner_text("#step")
    press(page, "up to 5", re.compile("^d"), re.compile("^d"))
    assert (page.inner_text("#text"), page.inner_text("#spent")) == ("h3", "Cost so far: 7")
    assert page.inner_text("#verdict") == "Wrong: Length: up to 5 (recorded 0.5)"


def confirms_as_play_does(page, show):
    """What the fewest others share comes first; and there is nothing to confirm after a cure."""
    rows = {
        "a": {"Key": "one", "Bark": "rough", "Size": "2-4", "Leaf": "oval|lobed", "Bud": "red"},
        "b": {"Key": "two", "Bark": "rough", "Size": "4-6", "Leaf": "lobed", "Bud": "tan"},
        "c": {"Key": "six", "Bark": "rough", "Size": "?", "Leaf": "round", "Bud": "tan"},
        "d": {"Key": "ten", "Bark": "rough|smooth", "Size": "8-9", "Leaf": "round", "Bud": "tan"},
    }
    trees = from_table(rows, thresholds="Size")
    show(solve(trees, first="Key"))
    press(page, "one")
    session = play(trees, first="Key")
    session.answer("one")
    expected = ["Bud red", "Leaf oval or lobed", "Size 2–4", "Bark rough"]
    assert page.locator("#confirming li").all_inner_texts() == list(session.to_confirm()["a"]) == expected

    parts = {"belt": {"Swap": 1, "Hum": "on"}, "fuse": {"Swap": 9, "Hum": "off"}}
    show(solve(from_table(parts, replace_column="Swap", blank_cost=5)))
    press(page, "not fixed")
    assert page.locator("#confirming li").count() == 1
    press(page, "Back", re.compile("^fixed"))
    assert page.inner_text("#text") == "belt" and not page.locator("#confirming li").count()


def rates_as_the_greedy_rule_does(page, show):
    """The page has the rule a second time. Here with priors, prices, classes, several states and unknown cells."""
    rng = random.Random(2)
    for trial in range(6):
        cells = ["p", "q", "r", "p", "q", "r", "p|q", "?"]
        rows = {
            f"h{h}": {f"t{t}": rng.choice(cells) if h > 2 else cells[h] for t in range(5)} | {"kind": "xyz"[h % 3]}
            for h in range(9)
        }
        roles = {"class_column": "kind"} if trial % 2 else {"ignore": "kind"}
        costs, priors = {f"t{t}": rng.randint(1, 4) for t in range(5)}, {name: rng.randint(1, 9) for name in rows}
        result = solve(
            from_table(rows, **roles, costs=costs, priors=priors, setups=[{"cost": 2, "queries": ["t0", "t1"]}]),
            partial=True,
        )
        show(result)
        problem = (result.partial or result.strategy)._problem
        left = np.array([0, 1, 2, *sorted(rng.sample(range(3, problem.size), 3))])
        ours = DoubtTable(problem, range(5)).rate(left, prior_weights(problem)[left], unpaid_setups=1)
        theirs = page.evaluate(
            "left => Object.fromEntries(tests.map((test, number) => [test.name, rated(number, {...start, left})]))",
            left.tolist(),
        )
        costliest = max(2, *costs.values())  # in which the table counts its prices
        unit = float(problem.game.unit)
        assert [theirs[name]["rate"] * costliest / unit for name in costs] == pytest.approx(ours.rates, rel=1e-3)
        assert [theirs[name]["isSure"] for name in costs] == ours.is_sure_to_help.tolist()


def shows_pictures(page, show, folder):
    (folder / "oak.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>top.document.title = "ran"</script></svg>'
    )
    (folder / "trees.csv").write_text(f"Tree,Leaf,Photo\nOak,lobed,oak.svg|{ON_THE_WEB}\nElm,oval,\n")
    show(solve(load(folder / "trees.csv", image_column="Photo")), "Trees")
    press(page, "lobed")
    page.wait_for_function("() => document.querySelector('#confirming img').naturalWidth === 9")
    assert page.locator("#confirming img").count() == 1 and page.title() == "Trees"

"""What `play` says, and what it makes of a typed answer."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial

import click

from gicsolve._io.observations import find_answer, spans_in
from gicsolve._keys.key import ONE_FAULT
from gicsolve._keys.session import Session
from gicsolve._model.bits import members
from gicsolve._model.descriptions import legend_of
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.instance import owning_test, question_of
from gicsolve._model.test import Test
from gicsolve._text.leads import Seen, each_seen, joined, wrong_words
from gicsolve._text.outline import RUN_TOGETHER
from gicsolve._text.terminal import plain, why_stopped
from gicsolve._text.values import fit, show_likeliest, show_price

WIDTH = 100  # characters of a line
LIST_WIDTH = 10 * WIDTH  # of a list that the user needs whole, such as the answers
ALL_CANDIDATES_WIDTH = 1000 * WIDTH
MOST_CONFIRMED = 5  # candidates that are described at the end
CONFIRMING_WIDTH = 40 * WIDTH  # of each description
LONGEST_LINE = 4096  # bytes
MOST_IDLE_LINES = 100  # without an answer, so that endless input ends
_COMMANDS = {"?": "skip", "skip": "skip", "don't know": "skip", "dont know": "skip"}
_COMMANDS |= {word: word for word in ("undo", "quit", "help", "list")}
_HELP = """\
  an answer   or its start; y, 1 and + serve for yes, and n, 0 and - for no
  12.5        the reading of a measurement, or a range such as 10-15
  a|b         several answers, if you can't tell which
  ?           you don't know; that test or measurement is set aside
  list        show the candidates left
  undo        take back the last answer
  quit        stop here
If an answer has a command's name, put a colon before the command: :undo"""


def converse(session: Session, *, to_stderr: bool) -> None:
    """Ask the session's questions and read the answers from standard input, until it ends or the user does."""
    say = partial(click.echo, err=to_stderr)
    is_terminal = sys.stdin.isatty()
    say("Type an answer, ? if you don't know, undo, help, or quit.")
    idle_lines = 0
    while True:
        is_asking, turns = session.question is not None, len(session.history)
        say("\n" + "\n".join(_question_lines(session) if is_asking else _ending_lines(session)))
        if not is_asking and (not turns or (session.finished and not is_terminal)):
            return
        say("> " if is_asking else "Type undo to go back, or press Enter to end: ", nl=False)
        line = sys.stdin.buffer.readline(LONGEST_LINE).decode(sys.stdin.encoding or "utf-8", "replace")
        typed = line.strip()
        if not (line and is_terminal):
            say(plain(typed)[:WIDTH])  # as a terminal would have shown it
        command = _command(typed, session.answers) if line else "quit"
        if command == "undo" and turns:
            session.undo()
        elif command == "help":
            say(_HELP)
        elif command == "list":
            say(_listed(session.candidates or ["none"], ", ", ALL_CANDIDATES_WIDTH))
        elif not is_asking:
            return
        elif command == "quit":
            say(f"Stopped with {len(session.candidates):,} left: {_listed(session.candidates)}")
            return
        elif command == "skip":
            session.skip()
        elif command == "undo":
            say("There is nothing to undo.")
        elif complaint := _pass_on(session, typed):
            say(complaint)
        idle_lines = 0 if is_terminal or len(session.history) > turns else idle_lines + 1
        if idle_lines > MOST_IDLE_LINES:
            raise InputError(f"{MOST_IDLE_LINES} lines in a row held no answer", place="standard input")


def _command(typed: str, answers: tuple[str, ...]) -> str | None:
    """Return the command that was typed, if any. An answer beats a command of its name, unless a colon comes first."""
    return _COMMANDS.get(typed.casefold().removeprefix(":")) if find_answer(answers, typed) is None else None


def _listed(items: Sequence[str], joint: str = ", ", width: int = WIDTH) -> str:
    return fit([plain(name) for name in items], width, joint)


def _question_lines(session: Session) -> list[str]:
    """Return the lines that say where the session stands, and ask its next question."""
    test = session._test()
    heading = plain(_subject(test, str(session.question))).removesuffix("?")
    choices = _listed(_shown_choices(session), " / ", LIST_WIDTH)
    if _takes_numbers(session):
        choices = f"a number / {choices}"
    return [
        f"{len(session.candidates):,} left; {_outlook(session)}.",
        *_likeliest_lines(session),
        *_round_lines(session),
        f"{len(session.history) + 1}. {heading}?{_price(session)}  [{choices}]",
    ]


def _likeliest_lines(session: Session) -> list[str]:
    likeliest = {plain(name): chance for name, chance in session.likeliest.items()}
    return [f"Likeliest: {show_likeliest(likeliest, 2 * WIDTH)}"] if likeliest else []


def _round_lines(session: Session) -> list[str]:
    """Return the line that names the tests of a round, if the question opens one."""
    if not session.batch:
        return []
    tests = dict.fromkeys(owning_test(session._instance, query).name for query in session.batch)
    position = session._with_batch_paid()
    cost = _cost(session, position.spent - session.spent)
    run = f" {RUN_TOGETHER}: {', '.join(map(plain, tests))}" if len(session.batch) > 1 else ""
    return [f"Round {position.rounds}, at a cost of {cost}.{run}"]


def _takes_numbers(session: Session) -> bool:
    test = session._test()
    return bool(test.measurement or legend_of(session._instance).character(test.name).ranges)


def _cost(session: Session, cost: Exact) -> str:
    return show_price(cost, legend_of(session._instance).cost_unit)


def _subject(test: Test, query: str) -> str:
    """Name what a query asks about. A threshold is not named, as its answers are shown as ranges."""
    return test.name if test.measurement else query


def _outlook(session: Session) -> str:
    """Say what is still to pay, and whether the question is proved to be the best."""
    if session.remaining_cost != INFINITY:
        outlook = f"at most {_cost(session, session.remaining_cost)} more to pay"
    else:
        outlook = "some may stay together" if session.optimal else "no bound on the cost yet"
    if session.optimal:
        return outlook
    return f"{outlook}; the best question found, not proved optimal ({why_stopped(session.stopped_by)})"


def _choices(session: Session) -> dict[str, str]:
    """Return the answers, by the words that are shown. A measurement's are ranges between the candidates left."""
    if not session._test().measurement:
        return {answer: answer for answer in session.answers}
    asked = session._question()
    parts: dict[str, list[Seen]] = {}
    for seen, answer in each_seen(asked):
        parts.setdefault(answer, []).append(seen)
    return {" or ".join(joined(each).words(asked)): answer for answer, each in parts.items()}


def _shown_choices(session: Session) -> list[str]:
    """Return the words for every answer; or, if that list would be cut, for those that a remaining candidate gives."""
    choices = _choices(session)
    shown = _with_prices(session, choices)
    if len(" / ".join(shown)) <= LIST_WIDTH:
        return shown
    answers = session._instance.queries[session._query()].answers
    possible = {answers.names[answer] for answer in answers.split(session._position.alive)}
    kept = [words for words, answer in zip(shown, choices.values(), strict=True) if answer in possible]
    return kept if kept == shown else [*kept, "or one that no candidate gives"]


def _with_prices(session: Session, choices: Mapping[str, str]) -> list[str]:
    """Return the words for each answer, with its price if the answers differ in that."""
    game, query = session._problem.game, session._query()
    if query not in game.answer_extras:
        return list(choices)
    answers = game.queries[query].answers.names
    prices = {words: game.price(query, answers.index(answer)) * game.unit for words, answer in choices.items()}
    return [f"{words} (cost {_cost(session, price)})" for words, price in prices.items()]


def _price(session: Session) -> str:
    """Say what is paid at a question, but for prices by answer. It is empty if every question costs 1."""
    game, query, state = session._problem.game, session._query(), session._position.state
    if session._problem.is_in_rounds:  # where it is paid for with its batch
        return ""
    if game.unit == 1 and not (game.answer_extras or game.target_extras or game.setups) and set(game.base_costs) == {1}:
        return ""
    extras = [0]
    if query in game.target_extras:
        extras = [game.target_extras[query][concept] for concept in members(state & game.everything)]
    least, most = (_cost(session, (game.base_costs[query] + extra) * game.unit) for extra in (min(extras), max(extras)))
    if query in game.answer_extras:
        text = "cost by answer"
    else:
        text = f"cost {least}" if least == most else f"cost {least} to {most}, by candidate"
    for setup in members(game.unpaid(state) & game.setups_of.get(query, 0)):
        text += f" + {_cost(session, game.setups[setup].cost)} set-up: {plain(game.setups[setup].name)}"
    return f" ({text})"


def _pass_on(session: Session, typed: str) -> str:
    """Pass on what was typed, or return what is wrong with it. A number is first of all a reading."""
    test, choices = session._test(), _choices(session)

    def meant(text: str) -> str | None:
        """Return the answer that has these words or this name, or else the only one whose words start so."""
        if (index := find_answer(list(choices), text)) is not None:
            return list(choices.values())[index]
        if (index := find_answer(session.answers, text)) is not None:
            return session.answers[index]
        begun = [answer for words, answer in choices.items() if words.casefold().startswith(text.casefold())]
        return begun[0] if len(begun) == 1 and text and not text[-1].isdigit() else None

    is_reading = _takes_numbers(session) and bool(spans_in(typed))
    answer = None if is_reading else meant(typed)
    try:
        if answer is not None:
            session.answer(answer)
        elif "|" in typed and test.name == session.question and not test.measurement:
            parts = [part.strip() for part in typed.split("|")]
            session.observe(*(meant(part) or part for part in parts))
        else:
            session.observe(typed)
    except InputError as error:
        if is_reading:
            return plain(f"That is no reading of {test.name}: {error.cause.splitlines()[0]}")
        return "That is not one of the answers. Type help for what else you can say."
    return ""


def _ending_lines(session: Session) -> list[str]:
    """Return the lines that say what was found, once no question is left to ask."""
    instance = session._problem.instance
    if not session.candidates:
        lines = ["No candidate fits these answers. The nearest:"]
        for name, queries in session.nearest().items():
            subjects = [_subject(owning_test(instance, query), query) for query in queries]
            lines.append(f"  {plain(name)}, which differs on {_listed(subjects)}")
        return [*lines, *_likeliest_lines(session)]
    found = _listed(session.candidates, " or ", LIST_WIDTH)
    if session._adviser.guesses:
        found = plain(session.output or "nothing")
    elif session.output is not None:
        found = f"{plain(session.output)} ({_listed(session.candidates)})"
    elif session.classes:
        found = f"{_listed(session.classes, ' or ')} ({_listed(session.candidates)})"
    lines = [f"Found: {found}" if session.finished else f"No question left can tell these apart: {found}"]
    lines += _likeliest_lines(session)
    if session.likeliest and not session.finished:
        lines.append("The answers have chances. To weigh them, give --confidence.")
    wrong = session.wrong if session._problem.errors else {}
    for name, exchanges in wrong.items():
        said = [wrong_words(question_of(instance, query), answer) for query, answer in exchanges]
        verdict = f"Wrong: {_listed(said, '; ', LIST_WIDTH)}" if said else "No answer was wrong."
        lines.append(f"If it is {plain(name)}. {verdict}" if len(wrong) > 1 else verdict)
    total = _cost(session, session.spent)
    depends_on_target = session._problem.game.target_extras and len(session._position.alive) > 1
    lines.append(f"Total cost: at most {total}" if depends_on_target else f"Total cost: {total}")
    lines += _confirming_lines(session)
    if legend_of(instance).finds_faults:
        lines += textwrap.wrap(ONE_FAULT, WIDTH)
    return lines


def _confirming_lines(session: Session) -> list[str]:
    lines = []
    described = [(name, facts) for name, facts in session.to_confirm().items() if facts]
    for name, facts in described[:MOST_CONFIRMED]:
        text = f"To confirm {plain(name)}: {fit(facts, CONFIRMING_WIDTH, '; ')}"
        lines += textwrap.wrap(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return lines

"""A result in a few lines: the question in the user's own words, the value with its conditions, and the strategy."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from gicsolve._model.descriptions import legend_of
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.instance import Instance, queries_by_test
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.statement import COST_QUANTITIES, IN_A_TABLE, IN_THEORY, Nouns, is_of_table
from gicsolve._model.strategy import Strategy
from gicsolve._text.columns import columns
from gicsolve._text.outline import Outline
from gicsolve._text.terminal import plain, why_stopped
from gicsolve._text.values import fit, show_amount, show_price, show_span, with_decimal
from gicsolve._text.wording import counted

from .chance_summary import chance_facts, curve_lines, error_words, floor_lines, lottery_lines, right_lines
from .fault_summary import group_lines, without_lines
from .summary_sizes import MOST_LINES, WIDTH

Fact: TypeAlias = tuple[str, str]  # a heading, and what stands beside it
_TITLES = {"error": "Least error", "average_cost": "Least average cost", "size": "Least size"}


def summary_lines(result: Result) -> list[str]:
    facts = result_facts(result)
    width = max(len(heading) for heading, _ in facts) + 1
    lines = [f"{heading + ':':<{width}} {value}" for heading, value in facts]
    for section in (
        infinite_lines,
        floor_lines,
        front_lines,
        curve_lines,
        lottery_lines,
        right_lines,
        cost_lines,
        ambiguous_lines,
        group_lines,
        without_lines,
        stats_lines,
    ):
        if section_lines := section(result):
            lines += ["", *section_lines]
    return lines


def result_facts(result: Result) -> list[Fact]:
    """Returns what the summary, the page and a notebook all state about a result of any quantity."""
    title = _TITLES.get(result.quantity, result.quantity.replace("_", " ").capitalize())
    if result.confidence is not None or result.error_cost is not None:
        title = "Least cost" if result.error_cost is None else "Least expected cost"
    facts = [*question_facts(result), (title, show_value(result)), *condition_facts(result)]
    facts += chance_facts(result.error, result.right, at_least=bool(result.minimax))
    if result.pool is not None:
        facts.append(("Worst pool", show_names(result.pool)))
    if result.partial:
        facts.append(("Partial key", _partial_words(result.partial)))
    elif result.strategy:
        facts += _facts_on_strategy(result, result.strategy)
    if result.certificate is not None:
        facts.append(("Certificate", show_names(result.certificate)))
    return facts


def nouns_of(result: Result) -> Nouns:
    return IN_A_TABLE if is_of_table(result.reading) else IN_THEORY


def question_facts(result: Result) -> list[Fact]:
    """Returns the question that was answered, so that a table which was not read as it was meant shows at once."""
    instance, nouns = result._instance, nouns_of(result)
    count = f"{result.concepts:,}"
    names = [name for names in instance.merged_names for name in names]
    if len(names) > result.concepts:
        count += f", after merging those of the {len(names):,} that are identical"
    facts = [(f"{nouns.concept.capitalize()}s", count), ("Names", show_names(names))]
    if result.goal is not None:
        aim = result.conditions(nouns)[0].in_full
        if result.goal.kind == "class" and instance.classes:
            aim += f": {show_names(dict.fromkeys(instance.classes), WIDTH - len(aim))}"
        if result.goal.kind == "outputs" and instance.outputs:
            outputs = dict.fromkeys(name for names in instance.outputs for name in names)
            aim += f": {show_names(outputs, WIDTH - len(aim))}"
        facts.append(("Goal", aim))
    if key := result.partial or result.strategy:
        facts.append(("Asks", _tests_asked(key, instance, nouns)))
    together = [" = ".join(names) for names in result.merged or ()]
    leaves = {frozenset(leaf["concepts"]): leaf["concepts"] for leaf in result.ambiguous or ()}
    together += [" or ".join(names) for names in leaves.values()]
    if together:
        groups = counted(len(together), "group")
        facts.append(("Not told apart", f"{groups}: {show_names(together, WIDTH - len(groups), joint='; ')}"))
    return facts


def condition_facts(result: Result) -> list[Fact]:
    """Returns the conditions under which the value holds, other than the goal."""
    unit = legend_of(result._instance).cost_unit
    conditions = result.conditions(
        nouns_of(result), lambda cost: with_decimal(cost, unit) if unit else show_exact(cost)
    )
    left_out = {"Goal"}
    if result.cap == "best" and result.status == "optimal" and result.strategy is None:
        left_out.add("Cap")  # no strategy finishes, so there is no best cap
    return [(each.heading, plain(each.in_full)) for each in conditions if each.heading not in left_out]


def _tests_asked(strategy: Strategy, whole: Instance, nouns: Nouns) -> str:
    """The tests in the order in which the key comes to them, which puts the first one first."""
    instance = strategy._problem.instance
    queries_of = queries_by_test(instance)
    test_of = {instance.query_names[query]: test for test, queries in queries_of.items() for query in queries}
    asked = dict.fromkeys(test_of[node.query] for node in strategy.nodes if node.query is not None)
    available = whole.shown_query_count() if isinstance(whole, ItemInstance) else f"{len(queries_of):,}"
    count = f"{len(asked):,} of {available} {nouns.query if available == '1' else nouns.queries}"
    return f"{count}: {show_names(asked, WIDTH - len(count))}" if asked else count


def strategy_facts(strategy: Strategy) -> list[Fact]:
    return [*_cost_facts(strategy), *chance_facts(strategy.error, strategy.right)]


def _unit_of(strategy: Strategy) -> str:
    return legend_of(strategy._problem.instance).cost_unit


def _cost_facts(strategy: Strategy) -> list[Fact]:
    unit = _unit_of(strategy)
    if strategy.guesses:
        average = show_price(strategy.average_cost, unit, 4) + ", of the tests"
    else:
        average = f"{with_decimal(strategy.average_cost, unit)} (of this strategy; a lower one may exist)"
    return [("Worst cost", with_decimal(strategy.worst_cost, unit)), ("Average cost", average)]


def _facts_on_strategy(result: Result, strategy: Strategy) -> list[Fact]:
    worst, average = _cost_facts(strategy)
    unit = _unit_of(strategy)
    facts = [worst, average]
    if result.total_cost is not None:
        remark = " (the sum of each cost times its prior)" if result.weighted else ""
        facts = [worst, ("Total cost", with_decimal(result.total_cost, unit) + remark)]
    if strategy.rounds is not None:
        facts.append(("Rounds used", f"{strategy.rounds:,}"))
    if first_batch := strategy.nodes[strategy.root].batch:
        facts.append(("First batch", show_names(first_batch)))
    is_table = is_of_table(result.reading)
    if is_table:
        facts.append(("Steps", f"{len(Outline(strategy).steps):,} in the key"))
    greedy = result.ratio_learner_cost
    if greedy is not None and greedy != INFINITY:
        saving = greedy - strategy.worst_cost
        remark = "no saving"
        if saving > 0:
            remark = f"this strategy saves {show_amount(saving, unit)}, or {float(saving / greedy):.0%}"
        facts.append(("Greedy key" if is_table else "Ratio learner", f"{with_decimal(greedy, unit)} ({remark})"))
    return facts


def _partial_words(key: Strategy) -> str:
    open_ends = [node.concepts for node in key.nodes if node.unfinished]
    costliest = show_amount(key.worst_cost, _unit_of(key))
    sure = len(key.costs.keys() - {name for names in open_ends for name in names})
    return (
        f"{counted(len(Outline(key).steps), 'step')}, costing at most {costliest}; sure to finish "
        f"for {sure:,} of {len(key.costs):,}, and leaves at most {max(map(len, open_ends)):,} together"
    )


def show_value(result: Result) -> str:
    """Returns the value, or the bounds and why they did not meet."""
    unit = legend_of(result._instance).cost_unit if result.quantity in COST_QUANTITIES else ""

    def show(value: Exact) -> str:
        return error_words(result, value) if result.quantity == "error" else with_decimal(value, unit)

    if result.value is not None:
        return f"{show(result.value)} (proved)"
    return f"between {show(result.lower_bound)} and {show(result.upper_bound)} ({why_stopped(result.stopped_by)})"


def show_names(names: Iterable[str], width: int = WIDTH, joint: str = ", ") -> str:
    return fit([plain(name) for name in names] or ["none"], width, joint)


def infinite_lines(result: Result) -> list[str]:
    """Returns why the value is infinite, and what to do about it. There are no lines for any other result."""
    if result.unsplittable is None:
        if result.cap is not None and result.value == INFINITY:
            return [f"No strategy is within the cap. {option('cap', 'best')} finds the lowest that can be met."]
        return []
    if result.inseparable and result.missing_tests and not result.repeat:
        return _too_few_tests_lines(result)
    if result.inseparable:
        return _inseparable_lines(result)
    count, names = f"{len(result.unsplittable):,}", show_names(result.unsplittable)
    if result.goal and result.goal.asks_for_output:
        names += "; no output is acceptable for them all"
    if result.errors:
        return [f"The teacher can keep all these {count} alive: {names}"]
    return [f"No question is sure to split these {count}: {names}"]


def _pair_lines(result: Result, remarks: Iterable[str]) -> list[str]:
    pairs = result.inseparable or ()
    lines = [
        f"  {show_names([one])}  and  {show_names([other])}{remark}"
        for (one, other), remark in zip(pairs, remarks, strict=False)
    ]
    if more := (result.inseparable_count or 0) - len(pairs):
        lines.append(f"  and {more:,} more")
    return lines


def _too_few_tests_lines(result: Result) -> list[str]:
    assert result.errors and result.missing_tests and result.inseparable_count
    needed = 2 * result.errors + 1
    advice = "add such questions"
    if max(result.missing_tests) < needed:  # one question separates each pair, so asking it again would do
        advice += f", or let them be asked again with {option('repeat', True)}"
    return [
        f"{counted(result.inseparable_count, 'pair')} that fewer than {needed} questions are sure to separate:",
        *_pair_lines(result, (f": {missing} more needed" for missing in result.missing_tests)),
        *_advice_lines(result, advice),
    ]


def _inseparable_lines(result: Result) -> list[str]:
    assert result.inseparable and result.inseparable_count
    advice = "add a question that separates them"
    if not (result.goal and (result.goal.kind == "partial" or result.goal.asks_for_output)):
        advice += f", or let them stay together with {option('allow_ambiguous', True)}"
    return [
        f"{counted(result.inseparable_count, 'inseparable pair')}, which no question is sure to tell apart:",
        *_pair_lines(result, [""] * len(result.inseparable)),
        *_advice_lines(result, advice),
    ]


def _advice_lines(result: Result, advice: str) -> list[str]:
    lines = [f"For a finite cost, {advice}."]
    if result._instance.chances:
        lines.append(f"The answers have chances, so {option('confidence')} finds a key that is right often enough.")
    if not result.partial:
        lines.append(f"{option('partial', True)} gives a key that separates all that can be separated.")
    return lines


def cost_lines(result: Result) -> list[str]:
    """Returns the candidates by what they cost, the costliest first."""
    if result.strategy is None or result.partial or result.allows_error:
        return []
    names_at: dict[Fraction, list[str]] = {}
    for name, cost in result.strategy.costs.items():
        names_at.setdefault(cost, []).append(name)
    costs = sorted(names_at, reverse=True)
    unit = _unit_of(result.strategy)
    digits = max(len(show_amount(cost, unit)) for cost in costs[:MOST_LINES])
    lines = [f"  {show_amount(cost, unit):>{digits}}  {show_names(names_at[cost])}" for cost in costs[:MOST_LINES]]
    if rest := sum(len(names_at[cost]) for cost in costs[MOST_LINES:]):
        cheapest = show_amount(costs[-1], unit)
        lines.append(f"  and {rest:,} cheaper, down to {cheapest}; {option('format', 'csv')} lists them all")
    return [f"Cost per {nouns_of(result).concept}:", *lines]


def ambiguous_lines(result: Result) -> list[str]:
    """Returns the candidates that stay together, with the step and the answer that lead to their leaf."""
    if not result.ambiguous or result.strategy is None or result.partial:
        return []
    outline = Outline(result.strategy)
    ambiguous = {outline.used[group["leaf"]] for group in result.ambiguous}
    leaves = [leaf for leaf in outline.ends if leaf in ambiguous]
    count = len(leaves)
    lines = [f"Candidates that stay together, at {count:,} {'leaf' if count == 1 else 'leaves'}:"]
    for leaf in leaves[:MOST_LINES]:
        where = "from the start"
        if outline.parents.get(leaf):
            parent = outline.parents[leaf][0]
            lead = next(lead for lead in outline.leads[parent] if lead.node == leaf)
            where = f"step {outline.steps[parent]}, answer {lead.text(WIDTH // 3)}"
        lines.append(f"  {where}: {show_names(outline.nodes[leaf].concepts)}")
    if count > MOST_LINES:
        lines.append(f"  and {count - MOST_LINES:,} more; {option('format', 'key')} shows them all")
    return lines


def front_lines(result: Result) -> list[str]:
    if not result.front or result.quantity == "error":
        return []
    unit = legend_of(result._instance).cost_unit
    if "rounds" in result.front[0]:
        costs = [(row["rounds"], show_span(row["lower_bound"], row["upper_bound"], unit)) for row in result.front]
        return ["The cost for each number of rounds:", *columns([("Rounds", "Cost"), *costs], right=[0], indent="  ")]
    rows = [("Worst cost", "Average cost")]
    rows += [(show_amount(each["worst_cost"], unit), with_decimal(each["average_cost"], unit)) for each in result.front]
    heading = "The front:" if result.status == "optimal" else "The front, as far as it was found:"
    return [heading, *columns(rows, right=[0], indent="  ")]


def stats_lines(result: Result) -> list[str]:
    if result.stats is None:
        return []
    rows = [("Technique", "Ticks", "Prunes")]
    rows += [(name, f"{counts['ticks']:,}", f"{counts['prunes']:,}") for name, counts in result.stats.items()]
    table = [f"{name:<14}{ticks:>18}{prunes:>16}" for name, ticks, prunes in rows]
    return [*table, f"{result.nodes:,} nodes. A tick is about a nanosecond of work."]

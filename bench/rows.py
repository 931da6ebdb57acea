"""How the benchmarks compare results, and print them as Markdown tables."""

import sys
from math import inf


def check_agreement(*results):
    if max(result.lower_bound for result in results) > min(result.upper_bound for result in results):
        sys.exit(f"the results contradict each other: {results}")


def bounds(result, scale=1):
    low, high = result.lower_bound * scale, result.upper_bound * scale
    return str(low) if low == high else f"{low} to {high}"


def rounded(number):
    return f"{float(f'{number:.2g}'):,g}"


def show_time(seconds, result=None):
    return "open" if seconds == inf or (result and result.status != "optimal") else f"{rounded(seconds)} s"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))

"""The kernel as Python sees it. Sets and states are bytes from `as_words`, and efforts are ticks of about 1 ns."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from .._model.strategy import Plan
from . import NativeGame, NativeGoal, NativePrices, NativeTest, Scope, Settings

TECHNIQUES: list[str]  # all but the first can be switched off
VECTORS: str  # the widest instructions that the inner loops can use on this processor: "avx512", "avx2" or "none"
HAS_ASSERTIONS: bool  # whether this build checks its invariants

# Is called often with both bounds, of which the upper is -1 if there is none. It returns whether to go on.
_Progress: TypeAlias = Callable[[int, int], bool]
# Is called now and then, and may raise to stop the work.
_Poll: TypeAlias = Callable[[], None]
# Is called now and then, and returns whether to go on.
_GoesOn: TypeAlias = Callable[[], bool]

class Search:
    """One problem in integers, with all that has been found out about it.

    Each of `arrays` holds a query's answer for each concept, or a matrix by answer and concept if its answers overlap.
    `first_query` must be asked before any other, or is -1. A search that was stopped may be called again, to go on.
    """

    lower_bound: int  # on the worst case
    sum_lower_bound: int  # on the total or the size
    worst_cost: int  # of the best plan, or -1 if there is none
    step_count: int  # of that plan
    greedy_cost: int  # the worst case of the ratio learner, or -1
    greedy_is_exact: bool  # False if the time limit has made it finish in haste
    unsplittable: list[int]  # an unfinished set that no query splits, if one was found
    nodes: int
    out_of_memory: bool
    is_stopping: bool  # whether its time is up, or it has been told to stop
    stats: dict[str, tuple[int, int]]  # each technique's ticks of work, and what it has pruned

    def __init__(
        self,
        goal: NativeGoal,
        base_costs: Sequence[int],
        answer_counts: Sequence[int],
        arrays: Sequence[NDArray[Any]],
        prices: NativePrices,
        start: bytes,
        first_query: int,
        settings: Settings,
        poll: _Poll,
        /,
    ) -> None: ...
    def start(self, seconds: float, progress: _Progress, /) -> None:
        """Make the first plan, with the ratio learner."""

    def minimise(self, seconds: float, nodes: int, progress: _Progress, /) -> None:
        """Search until the bounds on the worst case meet. A node limit of -1 is none."""

    def finishes(self, state: bytes, budget: int, effort: int, /) -> bool | None:
        """Return whether the state can be finished within the budget, or None if the effort or a limit stops it."""

    def aim(self, by_size: bool, weights: bytes, cap: int, /) -> None:
        """Say what `minimise_sum` and `polish` minimise: the size, or else the weighted total of the concepts' costs.

        A weight takes two words, and none are given if all are 1. `cap` limits the worst case, or is -1.
        """

    def minimise_sum(self, seconds: float, nodes: int, progress: _Progress, /) -> None:
        """Search until the bounds on that sum meet. If no strategy is within the cap, `lower_bound` ends above it."""

    def polish(self, seconds: float, progress: _Progress, /) -> None:
        """Lower the plan's sum for a short while, without proving anything."""

    def save(self, news_only: bool, write: Callable[[bytes], object], /) -> None:
        """Hand over the memo's records, or those stored since the last call, in pieces. The search may be running."""

    def load(self, records: bytes, /) -> None:
        """Merge a piece that a search of the same problem has saved."""

    def lacking(self, records: bytes, /) -> bytes:
        """Return those records of a piece that know more than `save` would hand over. The search may be running."""

    def delegate(self, to: Callable[[int, int, float], bool] | None, /) -> None:
        """Send long tasks to `to(beam, limit, seconds)`, until it is set to None.

        That must have other machines call `works_out`, `load` what they learn, and return whether the task has ended.
        """

    def works_out(self, beam: int, limit: int, machine: int, machine_count: int, progress: _Progress, /) -> bool:
        """Work on such a task, starting with this machine's share of it, and return whether it has ended."""

    def count_spare(self, concepts: bytes, spare: NDArray[Any], /) -> None:
        """Write, by query and answer, how many of the concepts it leaves beyond those that may survive."""

    def orbits(self, colours: Sequence[int], effort: int, /) -> list[int]:
        """Return for each query the one that stands for its orbit, under symmetries that keep each concept's colour."""

    def symmetries(self, colours: Sequence[int], effort: int, /) -> list[tuple[list[int], list[int]]]:
        """Return random generators of those symmetries, each as the images of the concepts and of the queries.

        A query that splits nothing, or whose image is cheaper, has the image -1.
        """

    def plan(self, poll: _Poll, /) -> Plan | None:
        """Return the best plan so far."""

    def write_proof(self, write: Callable[[bytes], object], /) -> int:
        """Write the steps that prove the lower bound, and return the last one's number, or 0 if there are none."""

class ChanceSearch:
    """A game of chance, with what has been found out about it under the latest weights.

    Losses are floats, in units of an error's price. A budget of -1 is none. A call that runs out of its effort, seconds
    or nodes, or for which `goes_on` says no, returns None; what it has found stays in the memo.
    """

    nodes: int
    work: int  # in ticks
    out_of_memory: bool
    has_underflowed: bool  # whether the last call has stopped at a weight that is too small for a float

    def __init__(self, game: NativeGame, tests: Iterable[NativeTest], settings: Settings, /) -> None: ...
    def weigh(self, shares: Sequence[float], weights: Sequence[bytes], /) -> None:
        """Set the worlds' weights: as shares that add up to 1, and exactly, in any unit."""

    def most_tests(self, budget: int, /) -> int:
        """Return how many tests a path within the budget can have at most."""

    def tolerance(self, tests: int, /) -> float:
        """Return by how much a loss may be wrong, if no path so far has had more tests than this."""

    def bounds(
        self, budget: int, limit: float, scope: Scope, effort: int, seconds: float, nodes: int, goes_on: _GoesOn, /
    ) -> tuple[float, float] | None:
        """Return bounds on the least loss that meet, or of which the lower has reached the limit."""

    def plan(
        self, budget: int, exactly: bool, scope: Scope, effort: int, seconds: float, nodes: int, goes_on: _GoesOn, /
    ) -> tuple[Plan, float] | None:
        """Return the best plan and its loss. It has no branch for an answer that only worlds of weight 0 give."""

class RoundsSearch:
    """The search in rounds, for a problem as `Search` takes it. Its only prices are base costs and set-ups."""

    lower_bound: int
    worst_cost: int  # of the best protocol, or -1 if there is none
    unsplittable: list[int]  # an unfinished set that no query splits, if one was found
    nodes: int
    out_of_memory: bool

    def __init__(
        self,
        goal: NativeGoal,
        base_costs: Sequence[int],
        answer_counts: Sequence[int],
        arrays: Sequence[NDArray[Any]],
        prices: NativePrices,
        round_cost: int,
        settings: Settings,
        poll: _Poll,
        /,
    ) -> None: ...
    def minimise(self, rounds: int, least: int, most: int, seconds: float, nodes: int, progress: _Progress, /) -> None:
        """Search until the bounds meet. The cost is known to be from `least` to `most`. Any limit of -1 is none.

        A later call may allow more rounds, but not fewer.
        """

    def stages(self) -> list[tuple[list[int], list[tuple[list[int], int]]]]:
        """Return the best protocol. Each stage has a batch, and each unfinished cell with the stage that follows."""

    def write_proof(self, write: Callable[[bytes], object], /) -> int:
        """Write the steps behind a lower bound above `least`, and return the last one's number; or else 0."""

class Cover:
    """The certificate search, on priced sets of concepts. `setups` lists those that each set needs, or is empty."""

    refutation: bytes  # if recording: the proof that the last call of `within` had nothing to find

    def __init__(
        self,
        goal: NativeGoal,
        costs: Sequence[int],
        setups: Sequence[Sequence[int]],
        setup_costs: Sequence[int],
        settings: Settings,
        /,
    ) -> None: ...
    def put(self, index: int, keep: bytes, cost: int, /) -> None:
        """Replace one of the sets, and its cost."""

    def within(self, alive: bytes, limit: int, offered: Sequence[int], poll: _Poll, /) -> list[int] | None:
        """Return some of the offered sets that cost at most `limit`, and leave a finished part of `alive`.

        Raises MemoryError if the proof that there are none does not fit.
        """

def irredundant(alive: bytes, keeps: list[bytes], size: int, poll: _Poll, /) -> list[int] | None:
    """Return `size` of the sets, each of which is alone among them in removing some member of `alive`."""

def shattered(alive: bytes, keeps: list[bytes], size: int, poll: _Poll, /) -> list[int] | None:
    """Return `size` of the sets such that every pattern of being in them or not occurs in `alive`."""

class ItemSearch:
    """A game on items, whose concepts start with these lives. It minimises the worst case, or else the total cost.

    `game` has the fields of `items/game.hpp`. A search that was stopped may be called again, to go on.
    """

    lower_bound: int
    upper_bound: int  # where repeats are allowed; or -1
    unsplittable: list[int]  # an unfinished set that no query splits, if one was found
    nodes: int
    out_of_memory: bool
    stats: dict[str, tuple[int, int]]

    def __init__(self, game: tuple[Any, ...], lives: Sequence[int], by_total: bool, settings: Settings, /) -> None: ...
    def start(self, seconds: float, nodes: int, progress: _Progress, /) -> None:
        """Count for a lower bound, and make the most even move everywhere."""

    def minimise(self, seconds: float, nodes: int, progress: _Progress, /) -> None:
        """Search until the bounds meet. A node limit of -1 is none."""

    def plan(
        self, closed: Sequence[Sequence[int]], seconds: float, progress: _Progress, poll: _Poll, /
    ) -> tuple[Plan, list[bytes]] | None:
        """Return the best plan that is known, and its queries; or None. A query is the number of each item's role."""

    def write_proof(self, write: Callable[[bytes], object], /) -> int:
        """Hand over the steps behind the lower bound, and return the last one's number, or 0."""

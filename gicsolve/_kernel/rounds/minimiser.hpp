// The least cost within a number of rounds. One round gives the cheapest fixed set.
//
// Greedy protocols come first. Then the methods take turns of growing length: a search at a budget just above the lower
// bound, a search just below the upper bound, and for one round a local search. Each goes on where it left off.
#pragma once
#include "attempt.hpp"
#include "upper_bounds.hpp"

namespace gicsolve::rounds {
class RoundsMinimiser {
 public:
  std::atomic<Cost> lower_bound{0};
  std::atomic<Cost> upper_bound{UNLIMITED};
  ProtocolPtr best;               // null until one is found
  RefutationPtr refutation;       // that of the lower bound, unless the caller has given that
  std::vector<int> unsplittable;  // an unfinished set that no query splits, if there is one

  // The table has no prices by answer or by target, and no errors.
  RoundsMinimiser(Team& team, const Table& whole, Cost round_cost, bool recording);

  // Searches until the bounds meet, or a limit is met. The caller knows that the cost is from `least` to `most`. A
  // later call may have more rounds, and then starts from the same protocol and memo. If queries can be free, `least`
  // must count the cost of one round.
  void minimise(int rounds, Cost least, Cost most);

 private:
  Team& team;
  const Table& whole;
  Shared shared;
  Words unpaid;  // every set-up

  // The whole problem without the queries that are like others, as each thread sees it.
  std::optional<SetTable> root;
  std::deque<Subproblem> views;
  std::optional<QueryGroup::Ptr> group;  // found on first use
  std::optional<Cores> close_pairs;      // likewise
  std::deque<SwapSearch> swaps;          // likewise, one for each thread

  bool are_apart() const { return lower_bound < upper_bound; }
  void offer(const ProtocolPtr& protocol);
  bool prepare();
  void start_greedily(int rounds);
  void take_turns(int rounds);
  const Cores& pairs();
  std::unique_ptr<Attempt> start_attempt(int rounds, Cost budget);
  bool advance(Attempt& attempt, Work effort);
  void swap_queries(Work effort);
  void on_all_threads(Work effort, const std::function<void(int)>& task);
};
}  // namespace gicsolve::rounds

// Nested rollouts, which find a good strategy where the exact search is too slow, or has only a relaxation to go by.
// They give upper bounds only, so nothing here can make a value wrong.
//
// A rollout of level 0 is the greedy strategy. One of level L tries the best few moves of a state, each followed by
// rollouts of level L - 1. It keeps the move whose tree is best, and goes on in the same way in that move's parts. The
// trees are judged by what they truly cost: their size, or the total with each concept charged for its costliest path.
#pragma once
#include <unordered_map>

#include "../core/solver.hpp"
#include "cap.hpp"

namespace gicsolve {
// It works on one thread. Its trees can be very deep, so it must also be destroyed on a thread with a deep stack.
class Rollouts {
 public:
  // `weights` has one for each concept. The solver's start must be able to finish within the cap.
  Rollouts(Solver& solver, DepthStatistics& worst_case_statistics, bool by_size, std::vector<Wide> weights, Cost cap);

  // Makes ever stronger rollouts, until one meets the lower bound or it `is_exhausted`. If it throws Stopped, it keeps
  // what it has done.
  void run(Wide lower_bound);

  // Whether it has no stronger rollout to make, or no memory for one.
  bool is_exhausted() const { return strength.level > tuning::ROLLOUT_MAX_LEVEL || is_out_of_memory; }

  // The best plan so far, if its size or total is below the limit.
  std::optional<Plan> plan_below(Wide limit) const;

 private:
  class Grower;
  struct Subtree;
  using Tree = std::shared_ptr<const Subtree>;

  struct Strength {
    int level;
    int width;  // the moves that it tries in a state
    auto operator<=>(const Strength&) const = default;
    Strength weaker() const { return level > 1 ? Strength{level - 1, width} : Strength{0, 1}; }
  };
  struct Known {
    Tree best;
    Strength done;  // the strongest rollout that has ended
  };

  Subproblem& root;
  DepthStatistics& worst_case_statistics;
  const bool by_size;
  const std::vector<Wide> weights;
  const std::vector<double> rough_weights;  // for the greedy choice, in which no concept weighs nothing
  const Words& start;
  const int first_query;  // the caller's number of a query that must be asked first, or -1
  const Cost cap;

  std::int64_t bytes = 0;  // of all subtrees that exist
  bool is_out_of_memory = false;
  Strength strength{0, 1};                           // of the next rollout
  std::unordered_map<Words, Known, WordsHash> memo;  // by the state and the cap
  Tree best;                                         // for the start

  void adapt_while_it_pays(Grower& grower, Tree& tree) const;
  void make_room();
  static int copy_steps(const Subtree& tree, Plan& plan, std::unordered_map<const Subtree*, int>& copies);
};
}  // namespace gicsolve

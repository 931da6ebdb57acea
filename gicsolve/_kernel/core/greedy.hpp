// The first strategy: that of the ratio learner, who asks the query whose worst answer makes most progress for its
// price (Hanneke, "The Cost Complexity of Interactive Learning", Lemma 2.2). It visits every state that a teacher can
// lead it to, so whenever the cost is infinite it finds an unfinished set that no query splits.
#pragma once
#include <optional>

#include "plan.hpp"

namespace gicsolve {
class RatioLearner {
 public:
  std::vector<int> unsplittable;  // an unfinished set that no query splits, if one was found
  bool exact = true;              // false if time ran out, and the plan was finished in haste or given up

  // Any strategy is better than none, so it goes on for a moment past the time limit.
  std::optional<Plan> run(Subproblem& root, const Word* state, int first_query);

 private:
  std::vector<Move> moves;
  std::vector<int> tally;
  std::vector<int> sizes;
  Words part;
  std::optional<Run::Clock::time_point> late_since;  // when it first saw that time was up

  int choose(Subproblem& here, const Word* state);
  void list_moves(Subproblem& here, const Word* state, int size, bool in_haste);
  int best_at_base_costs(Subproblem& here, const Word* set, int size, bool in_haste);
  int best_at_true_prices(Subproblem& here, const Word* state, int size);
  Wide potential(const Subproblem& here, const Word* state);
  std::int64_t most_pairs_left(Subproblem& here, const Word* set, int size, int query);
  bool must_hurry(const Run& run);
};
}  // namespace gicsolve

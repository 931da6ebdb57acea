// The two ways to read a strategy off the search: as floating point has it, or exactly.
//
// Either walks down from the root, and asks the search about each state. That is mostly a look at the memo.
#pragma once
#include "search.hpp"

namespace gicsolve::chance {
// A test with the step that follows each answer, or a leaf. An answer that no world of the state gives has none.
struct Step {
  int test = Bounds::STOP;
  std::vector<std::pair<int, int>> next;  // each answer, with the place of its step
};

// Each step stands after all those that follow it, so the root is the last.
struct Plan {
  std::vector<Step> steps;
  double loss = 0;  // to within the tolerance
};

// Returns the best strategy in the search's scope.
Plan read_plan(Search& search, State root);

// Returns a strategy whose loss is exactly the least. `weights` are the root's, in any unit.
//
// Floating point rules out every move that is worse than the best by more than the tolerance. The others are followed
// in whole numbers of any length, and compared in those.
Plan read_exact_plan(Search& search, State root, const std::vector<Natural>& weights);
}  // namespace gicsolve::chance

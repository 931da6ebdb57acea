// A *plan* is a strategy in the caller's numbers. It lives outside the memo, so neither eviction nor a limit can lose
// it.
#pragma once
#include <map>

#include "parts.hpp"

namespace gicsolve {
// Where answers overlap or may be wrong, several branches can lead to one step.
struct Plan {
  struct Branch {
    int answer;
    int step;  // an earlier one in `steps`
    Cost price;
  };
  struct Step {
    int query;  // -1 at a leaf
    Cost worst_cost;
    std::vector<Branch> branches;
    std::vector<std::pair<int, Cost>> concepts;  // at a leaf, each with its extra by target
  };
  static constexpr Cost MAX_SIZE = UNLIMITED / 8;  // where counting stops, as shared steps can make a tree huge
  std::vector<Step> steps;                         // the root comes last

  Cost worst_cost() const { return steps.back().worst_cost; }

  // Adds a branch to a step that is not yet in the plan.
  void add_branch(Step& step, int answer, Cost price, int next) const {
    assert(next >= 0 && next < int(steps.size()));
    step.branches.push_back({answer, next, price});
    step.worst_cost = std::max(step.worst_cost, price + steps[next].worst_cost);
  }

  // What each of the `size` concepts pays against the least helpful teacher.
  std::vector<Cost> charges(int size) const;

  // The number of questions when it is written as a tree, in which answers that lead to one step share a branch.
  Cost size() const;
};

// The step for a finished state.
Plan::Step leaf_of(const Subproblem& here, const Word* state);

// Gives the caller's number of a query that splits an unfinished state, and starts a way to finish it within the
// budget.
using Policy = std::function<int(const Word* state, Cost budget)>;

// Makes a plan by following a policy down every branch, and tells the memo what each step costs. It throws Stopped if
// the plan outgrows the memory limit: overlapping answers can make every plan exponentially large.
class PlanBuilder {
 public:
  // `policy_on` makes the policy for each subproblem. If the plan `shares_subtrees`, a part that lies inside another
  // uses that one's subtree, which gives fewer questions.
  explicit PlanBuilder(std::function<Policy(Subproblem&)> policy_on, bool shares_subtrees = false)
      : policy_on(std::move(policy_on)), shares_subtrees(shares_subtrees) {}

  // `first_query` is the caller's number of a query that must be asked first, or -1. A builder serves once.
  Plan build(Subproblem& root, const Word* state, int first_query, Cost budget);

 private:
  struct Built {
    int step;
    Cost budget;
  };
  const std::function<Policy(Subproblem&)> policy_on;
  const bool shares_subtrees;
  Plan plan;
  bool states_recur = false;          // see `Table::states_recur`
  std::multimap<Words, Built> built;  // if so, the steps by their states' keys
  std::int64_t free_bytes = 0;
  Key key;

  int follow(Subproblem& here, const Policy& policy, const Word* state, Cost budget);
  int find_built(const Subproblem& here, const Word* state, Cost budget);
  void remember_last_step(const Subproblem& here, const Word* state, int size, Cost budget);
  Plan::Step ask(Subproblem& here, const Policy& policy, const Word* state, Cost budget, int origin);
};
}  // namespace gicsolve

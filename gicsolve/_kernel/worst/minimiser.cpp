#include "minimiser.hpp"

#include <stdexcept>

#include "../core/budgets.hpp"

namespace gicsolve {
WorstCaseMinimiser::WorstCaseMinimiser(Solver& solver)
    : group(solver.table, solver.run, /*colour=*/[](int) { return 0; }),
      statistics(solver.roots.size(), {group}),
      solver(solver) {
  for (std::size_t i = 0; i < statistics.size(); i++) {
    searches.emplace_back(solver.roots[i], statistics[i]);
  }
}

void WorstCaseMinimiser::minimise() {
  ceiling = solver.plan ? solver.upper_bound.load() : solver.prices.ceiling;
  BudgetSchedule schedule(solver.run, solver.lower_bound, ceiling, [&](Cost budget, Work effort) {
    const std::optional<Decision> decision = decide(budget, effort);
    accept(decision);
    if (!decision) {
      return BudgetSchedule::Outcome::open;
    }
    return decision->solved ? BudgetSchedule::Outcome::solved : BudgetSchedule::Outcome::refuted;
  });
  expect_budgets(ceiling);
  bound_by_counting();
  if (solver.resumed) {
    // A loaded memo replies at once with the bounds that the earlier run had reached.
    if (schedule.has_gap()) {
      accept(decide(solver.lower_bound, tuning::WORST_RESUME_EFFORT));
    }
    if (schedule.has_gap()) {
      accept(decide(ceiling - 1, tuning::WORST_RESUME_EFFORT));
    }
  }
  schedule.close_gap(solver.greedy_work);
}

void WorstCaseMinimiser::bound_by_counting() {
  solver.for_each_start([&](const Word* state, Cost paid) {
    const Decision counted = searches[0].bound_by_counting(state);
    if (paid + counted.bound > solver.lower_bound) {
      solver.lower_bound = paid + counted.bound;
      solver.proof = counted.proof;
    }
    return true;
  });
}

// Moves a bound by a decision, if there is one. Returns whether that has given a new plan.
bool WorstCaseMinimiser::accept(const std::optional<Decision>& decision) {
  if (!decision) {
    return false;
  }
  if (!decision->solved) {
    assert(decision->bound <= solver.upper_bound);
    solver.lower_bound = decision->bound;
    solver.proof = decision->proof;
    return false;
  }
  if (!read_plan(decision->bound)) {
    return false;
  }
  ceiling = solver.upper_bound;
  return true;
}

bool WorstCaseMinimiser::meet(Cost cap) {
  if (solver.plan && solver.plan->worst_cost() <= cap) {
    return true;
  }
  if (solver.lower_bound > cap) {
    return false;
  }
  const Cost budget = std::min(cap, solver.prices.ceiling);
  expect_budgets(budget);
  return accept(decide(budget, FULL_EFFORT));
}

std::optional<Decision> WorstCaseMinimiser::decide(Cost budget, Work effort) {
  std::vector<Decision> decisions(searches.size());
  const auto search = [&](int thread) {
    Words core(solver.table.words);
    Cost worst_cost = 0;
    solver.for_each_start([&](const Word* state, Cost paid) {
      statistics[thread].start_size = size_of(state, solver.table.words);
      Decision decision = searches[thread].decide(state, budget - paid, core.data());
      worst_cost = std::max(worst_cost, paid + decision.bound);
      decision.bound = worst_cost;
      decisions[thread] = decision;
      return decision.solved;
    });
  };
  const int winner = solver.race({Task::WORST_CASE, budget}, effort, search);
  if (winner < 0) {
    return std::nullopt;
  }
  return decisions[winner];
}

std::optional<bool> WorstCaseMinimiser::finishes(const Word* state, Cost budget, Work effort) {
  Words core(solver.table.words);
  std::optional<bool> solved;
  // No query is wanted, so it starts below depth 0, where an image may give the reply.
  solver.team.alone(effort, [&] { solved = searches[0].decide(state, budget, core.data(), /*depth=*/1).solved; });
  return solved;
}

void WorstCaseMinimiser::expect_budgets(Cost most) {
  for (DepthStatistics& of_thread : statistics) {
    of_thread.expect_budgets(most);
  }
}

// Reads the plan for a solved budget out of the memo, and searches again for what that does not hold. Returns false if
// a limit is met first; the old plan then stays.
bool WorstCaseMinimiser::read_plan(Cost budget) {
  const auto policy_on = [&](Subproblem& here) -> Policy {
    auto search = std::make_shared<WorstCase>(here, statistics[0]);
    return [this, search, core = Words(here.table.words)](const Word* state, Cost left) mutable {
      if (solver.run.out_of_time()) {
        throw Stopped{};
      }
      const Decision decision = search->decide(state, left, core.data());
      if (!decision.solved) {
        throw std::logic_error("the search has contradicted itself");
      }
      return decision.query;
    };
  };
  try {
    solver.plan = PlanBuilder(policy_on).build(solver.roots[0], solver.start.data(), solver.first_query, budget);
  } catch (Stopped) {
    solver.run.stop = true;
    return false;
  }
  solver.upper_bound = solver.plan->worst_cost();
  assert(solver.lower_bound <= solver.upper_bound && solver.upper_bound <= budget);
  return true;
}
}  // namespace gicsolve

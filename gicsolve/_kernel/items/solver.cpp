#include "solver.hpp"

#include <stdexcept>

#include "../core/budgets.hpp"
#include "average.hpp"

namespace gicsolve::items {
Solver::Solver(Game given, State start, bool by_total, const Settings& settings)
    : team(settings), game(std::move(given)), start(std::move(start)), by_total(by_total) {
  assert(game.item_count < 1 << Game::ITEM_BITS && game.role_count() < Move::SPARE);
  assert(!by_total || game.errors == 0);
  for (Worker& worker : team.workers) {
    nodes.emplace_back(game, index, worker);
  }
}

void Solver::start_greedily() {
  WorstCase search(nodes[0]);
  if (!by_total) {
    lower_bound = nodes[0].counting.least_cost(start);
    if (run.proof && lower_bound > 0) {
      proof = run.proof->count(search.claim(start, lower_bound));
    }
  } else if (game.answer_count >= 2) {
    lower_bound = Average(nodes[0]).bound_by_counting(start);
  }
  try {
    team.alone(FULL_EFFORT, [&] { ceiling = search.decide(start, UNLIMITED).bound; });
  } catch (const Unsplittable& found) {
    unsplittable = search.claim(found.state, 0).concepts;
  }
  if (!by_total) {
    upper_bound = ceiling;
  }
}

void Solver::minimise() {
  if (ceiling == UNLIMITED) {
    return;
  }
  if (by_total) {
    minimise_total();
  } else {
    minimise_worst_case();
  }
}

void Solver::minimise_worst_case() {
  using Outcome = BudgetSchedule::Outcome;
  const auto attempt = [&](Cost budget, Work effort) {
    std::vector<Decision> decisions(nodes.size());
    const int winner = team.race(effort, [&](int i) { decisions[i] = WorstCase(nodes[i]).decide(start, budget); });
    if (winner < 0) {
      return Outcome::open;
    }
    const Decision& decision = decisions[winner];
    if (decision.is_solved()) {
      ceiling = decision.bound;
      upper_bound = ceiling;
      return Outcome::solved;
    }
    assert(decision.bound <= ceiling);
    lower_bound = decision.bound;
    proof = decision.proof;
    return Outcome::refuted;
  };
  BudgetSchedule(run, lower_bound, ceiling, attempt).close_gap();
}

void Solver::minimise_total() {
  Average search(nodes[0]);
  search.on_better = [&](Cost total) { upper_bound = std::min(upper_bound.load(), total); };
  team.alone(FULL_EFFORT, [&] {
    upper_bound = search.least_total(start);
    lower_bound = upper_bound.load();
  });
}

// The memo has the moves, and what it has evicted is searched again. A total that has no bound yet gets the greedy
// plan.
std::optional<ItemPlan> Solver::read_plan(std::vector<Query> closed) {
  if (ceiling == UNLIMITED) {
    return std::nullopt;
  }
  const bool follows_totals = by_total && upper_bound < UNLIMITED;
  const auto policy = [&](const State& state, Cost budget) {
    if (follows_totals) {
      Average(nodes[0]).recall_move(state);
    } else if (!WorstCase(nodes[0]).decide(state, budget).is_solved()) {
      throw std::logic_error("the search has contradicted itself");
    }
  };
  std::optional<ItemPlan> plan;
  PlanReader reader(nodes[0], policy, std::move(closed));
  team.alone(FULL_EFFORT, [&] { plan = reader.read(start, by_total ? UNLIMITED : ceiling); });
  return plan;
}
}  // namespace gicsolve::items

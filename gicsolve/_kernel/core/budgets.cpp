#include "budgets.hpp"

namespace gicsolve {
// Budgets near the optimum are the costly ones to decide. So each try gets a limited effort, which grows from round to
// round, and both bounds improve early. The memo keeps what an abandoned try has learned.
void BudgetSchedule::close_gap(Work plan_work) {
  Work effort = tuning::WORST_FIRST_EFFORT;
  while (has_gap()) {
    // Closing a small gap from above may take a plan for each budget in it.
    run_round(effort, /*are_plans_cheap=*/plan_work < effort / tuning::WORST_FINE_GAP);
    effort = std::min(effort * tuning::WORST_EFFORT_GROWTH, MAX_EFFORT);
  }
}

// Narrows the gap, with the same effort for each budget. Once some are too hard for that, it goes on below them and
// above them in turn, where the budgets are easier.
void BudgetSchedule::run_round(Work effort, bool are_plans_cheap) {
  Cost lowest_hard = UNLIMITED;
  Cost highest_hard = -1;
  int failures = 0;
  while (failures < tuning::WORST_FAILURES_PER_ROUND && has_gap()) {
    Cost low = lower_bound;
    Cost high = ceiling - 1;
    if (failures > 0) {
      const bool has_room_below = low < lowest_hard;
      const bool has_room_above = high > highest_hard;
      if (!has_room_below && !has_room_above) {
        return;
      }
      if (has_room_below && (failures % 2 == 1 || !has_room_above)) {
        high = std::min(high, lowest_hard - 1);
      } else {
        low = std::max(low, highest_hard + 1);
      }
    }
    const Cost budget = choose_budget(low, high, are_plans_cheap && failures == 0);
    const bool is_only_budget = lower_bound + 1 == ceiling;
    const Outcome outcome = attempt(budget, is_only_budget ? FULL_EFFORT : effort);
    has_just_refuted = outcome == Outcome::refuted;
    if (outcome == Outcome::open) {
      failures++;
      lowest_hard = std::min(lowest_hard, budget);
      highest_hard = std::max(highest_hard, budget);
    }
  }
}

// Only one refutation is needed, that of the budget just below the optimum, and a budget with slack is quickly solved.
// So a small gap is closed from above, unless building a plan for each budget would be costly. A large gap is halved.
// That would creep up on the optimum by many costly refutations, so after each one it tries to prove the best plan
// optimal outright.
Cost BudgetSchedule::choose_budget(Cost low, Cost high, bool are_plans_cheap) const {
  assert(low <= high);
  const bool is_large = high - low > tuning::WORST_FINE_GAP;
  if (high == ceiling - 1 && (is_large ? has_just_refuted : are_plans_cheap)) {
    return high;
  }
  return low + (high - low) / 2;
}
}  // namespace gicsolve

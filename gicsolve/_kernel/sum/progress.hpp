// What every minimiser of a sum has: the two bounds, and the ways in which a better plan reaches the solver.
#pragma once
#include "minimiser.hpp"
#include "objective.hpp"
#include "rollouts.hpp"

namespace gicsolve {
template <class Total>
class SumProgress : public AnySumMinimiser {
 protected:
  static constexpr Total NEVER = Objective<Total>::NEVER;
  static constexpr int NO_BEAM = 0;  // as a beam's width: the exact search

  Solver& solver;
  WorstCaseMinimiser& worst;
  const Objective<Total> objective;
  const Cost cap;
  Total lower_bound = 0;
  Total upper_bound = NEVER;  // the sum of the solver's plan

  SumProgress(Solver& solver, WorstCaseMinimiser& worst, Objective<Total> given, Cost cap)
      : solver(solver), worst(worst), objective(std::move(given)), cap(cap) {
    if (solver.plan && solver.plan->worst_cost() <= cap) {
      upper_bound = value_of(*solver.plan);
    }
  }

  bool is_open() const { return lower_bound < upper_bound && !solver.run.stop; }
  Work work() const { return solver.team.workers[0].work; }

  static Work next_round_effort(Work effort) { return std::min(tuning::SUM_EFFORT_GROWTH * effort, MAX_EFFORT); }

  void report() {
    assert(lower_bound <= upper_bound);
    solver.sum_bounds.set(lower_bound, upper_bound < NEVER ? upper_bound : -1);
  }

  // Keeps a plan if it is the best so far.
  void offer(Plan plan) {
    assert(plan.worst_cost() <= cap);
    const Total value = value_of(plan);
    if (value < upper_bound) {
      upper_bound = value;
      solver.plan = std::move(plan);
      report();
    }
  }

  // Offers the plan that follows a policy, if that can be built within the effort and the memory.
  void offer_plan_of(std::function<Policy(Subproblem&)> policy_on, Work effort) {
    const bool was_out_of_memory = solver.run.out_of_memory;
    solver.team.alone(effort, [&] {
      PlanBuilder builder(policy_on, objective.by_size);
      offer(builder.build(solver.roots[0], solver.start.data(), solver.first_query, cap));
    });
    if (solver.run.out_of_time()) {
      solver.run.stop = true;
    }
    // A plan that was too large does not end the run, as a later one may fit.
    if (!solver.run.stop) {
      solver.run.out_of_memory = was_out_of_memory;
    }
  }

  Rollouts make_rollouts() {
    const std::vector<Wide> weights(objective.weights.begin(), objective.weights.end());
    return Rollouts(solver, worst.statistics[0], objective.by_size, weights, cap);
  }

  // Returns whether they have lowered the upper bound. They count no nodes, so they run even under a node limit of 0.
  bool run_rollouts(Rollouts& rollouts, Work effort) {
    if (!is_open() || rollouts.is_exhausted() || !solver.run.use(Technique::rollouts)) {
      return false;
    }
    solver.team.alone(effort, [&] { rollouts.run(lower_bound); });
    std::optional<Plan> plan = rollouts.plan_below(upper_bound);
    if (plan) {
      offer(std::move(*plan));
    }
    return plan.has_value();
  }

  // Gives the rollouts their turn in a round of this effort. It is shorter while they find nothing better.
  void run_rollouts_in_round(Rollouts& rollouts, Work round_effort) {
    const Work share =
        idle_rollout_turns < tuning::ROLLOUT_PATIENCE ? tuning::ROLLOUT_SHARE : tuning::IDLE_SEARCH_SHARE;
    const bool has_improved = run_rollouts(rollouts, round_effort / share + solver.greedy_work);
    idle_rollout_turns = has_improved ? 0 : idle_rollout_turns + 1;
  }

 private:
  int idle_rollout_turns = 0;  // in a row

  Total value_of(const Plan& plan) const {
    if (objective.by_size) {
      return plan.size();
    }
    const std::vector<Cost> charges = plan.charges(solver.table.size);
    return std::inner_product(charges.begin(), charges.end(), objective.weights.begin(), Total(0));
  }
};

// The minimiser of size_minimiser.cpp, or null if its search cannot take the problem.
std::unique_ptr<AnySumMinimiser> make_size_minimiser(Solver& solver, WorstCaseMinimiser& worst, Cost cap);
}  // namespace gicsolve

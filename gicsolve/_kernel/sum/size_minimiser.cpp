// Closes the gap between the bounds on a size. The search raises the lower bound by one question at a time, and takes
// turns with rollouts, which lower the upper bound. Each round has more effort than the last, and the cores keep what a
// stopped turn learned.
#include "progress.hpp"
#include "size_search.hpp"

namespace gicsolve {
namespace {
class SizeMinimiser : public SumProgress<Cost> {
 public:
  SizeMinimiser(Solver& solver, WorstCaseMinimiser& worst, Cost cap)
      : SumProgress(solver, worst, {solver.table, /*by_size=*/true, std::vector<Cost>(solver.table.size, 1)}, cap) {
    reservation.grow_to(Slots::bytes_for(solver.table));
    solver.roots[0].states.forget(start.data(), /*setups_too=*/true);
    for (std::size_t i = 0; i < solver.roots.size(); i++) {
      searches.emplace_back(solver.roots[i], slots, solver.roots.size() > 1 ? &journal : nullptr, worst.statistics[i]);
    }
  }

  void minimise() override {
    const SizeSearch::Result first_bound = searches[0].bound_without_search(start.data(), cap);
    lower_bound = first_bound.bound;
    solver.proof = first_bound.proof;
    report();
    Rollouts rollouts = make_rollouts();
    Work effort = tuning::SUM_FIRST_EFFORT;
    while (is_open()) {
      run_rollouts_in_round(rollouts, effort);
      run_budgets(effort);
      effort = next_round_effort(effort);
    }
  }

  bool works_out(Task task) override { return race(Cost(task.limit) - 1, FULL_EFFORT) >= 0; }

 private:
  MemoryReservation reservation{solver.run};
  const Slots slots{solver.table};
  SizeCoreJournal journal{solver.roots.size() > 1 ? tuning::CORE_JOURNAL_LENGTH : 0};
  Words start = solver.start;  // without its history, which does not matter here

  // Each thread has one of each.
  std::deque<SizeSearch> searches;
  std::vector<SizeSearch::Result> results = std::vector<SizeSearch::Result>(solver.roots.size());

  void run_budgets(Work effort) {
    const Work until = work() + effort;
    while (is_open() && work() < until) {
      const int winner = race(lower_bound, until - work());
      if (winner < 0) {
        return;
      }
      if (results[winner].is_met) {
        read_plan();
        return;
      }
      lower_bound = results[winner].bound;
      solver.proof = results[winner].proof;
      report();
    }
  }

  // Has the threads decide a size for the start. Returns the number of one that has ended, or -1.
  int race(Cost size, Work effort) {
    return solver.race({NO_BEAM, size + 1}, effort, [&](int thread) {
      results[thread] = searches[thread].decide_start(start.data(), cap, size, solver.first_query);
    });
  }

  // Reads the plan that meets the lower bound. If that does not fit the memory, the run ends.
  void read_plan() {
    const auto policy_on = [&](Subproblem& here) -> Policy {
      return [this, &here](const Word* state, Cost cap_left) {
        if (solver.run.out_of_time()) {
          throw Stopped{};
        }
        Words set(start.size());
        for (const int origin : here.table.origins_of(state)) {
          add(set.data(), origin);
        }
        return searches[0].best_query(set.data(), cap_left);
      };
    };
    offer_plan_of(policy_on, FULL_EFFORT);
    if (is_open()) {
      solver.run.stop_for_memory();
    }
  }
};
}  // namespace

std::unique_ptr<AnySumMinimiser> make_size_minimiser(Solver& solver, WorstCaseMinimiser& worst, Cost cap) {
  if (!SizeSearch::applies(solver.table, solver.run, cap)) {
    return nullptr;
  }
  return std::make_unique<SizeMinimiser>(solver, worst, cap);
}
}  // namespace gicsolve

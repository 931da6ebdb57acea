// What every objective starts from: the table, the threads, the bounds and the best plan.
#pragma once
#include "greedy.hpp"

namespace gicsolve {
// Bounds that one thread sets while another reads them. They are too wide to be atomic.
class Bounds {
 public:
  void set(Wide lower_bound, Wide upper_bound) {
    const std::lock_guard lock(mutex);
    both = {lower_bound, upper_bound};
  }
  std::pair<Wide, Wide> get() const {
    const std::lock_guard lock(mutex);
    return both;
  }

 private:
  mutable std::mutex mutex;
  std::pair<Wide, Wide> both;
};

// A question about the start, in a form that can be sent to a cluster.
struct Task {
  static constexpr int WORST_CASE = -1;
  int beam;    // WORST_CASE; or else, for a sum, the width of the beam, or 0 for the exact search
  Wide limit;  // the budget; or what the sum must be below
};

struct Solver {
  const Prices prices;
  Team team;
  Run& run = team.run;
  const Table table;
  std::deque<Subproblem> roots;  // the whole problem, for each thread
  Words start;                   // the first state
  const int first_query;         // the caller's number of a query that must be asked before any other, or -1

  RatioLearner greedy;
  Cost greedy_cost = -1;  // the worst case of its plan, or -1 if it has none
  Work greedy_work = 0;

  std::optional<Plan> plan;                  // the best so far
  std::atomic<Cost> lower_bound{0};          // on the worst case
  std::atomic<Cost> upper_bound{UNLIMITED};  // likewise
  Bounds sum_bounds;                         // on a total or a size; an upper bound of -1 is none
  ProofId proof = 0;                         // of the lower bound on what is being minimised
  bool resumed = false;                      // whether records have been loaded into the memo

  // If set, it has a cluster spend some effort on a task, and loads what that learns into the memo. It returns whether
  // the cluster has ended the task.
  std::function<bool(Task, Work effort)> delegate;

  // `poll` is called while the table is built, and may throw.
  Solver(const std::vector<QueryInput>& queries, Goal goal, Prices given, const Words& state, int first_query,
         const Settings& settings, std::function<void()> poll)
      : prices(std::move(given)),
        team({prices.allow(settings.use), settings.memory_bytes, settings.threads, settings.recording}),
        table(queries, std::move(goal), prices, run.loops, std::move(poll)),
        start(state),
        first_query(first_query) {
    for (Worker& worker : team.workers) {
      roots.emplace_back(table, worker);
    }
    start.resize(roots[0].states.words);
    for_each_start([&](const Word*, Cost paid) {
      lower_bound = std::max(lower_bound.load(), paid);
      return true;
    });
  }

  // A forced first query needs no search of its own: it only gives several states to start from. This calls
  // `visit(state, paid)` on each of them, or else on the start, for as long as it returns true.
  void for_each_start(auto visit) const {
    if (first_query < 0) {
      visit(start.data(), 0);
      return;
    }
    const int q = table.local_query(first_query);
    Words child = start;
    for (int a = 0; a < table.queries[q].answers; a++) {
      const Cost paid = roots[0].states.apply_answer(start.data(), q, a, child.data());
      if (!visit(child.data(), paid)) {
        return;
      }
    }
  }

  // As `Team::race`, but a long task goes to the cluster if there is one. `search` must search that task.
  int race(Task task, Work effort, const std::function<void(int)>& search) {
    if (!delegate || effort <= tuning::MIN_DELEGATED_EFFORT) {
      return team.race(effort, search);
    }
    const int winner = team.race(tuning::EFFORT_BEFORE_DELEGATING, search);
    if (winner >= 0 || run.stop) {
      return winner;
    }

    const auto started = Run::Clock::now();
    const bool has_ended = delegate(task, effort);
    // The wait counts as work, so that the callers' turns keep their proportions.
    team.workers[0].work += Work(std::chrono::nanoseconds(Run::Clock::now() - started).count());
    run.stop = run.out_of_time();
    // The memo now holds all the hard parts, so searching again is quick.
    return has_ended ? team.race(FULL_EFFORT, search) : -1;
  }

  void start_greedily() {
    plan = greedy.run(roots[0], start.data(), first_query);
    greedy_work = team.workers[0].work;
    if (plan) {
      greedy_cost = plan->worst_cost();
      upper_bound = greedy_cost;
    }
  }
};
}  // namespace gicsolve

// Closes the gap between the bounds on a total or a size.
//
// The exact search alone would have nothing to show if a limit stopped it. So it takes turns with two that improve a
// bound early: *beams*, which lower the upper bound, and *probes*, which are exact searches under a limit just above
// the lower bound, and raise that. Each round has more effort than the last, and the memo keeps what a stopped turn
// learned.
//
// For a total under overlap, that search solves only a relaxation, which is quick and often enough. Three more then
// take turns with it: rollouts for the upper bound, the rival bound for the lower, and the exact search of overlap.hpp.
#include "minimiser.hpp"

#include "overlap.hpp"
#include "progress.hpp"
#include "rivals.hpp"
#include "search.hpp"

namespace gicsolve {
template <class Total>
class SumMinimiser : public SumProgress<Total> {
  using Base = SumProgress<Total>;
  using Base::cap, Base::lower_bound, Base::objective, Base::solver, Base::upper_bound;
  using Base::is_open, Base::NEVER, Base::NO_BEAM, Base::report, Base::work;

 public:
  SumMinimiser(Solver& given_solver, WorstCaseMinimiser& worst, Objective<Total> given, Cost cap)
      : Base(given_solver, worst, std::move(given), cap) {
    // Where all weights are 1, every symmetry keeps them, and the search for the worst case may have found the group.
    Group& group = objective.unit_weights ? worst.group : weighted_group;
    for (std::size_t i = 0; i < solver.roots.size(); i++) {
      contexts.emplace_back(worst.statistics[i], group);
      searches.emplace_back(solver.roots[i], objective, contexts.back());
      if (is_relaxed && solver.run.use(Technique::rivals)) {
        rival_bounds.emplace_back(solver.roots[i], objective, worst.statistics[i]);
      }
    }
  }

  void minimise() override {
    const SumResult<Total> first_bound = searches[0].bound_without_search(solver.start.data());
    lower_bound = first_bound.bound;
    solver.proof = first_bound.proof;
    report();
    if (is_open() && solver.resumed) {
      run_exact(lower_bound + 1, tuning::SUM_FIRST_EFFORT);  // which reads the lower bound that the memo has
    }
    if (is_open() && !prefers_rollouts) {
      run_next_beam(FULL_EFFORT);
    }
    Rollouts rollouts = this->make_rollouts();
    Work effort = tuning::SUM_FIRST_EFFORT;
    while (is_open()) {
      if (is_relaxed || objective.by_size) {
        this->run_rollouts_in_round(rollouts, effort);
      }
      run_round(effort);
      effort = Base::next_round_effort(effort);
    }
  }

  void polish() override {
    is_polishing = true;
    const Work effort = tuning::POLISH_EFFORT + tuning::POLISH_GREEDY_FACTOR * solver.greedy_work;
    if (prefers_rollouts) {
      Rollouts rollouts = this->make_rollouts();
      this->run_rollouts(rollouts, effort);
    } else {
      run_beams(effort);
    }
  }

  bool works_out(Task task) override { return race(task.beam, Total(task.limit), FULL_EFFORT) >= 0; }

 private:
  Group weighted_group{solver.table, solver.run, [this](int h) { return objective.weights[h]; }};

  // Each thread has one of each.
  std::deque<SumContext> contexts;
  std::deque<SumSearch<Total>> searches;
  std::vector<SumResult<Total>> results = std::vector<SumResult<Total>>(solver.roots.size());

  // For a total under overlap, `searches` solve a relaxation. That gives lower bounds, and good guesses at a plan.
  const bool is_relaxed = !objective.by_size && solver.table.has_overlap();
  const bool prefers_rollouts = is_relaxed && solver.run.use(Technique::rollouts);  // to beams

  // These are used only then.
  OverlapSearch<Total> overlap_search{solver.roots[0], objective};
  std::deque<RivalBound<Total>> rival_bounds;  // of each thread; empty once they can show no more
  SecondThoughts second_thoughts = SecondThoughts::nowhere;
  int rival_halvings = tuning::RIVALS_FIRST_HALVINGS;  // of the gap, which give their next probe's step

  Total least_found = NEVER;    // by `searches`; in a relaxation, that can be below what any plan has
  bool search_is_done = false;  // they have found their least sum, and proved it
  bool is_polishing = false;
  int beam_width = 1;                                 // of the next beam
  int probe_halvings = tuning::PROBE_FIRST_HALVINGS;  // of the gap, which give the next probe's step

  bool is_worth_searching() const { return is_open() && !search_is_done; }

  void run_round(Work effort) {
    run_beams(effort / tuning::SUM_BEAM_SHARE);
    if (is_worth_searching()) {
      run_exact(NEVER, effort);
    }
    run_probes(effort / tuning::SUM_PROBE_SHARE);
    if (is_relaxed) {
      run_rival_probes(search_is_done ? effort : effort / tuning::SUM_OVERLAP_SHARE);
    }
    if (is_relaxed && !overlap_search.is_out_of_memory && is_open()) {
      run_overlap_search(effort / (rival_bounds.empty() ? tuning::SUM_OVERLAP_SHARE : tuning::IDLE_SEARCH_SHARE));
    }
    // If every search is done and a gap is left, then the best plan or the search under overlap did not fit.
    if (is_open() && search_is_done && rival_bounds.empty() && (!is_relaxed || overlap_search.is_out_of_memory)) {
      solver.run.stop_for_memory();
    }
  }

  void run_beams(Work effort) {
    const Work until = work() + effort;
    bool has_ended = true;
    while (has_ended && is_worth_searching() && work() < until) {
      has_ended = run_next_beam(until - work());
    }
  }

  // Returns whether the effort was enough. If so, the next beam is wider.
  bool run_next_beam(Work effort) {
    if (search_is_done || !run_search(beam_width, NEVER, effort)) {
      return false;
    }
    beam_width += 1 + beam_width / tuning::BEAM_GROWTH_SHARE;
    return true;
  }

  // Each probe tries to raise the lower bound by a part of the gap. After one that is too hard, the part is smaller.
  void run_probes(Work effort) {
    const Work until = work() + effort;
    while (is_worth_searching() && work() < until) {
      const Total gap = std::min(upper_bound, least_found) - lower_bound;
      const bool has_ended = run_exact(lower_bound + 1 + (gap >> probe_halvings), until - work());
      if (!has_ended) {
        probe_halvings = std::min(probe_halvings + 1, tuning::PROBE_MAX_HALVINGS);
      }
    }
  }

  // The same with the rival bound. Its step grows after a probe that was easy. After one that falls short of its limit,
  // the teacher may move concepts more freely; once there is no more freedom to give, the rival bound is given up.
  void run_rival_probes(Work effort) {
    const Work until = work() + effort;
    std::vector<Total> bounds(rival_bounds.size());
    while (is_open() && !rival_bounds.empty() && work() < until) {
      const Total gap = upper_bound < NEVER ? upper_bound - lower_bound - 1 : 0;
      const Total limit = lower_bound + 1 + (gap >> rival_halvings);
      const Work started = work();
      const int winner = solver.team.race(until - work(), [&](int thread) {
        bounds[thread] =
            rival_bounds[thread].bound_start(solver.start.data(), solver.first_query, cap, limit, second_thoughts);
      });
      if (winner < 0) {
        rival_halvings = std::min(rival_halvings + 1, tuning::PROBE_MAX_HALVINGS);
        return;
      }
      if (work() - started < effort / tuning::SUM_PROBE_SHARE) {
        rival_halvings = std::max(rival_halvings - 1, tuning::PROBE_FIRST_HALVINGS);
      }
      if (bounds[winner] > lower_bound) {
        lower_bound = bounds[winner];
        // A relaxation that has a strategy within the lower bound can no longer raise that.
        search_is_done = search_is_done || least_found <= lower_bound;
        report();
      }
      if (bounds[winner] < limit && second_thoughts == SecondThoughts::anywhere) {
        rival_bounds.clear();
      } else if (bounds[winner] < limit) {
        second_thoughts = SecondThoughts(int(second_thoughts) + 1);
      }
    }
  }

  void run_overlap_search(Work effort) {
    solver.team.alone(effort, [&] {
      auto [total, plan] = overlap_search.solve(solver.start, solver.first_query, cap);
      assert(lower_bound <= total && total <= upper_bound);
      lower_bound = total;
      upper_bound = total;
      solver.plan = std::move(plan);
      report();
    });
  }

  bool run_exact(Total limit, Work effort) { return run_search(NO_BEAM, limit, effort); }

  // Searches the start, and takes in the result. Returns whether the effort was enough.
  bool run_search(int width, Total limit, Work effort) {
    const int winner = race(width, limit, effort);
    if (winner < 0) {
      return false;
    }
    const SumResult<Total> result = results[winner];
    const bool is_exact = contexts[winner].beam_cuts == 0;  // which a beam is too, if it was wide enough
    // While polishing, the solver's proof is that of the worst case, and must stay.
    if (is_exact && result.bound > lower_bound && !is_polishing) {
      lower_bound = result.bound;
      solver.proof = result.proof;
    }
    if (result.solved) {
      const bool is_news = is_exact || result.bound < least_found;
      least_found = std::min(least_found, result.bound);
      if (is_news && result.bound < upper_bound) {
        read_plan(is_exact ? NO_BEAM : width);  // a beam may miss it in a part that was settled without a search
      }
      if (is_exact || (is_relaxed && least_found <= lower_bound)) {
        search_is_done = true;
      }
    }
    report();
    return true;
  }

  // Has the threads search the start. Returns the number of one that has ended, or -1.
  int race(int width, Total limit, Work effort) {
    const auto search_on = [&](int thread) {
      contexts[thread].beam_width = width;
      contexts[thread].beam_cuts = 0;
      results[thread] = searches[thread].search(solver.start.data(), cap, limit, solver.first_query);
    };
    if (is_polishing) {
      return solver.team.alone(effort, [&] { search_on(0); }) ? 0 : -1;
    }
    return solver.race({width, limit}, effort, search_on);
  }

  // Reads a plan out of the memo, searching again for what that does not hold, and keeps it if it is the best so far.
  // A relaxation has not seen the parts in full, so most of the plan is searched anew, and by the narrowest beam.
  void read_plan(int width) {
    contexts[0].beam_width = is_relaxed ? 1 : width;
    const auto policy_on = [&](Subproblem& here) -> Policy {
      const auto search = std::make_shared<SumSearch<Total>>(here, objective, contexts[0]);
      return [this, search](const Word* state, Cost cap_left) {
        if (solver.run.out_of_time()) {
          throw Stopped{};
        }
        const SumResult<Total> result = search->search(state, cap_left, NEVER);
        assert(result.solved && result.query >= 0);
        return result.query;
      };
    };
    Work effort = FULL_EFFORT;
    if (is_polishing) {
      effort = tuning::POLISH_PLAN_EFFORT + tuning::POLISH_GREEDY_FACTOR * solver.greedy_work;
    }
    this->offer_plan_of(policy_on, effort);
  }
};

namespace {
template <class Total>
std::unique_ptr<AnySumMinimiser> make_minimiser(Solver& solver, WorstCaseMinimiser& worst, bool by_size,
                                                const std::vector<Wide>& weights, Cost cap) {
  Objective<Total> objective(solver.table, by_size, {weights.begin(), weights.end()});
  return std::make_unique<SumMinimiser<Total>>(solver, worst, std::move(objective), cap);
}
}  // namespace

// Totals take one word if they fit, which is nearly twice as fast, and else two.
std::unique_ptr<AnySumMinimiser> make_sum_minimiser(Solver& solver, WorstCaseMinimiser& worst, bool by_size,
                                                    const std::vector<Wide>& weights, Cost cap) {
  if (by_size) {
    if (std::unique_ptr<AnySumMinimiser> with_cores = make_size_minimiser(solver, worst, cap)) {
      return with_cores;
    }
  }
  constexpr int HEADROOM = 64;  // for the sums of bounds on the way, which can pass every strategy's total
  const Wide max_total = std::accumulate(weights.begin(), weights.end(), Wide(0)) * (solver.prices.ceiling + 1);
  if (by_size || max_total < Objective<Cost>::NEVER / HEADROOM) {
    return make_minimiser<Cost>(solver, worst, by_size, weights, cap);
  }
  return make_minimiser<Wide>(solver, worst, by_size, weights, cap);
}
}  // namespace gicsolve

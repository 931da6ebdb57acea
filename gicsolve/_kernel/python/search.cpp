// The binding of the searches over strategies: the class `Search`, which holds one problem and all that is known of it.
#include <limits>

#include "../sum/minimiser.hpp"
#include "../worst/minimiser.hpp"
#include "binding.hpp"

namespace gicsolve::python {
namespace {
using Counts = nb::ndarray<std::uint16_t, nb::ndim<2>, nb::c_contig>;

class Search {
 public:
  std::optional<Solver> solver;  // always there; it is only optional so that it can be built without the GIL

  Search(nb::handle given_goal, const std::vector<Cost>& costs, const std::vector<int>& answer_counts,
         const std::vector<Array>& arrays, nb::handle given_prices, const nb::bytes& given_start, int first_query,
         nb::handle given_settings, nb::handle poll) {
    const std::vector<QueryInput> queries = queries_from(costs, answer_counts, arrays);
    Goal goal = goal_from(given_goal);
    Prices prices = prices_from(given_prices);
    const Words start = words_from(given_start);
    const Settings settings = settings_from(given_settings);
    const nb::gil_scoped_release released;
    solver.emplace(queries, std::move(goal), std::move(prices), start, first_query, settings, taking_gil(poll));
    worst.emplace(*solver);
  }

  // ---- The worst case

  void start(double seconds, nb::callable progress) {
    supervise(seconds, /*nodes=*/NONE, progress, [&] { solver->start_greedily(); });
  }

  void minimise(double seconds, std::int64_t nodes, nb::callable progress) {
    supervise(seconds, nodes, progress, [&] { worst->minimise(); });
  }

  std::optional<bool> finishes(const nb::bytes& given_state, Cost budget, Work effort) {
    Words state = words_from(given_state);
    state.resize(solver->start.size());
    const nb::gil_scoped_release released;
    solver->run.stop = false;
    return worst->finishes(state.data(), budget, effort);
  }

  // ---- A total or a size

  void aim(bool by_size, const nb::bytes& given_weights, Cost cap) {
    const Words halves = words_from(given_weights);
    sum_goal.by_size = by_size;
    sum_goal.cap = limit_from(cap);
    sum_goal.weights.assign(solver->table.size, 1);
    for (std::size_t h = 0; h < halves.size() / 2; h++) {
      sum_goal.weights[h] = (Wide(halves[2 * h + 1]) << 64) | halves[2 * h];
    }
  }

  void minimise_sum(double seconds, std::int64_t nodes, nb::callable progress) {
    solver->sum_bounds.set(0, NONE);
    reports_sum = true;
    supervise(seconds, nodes, progress, [&] {
      if (sum_goal.cap < UNLIMITED) {
        // If a limit stops this, the cap may still be feasible, and the sum still gets a lower bound.
        worst->meet(sum_goal.cap);
        if (solver->lower_bound > sum_goal.cap) {
          return;
        }
      }
      restart_sums();
      sums->minimise();
    });
  }

  void polish(double seconds, nb::callable progress) {
    supervise(seconds, /*nodes=*/NONE, progress, [&] {
      restart_sums();
      sums->polish();
    });
  }

  // ---- Checkpoints and clusters

  void save(bool news_only, nb::callable write) {
    solver->run.memo.save(news_only, [&](const Words& records) { write(bytes_from(records)); });
  }

  void load(const nb::bytes& records) {
    solver->run.memo.load(words_from(records));
    solver->resumed = true;
  }

  nb::bytes lacking(const nb::bytes& records) { return bytes_from(solver->run.memo.lacking(words_from(records))); }

  void delegate(nb::object to) {
    if (to.is_none()) {
      solver->delegate = nullptr;
      return;
    }
    solver->delegate = [to](Task task, Work effort) {
      const nb::gil_scoped_acquire acquired;
      const double seconds = double(effort) / 1e9;  // a tick is about a nanosecond
      return nb::cast<bool>(to(task.beam, int_from(task.limit), seconds));
    };
  }

  // The other end of `delegate`, on a machine of the cluster.
  bool works_out(int beam, nb::handle limit, Word machine, Word machine_count, nb::callable progress) {
    const Task task{beam, wide_from(limit)};
    solver->run.machine = machine;
    solver->run.machine_count = machine_count;
    solver->run.memo.keeps_news = true;
    bool has_ended = false;
    supervise(std::numeric_limits<double>::infinity(), /*nodes=*/NONE, progress, [&] {
      if (task.beam == Task::WORST_CASE) {
        worst->expect_budgets(Cost(task.limit));
        has_ended = worst->decide(Cost(task.limit), FULL_EFFORT).has_value();
        return;
      }
      if (!sums) {
        restart_sums();
      }
      has_ended = sums->works_out(task);
    });
    return has_ended;
  }

  // ---- For the searches that Python drives

  void count_spare(const nb::bytes& concepts, Counts spare) {
    const Table& table = solver->table;
    const Words set = words_from(concepts);
    const int size = size_of(set.data(), table.words);
    Scanner& scanner = solver->roots[0].scanner;
    scanner.count(set.data(), table.query_count);
    for (int q = 0; q < table.query_count; q++) {
      std::uint16_t* row = &spare(table.queries[q].origin, 0);
      scanner.for_each_part(size, q, [&](int a, int answer_size) {
        row[table.answer_origin(q, a)] = std::uint16_t(std::clamp(answer_size - table.goal.survivors, 0, 0xFFFF));
      });
    }
  }

  std::vector<int> orbits(const std::vector<std::int64_t>& colours, Work effort) {
    const nb::gil_scoped_release released;
    return orbits_of(solver->roots[0], [&](int h) { return colours.at(h); }, effort);
  }

  // Each has the images of the concepts, and then those of the queries.
  nb::list symmetries(const std::vector<std::int64_t>& colours, Work effort) {
    const Table& table = solver->table;
    const Symmetry symmetry = [&] {
      const nb::gil_scoped_release released;
      return symmetries_of(solver->roots[0], [&](int h) { return colours.at(h); }, effort);
    }();
    nb::list all;
    for (const Generator& generator : symmetry.generators) {
      std::vector<int> query_images(table.query_count, Generator::NO_IMAGE);
      for (int q = 0; q < table.query_count; q++) {
        if (symmetry.is_in_orbit(q, generator.queries[q])) {
          query_images[table.queries[q].origin] = table.queries[generator.queries[q]].origin;
        }
      }
      all.append(nb::make_tuple(generator.items, query_images));
    }
    return all;
  }

  // ---- Results

  nb::object plan(nb::callable poll) const { return solver->plan ? steps_of(*solver->plan, poll) : nb::none(); }

  ProofId write_proof(nb::callable write) const { return write_proof_of(solver->run, solver->proof, write); }

 private:
  struct SumGoal {
    bool by_size = false;
    std::vector<Wide> weights;
    Cost cap = UNLIMITED;
  };
  std::optional<WorstCaseMinimiser> worst;
  SumGoal sum_goal;
  std::unique_ptr<AnySumMinimiser> sums;
  bool reports_sum = false;  // whether `progress` is told the bounds on the sum, or those on the worst case

  // A minimiser of sums starts from the plan that there is when it is made.
  void restart_sums() {
    assert(int(sum_goal.weights.size()) == solver->table.size);
    sums = make_sum_minimiser(*solver, *worst, sum_goal.by_size, sum_goal.weights, sum_goal.cap);
  }

  std::pair<Wide, Wide> bounds() const {
    if (reports_sum) {
      return solver->sum_bounds.get();
    }
    return {solver->lower_bound.load(), bound_or_none(solver->upper_bound)};
  }

  // As the `supervise` of binding.hpp, with `progress` told the bounds.
  void supervise(double seconds, std::int64_t nodes, nb::callable& progress, std::function<void()> task) {
    const auto goes_on = [&] {
      const auto [lower_bound, upper_bound] = bounds();
      return nb::cast<bool>(progress(int_from(lower_bound), int_from(upper_bound)));
    };
    python::supervise(solver->run, seconds, nodes, goes_on, std::move(task));
  }
};
}  // namespace

void bind_search(nb::module_& module) {
  nb::class_<Search>(module, "Search")
      .def(nb::init<nb::handle, const std::vector<Cost>&, const std::vector<int>&, const std::vector<Array>&,
                    nb::handle, const nb::bytes&, int, nb::handle, nb::handle>())
      .def("start", &Search::start)
      .def("minimise", &Search::minimise)
      .def("finishes", &Search::finishes)
      .def("aim", &Search::aim)
      .def("minimise_sum", &Search::minimise_sum)
      .def("polish", &Search::polish)
      .def("save", &Search::save)
      .def("load", &Search::load)
      .def("lacking", &Search::lacking)
      .def("delegate", &Search::delegate, nb::arg().none())
      .def("works_out", &Search::works_out)
      .def("count_spare", &Search::count_spare)
      .def("orbits", &Search::orbits)
      .def("symmetries", &Search::symmetries)
      .def("plan", &Search::plan)
      .def("write_proof", &Search::write_proof)
      .def_prop_ro("stats", [](const Search& s) { return stats_of(s.solver->team); })
      .def_prop_ro("is_stopping", [](const Search& s) { return s.solver->run.out_of_time(); })
      .def_prop_ro("lower_bound", [](const Search& s) { return s.solver->lower_bound.load(); })
      .def_prop_ro("sum_lower_bound", [](const Search& s) { return int_from(s.solver->sum_bounds.get().first); })
      .def_prop_ro("worst_cost", [](const Search& s) { return s.solver->plan ? s.solver->plan->worst_cost() : NONE; })
      .def_prop_ro("step_count", [](const Search& s) { return s.solver->plan ? s.solver->plan->steps.size() : 0; })
      .def_prop_ro("greedy_cost", [](const Search& s) { return s.solver->greedy_cost; })
      .def_prop_ro("greedy_is_exact", [](const Search& s) { return s.solver->greedy.exact; })
      .def_prop_ro("unsplittable", [](const Search& s) { return s.solver->greedy.unsplittable; })
      .def_prop_ro("out_of_memory", [](const Search& s) { return s.solver->run.out_of_memory.load(); })
      .def_prop_ro("nodes", [](const Search& s) { return s.solver->run.nodes.load(); });
}
}  // namespace gicsolve::python

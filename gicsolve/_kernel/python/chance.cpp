// The binding of the search under chances: the class `ChanceSearch`.
#include "../chance/plans.hpp"
#include "binding.hpp"

namespace gicsolve::python {
namespace {
using chance::Natural;

Natural natural_from(nb::handle bytes) { return Natural(words_from(nb::cast<nb::bytes>(bytes))); }

chance::Test test_from(nb::handle given) {
  chance::Test test;
  test.price = field<Cost>(given, "price");
  test.setups = field<std::vector<int>>(given, "setups");
  test.answer_count = field<int>(given, "answer_count");
  test.answers_cancel = field<bool>(given, "answers_cancel");
  const auto kind_of = field<nb::ndarray<const std::uint32_t, nb::ndim<1>, nb::c_contig>>(given, "kind_of");
  test.kind_of.assign(kind_of.data(), kind_of.data() + kind_of.size());
  for (const nb::handle kind : given.attr("kinds")) {
    std::vector<chance::Outcome>& outcomes = test.kinds.emplace_back();
    for (const nb::handle outcome : kind) {
      outcomes.push_back({nb::cast<int>(outcome[0]), nb::cast<double>(outcome[1]), natural_from(outcome[2])});
    }
  }
  return test;
}

chance::Game game_from(nb::handle given, nb::handle tests) {
  chance::Game game;
  for (const nb::handle test : tests) {
    game.tests.push_back(test_from(test));
  }
  game.setup_prices = field<std::vector<Cost>>(given, "setup_prices");
  game.outputs_of = field<std::vector<std::vector<int>>>(given, "outputs_of");
  game.world_count = int(game.outputs_of.size());
  game.output_count = field<int>(given, "output_count");
  game.repeat = field<bool>(given, "repeat");
  game.denominator = natural_from(given.attr("denominator"));
  game.error_price = natural_from(given.attr("error_price"));
  game.unit_price = natural_from(given.attr("unit_price"));
  game.loss_per_unit = field<double>(given, "loss_per_unit");
  game.prepare();
  return game;
}

chance::Scope scope_from(nb::handle given) {
  return {field<Word>(given, "number"), field<int>(given, "width"), field<double>(given, "negligible"),
          field<bool>(given, "is_optimistic")};
}

// Python's plans have the root first.
nb::list chance_steps_of(const std::vector<chance::Step>& steps) {
  nb::list plan;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (step->test == chance::Bounds::STOP) {
      plan.append(nb::none());
      continue;
    }
    nb::dict branches;
    for (const auto& [answer, next] : step->next) {
      branches[nb::int_(answer)] = int(steps.size()) - 1 - next;
    }
    plan.append(nb::make_tuple(step->test, branches));
  }
  return plan;
}

class ChanceSearch {
 public:
  const chance::Game game;
  std::int64_t nodes = 0;
  Work work = 0;
  bool out_of_memory = false;
  bool has_underflowed = false;

  ChanceSearch(nb::handle given, nb::handle tests, nb::handle given_settings)
      : game(game_from(given, tests)), settings(settings_from(given_settings)), lanes(game, settings) {}

  // The memo holds for one set of weights only.
  void weigh(std::vector<double> given_shares, nb::handle given_weights) {
    shares = std::move(given_shares);
    weights.clear();
    for (const nb::handle weight : given_weights) {
      weights.push_back(natural_from(weight));
    }
    searches.clear();
    team.emplace(settings);
    for (Worker& worker : team->workers) {
      searches.emplace_back(game, lanes, worker);
    }
  }

  nb::object bounds(Cost budget, double limit, nb::handle scope, Work effort, double seconds, std::int64_t node_limit,
                    nb::callable goes_on) {
    std::vector<chance::Bounds> found(searches.size());
    int winner = -1;
    run(scope, seconds, node_limit, goes_on, [&] {
      winner = team->race(effort, [&](int thread) {
        chance::State root = searches[thread].start(shares, limit_from(budget));
        searches[thread].solve(root, limit);
        found[thread] = root.bounds;
      });
    });
    return winner < 0 ? nb::none() : nb::object(nb::make_tuple(found[winner].lower, found[winner].upper));
  }

  nb::object plan(Cost budget, bool exactly, nb::handle scope, Work effort, double seconds, std::int64_t node_limit,
                  nb::callable goes_on) {
    std::optional<chance::Plan> found;
    run(scope, seconds, node_limit, goes_on, [&] {
      team->alone(effort, [&] {
        chance::Search& search = searches[0];
        chance::State root = search.start(shares, limit_from(budget));
        found = exactly ? read_exact_plan(search, std::move(root), weights) : read_plan(search, std::move(root));
      });
    });
    return found ? nb::object(nb::make_tuple(chance_steps_of(found->steps), found->loss)) : nb::none();
  }

 private:
  const Settings settings;
  const chance::Lanes lanes;
  std::vector<double> shares;
  std::vector<Natural> weights;
  std::optional<Team> team;
  std::deque<chance::Search> searches;  // one for each thread

  Work team_work() const {
    Work total = 0;
    for (const Worker& worker : team->workers) {
      total += worker.work;
    }
    return total;
  }

  void run(nb::handle scope, double seconds, std::int64_t node_limit, nb::callable& goes_on,
           std::function<void()> task) {
    for (chance::Search& search : searches) {
      search.scope = scope_from(scope);
    }
    Run& shared = team->run;
    shared.out_of_memory = false;
    has_underflowed = false;
    const std::int64_t nodes_before = shared.nodes;
    const Work work_before = team_work();
    try {
      supervise(shared, seconds, node_limit, [&] { return nb::cast<bool>(goes_on()); }, std::move(task));
    } catch (chance::Underflow) {
      has_underflowed = true;
    }
    nodes += shared.nodes - nodes_before;
    work += team_work() - work_before;
    out_of_memory = shared.out_of_memory;
  }
};
}  // namespace

void bind_chance(nb::module_& module) {
  nb::class_<ChanceSearch>(module, "ChanceSearch")
      .def(nb::init<nb::handle, nb::handle, nb::handle>())
      .def("weigh", &ChanceSearch::weigh)
      .def("most_tests",
           [](const ChanceSearch& search, Cost budget) { return search.game.tests_left(limit_from(budget), 0); })
      .def("tolerance", [](const ChanceSearch& search, int tests) { return search.game.tolerance(tests); })
      .def("bounds", &ChanceSearch::bounds)
      .def("plan", &ChanceSearch::plan)
      .def_ro("nodes", &ChanceSearch::nodes)
      .def_ro("work", &ChanceSearch::work)
      .def_ro("out_of_memory", &ChanceSearch::out_of_memory)
      .def_ro("has_underflowed", &ChanceSearch::has_underflowed);
}
}  // namespace gicsolve::python

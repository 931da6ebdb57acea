// The binding of the search on items: the class `ItemSearch`.
#include "../items/solver.hpp"
#include "binding.hpp"

namespace gicsolve::python {
namespace {
items::Game game_from(nb::handle given) {
  items::Game game;
  game.item_count = field<int>(given, "item_count");
  for (const nb::handle values : given.attr("concepts")) {
    std::vector<items::Cell>& cells = game.concepts.emplace_back();
    for (const auto& [item, value] : nb::cast<std::vector<std::pair<int, int>>>(values)) {
      cells.push_back({item, value});
    }
  }
  game.classes = field<std::vector<int>>(given, "classes");
  game.coefficients = field<std::vector<int>>(given, "roles");
  game.is_mirrored = field<bool>(given, "is_mirrored");
  for (auto& [counts, price] : field<std::vector<std::pair<std::vector<int>, Cost>>>(given, "offers")) {
    game.offers.push_back({std::move(counts), price});
  }
  game.answer_count = field<int>(given, "answer_count");
  game.least_sum = field<int>(given, "least_sum");
  game.answers = field<std::vector<int>>(given, "answers");
  game.stretches = field<std::vector<int>>(given, "stretches");
  game.errors = field<int>(given, "errors");
  game.repeat = field<bool>(given, "repeat");
  return game;
}

items::State state_from(const std::vector<int>& lives) {
  items::State state;
  for (int h = 0; h < int(lives.size()); h++) {
    state.push_back({h, lives[h]});
  }
  return state;
}

class ItemSearch {
 public:
  items::Solver solver;

  ItemSearch(nb::handle game, const std::vector<int>& lives, bool by_total, nb::handle settings)
      : solver(game_from(game), state_from(lives), by_total, settings_from(settings)) {}

  void start(double seconds, std::int64_t nodes, nb::callable progress) {
    run(seconds, nodes, progress, [&] { solver.start_greedily(); });
  }

  void minimise(double seconds, std::int64_t nodes, nb::callable progress) {
    run(seconds, nodes, progress, [&] { solver.minimise(); });
  }

  nb::object plan(const std::vector<items::Query>& closed, double seconds, nb::callable progress, nb::callable poll) {
    std::optional<items::ItemPlan> found;
    run(seconds, /*nodes=*/NONE, progress, [&] { found = solver.read_plan(closed); });
    if (!found) {
      return nb::none();
    }
    nb::list queries;
    for (const items::Query& query : found->queries) {
      queries.append(nb::bytes(query.data(), query.size()));
    }
    return nb::make_tuple(steps_of(found->plan, poll), queries);
  }

  ProofId write_proof(nb::callable write) const { return write_proof_of(solver.run, solver.proof, write); }
  Cost upper_bound() const { return bound_or_none(solver.upper_bound); }

 private:
  void run(double seconds, std::int64_t nodes, nb::callable& progress, std::function<void()> task) {
    const auto goes_on = [&] { return nb::cast<bool>(progress(solver.lower_bound.load(), upper_bound())); };
    supervise(solver.run, seconds, nodes, goes_on, std::move(task));
  }
};
}  // namespace

void bind_items(nb::module_& module) {
  nb::class_<ItemSearch>(module, "ItemSearch")
      .def(nb::init<nb::handle, const std::vector<int>&, bool, nb::handle>())
      .def("start", &ItemSearch::start)
      .def("minimise", &ItemSearch::minimise)
      .def("plan", &ItemSearch::plan)
      .def("write_proof", &ItemSearch::write_proof)
      .def_prop_ro("upper_bound", &ItemSearch::upper_bound)
      .def_prop_ro("lower_bound", [](const ItemSearch& s) { return s.solver.lower_bound.load(); })
      .def_prop_ro("stats", [](const ItemSearch& s) { return stats_of(s.solver.team); })
      .def_prop_ro("unsplittable", [](const ItemSearch& s) { return s.solver.unsplittable; })
      .def_prop_ro("out_of_memory", [](const ItemSearch& s) { return s.solver.run.out_of_memory.load(); })
      .def_prop_ro("nodes", [](const ItemSearch& s) { return s.solver.run.nodes.load(); });
}
}  // namespace gicsolve::python

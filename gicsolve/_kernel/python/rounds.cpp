// The binding of the search in rounds: the class `RoundsSearch`, which holds one problem and all that is known of it.
#include "../rounds/minimiser.hpp"
#include "binding.hpp"

namespace gicsolve::python {
namespace {
using rounds::Protocol;

class RoundsSearch {
  const Prices prices;
  std::optional<Table> table;  // always there; it is only optional so that it can be built without the GIL

 public:
  Team team;
  std::optional<rounds::RoundsMinimiser> minimiser;  // likewise

  RoundsSearch(nb::handle given_goal, const std::vector<Cost>& costs, const std::vector<int>& answer_counts,
               const std::vector<Array>& arrays, nb::handle given_prices, Cost round_cost, nb::handle given_settings,
               nb::handle poll)
      : prices(prices_from(given_prices)), team(without_own_proof(settings_from(given_settings))) {
    const std::vector<QueryInput> queries = queries_from(costs, answer_counts, arrays);
    Goal goal = goal_from(given_goal);
    const bool recording = field<bool>(given_settings, "recording");
    const nb::gil_scoped_release released;
    table.emplace(queries, std::move(goal), prices, team.run.loops, taking_gil(poll));
    minimiser.emplace(team, *table, round_cost, recording);
  }

  void minimise(int most_rounds, Cost least, Cost most, double seconds, std::int64_t nodes, nb::callable progress) {
    const auto goes_on = [&] {
      return nb::cast<bool>(progress(minimiser->lower_bound.load(), bound_or_none(minimiser->upper_bound)));
    };
    supervise(team.run, seconds, nodes, goes_on, [&] {
      minimiser->minimise(most_rounds < 0 ? rounds::ANY_NUMBER : most_rounds, least, limit_from(most));
    });
  }

  // The best protocol as a list, in which one that several cells share stands once.
  nb::list stages() const {
    std::vector<const Protocol*> listed;
    std::unordered_map<const Protocol*, std::size_t> places;
    const auto place_of = [&](const Protocol* protocol) {
      const auto [entry, is_new] = places.try_emplace(protocol, listed.size());
      if (is_new) {
        listed.push_back(protocol);
      }
      return entry->second;
    };
    if (minimiser->best) {
      place_of(minimiser->best.get());
    }
    nb::list stages;
    for (std::size_t i = 0; i < listed.size(); i++) {
      nb::list outcomes;
      for (const Protocol::Outcome& outcome : listed[i]->outcomes) {
        outcomes.append(nb::make_tuple(outcome.cell, place_of(outcome.next.get())));
      }
      stages.append(nb::make_tuple(listed[i]->batch, outcomes));
    }
    return stages;
  }

  std::int64_t write_proof(nb::callable write) const {
    if (!minimiser->refutation) {
      return 0;
    }
    std::unordered_set<std::int64_t> written;
    rounds::write_steps(*minimiser->refutation, written, [&](const std::string& text) { write(bytes_from(text)); });
    return minimiser->refutation->number;
  }

 private:
  // The refutations of this search hold their own steps.
  static Settings without_own_proof(Settings settings) {
    settings.recording = false;
    return settings;
  }
};
}  // namespace

void bind_rounds(nb::module_& module) {
  using Self = const RoundsSearch&;
  nb::class_<RoundsSearch>(module, "RoundsSearch")
      .def(nb::init<nb::handle, const std::vector<Cost>&, const std::vector<int>&, const std::vector<Array>&,
                    nb::handle, Cost, nb::handle, nb::handle>())
      .def("minimise", &RoundsSearch::minimise)
      .def("stages", &RoundsSearch::stages)
      .def("write_proof", &RoundsSearch::write_proof)
      .def_prop_ro("lower_bound", [](Self s) { return s.minimiser->lower_bound.load(); })
      .def_prop_ro("worst_cost", [](Self s) { return s.minimiser->best ? s.minimiser->best->cost : NONE; })
      .def_prop_ro("unsplittable", [](Self s) { return s.minimiser->unsplittable; })
      .def_prop_ro("out_of_memory", [](Self s) { return s.team.run.out_of_memory.load(); })
      .def_prop_ro("nodes", [](Self s) { return s.team.run.nodes.load(); });
}
}  // namespace gicsolve::python

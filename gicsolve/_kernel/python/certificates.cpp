// The binding of the searches in certificate/. They run on the caller's thread, without the GIL, and call `poll` now
// and then. An exception that it raises stops them.
#include "../certificate/cover.hpp"
#include "../certificate/point_sets.hpp"
#include "binding.hpp"

namespace gicsolve::python {
namespace {
void construct_cover(Cover* self, nb::handle goal, std::vector<Cost> costs, std::vector<std::vector<int>> setups,
                     std::vector<Cost> setup_costs, nb::handle settings) {
  new (self)
      Cover(goal_from(goal), std::move(costs), std::move(setups), std::move(setup_costs), settings_from(settings));
}

std::optional<std::vector<int>> find_cover(Cover& cover, const nb::bytes& alive, Cost limit, std::vector<int> offered,
                                           nb::callable poll) {
  const Words start = words_from(alive);
  cover.team.workers[0].on_poll = taking_gil(poll);
  try {
    const nb::gil_scoped_release released;
    return cover.find(start, limit, std::move(offered));
  } catch (Stopped) {
    throw std::bad_alloc();  // memory is its only limit of its own
  }
}

template <class Family>
auto find_sets(const nb::bytes& alive, const std::vector<nb::bytes>& keeps, std::size_t size, nb::callable poll) {
  const Words start = words_from(alive);
  std::vector<Words> sets;
  for (const nb::bytes& keep : keeps) {
    sets.push_back(words_from(keep));
  }
  Team team{Settings()};
  team.workers[0].on_poll = taking_gil(poll);
  const nb::gil_scoped_release released;
  return FamilySearch<Family>(std::move(sets), size, team.workers[0]).find(start);
}
}  // namespace

void bind_certificates(nb::module_& module) {
  nb::class_<Cover>(module, "Cover")
      .def("__init__", &construct_cover)
      .def("put",
           [](Cover& cover, int index, const nb::bytes& keep, Cost cost) { cover.put(index, words_from(keep), cost); })
      .def("within", &find_cover)
      .def_prop_ro("refutation", [](const Cover& cover) { return bytes_from(cover.refutation); });
  module.def("irredundant", &find_sets<Irredundant>);
  module.def("shattered", &find_sets<Shattered>);
}
}  // namespace gicsolve::python

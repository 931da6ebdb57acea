// The module `_native`, and the functions that binding.hpp declares.
#include <future>

#include "binding.hpp"

namespace gicsolve::python {
namespace {
// A list, in the order of `Technique`.
nb::object technique_names() { return nb::str(TECHNIQUE_NAMES).attr("split")(", "); }
}  // namespace

Words words_from(const nb::bytes& bytes) {
  Words words(bytes.size() / sizeof(Word));
  std::copy_n(bytes.c_str(), words.size() * sizeof(Word), reinterpret_cast<char*>(words.data()));
  return words;
}

nb::bytes bytes_from(const Words& words) { return nb::bytes(words.data(), words.size() * sizeof(Word)); }
nb::bytes bytes_from(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// Python's interface has no integers of 128 bits, so they cross in halves.
Wide wide_from(nb::handle number) {
  const auto high = nb::cast<std::int64_t>(number >> nb::int_(64));
  const auto low = nb::cast<Word>(number & nb::int_(~Word{0}));
  return (Wide(high) << 64) | low;
}

nb::object int_from(Wide number) {
  const nb::int_ high(std::int64_t(number >> 64));
  const nb::int_ low(static_cast<Word>(number));
  return (high << nb::int_(64)) + low;
}

Goal goal_from(nb::handle goal) {
  return Goal(field<int>(goal, "size"), field<int>(goal, "survivors"), field<std::vector<int>>(goal, "classes"),
              words_from(field<nb::bytes>(goal, "conflicts")), words_from(field<nb::bytes>(goal, "outputs")));
}

Prices prices_from(nb::handle given) {
  using CostLists = std::vector<std::vector<Cost>>;
  return {.answer_extra_lists = field<CostLists>(given, "answer_extra_lists"),
          .answer_extra_list_of = field<std::vector<int>>(given, "answer_extra_list_of"),
          .unavoidable_extras = field<std::vector<Cost>>(given, "unavoidable_extras"),
          .target_extras = field<CostLists>(given, "target_extras"),
          .setups = field<std::vector<std::vector<int>>>(given, "setups"),
          .setup_costs = field<std::vector<Cost>>(given, "setup_costs"),
          .errors = field<int>(given, "errors"),
          .repeat = field<bool>(given, "repeat"),
          .ceiling = field<Cost>(given, "ceiling")};
}

std::vector<QueryInput> queries_from(const std::vector<Cost>& costs, const std::vector<int>& answer_counts,
                                     const std::vector<Array>& arrays) {
  std::vector<QueryInput> queries;
  for (std::size_t q = 0; q < arrays.size(); q++) {
    QueryInput& query = queries.emplace_back(QueryInput{costs[q], answer_counts[q]});
    if (arrays[q].itemsize() > 1) {
      query.codes = static_cast<const std::uint32_t*>(arrays[q].data());
    } else if (arrays[q].ndim() == 2) {
      query.flags = static_cast<const std::uint8_t*>(arrays[q].data());
    } else {
      query.bytes = static_cast<const std::uint8_t*>(arrays[q].data());
    }
  }
  return queries;
}

Settings settings_from(nb::handle given) {
  Settings settings;
  settings.memory_bytes = field<std::size_t>(given, "memory_bytes");
  settings.threads = field<int>(given, "threads");
  settings.recording = field<bool>(given, "recording");
  for (const nb::handle name : given.attr("without")) {
    const int number = nb::cast<int>(technique_names().attr("index")(name));
    settings.use.switch_off(Technique(number));
  }
  return settings;
}

// Python's plans have the root first.
nb::object steps_of(const Plan& found, nb::callable& poll) {
  const std::vector<Plan::Step>& steps = found.steps;
  nb::list plan;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if ((plan.size() + 1) % tuning::STEPS_PER_POLL == 0) {
      poll();
    }
    if (step->query < 0) {
      plan.append(nb::none());
      continue;
    }
    nb::dict branches;
    for (const Plan::Branch& branch : step->branches) {
      branches[nb::int_(branch.answer)] = steps.size() - 1 - branch.step;
    }
    plan.append(nb::make_tuple(step->query, branches));
  }
  return plan;
}

ProofId write_proof_of(const Run& run, ProofId root, nb::callable& write) {
  assert(run.proof);
  run.proof->write_steps(root, [&](const std::string& text) { write(bytes_from(text)); });
  return root;
}

nb::dict stats_of(const Team& team) {
  const nb::object names = technique_names();
  nb::dict stats;
  for (std::size_t t = 0; t < TECHNIQUE_COUNT; t++) {
    Work ticks = 0;
    Work prunes = 0;
    for (const Worker& worker : team.workers) {
      ticks += worker.ticks[t];
      prunes += worker.prunes[t];
    }
    stats[names[t]] = std::pair{ticks, prunes};
  }
  return stats;
}

std::function<void()> taking_gil(nb::handle function) {
  return [function] {
    const nb::gil_scoped_acquire acquired;
    function();
  };
}

void supervise(Run& run, double seconds, std::int64_t nodes, const std::function<bool()>& goes_on,
               std::function<void()> task) {
  run.stop = false;
  run.cancelled = false;
  run.set_time_limit(seconds);
  run.node_limit = run.nodes + limit_from(nodes);

  std::packaged_task<void()> packaged(std::move(task));
  std::future<void> outcome = packaged.get_future();
  const DeepThread thread([&] { packaged(); });
  const auto wait_a_moment = [&] {
    const nb::gil_scoped_release released;
    return outcome.wait_for(tuning::PROGRESS_INTERVAL);
  };
  try {
    while (wait_a_moment() != std::future_status::ready) {
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
      if (!goes_on()) {
        run.cancelled = true;
      }
    }
  } catch (...) {
    const nb::gil_scoped_release released;  // the search may be waiting for it
    run.cancelled = true;
    outcome.wait();
    throw;
  }
  outcome.get();
}
}  // namespace gicsolve::python

NB_MODULE(_native, module) {
  using namespace gicsolve;
  nanobind::set_leak_warnings(false);  // a worker of a cluster keeps its search until the process ends
  module.attr("TECHNIQUES") = python::technique_names();
  module.attr("VECTORS") = Loops::up_to(VectorLevel::avx512).name;
#ifdef NDEBUG
  module.attr("HAS_ASSERTIONS") = false;
#else
  module.attr("HAS_ASSERTIONS") = true;
#endif
  python::bind_search(module);
  python::bind_certificates(module);
  python::bind_rounds(module);
  python::bind_chance(module);
  python::bind_items(module);
}

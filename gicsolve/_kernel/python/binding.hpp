// What the files of the Python binding share. _native.pyi describes the binding as Python sees it.
//
// A set crosses as little-endian bytes, in whole words. A record crosses as a named tuple of __init__.py.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "../core/plan.hpp"

namespace gicsolve::python {
namespace nb = nanobind;
using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

// Each adds its classes and functions to the module.
void bind_search(nb::module_& module);
void bind_certificates(nb::module_& module);
void bind_rounds(nb::module_& module);
void bind_chance(nb::module_& module);
void bind_items(nb::module_& module);

template <class T>
T field(nb::handle record, const char* name) {
  return nb::cast<T>(record.attr(name));
}

// Python gives -1 for no limit, and is given -1 for no upper bound.
constexpr std::int64_t NONE = -1;
inline std::int64_t limit_from(std::int64_t given) { return given < 0 ? UNLIMITED : given; }
inline Cost bound_or_none(Cost upper_bound) { return upper_bound < UNLIMITED ? upper_bound : NONE; }

Words words_from(const nb::bytes& bytes);
nb::bytes bytes_from(const Words& words);
nb::bytes bytes_from(const std::string& text);
Wide wide_from(nb::handle number);
nb::object int_from(Wide number);
Goal goal_from(nb::handle goal);
Prices prices_from(nb::handle prices);
Settings settings_from(nb::handle settings);

// They point into the arrays, which must outlive them.
std::vector<QueryInput> queries_from(const std::vector<Cost>& costs, const std::vector<int>& answer_counts,
                                     const std::vector<Array>& arrays);

// A plan as Python holds it. `poll` is called now and then, and may raise.
nb::object steps_of(const Plan& plan, nb::callable& poll);

// Hands `write` the steps that `root` rests on, and returns `root`. The run must have been recording.
ProofId write_proof_of(const Run& run, ProofId root, nb::callable& write);

// Each technique's ticks and prunes, by its name.
nb::dict stats_of(const Team& team);

// Wraps a Python function for a thread that has released the GIL. What it raises is thrown through the search, and
// reaches the caller. The caller must keep the function alive.
std::function<void()> taking_gil(nb::handle function);

// Runs a task of the run on a thread with a deep stack, for at most so many seconds and nodes, which may be NONE.
// Meanwhile this thread handles Python's signals, and asks `goes_on`, with the GIL, whether to cancel the run.
void supervise(Run& run, double seconds, std::int64_t nodes, const std::function<bool()>& goes_on,
               std::function<void()> task);
}  // namespace gicsolve::python

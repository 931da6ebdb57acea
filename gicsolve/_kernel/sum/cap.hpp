// Tests a cap: whether a state can finish within it is a question for the search for the worst case.
#pragma once
#include <optional>

#include "../core/parts.hpp"
#include "../worst/search.hpp"

namespace gicsolve {
// About the ticks that it takes to go through so many moves of a set.
inline Work scan_work(const Table& table, std::size_t moves) { return Work(moves) * (table.words + 10); }

class CapTest {
 public:
  Words core;  // of the last state that was refuted

  CapTest(Subproblem& here, DepthStatistics& statistics) : core(here.table.words), here(here), statistics(statistics) {}

  // The cap may be negative. A state that fits and is no leaf comes with a query that keeps it within the cap.
  Decision decide(const Word* state, Cost cap) {
    if (!search) {
      search.emplace(here, statistics);
    }
    return search->decide(state, cap, core.data());
  }

  // Whether every part of a move can finish within what its price leaves of the cap.
  bool all_fit(Parts& parts, Cost cap) {
    return std::all_of(parts.all.begin(), parts.all.end(),
                       [&](const Parts::Part& part) { return decide(parts.state(part), cap - part.price).solved; });
  }

 private:
  Subproblem& here;
  DepthStatistics& statistics;
  std::optional<WorstCase> search;  // made when first needed
};
}  // namespace gicsolve

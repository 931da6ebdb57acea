// The symmetries of all a table's concepts, as the group, the search in rounds and Python ask for them.
#pragma once
#include "finder.hpp"

namespace gicsolve {
// A finder for all the concepts and moves of a table.
class TableSymmetries {
  Words all_concepts;

 public:
  Symmetry found;
  SymmetryFinder finder;

  TableSymmetries(Subproblem& here, ConceptColour colour, Work allowance)
      : all_concepts(set_below(here.table.size)),
        found(here.table, all_concepts.data()),
        finder(here, all_concepts.data(), moves_of(here), set_below(here.table.query_count).data(), std::move(colour),
               allowance, found) {}

 private:
  std::vector<Move> moves_of(Subproblem& here) const {
    std::vector<Move> moves;
    here.scanner.scan(all_concepts.data(), here.table.size, here.table.query_count, moves);
    return moves;
  }
};

// Random generators of the symmetries of a whole table, as far as they can be found within the effort. An item is then
// a concept.
inline Symmetry symmetries_of(Subproblem& here, const ConceptColour& colour, Work effort) {
  TableSymmetries all(here, colour, effort);
  int retries_left = tuning::GROUP_RETRIES;
  while (here.worker.run.use(Technique::symmetry) && all.found.generators.size() < tuning::GENERATORS) {
    if (all.finder.find_another()) {
      continue;
    }
    if (!all.finder.was_unlucky() || retries_left == 0) {
      break;
    }
    retries_left--;
  }
  return std::move(all.found);
}

// The orbits of the whole problem's queries, as far as they can be found within the effort. For each query it gives the
// one that stands for its orbit, both in the caller's numbers.
inline std::vector<int> orbits_of(Subproblem& root, const ConceptColour& colour, Work effort) {
  const Table& table = root.table;
  DisjointSets orbits(table.query_count);
  if (root.worker.run.use(Technique::symmetry)) {
    TableSymmetries(root, colour, effort).finder.find_orbits(orbits);
  }
  std::vector<int> representatives(table.query_count);
  for (int q = 0; q < table.query_count; q++) {
    representatives[table.queries[q].origin] = table.queries[orbits.find(q)].origin;
  }
  return representatives;
}
}  // namespace gicsolve

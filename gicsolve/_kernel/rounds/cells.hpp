// The *cells* of a batch: what one answer to each of its queries can leave of a set.
#pragma once
#include <set>

#include "../core/subproblem.hpp"

namespace gicsolve::rounds {
// Writes the sizes of the query's answers within the set, and returns the largest answer.
inline int count_parts(Subproblem& here, const Word* set, int size, int query, std::vector<int>& sizes) {
  const Table::Query& about = here.table.queries[query];
  sizes.resize(about.answers);
  here.table.count_answers(set, query, sizes.data());
  here.worker.spend(Technique::moves, 10 + about.answers + (about.wide ? 2 * size : about.answers * here.table.words));
  return int(std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
}

// Goes through the unfinished cells of a batch. A set is always divided by the first query of the batch that splits it.
// One that does not split it can be skipped, as its other answers leave only subsets. _solve/rounds/plans.py does the
// same.
class CellWalk {
 public:
  // It is given a cell and its size, and returns whether to go on.
  using Visit = std::function<bool(const Words&, int)>;

  CellWalk(Subproblem& here, Visit visit) : here(here), visit(std::move(visit)), reservation(here.worker.run) {}

  // Returns whether it has visited them all.
  bool run(const Words& set, std::span<const int> batch) {
    const int size = size_of(set.data(), table.words);
    here.worker.spend(Technique::moves, 40 + 2 * table.words);
    here.worker.poll();
    if (table.goal.finished(set.data(), size) || was_seen(set)) {
      return true;
    }
    std::vector<int> sizes;
    for (std::size_t i = 0; i < batch.size(); i++) {
      const int largest = count_parts(here, set.data(), size, batch[i], sizes);
      if (sizes[largest] == size) {
        continue;
      }
      Words part(table.words);
      for (int a = 0; a < int(sizes.size()); a++) {
        if (sizes[a] <= table.goal.survivors) {
          continue;
        }
        table.restrict_to_answer(set.data(), batch[i], a, part.data());
        if (!run(part, batch.subspan(i + 1))) {
          return false;
        }
      }
      return true;
    }
    return visit(set, size);
  }

 private:
  Subproblem& here;
  const Table& table = here.table;
  const Visit visit;
  std::set<Words> seen;  // only where answers overlap, as a set can then be reached in many ways
  MemoryReservation reservation;

  bool was_seen(const Words& set) {
    if (!table.has_overlap()) {
      return false;
    }
    here.worker.spend(Technique::moves, 200);
    reservation.grow_to(seen.size() * (96 + sizeof(Word) * table.words));
    return !seen.insert(set).second;
  }
};

// Visits unfinished subsets of the set that the batch does not split. There are none only if the batch finishes it.
// Overlapping answers can leave exponentially many cells, so a goal on pairs is then tested pair by pair.
inline bool for_each_unfinished(Subproblem& here, const Words& set, std::span<const int> batch,
                                const CellWalk::Visit& visit) {
  const Table& table = here.table;
  if (!table.has_overlap() || !table.goal.is_about_pairs()) {
    return CellWalk(here, visit).run(set, batch);
  }
  Words alike;
  Words sharing(table.words);
  Words part(table.words);
  for (const int g : members_of(set.data(), table.words)) {
    alike = set;
    for (const int q : batch) {
      if (table.queries[q].wide) {
        table.restrict_to_answer(alike.data(), q, table.codes_of(q)[g], alike.data());
        continue;
      }
      clear(sharing.data(), table.words);
      for (int a = 0; a < table.queries[q].answers; a++) {
        if (has(table.mask(q, a), g)) {
          unite(sharing.data(), table.mask(q, a), table.words);
        }
      }
      intersect(alike.data(), sharing.data(), table.words);
    }
    here.worker.spend(Technique::moves, 20 + Work(batch.size()) * (10 + 3 * table.words));
    here.worker.poll();
    const int rival = find_member(alike.data(), table.words, [&](int h) { return h > g && table.goal.conflict(g, h); });
    if (rival >= 0) {
      clear(part.data(), table.words);
      add(part.data(), g);
      add(part.data(), rival);
      if (!visit(part, 2)) {
        return false;
      }
    }
  }
  return true;
}
}  // namespace gicsolve::rounds

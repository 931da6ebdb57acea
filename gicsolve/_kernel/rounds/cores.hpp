// The sets that a batch must not leave whole.
//
// A *core* is a set that is too hard for what will be left after the batch; in the last round, any unfinished set. A
// query *splits* it if no answer holds it all. If no query of a batch splits a core, then the teacher can keep the core
// alive. So a batch must hold one of the *splitters* of every core, and finding one is a hitting-set problem.
#pragma once
#include <tuple>

#include "cells.hpp"
#include "refutation.hpp"

namespace gicsolve::rounds {
// Writes the set of the queries that split these concepts. Of those with overlap, only the given `queries` are tested.
inline void find_splitters(Subproblem& here, std::span<const int> concepts, const Word* queries, Word* splitters) {
  const Table& table = here.table;
  clear(splitters, table.query_words);
  for (const int h : concepts.subspan(1)) {
    table.add_separating_queries(concepts[0], h, splitters);
  }
  Work work = Work(concepts.size()) * table.separation_work();
  if (table.has_overlap()) {
    work += table.add_splitting_overlaps(concepts, queries, splitters);
  }
  here.worker.spend(Technique::moves, work);
}

// Shrinks a set to the largest answers of these queries for as long as it stays hard, so that it has few splitters
// left. One pass is enough: a part that is easy stays so when the set shrinks. A test for hardness is a search, so
// after each success twice as many queries are taken at once, and after each failure half as many.
inline void shrink(Subproblem& here, Words& set, const Word* queries, int first_query, const auto& is_hard) {
  const Table& table = here.table;
  std::vector<int> sizes;
  Words part;
  int passed = 0;  // queries, counted from the first
  int at_once = 1;
  while (passed < table.query_count && size_of(set.data(), table.words) > table.goal.survivors + 1) {
    part = set;
    int size = size_of(part.data(), table.words);
    int taken = 0;
    int place = passed;
    for (; place < table.query_count && taken < at_once; place++) {
      const int q = (first_query + place) % table.query_count;
      if (!has(queries, q)) {
        continue;
      }
      const int largest = count_parts(here, part.data(), size, q, sizes);
      if (sizes[largest] < size) {
        table.restrict_to_answer(part.data(), q, largest, part.data());
        size = sizes[largest];
        taken++;
      }
    }
    if (taken > 0 && is_hard(part)) {
      set = part;
      passed = place;
      at_once = 2 * taken;
    } else if (taken > 1) {
      at_once = taken / 2;
    } else {
      passed = place;
      at_once = 1;
    }
  }
}

// The cores that are known for one table, each with its splitters. They keep their numbers.
class Cores {
 public:
  explicit Cores(const Table& table) : table(&table), queries(set_below(table.query_count)) {}

  int count() const { return int(reasons.size()); }
  const Word* splitters(int core) const { return &splitter_rows[std::size_t(core) * table->query_words]; }
  std::size_t bytes() const {
    return sizeof(Word) * splitter_rows.size() + sizeof(int) * members.size() + 32 * count();
  }

  // Whether the core cannot be finished for `budget` once the batch has been paid for. Each set-up that has been paid
  // since the core was refuted may have made it that much cheaper.
  bool is_too_hard(int core, Cost budget, const Words& unpaid) const {
    const Reason& reason = reasons[core];
    Cost bound = reason.bound;
    if (reason.step && table->prices.has_setups()) {
      const auto paid_since = [&](int w) { return reason.step->unpaid[w] & ~unpaid[w]; };
      for_each_bit(int(unpaid.size()), paid_since, [&](int setup) { bound -= table->prices.setup_costs[setup]; });
    }
    return bound > budget;
  }

  // Where to start shrinking the next core. It changes with each, so that the cores differ.
  int random_query() const { return int(mix(count()) % table->query_count); }

  // Null for a core that counting shows too hard.
  const RefutationPtr& step(int core) const { return reasons[core].step; }

  void add_core(Subproblem& here, std::span<const int> concepts, Cost bound, RefutationPtr step) {
    splitter_rows.resize(splitter_rows.size() + table->query_words);
    find_splitters(here, concepts, queries.data(), &splitter_rows[splitter_rows.size() - table->query_words]);
    members.insert(members.end(), concepts.begin(), concepts.end());
    starts.push_back(members.size());
    reasons.push_back({bound, std::move(step)});
  }

  // For the last round: adds cores that the batch does not split, preferring those with few of the `allowed` queries
  // as splitters. Returns false if there are none, so that the batch finishes.
  bool add_unfinished(Subproblem& here, std::span<const int> batch, const Word* allowed) {
    const int count_before = count();
    for_each_unfinished(here, set_below(table->size), batch, [&](Words cell, int) {
      shrink(here, cell, allowed, random_query(),
             [&](const Words& part) { return !table->goal.finished(part.data()); });
      Words core(table->words);
      table->goal.add_unfinished(cell.data(), core.data());
      add_core(here, members_of(core.data(), table->words), UNLIMITED, nullptr);
      return count() - count_before < tuning::NEW_CORES_AT_ONCE;
    });
    return count() > count_before;
  }

  // For the last round: adds the conflicting pairs with the fewest splitters, in that order. The search branches on
  // such pairs, and would meet them only slowly. It adds none if that takes more than the effort.
  void add_close_pairs(Subproblem& here, Work effort) {
    const Work work_per_pair = 4 + table->query_words + table->separation_work();
    if (table->goal.survivors > 1 || Work(table->size) * table->size / 2 > effort / work_per_pair) {
      return;
    }
    const std::size_t wanted = tuning::PAIRS_PER_CONCEPT * table->size;
    std::vector<RankedPair> pairs;
    const auto keep_closest = [&] {
      if (pairs.size() > wanted) {
        std::nth_element(pairs.begin(), pairs.begin() + wanted, pairs.end());
        pairs.resize(wanted);
      }
    };
    Words row(table->query_words);
    for (int g = 0; g < table->size; g++) {
      for (int h = 0; h < g; h++) {
        if (table->goal.conflict(g, h)) {
          const std::array pair = {h, g};
          find_splitters(here, pair, queries.data(), row.data());
          const auto tie_break = std::uint32_t(mix(Word(g) * table->size + h) >> 32);
          pairs.push_back({size_of(row.data(), table->query_words), tie_break, pair});
        }
      }
      if (pairs.size() > 4 * wanted) {
        keep_closest();
      }
      here.worker.spend(Technique::close_pairs, Work(g) * (8 + table->query_words));
      here.worker.poll();
    }
    keep_closest();
    std::sort(pairs.begin(), pairs.end());
    // Pairs with the same splitters are one constraint. If their hashes only seem the same, the search finds the other.
    HashIndex seen(pairs.size());
    for (const RankedPair& pair : pairs) {
      find_splitters(here, pair.concepts, queries.data(), row.data());
      if (seen.number(hash_of(row), count()) == count()) {
        add_core(here, pair.concepts, UNLIMITED, nullptr);
      }
    }
    here.worker.spend(Technique::close_pairs, 80 * Work(pairs.size()));
  }

  // Returns the core as a proof names it: by the number of its step, or else by its members.
  std::string cite(int core, ProofNode& node) const {
    if (step(core)) {
      node.rests_on(step(core));
      return std::to_string(step(core)->number);
    }
    std::vector<int> origins;
    for (std::size_t i = starts[core]; i < starts[core + 1]; i++) {
      origins.push_back(table->concept_origin(members[i]));
    }
    return json_list(origins);
  }

 private:
  struct RankedPair {
    int splitter_count;
    std::uint32_t tie_break;  // random, so that the pairs that are kept spread over all concepts
    std::array<int, 2> concepts;

    bool operator<(const RankedPair& other) const {
      return std::tie(splitter_count, tie_break, concepts) <
             std::tie(other.splitter_count, other.tie_break, other.concepts);
    }
  };
  struct Reason {
    Cost bound;  // on what the core costs in the rounds after the batch
    RefutationPtr step;
  };
  const Table* table;  // a pointer, so that one list can be assigned to another
  Words queries;       // all of them
  std::vector<Reason> reasons;
  Words splitter_rows;
  std::vector<int> members;  // those of each core in turn
  std::vector<std::size_t> starts{0};
};
}  // namespace gicsolve::rounds

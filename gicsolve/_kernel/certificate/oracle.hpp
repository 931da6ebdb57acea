// An *oracle* fixes one answer to each query in advance. Asking a query then removes the concepts that cannot give its
// answer, whatever was asked before. A *certificate* is a set of queries that leaves a finished set of concepts.
//
// So the cheapest certificate solves a weighted covering problem, and this class is the matrix of that problem. Its
// concepts are numbered afresh, and its queries in order of cost.
#pragma once
#include "../core/goal.hpp"
#include "../core/transpose.hpp"

namespace gicsolve {
// To build one, call `reset`, then `add_query` for each query, cheapest first, and then `finish`.
class Oracle {
 public:
  Goal goal;
  int words = 0;        // in a set of concepts
  int query_words = 0;  // in a set of queries
  std::vector<Cost> costs;
  std::vector<int> query_origins;  // the caller's number of each query
  Words columns;                   // word w of `removed(j)` is at w * query_count() + j, which suits vector loops

  // The builder fills these in itself, if they apply.
  std::vector<int> concept_origins;      // the caller's number of each concept, for a proof
  std::vector<Cost> setup_costs;         // 0 for a set-up that has been paid
  std::vector<std::vector<int>> setups;  // those that each query needs; empty if there are no set-ups

  // Starts an oracle on the members of `set`, which must last until `finish`.
  void reset(const Goal& whole, const Word* set, const Loops& chosen_loops) {
    goal = whole.restricted_to(set, chosen_loops);
    words = goal.words;
    source = set;
    source_words = whole.words;
    loops = &chosen_loops;
    costs.clear();
    query_origins.clear();
    setups.clear();
    by_query.clear();
  }

  // `kept` holds the concepts that can give the oracle's answer, numbered as in the set that was given to `reset`.
  void add_query(int origin, Cost cost, const Word* kept) {
    assert(costs.empty() || costs.back() <= cost);
    costs.push_back(cost);
    query_origins.push_back(origin);
    by_query.resize(by_query.size() + words);
    Word* const row = by_query.data() + by_query.size() - words;
    loops->extract(kept, source, source_words, row);
    complement(row);
  }

  // Makes the other two layouts of the matrix. Returns the work that the whole building took.
  Work finish() {
    assert(setups.empty() || setups.size() == costs.size());
    const std::size_t count = costs.size();
    query_words = std::max(1, words_for(int(count)));
    columns.resize(by_query.size());
    for (std::size_t j = 0; j < count; j++) {
      for (int w = 0; w < words; w++) {
        columns[w * count + j] = by_query[j * words + w];
      }
    }
    by_concept.resize(std::size_t(goal.size) * query_words);
    transpose(int(count), goal.size, [&](int j, int w) { return removed(j)[w]; }, by_concept.data(), query_words);
    return 300 * words * query_words + Work(count) * (10 + 4 * source_words) + 4 * goal.size +
           goal.cells_for(goal.size) / 16;
  }

  int query_count() const { return int(costs.size()); }
  bool has_equal_costs() const { return costs.empty() || costs.front() == costs.back(); }

  // The concepts that query j removes, and the queries that remove concept h.
  const Word* removed(int j) const { return by_query.data() + std::size_t(j) * words; }
  const Word* removers(int h) const { return by_concept.data() + std::size_t(h) * query_words; }

  // A query's *gain* is the number of concepts that it removes from a set.
  int gain(const Word* set, int j) const { return intersection_size(set, removed(j), words); }

 private:
  const Loops* loops = nullptr;
  const Word* source = nullptr;  // the set that was given to `reset`
  int source_words = 0;
  Words by_query;    // the rows of `removed`
  Words by_concept;  // the rows of `removers`

  void complement(Word* set) const {
    for (int w = 0; w < words; w++) {
      set[w] ^= low_bits(goal.size - 64 * w);
    }
  }
};
}  // namespace gicsolve

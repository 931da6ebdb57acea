// Concepts and queries, in the layouts that the searches read. table_builder.cpp builds them. A table never changes
// once it is built, so threads share it.
//
// The same answers are kept in several ways, each for one kind of question:
//
//   masks    for each query and answer, the set of its concepts    What is left of a set after an answer?
//   codes    for each *wide* query and concept, its answer         The same, where masks would be too many.
//   columns  the masks again, interleaved word by word             How large are all answers of all queries?
//   planes   for each concept, the bits of its answers by query    Which queries tell two concepts apart?
//
// A table numbers its concepts, queries and answers in its own way. The *origin* of each is the caller's number, which
// is what keys, plans and proofs hold.
#pragma once
#include <functional>

#include "goal.hpp"
#include "memo.hpp"
#include "prices.hpp"
#include "transpose.hpp"

namespace gicsolve {
// One query as the caller holds it. Exactly one of the three arrays is set.
struct QueryInput {
  Cost cost;
  int answers;
  const std::uint8_t* bytes = nullptr;   // each concept's answer
  const std::uint32_t* codes = nullptr;  // the same, where the answers are many
  const std::uint8_t* flags = nullptr;   // where answers overlap: for each answer and concept, whether it may be given
};

class Table {
 public:
  // Answers that no concept gives are left out, unless they can be given in error.
  struct Query {
    int origin;
    int answers;   // at least 1
    bool overlap;  // a concept may be in several answers
    bool wide;     // it has codes in place of masks; never together with `overlap`
    int first_column;
    std::size_t start;         // its place in `masks` or in `codes`
    std::size_t first_answer;  // its place among the answers of all queries, as in `answer_origins`
  };
  static constexpr int NARROW_BITS = 4;                         // of an answer to a query that is not wide
  static constexpr int MOST_NARROW_ANSWERS = 1 << NARROW_BITS;  // with more, a query without overlap is wide

  const Loops loops;
  const Prices& prices;
  const Goal goal;
  const int size;              // the number of concepts
  const int words;             // in a set of them
  const int root_words;        // the same in the table of the whole problem
  const int root_query_count;  // of the whole problem
  int query_count = 0;
  int query_words = 0;           // in a set of queries
  std::vector<Cost> costs;       // the base costs. They rise, so the queries that a budget affords come first.
  std::vector<Query> queries;    // with one more at the end, for where the last one ends
  std::vector<int> overlapping;  // the queries with overlap
  int max_answers = 1;
  int wide_count = 0;
  bool binary = true;  // no query has overlap or more than two answers, so query q has just column q

  // The table of the whole problem. `poll` is called after every few million cells, and may throw.
  Table(const std::vector<QueryInput>& input, Goal whole, const Prices& prices, Loops loops,
        std::function<void()> poll);

  // The table of a set's members and of the `kept` queries, which must be in order. Of queries that have the same
  // answers there, only the cheapest stays, as a strategy can ask it in place of any of the others. The parent must
  // outlive it.
  Table(const Table& parent, const Word* set, const std::vector<int>& kept);

  std::size_t bytes() const;
  std::int64_t answer_total() const { return std::int64_t(answer_origins.size()); }  // of all queries
  bool has_overlap() const { return !overlapping.empty(); }

  // Whether two paths of a strategy can lead to one state. Its tree can then be exponentially large.
  bool states_recur() const { return has_overlap() || prices.errors > 0; }

  // ---- Between its numbers and the caller's

  int concept_origin(int h) const { return parent ? concept_origins[h] : h; }
  int answer_origin(int query, int answer) const { return answer_origins[queries[query].first_answer + answer]; }
  std::vector<int> origins_of(const Word* set) const;

  // The query that stands for the caller's, or -1 if that splits nothing here.
  int local_query(int origin) const {
    const int in_parent = parent ? parent->local_query(origin) : origin;
    return in_parent < 0 ? -1 : local_queries[in_parent];
  }

  // Starts a key with this set.
  void write_key(const Word* set, Key& key) const;

  // ---- Prices

  // The number of queries whose base cost is within the budget.
  int affordable(Cost budget) const {
    return int(std::upper_bound(costs.begin(), costs.end(), budget) - costs.begin());
  }

  Cost answer_extra(int query, int answer) const { return answer_extra(queries[query], answer); }

  // What concept h owes for a query beyond its base cost.
  Cost target_extra(int query, int h) const {
    const int origin = queries[query].origin;
    return prices.has_target_extras(origin) ? prices.target_extras[origin][concept_origin(h)] : 0;
  }

  // Whether some answer costs more than the query's base cost.
  bool has_costlier_answer(int query) const {
    for (int a = 0; a < queries[query].answers; a++) {
      if (answer_extra(query, a) > 0) {
        return true;
      }
    }
    return false;
  }

  // The least that a strategy pays for the query against a teacher who has fixed this answer. If the answer cannot
  // occur where the query is asked, two others can, so the strategy may get away with the second lowest price.
  Cost oracle_cost(int query, int answer) const {
    if (!prices.by_answer()) {
      return costs[query];
    }
    return costs[query] + std::min(answer_extra(query, answer), prices.unavoidable_extras[queries[query].origin]);
  }

  // The most leaves that a strategy within the budget can have, or `size` if that is less. A tree has no more leaves
  // than the largest product of the numbers of answers along a path, and no path asks a query twice.
  // Checker rule: count.
  std::int64_t max_leaves(Cost budget) const {
    assert(budget >= 0);
    return std::prev(std::upper_bound(leaves_by_cost.begin(), leaves_by_cost.end(), std::pair{budget, UNLIMITED}))
        ->second;
  }

  // ---- The answers of one query

  const Word* mask(int query, int answer) const {
    assert(!queries[query].wide && answer < queries[query].answers);
    return &masks[queries[query].start + std::size_t(answer) * words];
  }

  const std::uint16_t* codes_of(int query) const {
    assert(queries[query].wide);
    return &codes[queries[query].start];
  }

  // One concept's answer to a query without overlap.
  int answer_of(int query, int h) const {
    if (queries[query].wide) {
      return codes_of(query)[h];
    }
    const Word* const own = planes_of(h);
    int answer = 0;
    for (int p = 0; p < plane_count; p++) {
      answer |= int(has(own + p * query_words, query)) << p;
    }
    return answer;
  }
  int answer_work() const { return 2 + plane_count; }  // the ticks that this takes

  // part = set ∩ answer. The two may be the same array.
  void restrict_to_answer(const Word* set, int query, int answer, Word* part) const {
    if (!queries[query].wide) {
      const Word* kept = mask(query, answer);
      for (int w = 0; w < words; w++) {
        part[w] = set[w] & kept[w];
      }
      return;
    }
    for (int w = 0; w < words; w++) {
      const std::uint16_t* code = codes_of(query) + 64 * w;
      Word bits = 0;
      for_each_member(set + w, 1, [&](int bit) { bits |= Word(code[bit] == answer) << bit; });
      part[w] = bits;
    }
  }

  // sizes[a] = |set ∩ answer a|
  void count_answers(const Word* set, int query, int* sizes) const {
    const int answers = queries[query].answers;
    if (queries[query].wide) {
      const std::uint16_t* code = codes_of(query);
      std::fill_n(sizes, answers, 0);
      for_each_member(set, words, [&](int h) { sizes[code[h]]++; });
    } else {
      for (int a = 0; a < answers; a++) {
        sizes[a] = intersection_size(set, mask(query, a), words);
      }
    }
  }

  // ---- The answers of many queries at once

  // The number of columns of the first `query_limit` queries. A query has one for each answer, but a wide query has
  // none, and the last answer of a partition needs none, as it holds the rest.
  int column_count(int query_limit) const { return queries[query_limit].first_column; }

  // Counts the set's members in each of those columns, and in up to 7 more. Returns the set's words that are not 0.
  int count_columns(const Word* set, int query_limit, Word* counts) const {
    return loops.count(set, words, columns.data(), column_stride, round_up_to_vectors(column_count(query_limit)),
                       counts);
  }

  // Where the table `has_byte_codes`: h's answers to the 64 queries of word w. That to the query at place i is byte
  // i / 8 of word i % 8.
  bool has_byte_codes() const { return plane_count <= 8; }
  std::array<Word, 8> answers_of(int h, int w) const {
    const Word* const own = planes_of(h) + w;
    std::array<Word, 8> bytes;
    for (int p = 0; p < 8; p++) {
      bytes[p] = p < plane_count ? own[p * query_words] : 0;
    }
    transpose_bytes(bytes);
    return bytes;
  }

  // Adds to a set of queries those without overlap on which g and h give different answers.
  void add_separating_queries(int g, int h, Word* separating) const {
    const Word* of_g = planes_of(g);
    const Word* of_h = planes_of(h);
    if (query_words > 1) {
      loops.differ(of_g, of_h, plane_count, query_words, separating);
      return;
    }
    for (int p = 0; p < plane_count * query_words; p++) {
      *separating |= of_g[p] ^ of_h[p];
    }
  }
  int separation_work() const { return 2 + plane_count * query_words / 4; }  // the ticks that this takes

  // See `Loops::collide`, whose places are the queries. `rows` is scratch.
  void collide(const std::vector<int>& concepts, int most, std::vector<const Word*>& rows, Word* sets) const {
    rows.clear();
    for (const int h : concepts) {
      rows.push_back(planes_of(h));
    }
    loops.collide(rows, plane_count, query_words, most, sets);
  }

  // Adds to `splitting` the queries of `among` with overlap that have no answer which holds all these concepts.
  // Returns the ticks that it took.
  Work add_splitting_overlaps(std::span<const int> concepts, const Word* among, Word* splitting) const;

  // Where the table `has_rows`: the set of the queries to which h gives answer 1.
  bool has_rows() const { return binary && plane_count == 1; }
  const Word* row_of(int h) const { return planes.data() + std::size_t(h) * query_words; }

  // Where the table `has_samples`: about how many of a fixed sample of the wide queries tell g and h apart.
  bool has_samples() const { return !samples.empty(); }
  int distance(int g, int h) const {
    int count = 0;
    for (int w = 0; w < tuning::SAMPLE_WORDS; w++) {
      Word differences = 0;
      for (int p = 0; p < SAMPLE_BITS; p++) {
        differences |= samples[g][p][w] ^ samples[h][p][w];
      }
      count += std::popcount(differences);
    }
    return count;
  }

 private:
  class Builder;
  static constexpr int SAMPLE_BITS = 4;  // of a hash of an answer

  const Table* const parent = nullptr;
  std::vector<int> concept_origins;  // empty in the table of the whole problem
  std::vector<int> answer_origins;
  std::vector<int> local_queries;  // this table's number of each of the parent's queries, or of the caller's
  // `concept_origins` as a set, less its words that are 0, and the places of the words that are left.
  Words origin_words;
  std::vector<int> origin_word_places;

  Words masks;
  std::vector<std::uint16_t> codes;  // 64 * words for each wide query
  Words columns;                     // word w of column i is at w * column_stride + i
  std::size_t column_stride = 0;
  Words planes;  // plane p of a concept holds bit p of its answer to each query without overlap
  int plane_count = 0;

  Words overlap_planes;  // plane a of a concept holds the queries with overlap whose answer a it may give
  int overlap_plane_count = 0;
  Words in_overlap_planes;                // the set of the queries that those planes cover
  std::vector<int> overlapping_unplaned;  // the other queries with overlap, which have too many answers

  // For each concept, plane p holds bit p of a hash of its answer to each sampled query.
  std::vector<std::array<std::array<Word, tuning::SAMPLE_WORDS>, SAMPLE_BITS>> samples;
  std::vector<std::pair<Cost, std::int64_t>> leaves_by_cost;  // the steps of `max_leaves`; both numbers rise

  const Word* planes_of(int h) const { return planes.data() + h * std::size_t(plane_count) * query_words; }

  Cost answer_extra(const Query& query, int answer) const {
    return prices.by_answer() ? prices.answer_extra(query.origin, answer_origins[query.first_answer + answer]) : 0;
  }
};
}  // namespace gicsolve

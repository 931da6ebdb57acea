// Lists the *moves* of a set: the queries that split it, so that no answer holds all its members. No other query is
// worth asking, as the teacher could give that answer and nothing would be learned.
#pragma once
#include <cmath>

#include "stats.hpp"
#include "table.hpp"

namespace gicsolve {
struct Move {
  int query;
  int adversary_answer;       // the answer that seems worst for the learner; after a scan, the largest
  int largest_size;           // the concepts in the largest answer
  float score;                // a search tries the lowest first
  int answer_count = 2;       // the answers that can occur
  int hardest_by_price = -1;  // where answers have their own prices: the one that removes least for its price

  int hardest_answer() const { return hardest_by_price >= 0 ? hardest_by_price : adversary_answer; }
  bool operator<(const Move& other) const { return std::pair{score, query} < std::pair{other.score, other.query}; }
};

inline std::vector<int> queries_of(const std::vector<Move>& moves) {
  std::vector<int> queries;
  for (const Move& move : moves) {
    queries.push_back(move.query);
  }
  return queries;
}

// The natural logarithm of a count, and 0 for 0. It is wanted for every move, so the small ones are tabulated.
inline float log_of(int count) {
  static const auto logs = [] {
    std::array<float, tuning::TABULATED_LOGS> logs{};
    for (std::size_t i = 1; i < logs.size(); i++) {
      logs[i] = std::log(float(i));
    }
    return logs;
  }();
  return std::size_t(count) < logs.size() ? logs[count] : std::log(float(count));
}

// One thread's scanner for one table. It remembers the answers' sizes in the *scanned set*, which is the one that
// `count` or `scan` was last called on. A deeper node scans its own set, so they must be read before going down.
class Scanner {
 public:
  Scanner(const Table& table, Stats& stats);

  // ---- Scanning

  // Writes the moves among the first `limit` queries, in order. `size` is the set's.
  void scan(const Word* set, int size, int limit, std::vector<Move>& moves);

  // Makes this the scanned set, for the first `limit` queries, without listing moves.
  void count(const Word* set, int limit);

  // ---- The scanned set, which has `size` members

  // After `scan`: the most answers that can occur to one move, and at least 2.
  int max_answer_count() const { return most_answers; }

  // Calls `visit(answer, its size)` on the answers that hold a member.
  void for_each_part(int size, int query, auto visit) {
    if (!is_sparse(size, query)) {
      const int* answer_size = answer_sizes(size, query);
      for (int a = 0; a < table.queries[query].answers; a++) {
        if (answer_size[a] > 0) {
          visit(a, answer_size[a]);
        }
      }
      return;
    }
    for_each_code(query, [&](int answer) { tally[answer]++; });
    for_each_code(query, [&](int answer) {
      const int answer_size = tally[answer];
      if (answer_size > 0) {
        tally[answer] = 0;
        visit(answer, answer_size);
      }
    });
    stats.spend(Technique::moves, 3 * size);
  }

  // ---- Any set

  // One query as a move, without a scan. It does not split the set if its `largest_size` is the set's.
  Move measure(const Word* set, int query);

  // In a binary table: of the moves that split the set alike, keeps the first, which is the cheapest.
  void drop_repeats(const Word* set, std::vector<Move>& moves);

  // A concept *collides* if it shares its answer with an earlier one. For each k up to `most`, this writes the set of
  // the queries with at most k collisions, one set after another. Answers may not overlap.
  void sort_by_collisions(const std::vector<int>& concepts, int most, Words& sets);

  // Under a goal on classes, progress is better measured in conflicting pairs than in concepts. This says whether the
  // next function applies.
  bool counts_pairs() const { return table.goal.few_classes() > 0 && table.binary; }

  // Makes each move's `adversary_answer` the one that keeps most conflicting pairs, and calls `visit(move, those pairs,
  // the pairs of the set)`. The moves must be fresh from `scan`. Afterwards no set counts as scanned.
  void count_pairs(const Word* set, int size, std::vector<Move>& moves, auto visit) {
    if (moves.empty()) {
      return;
    }
    // n concepts, of which n_c are of class c, have (n² - Σ n_c²) / 2 conflicting pairs.
    const std::int64_t set_pairs = (std::int64_t(size) * size - sum_class_squares(set, moves)) / 2;
    for (std::size_t j = 0; j < moves.size(); j++) {
      Move& move = moves[j];
      const std::int64_t larger = move.largest_size;
      const std::int64_t smaller = size - larger;
      const std::int64_t in_larger = (larger * larger - class_squares[j][move.adversary_answer]) / 2;
      const std::int64_t in_smaller = (smaller * smaller - class_squares[j][1 - move.adversary_answer]) / 2;
      if (in_smaller > in_larger) {
        move.adversary_answer = 1 - move.adversary_answer;
      }
      visit(move, std::max(in_larger, in_smaller), set_pairs);
    }
  }

 private:
  const Table& table;
  Stats& stats;
  Words column_counts;           // of the scanned set
  std::vector<int> members;      // of the scanned set, if there are wide queries
  Words is_counted;              // the set of the wide queries that have been counted on it
  std::vector<int> wide_sizes;   // their answers' sizes, from the place `first_answer` of each query
  int decoded_word = -1;         // the word of queries whose answers are in `decoded`, if any
  std::array<Words, 8> decoded;  // each of the words of `Table::answers_of`, by member
  int most_answers = 0;
  std::vector<int> sizes;  // by answer
  std::vector<int> tally;  // by answer; all 0 between calls
  Words of_one_class;
  std::vector<std::array<std::int64_t, 2>> class_squares;  // by move and answer: Σ n_c²
  std::vector<const Word*> rows;                           // for `sort_by_collisions`
  std::vector<const Word*> distinct_sides;                 // the hash table of `drop_repeats`

  // Whether the concepts are so much fewer than the answers that it is quicker to visit those.
  bool is_sparse(int size, int query) const {
    return table.queries[query].wide && size < table.queries[query].answers / tuning::SPARSE_ANSWER_RATIO;
  }

  // Calls `visit(answer)` with each member's answer to a wide query.
  void for_each_code(int query, auto visit) const {
    if (query / 64 == decoded_word) {
      const int shift = query % 64 / 8 * 8;
      for (const Word bytes : decoded[query % 8]) {
        visit(int((bytes >> shift) & 0xFF));
      }
    } else {
      const std::uint16_t* code = table.codes_of(query);
      for (const int h : members) {
        visit(int(code[h]));
      }
    }
  }

  // The size of each answer in the scanned set. The result lasts until the next call.
  const int* answer_sizes(int size, int query) {
    const Table::Query& asked = table.queries[query];
    if (asked.wide) {
      int* const kept = &wide_sizes[asked.first_answer];
      if (!has(is_counted.data(), query)) {
        std::fill_n(kept, asked.answers, 0);
        for_each_code(query, [&](int answer) { kept[answer]++; });
        add(is_counted.data(), query);
        stats.spend(Technique::moves, size + asked.answers / 2);
      }
      return kept;
    }
    const int with_column = asked.overlap ? asked.answers : asked.answers - 1;
    int rest = size;
    for (int a = 0; a < with_column; a++) {
      sizes[a] = int(column_counts[asked.first_column + a]);
      rest -= sizes[a];
    }
    sizes[with_column] = rest;  // under overlap, this is past the last answer
    return sizes.data();
  }

  void decode(int word);
  Move measure_by_answers(int size, int query);
  Move measure_by_members(int query);
  std::int64_t sum_class_squares(const Word* set, const std::vector<Move>& moves);
};
}  // namespace gicsolve

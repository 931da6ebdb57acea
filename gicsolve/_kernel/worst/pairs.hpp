// Which queries split a small set, and which pairs a query fails to split. These work from the table's planes, on 64
// queries at a time, and so need no scan.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
class Pairs {
 public:
  struct ClosePair {
    int distance;
    Goal::Pair pair;
    auto operator<=>(const ClosePair&) const = default;
  };

  explicit Pairs(Subproblem& here)
      : table(here.table),
        worker(here.worker),
        splitting(table.query_words),
        part(table.words),
        first_in_answer(table.max_answers) {}

  // The queries of `among` that have an answer holding all of `set`. The result lasts until the next call.
  const Word* queries_not_splitting(const Word* set, const Word* among) {
    const int query_words = table.query_words;
    clear(splitting.data(), query_words);
    if (table.has_overlap()) {
      list_members(set, table.words, members);
      worker.spend(Technique::siblings, table.add_splitting_overlaps(members, among, splitting.data()));
    }
    if (int(table.overlapping.size()) < table.query_count) {
      // A query without overlap splits the set if it tells some member from the first.
      const int first = first_member(set, table.words);
      int compared = 0;
      find_member(set, table.words, [&](int h) {
        table.add_separating_queries(first, h, splitting.data());
        compared++;
        return compared % tuning::CONCEPTS_PER_EARLY_EXIT == 0 && is_subset(among, splitting.data(), query_words);
      });
      worker.spend(Technique::siblings, compared * table.separation_work());
    }
    for (int w = 0; w < query_words; w++) {
      splitting[w] = among[w] & ~splitting[w];
    }
    return splitting.data();
  }

  // Keeps those of a set of queries that have no answer holding both concepts.
  void keep_splitting(Goal::Pair pair, Word* queries) {
    clear(splitting.data(), table.query_words);
    table.add_separating_queries(pair.first, pair.second, splitting.data());
    Work work = 10 + table.separation_work() + table.query_words / 2;
    if (table.has_overlap()) {
      work += table.add_splitting_overlaps(std::array{pair.first, pair.second}, queries, splitting.data());
    }
    intersect(queries, splitting.data(), table.query_words);
    worker.spend(Technique::last_query, work);
  }

  // A conflicting pair of the set that shares an answer of the query, or NO_PAIR. It prefers concepts with low numbers,
  // so that the cores of different states overlap, and their unions stay small.
  Goal::Pair pair_left_by(const Word* set, int query) {
    const Table::Query& asked = table.queries[query];
    if (asked.wide && table.goal.conflicts_are_transitive()) {
      return pair_left_by_codes(set, query);
    }
    Goal::Pair best = Goal::NO_PAIR;
    for (int a = 0; a < asked.answers; a++) {
      if (asked.wide) {
        table.restrict_to_answer(set, query, a, part.data());
      }
      const Word* mask = asked.wide ? part.data() : table.mask(query, a);
      const Goal::Pair found = table.goal.find_pair([&](int w) { return set[w] & mask[w]; });
      if (found.first >= 0 && (best.first < 0 || found.second < best.second)) {
        best = found;
      }
    }
    worker.spend(Technique::last_query, 2 * asked.answers * table.words);
    return best;
  }

  // Some conflicting pairs of the set that few queries split, as judged by the table's sample, the closest first.
  const std::vector<ClosePair>& close_pairs(const Word* set) {
    assert(table.has_samples());
    members.clear();
    find_member(set, table.words, [&](int h) {
      members.push_back(h);
      return members.size() == tuning::CLOSE_PAIR_CONCEPTS;
    });
    closest.clear();
    for (std::size_t i = 0; i < members.size(); i++) {
      for (std::size_t j = 0; j < i; j++) {
        const int g = members[j];
        const int h = members[i];
        if (table.goal.conflict(h, g)) {
          closest.push_back({table.distance(h, g), {g, h}});
        }
      }
    }
    worker.spend(Technique::close_pairs, 12 * Work(closest.size()));
    const std::size_t kept = std::min(closest.size(), tuning::CLOSE_PAIRS);
    std::partial_sort(closest.begin(), closest.begin() + kept, closest.end());
    closest.resize(kept);
    return closest;
  }

 private:
  struct FirstInAnswer {
    Word call = 0;  // the entry counts only in this call, so that none has to be cleared
    int member = 0;
  };
  const Table& table;
  Worker& worker;
  Words splitting;  // a set of queries
  Words part;
  std::vector<int> members;
  std::vector<ClosePair> closest;
  std::vector<FirstInAnswer> first_in_answer;
  Word calls = 0;

  // Without a graph of conflicts, it is enough to compare each concept with the first of its answer.
  Goal::Pair pair_left_by_codes(const Word* set, int query) {
    const std::uint16_t* code = table.codes_of(query);
    calls++;
    const int second = find_member(set, table.words, [&](int h) {
      FirstInAnswer& first = first_in_answer[code[h]];
      if (first.call != calls) {
        first = {calls, h};
      }
      return table.goal.conflict(first.member, h);
    });
    worker.spend(Technique::last_query, 10 + table.words);
    if (second < 0) {
      return Goal::NO_PAIR;
    }
    return {first_in_answer[code[second]].member, second};
  }
};
}  // namespace gicsolve

// What can be said of one node of the certificate search without going deeper.
//
// A node has the concepts that are still `alive`, the queries that it is `allowed` to add, and a budget. Two classical
// bounds for covering problems can refute it. The bound by *gains* shows that the budget removes too few concepts. The
// bound by *packing* finds many concepts that need a query each. Checker rule: oracle.
#pragma once
#include <numeric>

#include "../core/run.hpp"
#include "oracle.hpp"

namespace gicsolve {
// A test that each query of a certificate must pass. At an exchange rate of `rate_gain` concepts for `rate_cost` units
// of cost, a query's *surplus* is what it removes beyond what it costs. That must be at least `min_surplus`.
struct GainTest {
  std::int64_t rate_gain = 0;
  Cost rate_cost = 1;
  Wide min_surplus = 0;

  Wide surplus(std::int64_t gain, Cost cost) const { return Wide(gain) * rate_cost - Wide(cost) * rate_gain; }
  bool passes_all() const { return rate_gain == 0 && min_surplus == 0; }
};

// The result of examining a node.
struct Examination {
  bool refuted = false;
  // The *cutters* of a set are the allowed queries that remove a member of it. These are the cutters of an unfinished
  // set, and are valid until the next node is examined. Null if the concepts alive are finished.
  const Word* cutters = nullptr;
  GainTest gain_test;
};

class CertificateBounds {
 public:
  std::vector<int> unfinished;  // the set whose cutters the last examination gave

  // A refutation adds its argument to `tree`, and the concepts that this needs to `used`.
  CertificateBounds(Worker& worker, ProofTree& tree, Words& used)
      : worker(worker), run(worker.run), tree(tree), used(used) {}

  void reset(const Oracle& given) {
    oracle = &given;
    stuck.resize(given.words);
    doomed_buffer.resize(given.words);
    saturated.resize(given.query_words);
    cutters.resize(given.query_words);
    gains.resize(given.query_count());
    degrees.resize(given.goal.size);
    weights.resize(given.goal.size);
  }

  // Also takes the queries that the budget cannot pay for out of `allowed`. WORDS is the oracle's `query_words` if that
  // is known when compiling, and else 0.
  template <int WORDS>
  Examination examine(const Word* alive, Word* allowed, Cost budget) {
    const int query_words = WORDS ? WORDS : oracle->query_words;
    const std::vector<Cost>& costs = oracle->costs;
    const int affordable = int(std::upper_bound(costs.begin(), costs.end(), budget) - costs.begin());
    for (int w = 0; w < query_words; w++) {
      allowed[w] &= low_bits(affordable - 64 * w);
    }
    doomed = oracle->goal.must_remove(alive, [&] { return find_stuck(alive, allowed); }, doomed_buffer.data());

    Examination node;
    apply_gains(alive, allowed, budget, node);
    if (node.refuted) {
      return node;
    }
    sort_by_degree<WORDS>(alive, allowed);
    node.cutters = choose_cutters<WORDS>(alive, allowed);
    // A node without a cutter has no branch, which refutes it more cheaply than a packing would.
    if (node.cutters && run.use(Technique::packing) && !is_empty(node.cutters, query_words)) {
      node.refuted = refutes_by_packing<WORDS>(alive, allowed, budget);
    }
    return node;
  }

  // Whether the bound by gains refutes the node's branch on query j. If so, it records the argument.
  bool refutes_branch(const Examination& node, const Word* alive, int j) {
    const GainTest& test = node.gain_test;
    if (test.passes_all() || test.surplus(oracle->gain(alive, j), oracle->costs[j]) >= test.min_surplus) {
      return false;
    }
    record_gains(test, alive);
    return true;
  }

 private:
  Worker& worker;
  const Run& run;
  ProofTree& tree;
  Words& used;
  const Oracle* oracle = nullptr;

  // The concepts that a certificate must remove, but for `exempt_count()` of them. If the goal is a size, this points
  // to `alive` itself. Otherwise they are those in conflict with a *stuck* concept, which no allowed query removes.
  const Word* doomed = nullptr;
  Words doomed_buffer;
  Words stuck;
  Words cutters;

  Words gains;                               // by query: its gain among the doomed concepts
  std::vector<int> gain_counts;              // by gain: how many allowed queries have it
  std::vector<std::pair<float, int>> rates;  // a query's gain per unit of cost, and the query

  std::vector<int> degrees;        // by concept: how many allowed queries remove it
  std::vector<int> by_degree;      // the concepts alive, lowest degree first
  std::vector<int> degree_starts;  // by degree: its next free place in `by_degree`

  std::vector<int> packed;    // the concepts that have a weight
  std::vector<Cost> weights;  // by concept
  std::vector<Cost> slack;    // by query: its cost, less the weight that it removes
  Words saturated;            // the queries without slack

  const Word* find_stuck(const Word* alive, const Word* allowed) {
    copy(stuck.data(), alive, oracle->words);
    for_each_member(allowed, oracle->query_words,
                    [&](int j) { subtract(stuck.data(), oracle->removed(j), oracle->words); });
    worker.spend(Technique::oracle, size_of(allowed, oracle->query_words) * (1 + oracle->words / 2));
    return stuck.data();
  }

  // ---- The bound by gains. Sets only shrink, so no query will gain more later than it does now.

  void apply_gains(const Word* alive, const Word* allowed, Cost budget, Examination& node) {
    const int needed = size_of(doomed, oracle->words) - oracle->goal.exempt_count();
    const bool all_doomed = doomed == alive;
    // The checker counts gains among all the concepts alive, so it could not follow a count among fewer.
    if (needed <= 0 || !run.use(Technique::gains) || (run.proof && !all_doomed)) {
      return;
    }
    const int count = oracle->query_count();
    const int visited = run.loops.count(doomed, oracle->words, oracle->columns.data(), count, count, gains.data());
    worker.spend(Technique::gains, 2 * size_of(allowed, oracle->query_words) + visited * count / 6);
    if (oracle->has_equal_costs()) {
      bound_by_best_gains(needed, allowed, budget, node);
    } else {
      bound_by_knapsack(needed, allowed, budget, node);
    }
    if (node.refuted) {
      record_gains(node.gain_test, alive);
    } else if (!all_doomed) {
      node.gain_test = {};  // `refutes_branch` also counts among all the concepts alive
    }
  }

  // At equal costs, the budget buys some number k of queries. The best k - 1 remove at most the sum of their gains, so
  // each query of a certificate must make up what is then missing. If the k-th best cannot, there is no certificate.
  void bound_by_best_gains(int needed, const Word* allowed, Cost budget, Examination& node) {
    gain_counts.assign(needed + oracle->goal.exempt_count() + 1, 0);
    int* const counts = gain_counts.data();
    const Word* const gain_of = gains.data();
    int gain = 0;  // the best among the queries not yet taken
    for_each_member(allowed, oracle->query_words, [&](int j) {
      counts[gain_of[j]]++;
      gain = std::max(gain, int(gain_of[j]));
    });
    std::int64_t to_take = needed;  // k - 1, but no more than could be of use
    if (gain > 0 && oracle->costs[0] > 0) {
      to_take = std::min<Cost>(budget / oracle->costs[0] - 1, needed);
    }
    assert(to_take >= 0);  // an allowed query is within the budget
    std::int64_t missing = needed;
    for (; gain > 0 && counts[gain] <= to_take; gain--) {
      missing -= std::int64_t(gain) * counts[gain];
      to_take -= counts[gain];
    }
    missing -= gain * to_take;
    node.refuted = missing > gain;
    node.gain_test.min_surplus = std::max<std::int64_t>(missing, 0);
  }

  // A certificate gains at least `needed` and costs at most the budget. So at any exchange rate, the surpluses of its
  // queries sum to at least surplus(needed, budget). If all the positive surpluses together fall short of that, there
  // is no certificate. If they exceed it, a query's surplus can be negative by no more than that excess.
  //
  // The best rate is that of the query at which a fractional knapsack runs out of budget. Floating point only chooses
  // the rate; the test is exact.
  void bound_by_knapsack(int needed, const Word* allowed, Cost budget, Examination& node) {
    const std::vector<Cost>& costs = oracle->costs;
    rates.clear();
    for_each_member(allowed, oracle->query_words, [&](int j) {
      if (gains[j] > 0) {
        rates.emplace_back(float(gains[j]) / (float(costs[j]) + 1e-9f), j);  // the margin is for a cost of 0
      }
    });
    GainTest& test = node.gain_test;  // its rate stays 0 if the budget buys every query
    std::make_heap(rates.begin(), rates.end());
    Cost left = budget;
    for (auto heap_end = rates.end(); heap_end != rates.begin(); --heap_end) {
      const int best = rates.front().second;
      left -= costs[best];
      if (left < 0) {
        test.rate_gain = std::int64_t(gains[best]);
        test.rate_cost = costs[best];
        break;
      }
      std::pop_heap(rates.begin(), heap_end);
    }
    worker.spend(Technique::gains, 8 * Work(rates.size()));
    test.min_surplus = test.surplus(needed, budget);
    for (const auto& [rate, j] : rates) {
      test.min_surplus -= std::max<Wide>(0, test.surplus(std::int64_t(gains[j]), costs[j]));
    }
    node.refuted = test.min_surplus > 0;
  }

  void record_gains(const GainTest& test, const Word* alive) {
    unite(used.data(), alive, oracle->words);
    worker.prune(Technique::gains);
    if (!run.proof) {
      return;
    }
    if (oracle->has_equal_costs()) {
      tree.gains_bound();
    } else {
      tree.rate_bound(test.rate_gain, test.rate_cost);
    }
  }

  // ---- The set to branch on. Concepts that few queries remove give the fewest branches, and pack best.

  // Fills `degrees` and `by_degree`, by a counting sort.
  template <int WORDS>
  void sort_by_degree(const Word* alive, const Word* allowed) {
    const int query_words = WORDS ? WORDS : oracle->query_words;
    const Word* const removers = oracle->removers(0);
    degree_starts.assign(size_of(allowed, query_words) + 2, 0);
    int alive_count = 0;
    for_each_member(alive, oracle->words, [&](int h) {
      const int degree = intersection_size(removers + std::size_t(h) * query_words, allowed, query_words);
      degrees[h] = degree;
      degree_starts[degree + 1]++;
      alive_count++;
    });
    std::partial_sum(degree_starts.begin(), degree_starts.end(), degree_starts.begin());
    by_degree.resize(alive_count);
    for_each_member(alive, oracle->words, [&](int h) {
      int& place = degree_starts[degrees[h]];
      by_degree[place] = h;
      place++;
    });
    worker.spend(Technique::oracle, 60 + alive_count * (7 + query_words) + 2 * Work(degree_starts.size()));
  }

  // Writes `unfinished`, and returns its cutters; or returns null if the concepts alive are finished.
  template <int WORDS>
  const Word* choose_cutters(const Word* alive, const Word* allowed) {
    const int query_words = WORDS ? WORDS : oracle->query_words;
    const auto count_cutters = [&](int g, int h) {
      int count = 0;
      for (int w = 0; w < query_words; w++) {
        count += std::popcount((oracle->removers(g)[w] | oracle->removers(h)[w]) & allowed[w]);
      }
      worker.spend(Technique::oracle, 2 * query_words);
      return count;
    };
    if (!oracle->goal.choose_unfinished(alive, by_degree, degrees, count_cutters, unfinished)) {
      return nullptr;
    }
    clear(cutters.data(), query_words);
    for (int h : unfinished) {
      unite(cutters.data(), oracle->removers(h), query_words);
    }
    intersect(cutters.data(), allowed, query_words);
    return cutters.data();
  }

  // ---- The bound by packing

  // Put weights on concepts so that no allowed query removes more weight than it costs. A certificate then costs at
  // least the weight that it removes, which is all but what a finished set can hold. The weights are a greedy solution
  // of the dual of the covering problem's linear program.
  template <int WORDS>
  bool refutes_by_packing(const Word* alive, const Word* allowed, Cost budget) {
    const int query_words = WORDS ? WORDS : oracle->query_words;
    // If stuck concepts doom some others, only those get weights, as none of them can survive.
    const bool doomed_only = doomed != alive && !is_empty(doomed, oracle->words);
    const bool equal_costs = oracle->has_equal_costs();
    if (!equal_costs) {
      slack = oracle->costs;
    }
    clear(saturated.data(), query_words);
    packed.clear();
    Cost total = 0;
    int stuck_count = 0;
    for (int h : by_degree) {
      if (degrees[h] == 0) {
        stuck_count++;
        continue;
      }
      if (doomed_only && !has(doomed, h)) {
        continue;
      }
      const Word* const removers = oracle->removers(0) + std::size_t(h) * query_words;
      if (intersects(removers, saturated.data(), query_words)) {
        continue;
      }
      if (equal_costs) {
        weights[h] = oracle->costs.back();
        for (int w = 0; w < query_words; w++) {
          saturated[w] |= removers[w] & allowed[w];
        }
      } else {
        weights[h] = take_slack(removers, allowed, query_words);
        worker.spend(Technique::packing, 4 * degrees[h]);
      }
      packed.push_back(h);
      total += weights[h];
    }
    if (total <= budget) {
      return false;
    }
    if (!doomed_only && total - oracle->goal.max_surviving_weight(packed, weights, stuck_count) <= budget) {
      return false;
    }
    record_packing(stuck_count);
    return true;
  }

  // Returns the greatest weight that a concept with these removers can get, and takes it out of their slack.
  Cost take_slack(const Word* removers, const Word* allowed, int query_words) {
    const auto usable = [&](int w) { return removers[w] & allowed[w]; };
    Cost weight = oracle->costs.back();
    for_each_bit(query_words, usable, [&](int j) { weight = std::min(weight, slack[j]); });
    for_each_bit(query_words, usable, [&](int j) {
      slack[j] -= weight;
      assert(slack[j] >= 0);
      saturated[j / 64] |= Word(slack[j] == 0) << (j % 64);  // no branch, as it could not be predicted
    });
    return weight;
  }

  // The argument also needs the stuck concepts, as they limit which others can survive.
  void record_packing(int stuck_count) {
    for (int h : packed) {
      add(used.data(), h);
    }
    for (int i = 0; i < stuck_count; i++) {
      add(used.data(), by_degree[i]);
    }
    worker.prune(Technique::packing);
    if (run.proof) {
      Numbers concepts_and_weights;
      for (int h : packed) {
        concepts_and_weights.push_back(oracle->concept_origins[h]);
        concepts_and_weights.push_back(weights[h]);
      }
      tree.packing_bound(concepts_and_weights);
    }
  }
};
}  // namespace gicsolve

// The greedy choice of the rollouts: which moves of a state look best, without any search.
//
// A set's *doubt* is the logarithm of the mean number of concepts that one of them may still be taken for, itself
// included. For a total, the best move pays least for the doubt that it removes. For a size, it leaves the fewest
// conflicts in its parts.
#pragma once
#include <cmath>

#include "objective.hpp"

namespace gicsolve {
// It works on one table and one thread.
class GreedyRanking {
 public:
  struct RankedMove {
    double score;  // the lowest is the best
    Word shape;    // a hash of its parts
    int query;
    auto operator<=>(const RankedMove&) const = default;
  };

  // `weights` has one above 0 for each concept, by the caller's numbers, and must outlive this.
  GreedyRanking(Subproblem& here, bool by_size, const std::vector<double>& weights)
      : here(here), by_size(by_size), weights(weights) {}

  // At most so many of the moves, the best first, and no two with the same parts. They last until the next call.
  const std::vector<RankedMove>& best(const Word* state, int size, const std::vector<Move>& moves, Cost cap,
                                      std::size_t most) {
    ranked.clear();
    const double doubt = doubt_of(state, size);
    for (const Move& move : moves) {
      ranked.push_back(rank(state, doubt, move.query, cap));
    }
    std::sort(ranked.begin(), ranked.end());
    const auto same_shape = [](const RankedMove& a, const RankedMove& b) { return a.shape == b.shape; };
    ranked.erase(std::unique(ranked.begin(), ranked.end(), same_shape), ranked.end());
    ranked.resize(std::min(ranked.size(), most));
    return ranked;
  }

  // A part inside another uses that one's subtree. It then adds no question, and raises no charge unless it is
  // costlier.
  void split(const Word* state, int query, Cost cap, Parts& into) const {
    into.split(state, query);
    if (table.queries[query].overlap) {
      into.find_hosts(/*prices_matter=*/cap < UNLIMITED || !by_size);
    }
  }

 private:
  Subproblem& here;
  const Table& table = here.table;
  Worker& worker = here.worker;
  const bool by_size;
  const std::vector<double>& weights;

  std::vector<RankedMove> ranked;
  Parts parts{here};  // of the move that is being ranked
  // Scratch.
  std::vector<std::pair<double, const Parts::Part*>> by_doubt;
  Words uncharged = Words(table.words);
  std::vector<int> tally;

  // The mean number of a set's concepts that one of them has yet to be told from.
  double mean_rivals(const Word* set, int size) {
    const double potential = double(table.goal.potential(set, tally));
    if (table.goal.counts_concepts()) {
      return potential;
    }
    worker.spend(Technique::rollouts, Work(size) * (1 + table.words / 2));
    return 2 * potential / size;
  }
  double doubt_of(const Word* set, int size) { return std::log1p(float(mean_rivals(set, size))); }

  RankedMove rank(const Word* state, double doubt, int query, Cost cap) {
    split(state, query, cap, parts);
    parts.drop_guests();
    worker.spend(Technique::rollouts, 70 * Work(parts.all.size()));
    worker.poll();
    Word shape = 0;
    for (const Parts::Part& part : parts.all) {
      shape += mix(hash_of({parts.state(part), std::size_t(here.states.words)}) + Word(part.price));
    }
    return {by_size ? expected_size() : price_per_doubt_removed(state, doubt, query), shape, query};
  }

  // Up to a factor, a guess at the questions that the parts need.
  double expected_size() {
    double questions = 0;
    for (const Parts::Part& part : parts.all) {
      const double pairs = mean_rivals(parts.state(part), part.size) * part.size;
      questions += std::pow(float(pairs), float(tuning::ROLLOUT_PAIR_EXPONENT));
    }
    return questions;
  }

  // Each concept is taken to get the answer that leaves most doubt.
  double price_per_doubt_removed(const Word* state, double doubt, int query) {
    by_doubt.clear();
    for (const Parts::Part& part : parts.all) {
      by_doubt.emplace_back(-doubt_of(parts.state(part), part.size), &part);
    }
    std::sort(by_doubt.begin(), by_doubt.end());
    const bool has_extras = table.prices.by_target();
    copy(uncharged.data(), state, table.words);
    double paid = 0;
    double removed = 0;
    for (const auto& [minus_doubt, part] : by_doubt) {
      const Word* const set = parts.state(*part);
      double weight = 0;
      const auto first_charged_here = [&](int w) { return set[w] & uncharged[w]; };
      for_each_bit(table.words, first_charged_here, [&](int h) {
        const double own_weight = weights[table.concept_origin(h)];
        weight += own_weight;
        if (has_extras) {
          paid += own_weight * double(table.target_extra(query, h));
        }
      });
      subtract(uncharged.data(), set, table.words);
      paid += weight * double(part->price);
      removed += weight * (doubt + minus_doubt);
      worker.spend(Technique::rollouts, part->size);
    }
    return price_per_gain(paid, removed);
  }
};
}  // namespace gicsolve

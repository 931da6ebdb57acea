// The part of SumSearch that settles small sets without a list of their moves.
//
// In a guessing game such as Wordle, most nodes have a few concepts and thousands of queries, and listing their moves
// would be most of the work. But the best move is nearly always one of two kinds that can be found directly: a guess
// that may win, or a move that tells almost all the concepts apart. Checker rule: sum, whose counting bound gives the
// moves that are left out here at least as much.
//
// Without the first kind, Wordle's least total takes over 3.5 times as long, and without the second 2.6 times.
#pragma once
#include "search.hpp"

namespace gicsolve {
// Whether the arguments below hold for the node, and are worth a try.
template <class Total>
bool SumSearch<Total>::is_small_set(const SumNode& node) const {
  if (!use(Technique::discounts) || !use(Technique::coding_bound)) {
    return false;
  }
  if (!bounds.weights_suffice || table.has_overlap() || table.prices.has_setups() || node.cap < table.costs[0]) {
    return false;
  }
  const bool are_few = node.size <= tuning::DISCOUNT_FEW_CONCEPTS && !table.binary;
  const double most_per_answer = are_few ? tuning::DISCOUNT_FEW_SIZE_RATIO : tuning::DISCOUNT_MAX_SIZE_RATIO;
  if (node.size > most_per_answer * table.max_answers) {
    return false;  // no move comes near to telling all its concepts apart
  }
  return !use(Technique::rationing) || table.query_count >= tuning::DISCOUNT_MIN_QUERY_RATIO * node.size;
}

// Returns a lower bound for the node, and lowers its limit if it finds a strategy.
template <class Total>
Total SumSearch<Total>::bound_small_set(SumNode& node) {
  // A move that has no discount for any member charges each at least the cheapest base cost.
  const Total undiscounted_bound = node.frame.summary.weight * table.costs[0];
  const Total discounted_bound = try_discounted_moves(node, undiscounted_bound);
  const Total bound = std::min(discounted_bound, undiscounted_bound);
  const bool counts_collisions = use(Technique::collisions) && objective.unit_weights && table.costs[0] > 0;
  if (node.limit <= undiscounted_bound || !counts_collisions) {
    return bound;
  }
  return std::max(bound, try_by_collisions(node, undiscounted_bound));
}

// Most of these moves fail by the sizes of their parts, which are far quicker to count than the parts are to write.
// `discount` is the one that the query has for a member, or 0.
template <class Total>
void SumSearch<Total>::try_on_small_set(SumNode& node, int query, Cost discount) {
  if (bounds.counts_suffice) {
    const Total bound = bounds.bound_by_sizes(node.frame.summary, query) - discount;
    if (bound >= node.limit) {
      node.note_move_bound(bound);
      worker.prune(Technique::coding_bound);
      return;
    }
  }
  try_move(node, query);
}

// Tries the few moves that have a discount for some member, and returns a lower bound on those. It looks only for
// totals up to about the bound on the other moves, as a higher one could not settle the node.
template <class Total>
Total SumSearch<Total>::try_discounted_moves(SumNode& node, Total undiscounted_bound) {
  const Total given_limit = node.limit;
  const Total trial_limit = std::min(given_limit, undiscounted_bound + tuning::DISCOUNT_SLACK);
  node.limit = trial_limit;
  bounds.set_rough_coding_bound(node.frame.summary);
  bounds.for_each_discount(node.frame.summary, [&](int query, Cost discount) {
    if (coding_bound_of(node) < node.limit) {  // else no move at all can get below the limit
      try_on_small_set(node, query, discount);
    }
  });
  const Total bound = std::min(node.least_move_bound, node.limit);
  if (node.limit == trial_limit) {  // no strategy was found
    node.limit = given_limit;
  }
  return bound;
}

// A concept *collides* if it shares its answer with an earlier one. Of the concepts in one answer, all but one must pay
// for another query. So at weights of 1, each collision adds the cheapest base cost to a move's total, and only the
// moves with few collisions need be tried. Those are found for all queries at once, by bit operations.
// Returns a lower bound for the node.
template <class Total>
Total SumSearch<Total>::try_by_collisions(SumNode& node, Total undiscounted_bound) {
  Frame& frame = node.frame;
  const Cost unit = table.costs[0];
  const int query_words = table.query_words;
  const int max_collisions = node.size - 2;  // with one more, a query would not split the set
  const Total affordable = (node.limit - undiscounted_bound + objective.max_discount - 1) / unit;
  const int max_useful = int(std::min<Total>(max_collisions, affordable));
  scanner.sort_by_collisions(frame.summary.members, max_useful, frame.by_collisions);

  Word* const untried = frame.open.data();
  fill_below(untried, table.query_count, query_words);
  node.least_move_bound = NEVER;
  int tries_left = tuning::COLLISION_MIN_TRIES + table.query_count / tuning::COLLISION_TRIES_SHARE;
  const auto try_once = [&](int query, Cost discount) {
    if (has(untried, query)) {
      drop(untried, query);
      tries_left--;
      try_on_small_set(node, query, discount);
    }
  };

  for (int collisions = 0; collisions <= max_collisions; collisions++) {
    // These bound the moves with at least so many collisions: those without a discount, and all.
    const Total plain_bound = undiscounted_bound + Total(collisions) * unit;
    const Total bound = plain_bound - objective.max_discount;
    if (bound >= node.limit) {
      worker.prune(Technique::collisions);
      return std::min(node.least_move_bound, bound);
    }
    assert(collisions <= max_useful);
    const Word* const candidates = &frame.by_collisions[collisions * query_words];  // with at most so many
    bounds.for_each_discount(frame.summary, [&](int query, Cost discount) {
      if (has(candidates, query) && bound < node.limit) {
        try_once(query, discount);
      }
    });
    find_member(candidates, query_words, [&](int query) {
      const bool stops = plain_bound >= node.limit || tries_left < 0;
      if (!stops) {
        try_once(query, 0);  // those with a discount have just been tried
      }
      return stops;
    });
    if (tries_left < 0) {  // a scan would rule the others out more cheaply
      return std::min(node.least_move_bound, bound);
    }
    if (plain_bound >= node.limit) {  // some may have been left untried
      node.note_move_bound(plain_bound);
    }
  }
  return node.least_move_bound;
}
}  // namespace gicsolve

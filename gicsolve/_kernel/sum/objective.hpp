// The two additive objectives.
//
// The *total* of a strategy is the sum over the concepts of weight times charge, which is the average cost but for a
// constant factor. Its *size* is the number of questions in its tree. Each is what the first query adds, plus the same
// for the subtrees, so one search finds either.
#pragma once
#include "../core/parts.hpp"

namespace gicsolve {
// An answer is *discounted* if it costs less than its query's base cost, as a winning guess does. A query has at most
// one such answer, and that answer ends the game, so a concept gets at most one discount.
struct Discount {
  int query;  // the caller's number
  Cost amount;
};

// Ranks a move for a total: the lowest is the best. The small terms keep a free or a useless move from giving 0 / 0.
inline double price_per_gain(double paid, double gain) { return (paid + 1e-3) / (std::max(gain, 0.0) + 1e-9); }

// The fewest questions in a tree with so many leaves, if no question has more than `width` answers. A tree starts with
// one leaf, and a question adds at most width - 1 more.
inline Cost questions_for_leaves(std::int64_t leaves, int width) { return divide_rounding_up(leaves - 1, width - 1); }

// `Total` is an integer type that holds every total. All threads and subproblems share one objective, so its concepts
// have the caller's numbers.
template <class Total>
struct Objective {
  static constexpr Total NEVER = SumEntry<Total>::NEVER;  // stands for infinity

  bool by_size;  // else the total is minimised
  std::vector<Total> weights;
  bool unit_weights;                             // whether they are all 1
  std::vector<std::vector<Discount>> discounts;  // those that each concept can get; empty if there are none at all
  Cost max_discount = 0;
  Cost max_price = 0;  // what one answer can cost with all set-ups, but without extras by target

  Objective(const Table& root, bool by_size, std::vector<Total> given)
      : by_size(by_size),
        weights(std::move(given)),
        unit_weights(std::all_of(weights.begin(), weights.end(), [](Total weight) { return weight == 1; })) {
    assert(int(weights.size()) == root.size);
    for (int q = 0; q < root.query_count; q++) {
      const int priced_answers = root.prices.by_answer() ? root.queries[q].answers : 1;
      for (int a = 0; a < priced_answers; a++) {
        const Cost extra = root.answer_extra(q, a);
        max_price = std::max(max_price, root.costs[q] + extra);
        if (extra < 0 && !by_size) {
          add_discount(root, q, a, -extra);
        }
      }
    }
    for (Cost setup_cost : root.prices.setup_costs) {
      max_price += setup_cost;
    }
  }

 private:
  void add_discount(const Table& root, int query, int answer, Cost amount) {
    max_discount = std::max(max_discount, amount);
    discounts.resize(root.size);
    Words part = set_below(root.size);
    root.restrict_to_answer(part.data(), query, answer, part.data());
    for_each_member(part.data(), root.words,
                    [&](int h) { discounts[h].push_back({root.queries[query].origin, amount}); });
  }
};
}  // namespace gicsolve

// Counting, for goals on size: how many concepts a budget can finish with the moves of one set. The bounds hold for all
// subsets of that set too, whose moves are among the same and remove no more. Checker rule: count.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
class Capacity {
 public:
  explicit Capacity(Subproblem& here) : table(here.table), scanner(here.scanner) {}

  // The most concepts that the budget can finish. The moves must be those of the scanned set, which has `size` members,
  // and there must be one.
  std::int64_t of_set(const std::vector<Move>& moves, int size, Cost budget) {
    after_move_by_gains = UNLIMITED;
    const std::int64_t most = by_leaves(moves, budget);
    const Cost cheapest = table.costs[moves.front().query];
    const bool has_one_price = cheapest > 0 && cheapest == table.costs[moves.back().query];
    if (size > most || !has_one_price) {
      return most;
    }
    const int depth = int(std::min<Cost>(budget / cheapest, size));
    rank_gains(moves, size, depth);
    after_move_by_gains = by_gains(depth - 1);
    return std::min(most, by_gains(depth));
  }

  // After that, with the same moves and budget: the most that an answer to one of them may leave.
  std::int64_t after_move(const std::vector<Move>& moves, Cost budget, int query) const {
    return std::min(after_move_by_gains, by_leaves(moves, budget - table.costs[query], query));
  }

 private:
  const Table& table;
  const Scanner& scanner;
  std::vector<int> gains;  // falling
  std::int64_t after_move_by_gains = UNLIMITED;

  // By leaves. No path asks a query twice, so if only the d cheapest moves fit the budget together, and none has more
  // than b answers, there are at most b^d leaves. One move may be `left_out`.
  std::int64_t by_leaves(const std::vector<Move>& moves, Cost budget, int left_out = -1) const {
    const std::int64_t most = table.max_leaves(budget);
    std::int64_t leaves = 1;
    for (const Move& move : moves) {
      if (move.query == left_out) {
        continue;
      }
      budget -= table.costs[move.query];
      if (budget < 0 || leaves >= most) {
        break;
      }
      leaves *= scanner.max_answer_count();
    }
    return std::min(leaves, most) * table.goal.survivors;
  }

  // A move's *gain* is the number of concepts outside its largest answer. This finds the best `depth` gains, for
  // `by_gains`.
  void rank_gains(const std::vector<Move>& moves, int size, int depth) {
    gains.clear();
    if (depth > tuning::MAX_INSERTED_GAINS) {
      for (const Move& move : moves) {
        gains.push_back(size - move.largest_size);
      }
      std::sort(gains.rbegin(), gains.rend());
      return;
    }
    // Each gain sinks to its place among the best so far, without a branch.
    gains.resize(std::min(depth, int(moves.size())));
    if (gains.empty()) {
      return;
    }
    for (const Move& move : moves) {
      int gain = size - move.largest_size;
      if (gain <= gains.back()) {
        continue;
      }
      for (int& kept : gains) {
        const int smaller = std::min(gain, kept);
        kept = std::max(gain, kept);
        gain = smaller;
      }
    }
  }

  // By gains, for `depth` queries. Follow the teacher who always gives the answer that is largest in the scanned set.
  // A query then removes no more than its gain; and no more than its other answers can finish with the queries that are
  // left. The sum is largest when the best gains come first, so this adds it up from the last query backwards.
  std::int64_t by_gains(int depth) const {
    const int answers = scanner.max_answer_count();
    std::int64_t total = table.goal.survivors;
    std::int64_t in_other_answers = std::int64_t(answers - 1) * table.goal.survivors;
    for (int i = std::min(depth, int(gains.size())) - 1; i >= 0; i--) {
      total += std::min<std::int64_t>(gains[i], in_other_answers);
      in_other_answers = std::min<std::int64_t>(in_other_answers * answers, table.size);
    }
    return total;
  }
};
}  // namespace gicsolve

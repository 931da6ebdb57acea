// Counting, where answers have their own prices (Kraft's inequality).
//
// Fix a rate r, and let z(q) be the sum of exp(-r price) over the answers of q. In any set, some answer keeps a share
// of at least exp(-r price) / z(q), as those shares add up to 1. Follow a teacher who always gives such an answer. No
// path asks a query twice, so a budget B finishes at most exp(r B) times the product of those z that are above 1. Every
// rate gives a bound, and a few are tried. All this is done in logarithms. No checker rule: it is off while a proof is
// recorded.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
class Kraft {
 public:
  const bool applies;

  explicit Kraft(Subproblem& here)
      : applies(here.worker.run.use(Technique::kraft) && !here.worker.run.proof && here.table.prices.by_answer() &&
                here.table.goal.counts_concepts() && here.table.max_answers <= tuning::KRAFT_MAX_ANSWERS),
        here(here),
        table(here.table) {}

  // Whether the scanned set, whose moves these are, is too large for the budget.
  bool refutes_set(int size, Cost budget, const std::vector<Move>& moves) {
    assert(applies);
    if (log_z.empty()) {
      tabulate();
    }
    log_capacity.fill(std::log(double(table.goal.survivors)) + ROUNDING_MARGIN);
    for (const Move& move : moves) {
      for (int k = 0; k < tuning::KRAFT_RATES; k++) {
        log_capacity[k] += log_z[move.query][k];
      }
    }
    here.worker.spend(Technique::kraft, 12 * Work(moves.size()));
    return exceeds(size, budget, ByRate{});
  }

  // After that: whether one of those moves has an answer that is too large for what it leaves.
  bool refutes_move(int size, Cost budget, int query) {
    bool is_refuted = false;
    here.scanner.for_each_part(size, query, [&](int answer, int answer_size) {
      if (exceeds(answer_size, budget - price(query, answer), log_z[query])) {
        is_refuted = true;
      }
    });
    return is_refuted;
  }

 private:
  static constexpr double ROUNDING_MARGIN = 1e-4;  // far above the error of `log_of` and of the sums
  using ByRate = std::array<double, tuning::KRAFT_RATES>;
  Subproblem& here;
  const Table& table;
  ByRate rates;
  std::vector<ByRate> log_z;  // by query; 0 where z is below 1
  ByRate log_capacity;        // of a budget of 0, with all the moves of the scanned set

  Cost price(int query, int answer) const { return table.costs[query] + table.answer_extra(query, answer); }

  // `used_up` is the term of a move that has been asked.
  bool exceeds(int size, Cost budget, const ByRate& used_up) const {
    const float log_size = log_of(size);
    bool is_over = false;
    for (int k = 0; k < tuning::KRAFT_RATES; k++) {
      is_over |= log_size > rates[k] * double(budget) + log_capacity[k] - used_up[k];
    }
    return is_over;
  }

  // The best rate is about that of the costliest query that a path needs. So the rates are those of the cheapest
  // queries, at growing distances.
  void tabulate() {
    std::vector<double> price_per_nat;
    for (int q = 0; q < table.query_count; q++) {
      const int answers = table.queries[q].answers;
      double sum = 0;
      for (int a = 0; a < answers; a++) {
        sum += double(price(q, a));
      }
      price_per_nat.push_back(std::max(sum / answers, 0.5) / std::log(std::max(answers, 2)));
    }
    std::sort(price_per_nat.begin(), price_per_nat.end());

    log_z.resize(table.query_count);
    for (int k = 0; k < tuning::KRAFT_RATES; k++) {
      rates[k] = 1 / price_per_nat[std::min(1 + k + k * k / 4, table.query_count - 1)];
      for (int q = 0; q < table.query_count; q++) {
        double z = 0;
        for (int a = 0; a < table.queries[q].answers; a++) {
          z += std::exp(-rates[k] * double(price(q, a)));
        }
        log_z[q][k] = std::log(std::max(z, 1.0));
      }
    }
  }
};
}  // namespace gicsolve

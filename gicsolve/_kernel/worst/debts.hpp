// What the survivors of a state owe under prices by target. The search's budget has only paid the base costs so far,
// and each concept's *debt*, its extras for the queries asked, falls due at its leaf.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
class Debts {
 public:
  // The state must outlive this.
  Debts(Subproblem& here, const Word* state) : here(here), table(here.table), state(state) {
    for_each_member(state, table.words, [&](int h) { debtors.push_back({here.states.target_extra(state, h), h}); });
    std::sort(debtors.rbegin(), debtors.rend());
    here.worker.spend(Technique::own_prices, 100 + 40 * Work(debtors.size()));
  }

  // The concepts that owe at least d must be finished with d less than the budget, and that buys only so many leaves.
  // Returns whether they are too many for some d, and then writes the core. It has no checker rule.
  bool exceed(Cost budget, Word* core) const {
    assert(debtors.front().debt <= budget);
    Words owing(table.words);
    Words spare;
    for (std::size_t count = 1; count <= debtors.size() && debtors[count - 1].debt > 0; count++) {
      const auto [debt, h] = debtors[count - 1];
      add(owing.data(), h);
      const bool has_all = count == debtors.size() || debtors[count].debt < debt;
      if (has_all && !table.goal.finished(owing.data(), int(count)) &&
          table.goal.needs_more_leaves(owing.data(), int(count), table.max_leaves(budget - debt), core, spare)) {
        here.worker.prune(Technique::own_prices);
        return true;
      }
    }
    return false;
  }

  // Makes the moves' scores count their extras by target. A concept weighs the more, the less of the budget it has
  // left. So a query that is costly for some concepts comes early only where those owe little. Going by the greatest
  // debt alone gives worse strategies on three of four tables.
  void rescore(std::vector<Move>& moves, Cost budget) const {
    std::vector<double> weights;
    for (const Debtor& debtor : debtors) {
      const double left = double(budget - debtor.debt + 1);
      weights.push_back(1 / (left * left));
    }
    const double total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (Move& move : moves) {
      const double price = double(here.states.price(state, move.query, move.hardest_answer()));
      const double extra = weighted_extras(move.query, weights) / total_weight;
      move.score = float(price > 0 ? move.score * (price + extra) / price : extra);
    }
    here.worker.spend(Technique::own_prices, Work(moves.size()) * (10 + Work(debtors.size())));
  }

 private:
  struct Debtor {
    Cost debt;
    int h;
    auto operator<=>(const Debtor&) const = default;
  };

  Subproblem& here;
  const Table& table;
  const Word* const state;
  std::vector<Debtor> debtors;  // all survivors, by falling debt

  double weighted_extras(int query, const std::vector<double>& weights) const {
    if (!table.prices.has_target_extras(table.queries[query].origin)) {
      return 0;
    }
    double sum = 0;
    for (std::size_t i = 0; i < debtors.size(); i++) {
      sum += weights[i] * double(table.target_extra(query, debtors[i].h));
    }
    return sum;
  }
};
}  // namespace gicsolve

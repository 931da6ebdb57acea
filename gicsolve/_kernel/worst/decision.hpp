// What the parts of the worst-case search have in common: its reply, and what a thread has measured so far.
#pragma once
#include "../node/node.hpp"

namespace gicsolve {
// The reply to "can this state be finished within this budget?".
struct Decision {
  bool solved;
  Cost bound;     // if solved, a cost within the budget that can be met; else a lower bound above the budget
  int query;      // if solved, the caller's query to ask first; -1 at a leaf, or if an image gave the reply
  ProofId proof;  // if refuted while recording, the step that proves the bound for the core

  static Decision yes(Cost cost, int query) { return {true, cost, query, 0}; }
  static Decision no(Cost lower_bound, ProofId proof) { return {false, lower_bound, -1, proof}; }
};

// How the oracle bound picks the answer that it fixes for each query.
enum OracleKind {
  LARGEST_ANSWERS,  // the hardest answer in the state
  AFTER_FAILURE,    // the answer that keeps most of the core of a child that has just been refuted
  ORACLE_KINDS
};

// Which of the costly techniques pay, as one thread has found. Nodes with similar budgets are alike, so it is kept by
// budget. It outlasts the thread's compacted tables.
struct DepthStatistics {
  struct Level : NodeStatistics {  // its `typical_work` is that of a refutation, move by move
    std::array<EffortBudget, ORACLE_KINDS> oracles{EffortBudget(tuning::ORACLE_FIRST_CREDIT),
                                                   EffortBudget(tuning::ORACLE_FIRST_CREDIT)};
    int free_oracle_runs = tuning::ORACLE_FREE_RUNS;
  };
  // The searches that the oracle bound starts may use less of it, or it would call itself without end.
  enum class Oracles { none, unrefined, all };

  Group& group;  // the symmetries of the whole problem, which all threads share
  std::array<Level, 2 << tuning::BUDGET_CLASS_BITS> levels{};
  int budget_shift = 0;  // budgets that agree after this shift are similar
  int start_size = 0;    // of the state that the thread was given; no node is like that one
  Oracles oracles = Oracles::all;

  // Spreads the budgets up to this one over the levels.
  void expect_budgets(Cost most) {
    budget_shift = std::max(0, int(std::bit_width(Word(most))) - tuning::BUDGET_CLASS_BITS);
  }

  Level& at(Cost budget) {
    assert(budget >= 0);
    return levels[std::min<std::size_t>(budget >> budget_shift, levels.size() - 1)];
  }
};

// A move and its `adversary_answer` as one word of a key, by the caller's numbers.
inline Word fixed_answer_key(const Table& table, const Move& move) {
  return (Word(table.queries[move.query].origin) << 32) | Word(table.answer_origin(move.query, move.adversary_answer));
}

// The way back from the oracle bound into the search over strategies. Its questions are about states with every set-up
// paid and nothing owed. No other state of the same survivors is easier, so a refutation holds for all of them.
struct SideSearch {
  std::function<Decision(const Word* state, Cost budget, Word* core)> decide;
  Work give_up_at = 0;  // in the worker's work

  bool is_over(const Worker& worker) const { return worker.work >= give_up_at; }
};
}  // namespace gicsolve

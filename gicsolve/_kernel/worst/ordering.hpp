// Puts a certificate in order. A strategy that asks exactly these moves against the oracle must also finish every other
// answer of each, with what is left of the budget at that point. The later a move is asked, the less that is. So the
// order is built from its end, where most tries fail within a step or two. Only the set of the later moves matters to
// an earlier one, and not their order. That holds with set-ups too, as each is paid once in any order.
// Checker rule: oracle, with an ending.
#pragma once
#include <unordered_set>

#include "decision.hpp"

namespace gicsolve {
class Ordering {
 public:
  static constexpr std::size_t MOST_MOVES = 64;  // an *ending*, the set of the last few moves, is one word
  std::vector<ProofId> refutations;              // what the dead ends rest on

  Ordering(Subproblem& here, const SideSearch& side, const Word* state, std::vector<Move> moves)
      : here(here), table(here.table), side(side), state(state), moves(std::move(moves)) {
    assert(this->moves.size() <= MOST_MOVES);
  }

  // False if no order lets all the other answers finish, and true also if it gives up. `left` is what the whole
  // certificate leaves of the budget.
  bool may_exist(Cost left) { return extend(0, left); }

  // After that: the moves that it has found a place for other than the first, by their places in the certificate.
  Word late_moves() const { return is_whole(found_ending) ? found_ending & ~(Word{1} << last_placed) : found_ending; }

 private:
  Subproblem& here;
  const Table& table;
  const SideSearch& side;
  const Word* const state;
  const std::vector<Move> moves;
  std::unordered_set<Word> dead_ends;  // the endings that no order has
  Word found_ending = 0;               // a whole order, or the ending at which it gave up
  int last_placed = 0;
  Words before = Words(here.states.words);  // as side searches want them, with no history
  Words part = before;
  Words core = before;
  std::vector<bool> is_due;  // by set-up; scratch

  bool is_whole(Word ending) const { return std::popcount(ending) == int(moves.size()); }

  // Whether some order may have this ending. `left` is what remains of the budget when it begins, less the set-ups
  // that are paid within it.
  bool extend(Word ending, Cost left) {
    bool stops_here = is_whole(ending) || dead_ends.size() >= tuning::ORDERING_MAX_DEAD_ENDS;
    if (!stops_here) {
      here.worker.count_node();
      stops_here = side.is_over(here.worker);
    }
    if (stops_here) {
      found_ending = ending;
      return true;
    }
    for (int i = int(moves.size()) - 1; i >= 0; i--) {
      const Word longer = ending | (Word{1} << i);
      if (longer == ending || dead_ends.contains(longer)) {
        continue;
      }
      if (!other_answers_finish(longer, moves[i], left)) {
        continue;
      }
      last_placed = i;
      if (extend(longer, left + table.oracle_cost(moves[i].query, moves[i].adversary_answer))) {
        return true;
      }
    }
    dead_ends.insert(ending);
    return false;
  }

  // What the moves of an ending pay for set-ups after its first move.
  Cost later_setups(Word ending, const Move& first) {
    const Prices& prices = table.prices;
    if (!prices.has_setups()) {
      return 0;
    }
    is_due.assign(prices.setup_costs.size(), false);
    const auto mark = [&](const Move& move, bool value) {
      for (const int setup : prices.setups[table.queries[move.query].origin]) {
        is_due[setup] = value;
      }
    };
    for_each_member(&ending, 1, [&](int i) { mark(moves[i], true); });
    const Word earlier = low_bits(int(moves.size())) & ~ending;
    for_each_member(&earlier, 1, [&](int i) { mark(moves[i], false); });
    mark(first, false);
    Cost due = 0;
    for (int setup = 0; setup < int(is_due.size()); setup++) {
      if (is_due[setup] && here.states.is_unpaid(state, setup)) {
        due += prices.setup_costs[setup];
      }
    }
    return due;
  }

  // Whether a move can be the first of an ending. `left` is as in `extend`, for the moves after it.
  bool other_answers_finish(Word ending, const Move& move, Cost left) {
    copy(before.data(), state, table.words);
    for (int i = 0; i < int(moves.size()); i++) {
      if (!has(&ending, i)) {
        table.restrict_to_answer(before.data(), moves[i].query, moves[i].adversary_answer, before.data());
      }
    }
    here.worker.spend(Technique::ordering, 4 * Work(moves.size()) * table.words);

    const Cost budget_before = left + table.oracle_cost(move.query, move.adversary_answer) + later_setups(ending, move);
    for (int a = 0; a < table.queries[move.query].answers; a++) {
      if (a == move.adversary_answer) {
        continue;
      }
      table.restrict_to_answer(before.data(), move.query, a, part.data());
      if (is_empty(part.data(), table.words)) {
        continue;
      }
      const Cost budget = budget_before - table.costs[move.query] - table.answer_extra(move.query, a);
      // The checker sees this case for itself.
      if (budget < table.costs.front() && !table.goal.finished(part.data())) {
        return false;
      }
      const Decision decision = side.decide(part.data(), budget, core.data());
      if (!decision.solved) {
        if (decision.proof != 0) {
          refutations.push_back(decision.proof);
        }
        return false;
      }
    }
    return true;
  }
};
}  // namespace gicsolve

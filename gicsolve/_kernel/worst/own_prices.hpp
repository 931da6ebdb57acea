// The oracle bound under prices by target, at each survivor's own prices. It has no checker rule.
//
// The plain bound counts each query at the least that any concept pays. But whatever a strategy asks of the oracle,
// some concept survives to the end, and pays for all of it at its own prices. So the budget fails if no concept has a
// *way out*: a certificate that it survives, and that it can pay for with what it does not owe yet.
//
// It gives up at the first way out. One could leave that concept out and go on with the subset, but that gives lower
// bounds that are no better on any of six tables, and worse on three.
#pragma once
#include "../certificate/search.hpp"
#include "decision.hpp"

namespace gicsolve {
class OwnPrices {
 public:
  explicit OwnPrices(Subproblem& here) : here(here), table(here.table), certificates(here.worker) {
    certificates.most_branches = tuning::ORACLE_MAX_BRANCHES;
  }

  // Tries to show that the budget fails against the oracle who gives each move's `adversary_answer`, before the
  // worker's work reaches `give_up_at`. If so, it writes the core. The state must be unfinished.
  bool refute(const Word* state, const std::vector<Move>& moves, Cost budget, Work give_up_at, Word* core) {
    certificates.give_up_at = give_up_at;
    Words settled(table.words);  // the concepts that have no way out in a set that holds `needed`
    Words needed(table.words);   // only the concepts that the arguments rest on need an argument themselves
    table.goal.add_unfinished(state, needed.data());
    const auto next_unsettled = [&] { return first_of(table.words, [&](int w) { return needed[w] & ~settled[w]; }); };
    for (int h = next_unsettled(); h >= 0; h = next_unsettled()) {
      if (find_way_out(state, moves, budget, h) != CertificateSearch::Result::none) {
        return false;
      }
      table.loops.deposit(certificates.used.data(), state, table.words, part.data());
      unite(needed.data(), part.data(), table.words);
      add(settled.data(), h);
    }
    copy(core, needed.data(), table.words);
    here.worker.prune(Technique::own_prices);
    return true;
  }

 private:
  Subproblem& here;
  const Table& table;
  Oracle oracle;  // without set-ups, which only makes its certificates cheaper
  CertificateSearch certificates;
  std::vector<std::pair<Cost, Move>> offers;  // the moves that a concept can survive, each after its price for it
  Words part = Words(table.words);

  CertificateSearch::Result find_way_out(const Word* state, const std::vector<Move>& moves, Cost budget, int h) {
    const Cost left = budget - here.states.target_extra(state, h);
    assert(left >= 0);
    list_offers(moves, h);
    oracle.reset(table.goal, state, table.loops);
    for (const auto& [price, move] : offers) {
      table.restrict_to_answer(state, move.query, move.adversary_answer, part.data());
      oracle.add_query(table.queries[move.query].origin, price, part.data());
    }
    here.worker.spend(Technique::own_prices, oracle.finish() + 30 * Work(moves.size()));

    const auto write_key = [&](Key& key) {
      here.states.write_key(state, key);
      key.add_kind(Key::Kind::own_prices);
      key.words.push_back(Word(table.concept_origin(h)));
      key.words.push_back(offers.size());
      for (const auto& [price, move] : offers) {
        key.words.push_back(fixed_answer_key(table, move));
      }
    };
    return certificates.search(oracle, left, write_key);
  }

  // A move of two answers leaves someone in each, so the survivor is in the oracle's. With more answers, the oracle's
  // may hold no one. The teacher must then give another, which ends the argument, and whoever is in that one pays.
  void list_offers(const std::vector<Move>& moves, int h) {
    offers.clear();
    for (const Move& move : moves) {
      if (table.queries[move.query].answers == 2 && !has(table.mask(move.query, move.adversary_answer), h)) {
        continue;
      }
      const Cost price = table.oracle_cost(move.query, move.adversary_answer) + table.target_extra(move.query, h);
      offers.emplace_back(price, move);
    }
    std::stable_sort(offers.begin(), offers.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  }
};
}  // namespace gicsolve

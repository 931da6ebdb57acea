// What goes beyond one price a query: prices by answer and by target, set-ups, and wrong answers.
//
// Every query has a *base cost*, which the table holds. An answer costs the base cost, its *extra by answer*, and those
// of the query's set-ups that are still unpaid. The extra is negative only for an answer that ends the game. Under
// prices by target, a concept also owes an *extra by target* for each query on its path, which is settled at the leaf.
//
// Concepts, queries and answers are in the caller's numbers here. _model/game.py works all this out.
#pragma once
#include "hashing.hpp"
#include "stats.hpp"

namespace gicsolve {
struct Prices {
  std::vector<std::vector<Cost>> answer_extra_lists;  // each is indexed by answer, and may serve many queries
  std::vector<int> answer_extra_list_of;              // by query: its list, or -1; empty if no query has one
  std::vector<Cost> unavoidable_extras;               // by query, likewise: the extra of its second cheapest answer
  std::vector<std::vector<Cost>> target_extras;       // by query and concept; empty for a query, or all, without any
  std::vector<std::vector<int>> setups;               // by query: those that it needs; empty if there are none
  std::vector<Cost> setup_costs;
  int errors = 0;       // the answers that may be wrong
  bool repeat = false;  // whether a query may then be asked again
  Cost ceiling = 0;     // no sensible strategy costs more

  bool by_answer() const { return !answer_extra_list_of.empty(); }
  bool by_target() const { return !target_extras.empty(); }
  bool has_target_extras(int query) const { return by_target() && !target_extras[query].empty(); }
  bool has_setups() const { return !setup_costs.empty(); }
  // Whether the survivors are all that matters of the answers so far.
  bool states_are_sets() const { return !by_target() && !has_setups() && errors == 0; }
  bool is_plain() const { return states_are_sets() && !by_answer(); }

  // Without errors nobody would ask a query twice, so only with them must a repeat be forbidden.
  bool asks_once() const { return errors > 0 && !repeat; }
  // Whether a state must say which queries have been asked.
  bool keeps_asked() const { return by_target() || asks_once(); }

  Cost answer_extra(int query, int answer) const {
    if (!by_answer() || answer_extra_list_of[query] < 0) {
      return 0;
    }
    return answer_extra_lists[answer_extra_list_of[query]][answer];
  }

  // Whether one query can stand in for another that has the same answers, if its base cost and extras by answer allow.
  bool are_alike(int query, int other) const {
    if (asks_once() || has_target_extras(query) || has_target_extras(other)) {
      return false;
    }
    return !has_setups() || setups[query] == setups[other];
  }

  // A hash of the set-ups that a query needs.
  Word setup_tag(int query) const {
    Word tag = 0;
    if (has_setups()) {
      for (const int setup : setups[query]) {
        tag += mix(~Word(setup));
      }
    }
    return tag;
  }

  // Switches off the techniques that these prices break. A strategy within a budget is also within it at the base
  // costs, with no set-ups, extras by target or errors. So a rule that only refutes stays sound on the base costs.
  // The rules below need more than that.
  Techniques allow(Techniques use) const {
    // The last query must finish at the price that it seems to have.
    if (!states_are_sets()) {
      use.switch_off(Technique::last_query);
    }
    // A child's core bounds a sibling only if that has paid and asked no more than the child.
    if (has_setups() || keeps_asked()) {
      use.switch_off(Technique::siblings);
    }
    // A permutation would have to take the queries that were asked along. And it does not see the price of an answer
    // without survivors, which can be given in error.
    if (keeps_asked() || (errors > 0 && by_answer())) {
      use.switch_off(Technique::symmetry);
    }
    if (errors > 0) {
      // An oracle that never lies is too weak to be worth asking.
      use.switch_off(Technique::oracle);
      // The errors that each concept has used have no place in a compacted table or in an image.
      use.switch_off(Technique::compaction);
      use.switch_off(Technique::images);
    }
    return use;
  }
};
}  // namespace gicsolve

// Symmetry at one node of a search: where it comes from, when it is worth getting, and which moves it then closes.
#pragma once
#include <memory>

#include "image_budget.hpp"
#include "stabiliser.hpp"
#include "swaps.hpp"

namespace gicsolve {
class Orbits;

// How a node was reached, which tells whose symmetries it may take over. By default that is nobody's.
struct Descent {
  Group* group = nullptr;            // that of the whole problem
  Orbits* parent = nullptr;          // those of a node whose set holds this one's; if null, the group's are taken
  int asked = Stabiliser::NO_QUERY;  // the caller's number of the query that led from there to here
};

// What one source of symmetries may still spend on nodes that are alike. Most problems have none, so the share of the
// search that it may waste shrinks with every try that fails.
class SourceBudget {
 public:
  bool has_credit() const { return budget.has_credit(); }
  void earn(Work plain_work, Work saved) { budget.earn(plain_work / (tuning::TRIAL_SHARE * (1 + failures)) + saved); }

  void pay(Work work, bool has_closed_moves) {
    budget.pay(work);
    failures = has_closed_moves ? 0 : std::min(failures + 1, tuning::SYMMETRY_MAX_FAILURES);
  }

 private:
  EffortBudget budget;
  int failures = 0;  // in a row
};

// Most nodes are settled before symmetry could pay. So a node draws on a source only once its own search costs as much
// as that would, and only if the source has paid on nodes like it.
class Orbits {
 public:
  enum Source { STABILISER, SWAPS, FINDER, SOURCES };  // the cheapest first
  using Budgets = std::array<SourceBudget, SOURCES>;
  Work work = 0;  // spent on all sources

  // `budgets` are those of the nodes like this one. The state and the moves must outlive this.
  Orbits(Subproblem& here, const Word* state, int size, const std::vector<Move>& moves, Descent descent,
         Budgets& budgets, ConceptColour colour)
      : here(here),
        state(state),
        size(size),
        moves(moves),
        descent(descent),
        budgets(budgets),
        colour(std::move(colour)) {}

  // For the child that a query of this table leads to.
  Descent descent_by(int query) { return {descent.group, this, table.queries[query].origin}; }

  // The symmetries by which moves were closed, or null if none were.
  const Symmetry* symmetry_used() const { return has_closed_moves ? &known->symmetry : nullptr; }

  // The same query for all moves that are known to be alike.
  int representative(int query) { return known ? known->orbits.find(query) : query; }

  // Draws on the sources that are due. The node has `spent` so much, and nodes like it take the `typical` work. `open`
  // is the set of the moves that have been neither tried nor ruled out, and may lose some.
  void update(Word* open, Work spent, Work typical) {
    if (!use(Technique::symmetry)) {
      return;
    }
    if (!has_drawn[STABILISER] && is_due(STABILISER, spent + typical, Stabiliser::likely_work(table, size)) &&
        may_inherit()) {
      draw(STABILISER, open, [&] { inherit(); });
    }
    if (!has_drawn[SWAPS] && use(Technique::swaps) && Swaps::apply_to(table) &&
        is_due(SWAPS, spent + typical, Swaps::likely_work(table, size, moves.size()))) {
      draw(SWAPS, open, [&] { find_swaps(); });
    }
    Work likely = SymmetryFinder::likely_work(table, size, moves.size());
    if (descent.parent && descent.group && is_group_found() && use(Technique::stabilisers)) {
      likely *= tuning::SYMMETRY_DELAY_WITH_GROUP;  // as it seldom finds more than was handed down
    }
    // A look that was cut short has left the budget in debt, but is repeated at this node's own expense.
    const bool is_time_to_look = has_drawn[FINDER] ? spent >= look_again_at : is_due(FINDER, spent, likely);
    if (is_time_to_look) {
      look(open, rationed ? tuning::SYMMETRY_EFFORT_FACTOR * spent : UNLIMITED);
    }
  }

  // Takes an open move out of `open` if it shares an orbit with a move that is not in it, and returns whether it has.
  bool close_if_symmetric(int query, Word* open) {
    if (!known || known->next_in_orbit.empty()) {
      return false;
    }
    const int first = known->orbits.find(query);
    for (int q = known->next_in_orbit[query]; q != query && !known->has_closed_move[first];
         q = known->next_in_orbit[q]) {
      known->has_closed_move[first] = !has(open, q);
    }
    if (!known->has_closed_move[first]) {
      return false;
    }
    drop(open, query);
    has_closed_moves = true;
    return true;
  }

  // Credits the budgets, once the node has `spent` so much on trying so many moves. A closed move would have been
  // cheaper than a tried one, as the memo was fuller by then; and far cheaper if the memo knows sets by their images.
  void credit_savings(Work spent, std::size_t tried_count, bool has_images) {
    const Work per_move = spent / std::max<Work>(tried_count, 1);
    const Work share = has_images ? tuning::SYMMETRY_SAVING_SHARE_WITH_IMAGES : tuning::SYMMETRY_SAVING_SHARE;
    for (const Source source : {STABILISER, SWAPS, FINDER}) {
      budgets[source].earn(spent, per_move * saved_moves[source] / share);
    }
  }

 private:
  // It is made when it is first needed, as most nodes have no symmetry.
  struct Known {
    Symmetry symmetry;
    DisjointSets orbits;                // of the table's queries
    std::vector<int> next_in_orbit;     // by move: a ring through the moves of each orbit; empty while all are alone
    std::vector<bool> has_closed_move;  // by an orbit's representative: true if that has been seen
    MemoryReservation reservation;

    Known(Subproblem& here, const Word* set)
        : symmetry(here.table, set), orbits(here.table.query_count), reservation(here.worker.run) {}
  };
  static constexpr std::array<Technique, SOURCES> TECHNIQUES{Technique::stabilisers, Technique::swaps,
                                                             Technique::symmetry};

  Subproblem& here;
  const Table& table = here.table;
  const Techniques use = here.worker.run.use;
  const bool rationed = use(Technique::rationing);
  const Word* const state;
  const int size;
  const std::vector<Move>& moves;
  const Descent descent;
  Budgets& budgets;
  const ConceptColour colour;

  std::unique_ptr<Known> known;
  std::array<bool, SOURCES> has_drawn{};
  std::array<int, SOURCES> saved_moves{};  // by how many each source has made the orbits to try fewer
  Work look_again_at = UNLIMITED;          // the node's work at which a look that was cut short is repeated
  bool has_inherited = false;
  bool inherited_with_group = false;  // whether the group had been found by then
  bool has_closed_moves = false;

  bool is_due(Source source, Work node_work, Work likely_work) const {
    return !rationed || (node_work >= likely_work && budgets[source].has_credit());
  }

  Known& make_known() {
    if (!known) {
      known = std::make_unique<Known>(here, state);
      known->reservation.grow_to(2 * Symmetry::bytes_per_generator(table, size));
    }
    return *known;
  }

  bool reserve_generators() {
    return make_known().reservation.try_grow_to(2 * tuning::GENERATORS * Symmetry::bytes_per_generator(table, size));
  }

  void spend(Source source, Work ticks) { here.worker.spend(TECHNIQUES[source], ticks); }

  // Runs `find`, which joins orbits, and closes the moves that it has shown to be like closed ones.
  void draw(Source source, Word* open, auto find) {
    has_drawn[source] = true;
    if (size_of(open, table.query_words) < 2) {
      return;
    }
    here.worker.poll();  // looks can follow one another all the way up a deep search
    const Work started = here.worker.work;
    const int orbits_before = close_and_count_orbits(open);
    find();
    int saved = 0;
    if (known && (!known->symmetry.generators.empty() || !known->symmetry.swaps.empty())) {
      link_orbits();
      saved = orbits_before - close_and_count_orbits(open);
      spend(source, 12 * Work(moves.size()) + table.query_count);
    }
    saved_moves[source] += saved;
    here.worker.prune(TECHNIQUES[source], saved);
    work += here.worker.work - started;
    budgets[source].pay(here.worker.work - started, saved > 0);
  }

  // Makes the rings of `next_in_orbit`. Exchanging the successors of two moves joins their rings.
  void link_orbits() {
    std::vector<int>& next = known->next_in_orbit;
    next.resize(table.query_count);
    known->has_closed_move.assign(table.query_count, false);
    std::vector<int> first_move(table.query_count, -1);  // by representative, which need not be a move
    for (const Move& move : moves) {
      int& first = first_move[known->orbits.find(move.query)];
      next[move.query] = move.query;
      if (first < 0) {
        first = move.query;
      }
      std::swap(next[move.query], next[first]);
    }
  }

  // Returns the number of orbits that are left to try.
  int close_and_count_orbits(Word* open) {
    if (!known || known->next_in_orbit.empty()) {
      return size_of(open, table.query_words);
    }
    int count = 0;
    std::vector<bool> is_counted(table.query_count);
    for (const Move& move : moves) {
      const int first = known->orbits.find(move.query);
      if (has(open, move.query) && !is_counted[first] && !close_if_symmetric(move.query, open)) {
        is_counted[first] = true;
        count++;
      }
    }
    return count;
  }

  // ---- The sources

  bool is_group_found() const { return descent.group->symmetry() != nullptr; }

  // Whether some node above has generators, or the group has. That is worth asking again while the group is sought.
  bool may_inherit() {
    if (!descent.group || !use(Technique::stabilisers)) {
      return false;
    }
    descent.group->look_if_due(here.worker);
    for (const Orbits* above = descent.parent; above; above = above->descent.parent) {
      if (above->known && !above->known->symmetry.generators.empty()) {
        return true;
      }
      if (above->is_up_to_date()) {
        return false;
      }
    }
    return is_group_found();
  }

  bool is_up_to_date() const { return has_inherited && inherited_with_group == is_group_found(); }

  // The parent may have had no use for its own symmetries so far, and then takes them over first.
  void inherit() {
    if (is_up_to_date()) {
      return;
    }
    has_inherited = true;
    inherited_with_group = is_group_found();
    const Symmetry* upper = descent.group->symmetry();
    if (descent.parent) {
      descent.parent->inherit();
      upper = descent.parent->known ? &descent.parent->known->symmetry : nullptr;
    }
    if (!upper || upper->generators.empty() || !reserve_generators()) {
      return;
    }
    // The generators above keep what never changes, such as weights. But the errors that a concept can bear do change.
    Symmetry& symmetry = known->symmetry;
    const auto keeps_state = [&](const std::vector<int>& images) {
      if (table.prices.errors == 0) {
        return true;
      }
      for (std::size_t item = 0; item < images.size(); item++) {
        if (colour(symmetry.members[item]) != colour(symmetry.members[images[item]])) {
          return false;
        }
      }
      return true;
    };
    const std::size_t count_before = symmetry.generators.size();
    Stabiliser stabiliser(*upper, descent.asked, symmetry);
    stabiliser.hand_down(keeps_state);
    for (std::size_t i = count_before; i < symmetry.generators.size(); i++) {
      symmetry.join_orbits(symmetry.generators[i], known->orbits);
      stabiliser.work += 4 * table.query_count;
    }
    spend(STABILISER, stabiliser.work);
  }

  void find_swaps() {
    Swaps swaps(state, moves, colour, make_known().symmetry);
    swaps.find(known->orbits);
    spend(SWAPS, swaps.work);
  }

  // The symmetries of all the concepts are the group's. So the first node lets that look, which then serves all.
  void look(Word* open, Work allowance) {
    look_again_at = UNLIMITED;
    const bool is_first = descent.group && !descent.parent && descent.group->is_whole_problem(size);
    if (is_first && use(Technique::stabilisers)) {
      const Work started = here.worker.work;
      const bool has_ended = descent.group->look_now(here.worker, allowance);
      work += here.worker.work - started;
      if (!has_ended) {
        has_drawn[FINDER] = true;
        look_again_at = allowance;
        return;
      }
      draw(STABILISER, open, [&] { inherit(); });
    }
    draw(FINDER, open, [&] {
      if (!reserve_generators()) {
        return;
      }
      SymmetryFinder finder(here, state, moves, open, colour, allowance, known->symmetry);
      finder.find_orbits(known->orbits);
      spend(FINDER, finder.work);
      if (finder.work >= allowance) {
        look_again_at = allowance;
      }
    });
  }
};
}  // namespace gicsolve

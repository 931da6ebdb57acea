// What the worst-case search does with a state's moves before it searches any: it refutes by counting what it can, and
// scores the rest. The bounds themselves are in capacity.hpp, kraft.hpp and volume.hpp.
#include "debts.hpp"
#include "search.hpp"

namespace gicsolve {
namespace {
// A price for each unit of information that an answer gives. The margin keeps it finite.
float price_per_nat(float price, float log_size, int answer_size) {
  return price / (log_size - log_of(answer_size) + 1e-7f);
}
}  // namespace

// Whether an unfinished state needs more leaves than the budget buys. If so, it writes the core. Checker rule: count.
bool WorstCase::has_too_many(const Word* state, int size, Cost budget, Word* core) {
  if (table.prices.errors > 0) {
    return use(Technique::counting) && volume.exceeds(state, budget, core);
  }
  const std::int64_t leaves = table.max_leaves(budget);
  // That no query is affordable ends the recursion, so it cannot be switched off.
  if (!use(Technique::counting) && leaves > 1) {
    return false;
  }
  return goal.needs_more_leaves(state, size, leaves, core, clique_scratch);
}

Decision WorstCase::bound_by_counting(const Word* state) {
  Words core(words);
  const int size = size_of(state, words);
  Cost refuted = -1;
  Cost not_refuted = goal.finished(state, size) ? 0 : table.prices.ceiling;
  while (not_refuted - refuted > 1) {
    const Cost middle = (refuted + not_refuted) / 2;
    if (has_too_many(state, size, middle, core.data())) {
      refuted = middle;
    } else {
      not_refuted = middle;
    }
  }
  if (refuted >= 0) {
    has_too_many(state, size, refuted, core.data());  // for its core
  }
  return refuted_by_counting(state, core.data(), refuted);
}

// As `has_too_many`, under a goal on size, once the scan has told which queries are of use in the state.
bool WorstCase::has_too_many_for_moves(const Question& question, const std::vector<Move>& moves) {
  const std::int64_t most = capacity.of_set(moves, question.size, question.budget);
  if (question.size > most) {
    clear(question.core, words);
    add_lowest(question.core, question.state, most + 1, words);
    return true;
  }
  if (kraft.applies && kraft.refutes_set(question.size, question.budget, moves)) {
    worker.prune(Technique::kraft);
    copy(question.core, question.state, words);
    return true;
  }
  return false;
}

// Sorts the frame's moves, fresh from the scan, into the open ones, which it scores and queues, and the counted ones.
// Returns false, and writes the core, if counting refutes the whole state.
bool WorstCase::queue_moves(const Question& question, Frame& frame) {
  const int size = question.size;
  const Cost budget = question.budget;
  std::vector<Move>& moves = frame.moves;
  if (scanner.counts_pairs()) {
    scanner.count_pairs(question.state, size, moves, [&](Move& move, std::int64_t pairs_left, std::int64_t all_pairs) {
      move.score = float(table.costs[move.query]) / float(all_pairs - pairs_left + 1);
    });
  }

  // First the whole state.
  std::optional<Debts> debts;
  if (table.prices.by_target() && use(Technique::own_prices)) {
    debts.emplace(here, question.state);
    if (!proof && debts->exceed(budget, question.core)) {
      return false;
    }
  }
  const bool counts = use(Technique::counting) && goal.counts_concepts() && !moves.empty();
  if (counts && has_too_many_for_moves(question, moves)) {
    return false;
  }

  // Then each move: its largest answer must be finished with what it leaves of the budget.
  frame.clear_queue();
  const bool by_kraft = counts && kraft.applies;
  const float log_size = log_of(size);
  std::int64_t child_capacity = UNLIMITED;
  Cost previous_cost = -1;
  for (Move& move : moves) {
    // Moves of equal cost leave the same budget and, once asked, equally priced other moves.
    const Cost cost = table.costs[move.query];
    if (counts && cost != previous_cost) {
      child_capacity = capacity.after_move(moves, budget, move.query);
      frame.capacities.emplace_back(cost, child_capacity);
      previous_cost = cost;
    }
    if (move.largest_size > child_capacity) {
      add(frame.counted.data(), move.query);
    } else if (by_kraft && kraft.refutes_move(size, budget, move.query)) {
      worker.prune(Technique::kraft);
      frame.has_used_kraft = true;
    } else {
      add(frame.open.data(), move.query);
      score(question, move, log_size);
      frame.queue.push_back(move);
    }
  }
  if (debts) {
    debts->rescore(frame.queue, budget);
  }
  worker.prune(Technique::counting, Work(moves.size() - frame.queue.size()));
  return true;
}

// A move's score is what its worst answer costs for the progress that it makes. Where the scanner counts pairs, that is
// known already, at the base cost.
inline void WorstCase::score(const Question& question, Move& move, float log_size) {
  const Cost base_cost = table.costs[move.query];
  if (!scanner.counts_pairs()) {
    move.score = price_per_nat(float(base_cost), log_size, move.largest_size);
  }
  if (has_plain_prices) {
    return;
  }

  if (!table.prices.by_answer() || scanner.counts_pairs()) {
    const Cost price = states.price(question.state, move.query, move.adversary_answer);
    move.score = base_cost > 0 ? move.score * float(price) / float(base_cost) : float(price);
    return;
  }
  // A small answer may be the worst one if it is costly. The margin ranks free answers by their sizes.
  move.score = -1;
  scanner.for_each_part(question.size, move.query, [&](int answer, int answer_size) {
    const float price = float(states.price(question.state, move.query, answer)) + 0.01f;
    const float answer_score = price_per_nat(price, log_size, answer_size);
    if (answer_score > move.score) {
      move.score = answer_score;
      move.hardest_by_price = answer;
    }
  });
}

// As `queue_moves`, where answers may be wrong. Volume then takes the place of size.
void WorstCase::queue_by_volume(const Question& question, Frame& frame) {
  frame.clear_queue();
  for (Move& move : frame.moves) {
    const bool is_refuted = volume.weigh_move(question.state, question.budget, move);
    if (is_refuted && use(Technique::counting)) {
      add(frame.counted.data(), move.query);
      worker.prune(Technique::counting);
    } else {
      add(frame.open.data(), move.query);
      frame.queue.push_back(move);
    }
  }
}

// Once no move is open, the core holds the reasons against those that were searched. It must also be unfinished, and
// hold enough of the largest answer of each move that only counting has refuted.
void WorstCase::complete_core(const Question& question, const Frame& frame) {
  Word* const core = question.core;
  if (goal.finished(core)) {
    goal.add_unfinished(question.state, core);
  }
  const int counted = size_of(frame.counted.data(), table.query_words);
  if (counted == 0 && !frame.has_used_kraft) {
    return;
  }
  // Kraft's inequality and the volume bound name no subset. And many moves would need most of the state anyway.
  if (frame.has_used_kraft || table.prices.errors > 0 || counted > tuning::MAX_COUNTED_MOVES_IN_CORE) {
    copy(core, question.state, words);
    return;
  }

  Word* const largest = spare_state.data();
  auto capacity_at_cost = frame.capacities.begin();
  std::int64_t core_size = size_of(core, words);
  for (const Move& move : frame.moves) {
    if (!has(frame.counted.data(), move.query)) {
      continue;
    }
    while (capacity_at_cost->first != table.costs[move.query]) {
      ++capacity_at_cost;
      assert(capacity_at_cost != frame.capacities.end());
    }
    if (core_size > table.queries[move.query].answers * capacity_at_cost->second) {
      continue;  // some answer has too many of the core already
    }
    table.restrict_to_answer(question.state, move.query, move.adversary_answer, largest);
    const std::int64_t missing = capacity_at_cost->second + 1 - intersection_size(core, largest, words);
    add_lowest(core, largest, missing, words);
    core_size += std::max<std::int64_t>(missing, 0);
    worker.spend(Technique::counting, 4 * words);
  }
}
}  // namespace gicsolve

// The recursion of the worst-case search. search.hpp has the overview.
#include "search.hpp"

#include "oracle_bound.hpp"

namespace gicsolve {
WorstCase::WorstCase(Subproblem& here, DepthStatistics& statistics) : NodeSearch(here), statistics(statistics) {}
WorstCase::~WorstCase() = default;

// The cheapest tests come first. Most calls end before they reach the memo.
Decision WorstCase::decide(const Word* state, Cost budget, Word* core, std::size_t depth, const Descent& descent) {
  const int size = size_of(state, words);
  worker.spend(Technique::moves, 10 + 2 * words);

  const auto [owed, debtor] = has_plain_prices ? std::pair<Cost, int>() : states.greatest_target_extra(state);
  if (owed > budget) {
    // One concept already owes more than the budget, so it is a core on its own. If nothing is owed, the last answer
    // has overdrawn the budget, which needs no reason, and any concept will do.
    clear(core, words);
    add(core, debtor);
    return refuted_by_counting(state, core, owed - 1);
  }
  if (goal.finished(state, size)) {
    return Decision::yes(owed, -1);
  }
  if (has_too_many(state, size, budget, core)) {
    return refuted_by_counting(state, core, budget);
  }

  Question question{{state, size, depth, descent}, budget, core};
  // A compacted table also starts at depth 0. It keeps its descent, which within a side search has no group.
  if (depth == 0 && !descent.parent) {
    question.descent.group = &statistics.group;
  }
  Frame& frame = frames.at(depth);
  if (is_last_query(budget)) {
    return last_query(question, frame);
  }
  const bool is_last_two = is_last_two_queries(budget);
  if (is_last_two && two_classes.applies) {
    // That is quicker than the memo.
    worker.count_node();
    return last_two_queries(question, frame);
  }
  return decide_with_memo(question, frame, is_last_two);
}

// Looks the state up, then its image, and otherwise searches it and stores the result under both.
Decision WorstCase::decide_with_memo(const Question& question, Frame& frame, bool is_last_two) {
  if (const std::optional<Decision> known = recall(question, frame)) {
    worker.prune(Technique::memo);
    return *known;
  }
  DepthStatistics::Level& alike = statistics.at(question.budget);
  const bool has_image = find_image(question, frame, alike, statistics.group);
  if (has_image) {
    if (const std::optional<Decision> known = recall_image(question, frame.image)) {
      alike.images.note_hit(worker);
      return *known;
    }
  }

  worker.count_node();
  const Work started = worker.work;
  const Decision decision = is_last_two ? last_two_queries(question, frame) : expand(question, frame);
  const Work work = worker.work - started;
  assert(decision.solved == (decision.bound <= question.budget));
  assert(decision.solved || is_subset(question.core, question.state, words));

  const Work worth_storing = tuning::MIN_WORK_TO_STORE + tuning::MIN_WORK_TO_STORE_PER_WORD * words;
  if (work > worth_storing || !use(Technique::rationing)) {
    remember(question, frame, decision, work);
  }
  if (has_image) {
    remember_image(question, frame.image, decision, work);
  }
  if (question.depth > 0) {
    alike.images.note_search(work);
  }
  return decision;
}

// Lists the moves of an unfinished state, and tries what might settle it before any of them is searched.
Decision WorstCase::expand(const Question& question, Frame& frame) {
  list_moves(question, frame, question.budget);
  frame.reservation.grow_to(2 * frame.moves.capacity() * sizeof(Move) + 3 * words * sizeof(Word));
  if (table.prices.errors > 0) {
    queue_by_volume(question, frame);
  } else if (!queue_moves(question, frame)) {
    return refuted_by_counting(question.state, question.core, question.budget);
  }

  frame.oracle_has_failed = {};
  if (!frame.queue.empty()) {
    if (is_worth_compacting(question, frame, statistics.at(question.budget))) {
      return compact(question, frame);
    }
    if (const std::optional<Decision> decision = try_oracle(question, frame, LARGEST_ANSWERS)) {
      return *decision;
    }
  }
  return try_queued_moves(question, frame);
}

// Tries the moves until one succeeds. Each that fails adds to the core, and may close others that have yet to be tried.
Decision WorstCase::try_queued_moves(const Question& question, Frame& frame) {
  DepthStatistics::Level& alike = statistics.at(question.budget);
  std::vector<Move>& queue = frame.queue;
  // The best move mostly succeeds, and if it fails it closes many others. So the rest are only sorted after it.
  if (!queue.empty()) {
    std::iter_swap(queue.begin(), std::min_element(queue.begin(), queue.end()));
  }
  clear(question.core, words);
  frame.children.clear();

  const auto errors_left = [&](int h) { return states.lives(question.state, h); };
  MoveLoop<Move> loop(here, question, frame, queue, alike, errors_left, mix(Word(question.budget)));
  Work retry_oracles_after = tuning::ORACLE_RETRY_AFTER;
  while (loop.advance()) {
    if (loop.defer_if_busy()) {
      continue;
    }
    const bool is_first = loop.place() == 0;
    const Decision child = try_move(question, frame, loop.move(), loop.descent());
    if (child.solved || child_refutes_parent(question, frame, child)) {
      return child;
    }

    // The first failure shows where the state is hard, which makes for a better oracle.
    if (is_first && queue.size() > 1) {
      if (const std::optional<Decision> decision = try_oracle(question, frame, AFTER_FAILURE)) {
        return *decision;
      }
      clear(question.core, words);  // which that try may have written to
    }
    loop.close_move();
    rest_on(question, frame, child);
    loop.close_symmetric_moves();

    // The choices made at the start were for a typical node. One that drags on makes them again.
    const Work work_so_far = loop.work_so_far();
    if (work_so_far > retry_oracles_after) {
      if (const std::optional<Decision> decision = retry_oracles(question, frame, work_so_far)) {
        return *decision;
      }
      retry_oracles_after = tuning::ORACLE_EFFORT_GROWTH * work_so_far;
    }
    if (loop.should_compact_late()) {
      const int open_count = size_of(frame.open.data(), table.query_words);
      if (open_count > tuning::WORST_LATE_COMPACTION_RATIO * int(loop.closed_count())) {
        return compact(question, frame);
      }
    }
    if (is_first) {
      const std::size_t sorted = loop.sort_rest();
      worker.spend(Technique::moves, 20 * Work(sorted));
    }
  }
  assert(is_empty(frame.open.data(), table.query_words));

  const Work work = loop.work_on_moves();
  alike.note_work(work);
  for (EffortBudget& effort_budget : alike.oracles) {
    effort_budget.earn(work / tuning::TRIAL_SHARE);
  }
  loop.finish(work, statistics.group.is_ready(worker));

  complete_core(question, frame);
  // A move that was closed by symmetry fails on the image of another's core, so the core must hold its own images.
  if (loop.symmetry_used()) {
    loop.symmetry_used()->add_orbits(question.core);
  }
  return refuted_by_every_move(question, frame.children, loop.symmetry_used());
}

// Asks the same question in a table of just this state's survivors and moves.
Decision WorstCase::compact(const Question& question, const Frame& frame) {
  Compacted compacted(here, question.state, frame.moves);
  Words inner_core(compacted.inner.table.words);
  WorstCase inner(compacted.inner, statistics);
  const Decision decision =
      inner.decide(compacted.state.data(), question.budget, inner_core.data(), 0, question.descent);
  if (!decision.solved) {
    table.loops.deposit(inner_core.data(), question.state, words, question.core);
  }
  return decision;
}

// Solves every answer of a move. If one fails, it returns the decision on that child, whose core is in the frame.
Decision WorstCase::try_move(const Question& question, Frame& frame, const Move& move, const Descent& descent) {
  const Table::Query& query = table.queries[move.query];
  Decision child{};
  Cost worst_cost = 0;
  const auto solve_answer = [&](int answer) {
    const Cost price = states.apply_answer(question.state, move.query, answer, frame.child.data());
    if (table.prices.errors > 0 && is_empty(frame.child.data(), words)) {
      return true;  // it cannot occur
    }
    child = decide(frame.child.data(), question.budget - price, frame.child_core.data(), question.depth + 1, descent);
    worst_cost = std::max(worst_cost, price + child.bound);
    return child.solved;
  };
  worker.poll();

  // One failure is enough, so the answer that is likeliest to fail comes first, and then the others by falling size.
  const int hardest = move.hardest_answer();
  if (!solve_answer(hardest)) {
    return child;
  }
  if (query.answers == 2) {
    if (!solve_answer(1 - hardest)) {
      return child;
    }
    return Decision::yes(worst_cost, query.origin);
  }

  // At plain prices a finished answer costs no more than the one that was just solved. In error, any can be given.
  const int harmless_size = has_plain_prices ? goal.survivors : 0;
  table.count_answers(question.state, move.query, answer_sizes.data());
  frame.answers.clear();
  for (int a = 0; a < query.answers; a++) {
    if (a != hardest && (answer_sizes[a] > harmless_size || table.prices.errors > 0)) {
      frame.answers.emplace_back(-answer_sizes[a], a);
    }
  }
  std::sort(frame.answers.begin(), frame.answers.end());
  for (const auto& [minus_size, answer] : frame.answers) {
    if (!solve_answer(answer)) {
      return child;
    }
  }
  return Decision::yes(worst_cost, query.origin);
}

// A child that needs more than the parent's whole budget refutes the parent, as it is a smaller state. That fails only
// where a state grows by the queries asked. If it holds, the child's core becomes the parent's.
bool WorstCase::child_refutes_parent(const Question& question, const Frame& frame, const Decision& child) {
  assert(!child.solved);
  if (child.bound <= question.budget || table.prices.keeps_asked()) {
    return false;
  }
  copy(question.core, frame.child_core.data(), words);
  return true;
}

// Takes a refuted child, whose core is in the frame, into the argument against the state.
//
// That core also refutes its *siblings*: the other moves that do not split it. The teacher can give the answer that
// holds all of it, so such a move fails unless it leaves at least the core's bound. `not_splitting` is the set of all
// the queries that do not split the core, if the caller has it. Checker rule: split.
void WorstCase::rest_on(const Question& question, Frame& frame, const Decision& child, const Word* not_splitting) {
  assert(!child.solved);
  unite(question.core, frame.child_core.data(), words);
  record_child(frame, child.proof);
  if (!use(Technique::siblings)) {
    return;
  }

  // Counted moves are worth refuting again, as `complete_core` would add many concepts for each.
  const int query_words = table.query_words;
  const int cheap_enough = table.affordable(question.budget - child.bound);
  Word* const siblings = spare_queries.data();
  for (int w = 0; w < query_words; w++) {
    siblings[w] = (frame.open[w] | frame.counted[w]) & ~low_bits(cheap_enough - 64 * w);
  }
  if (!not_splitting) {
    not_splitting = pairs.queries_not_splitting(frame.child_core.data(), siblings);
  }
  intersect(siblings, not_splitting, query_words);
  worker.prune(Technique::siblings, intersection_size(siblings, frame.open.data(), query_words));
  subtract(frame.open.data(), siblings, query_words);
  subtract(frame.counted.data(), siblings, query_words);
}

// Checker rule: count. That a negative budget fails needs no step.
Decision WorstCase::refuted_by_counting(const Word* state, const Word* core, Cost budget) {
  worker.prune(Technique::counting);
  if (!proof || budget < 0) {
    return Decision::no(budget + 1, 0);
  }
  return Decision::no(budget + 1, proof->count(states.claim(state, core, budget + 1)));
}

// Checker rule: split.
Decision WorstCase::refuted_by_every_move(const Question& question, const std::vector<ProofId>& children,
                                          const Symmetry* symmetry) {
  assert(!goal.finished(question.core));
  const Cost bound = question.budget + 1;
  if (!proof) {
    return Decision::no(bound, 0);
  }
  const std::vector<Numbers> symmetries = symmetry ? symmetry->images_of(question.core) : std::vector<Numbers>();
  return Decision::no(bound, proof->split(states.claim(question.state, question.core, bound), children, symmetries));
}
}  // namespace gicsolve

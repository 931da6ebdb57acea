// The worst-case search where only one or two queries fit the budget. Most nodes are of this kind. Neither way lists
// the moves: each takes the queries as they come, and lets every failure rule out many others by bit operations.
#include "search.hpp"

namespace gicsolve {
// Where several concepts may survive, or must share an output, a failure need not be shown by a pair.
bool WorstCase::is_last_query(Cost budget) const {
  if (!use(Technique::last_query) || !goal.is_about_pairs()) {
    return false;
  }
  return table.query_count < 2 || budget < table.costs[0] + table.costs[1];
}

// Under a goal on size, a scan lets counting refute most moves, so it is only skipped where it is very slow.
bool WorstCase::is_last_two_queries(Cost budget) const {
  if (!use(Technique::last_query)) {
    return false;
  }
  if (table.query_count > 2 && budget >= table.costs[0] + table.costs[1] + table.costs[2]) {
    return false;
  }
  const int wide_enough = use(Technique::rationing) ? tuning::MIN_WIDE_QUERIES_TO_SKIP_SCAN : 1;
  return !goal.counts_concepts() || table.wide_count >= wide_enough;
}

// The last query must split every conflicting pair. So a pair that one candidate leaves together rules out all the
// queries that do the same, and those pairs are the core. Checker rule: split.
Decision WorstCase::last_query(const Question& question, Frame& frame) {
  const int query_words = table.query_words;
  Word* const core = question.core;
  Word* const open = frame.open.data();
  fill_below(open, table.affordable(question.budget), query_words);
  clear(core, words);
  const auto rule_out_by = [&](Goal::Pair pair) {
    add(core, pair.first);
    add(core, pair.second);
    pairs.keep_splitting(pair, open);
  };

  // The pairs that are most alike rule out most.
  if (table.has_samples() && use(Technique::close_pairs)) {
    for (const Pairs::ClosePair& close : pairs.close_pairs(question.state)) {
      if (size_of(open, query_words) < tuning::MIN_QUERIES_FOR_CLOSE_PAIRS) {
        break;
      }
      rule_out_by(close.pair);
      worker.prune(Technique::close_pairs);
    }
  }

  for (int query = first_member(open, query_words); query >= 0; query = first_member(open, query_words)) {
    Goal::Pair pair = pairs.pair_left_by(core, query);  // which would not make the core larger
    if (pair.first < 0) {
      pair = pairs.pair_left_by(question.state, query);
    }
    if (pair.first >= 0) {
      rule_out_by(pair);
      assert(!has(open, query));
      continue;
    }
    // The query finishes the state. It can still fail by an answer that is too costly, which one concept shows.
    const Cost price =
        has_plain_prices ? table.costs[query] : costliest_answer(question.state, query, spare_state.data());
    if (price <= question.budget) {
      return Decision::yes(price, table.queries[query].origin);
    }
    add(core, first_member(spare_state.data(), words));
    drop(open, query);
  }
  if (!has_plain_prices && goal.finished(core)) {
    goal.add_unfinished(question.state, core);
  }
  worker.prune(Technique::last_query);
  return refuted_by_every_move(question, {});
}

// Returns the price of the costliest answer that can occur, and writes the state that it leads to.
Cost WorstCase::costliest_answer(const Word* state, int query, Word* part) {
  table.count_answers(state, query, answer_sizes.data());
  int costliest = -1;
  for (int a = 0; a < table.queries[query].answers; a++) {
    if (answer_sizes[a] == 0) {
      continue;
    }
    if (costliest < 0 || table.answer_extra(query, a) > table.answer_extra(query, costliest)) {
      costliest = a;
    }
  }
  return states.apply_answer(state, query, costliest, part);
}

// As `try_queued_moves`, but each query is tried on the core so far before it is tried on the whole state. That is
// quicker, and a failure there keeps the core small. Checker rule: split.
Decision WorstCase::last_two_queries(const Question& question, Frame& frame) {
  assert(states.words == words);  // so a core is a state
  const int query_words = table.query_words;
  Word* const core = question.core;
  Word* const open = frame.open.data();
  fill_below(open, table.affordable(question.budget), query_words);
  clear(frame.counted.data(), query_words);
  clear(core, words);
  goal.add_unfinished(question.state, core);
  frame.children.clear();
  if (two_classes.applies) {
    two_classes.sift(question.state, table.affordable(question.budget - table.costs[0]), open, core);
  }
  refute_by_indexed_cores(question, frame);

  // Gives nothing if the query does not split the set.
  const auto try_on = [&](const Word* set, int query) -> std::optional<Decision> {
    const int size = size_of(set, words);
    const Move move = scanner.measure(set, query);
    if (move.largest_size == size) {
      return std::nullopt;
    }
    const Question about_set{{set, size, question.depth}, question.budget, /*core=*/nullptr};
    return try_move(about_set, frame, move);
  };
  for (int query = first_member(open, query_words); query >= 0; query = first_member(open, query_words)) {
    drop(open, query);
    std::optional<Decision> child = try_on(core, query);
    if (!child || child->solved) {
      child = try_on(question.state, query);
    }
    if (!child) {
      continue;
    }
    if (child->solved || child_refutes_parent(question, frame, *child)) {
      return *child;
    }

    const Word* not_splitting = nullptr;
    if (core_index.wants(frame.child_core.data())) {
      fill_below(spare_queries.data(), table.query_count, query_words);
      not_splitting = pairs.queries_not_splitting(frame.child_core.data(), spare_queries.data());
      core_index.insert(frame.child_core.data(), *child, not_splitting);
    }
    rest_on(question, frame, *child, not_splitting);
  }
  return refuted_by_every_move(question, frame.children);
}

// A known core that lies in the state refutes the queries that do not split it, as in `rest_on`.
void WorstCase::refute_by_indexed_cores(const Question& question, Frame& frame) {
  Word* const open = frame.open.data();
  const auto refute_by = [&](const auto& members, const Decision& child, const Word* not_splitting) {
    const bool refutes_at_any_cost = table.affordable(question.budget - child.bound) == 0;
    if (!refutes_at_any_cost || !intersects(not_splitting, open, table.query_words)) {
      worker.spend(Technique::core_index, table.query_words);
      return;
    }
    subtract(open, not_splitting, table.query_words);
    for (const int h : members) {
      add(question.core, h);
    }
    record_child(frame, child.proof);
    worker.prune(Technique::core_index);
  };
  core_index.for_each_within(question.state, refute_by);
}
}  // namespace gicsolve

// The part of SumSearch that goes through a node's moves: it lists them, bounds them and searches them.
#pragma once
#include "search.hpp"

namespace gicsolve {
// Lowers the node's limit to the least sum that can be reached, if that is below it, and raises its lower bound to the
// limit or beyond. Each step is costlier than the one before, and may make the others needless.
template <class Total>
void SumSearch<Total>::expand(SumNode& node) {
  assert(!node.is_settled());
  const std::int64_t cuts_before = context.beam_cuts;
  summarise(node);
  if (is_small_set(node)) {
    const Total bound = bound_small_set(node);
    raise_lower_bound(node, bound, context.beam_cuts == cuts_before);
    if (node.is_settled()) {
      worker.prune(Technique::discounts);
      return;
    }
  }

  scan(node);
  raise_lower_bound(node, coding_bound_of(node), context.beam_cuts == cuts_before);
  if (node.is_settled()) {
    worker.prune(Technique::coding_bound);
    return;
  }

  queue_moves(node);
  NodeStatistics& alike = context.statistics_for(node.size);
  if (!node.frame.queue.empty() && is_worth_compacting(node, node.frame, alike)) {
    search_compacted(node);
  } else {
    search_queue(node, alike, cuts_before);
  }
}

// A bound that rests on a beam's cut is not proved, and gets no step.
template <class Total>
void SumSearch<Total>::raise_lower_bound(SumNode& node, Total bound, bool is_proved, const Symmetry* symmetry) {
  if (bound > node.lower_bound) {
    node.lower_bound = bound;
    node.proof = is_proved ? prove(node, bound, symmetry) : 0;
  }
}

// Queues the moves whose first bound is below the limit.
template <class Total>
void SumSearch<Total>::queue_moves(SumNode& node) {
  Frame& frame = node.frame;
  node.least_move_bound = NEVER;
  node.moves_in_cap = 0;
  frame.queue.clear();
  bounds.appraise_moves(frame.summary, frame.moves, node.is_capped(), frame.parts, [&](const Move& move, Total bound) {
    if (bound >= node.limit) {
      node.note_move_bound(bound);
      worker.prune(Technique::coding_bound);
    } else {
      frame.queue.push_back({move, bound});
    }
  });
  frame.open_only(frame.queue);
}

// Tries the queued moves, best first. A strategy starts with some move, so the least of their bounds is the node's.
template <class Total>
void SumSearch<Total>::search_queue(SumNode& node, NodeStatistics& alike, std::int64_t cuts_before) {
  std::vector<Candidate>& queue = node.frame.queue;
  MoveLoop loop(here, node, node.frame, queue, alike, [&](int h) { return bounds.weights[h]; });
  const std::size_t queued = queue.size();
  const std::size_t width = context.beam_width > 0 ? context.beam_width : queued;
  const std::size_t ranked = std::min(queued, tuning::BEAM_RANKED_FACTOR * width + tuning::BEAM_RANKED_EXTRA);
  std::nth_element(queue.begin(), queue.begin() + ranked, queue.end());
  std::sort(queue.begin(), queue.begin() + ranked);
  worker.spend(Technique::moves, 10 * (queued + ranked));

  while (!node.is_settled() && loop.advance()) {
    const Candidate move = loop.move();
    if (move.bound >= node.limit) {  // which has fallen since the move was queued
      node.note_move_bound(move.bound);
      continue;
    }
    const bool beam_is_full = loop.place() >= ranked || node.moves_in_cap + loop.deferred_count() >= width;
    if (beam_is_full && !loop.was_deferred()) {
      assert(context.beam_width > 0);
      context.beam_cuts++;
      loop.skip_to_deferred();
      continue;
    }
    if (loop.defer_if_busy()) {
      continue;
    }
    try_move(node, move.query, move.answer_count, loop.descent());
    loop.close_move();
    loop.close_symmetric_moves();
    const bool most_are_untried = std::min(width, queued) > tuning::SUM_LATE_COMPACTION_RATIO * loop.closed_count();
    if (most_are_untried && !node.is_settled() && loop.should_compact_late()) {
      search_compacted(node);
      return;
    }
  }
  // Under a cap, a beam may have seen no move that fits. The search for the worst case knows one.
  if (context.beam_cuts > cuts_before && node.is_capped() && node.moves_in_cap == 0) {
    try_move(node, move_within_cap(node));
  }

  const Work work = loop.work_on_moves();
  if (loop.closed_count() > 0) {
    alike.note_work(work);
  }
  loop.finish(work, /*has_images=*/!proof && context.group.is_ready(worker));
  if (context.beam_cuts > cuts_before) {
    // The moves that were cut have no bound. As far as this beam can tell, they do not get below the limit.
    node.lower_bound = std::max(node.lower_bound, std::min(node.least_move_bound, node.limit));
  } else if (!node.is_settled()) {
    raise_lower_bound(node, node.least_move_bound, /*is_proved=*/true, loop.symmetry_used());
  }
}

// Starts the node again, in a table of its own. The memo keeps what has been done so far.
template <class Total>
void SumSearch<Total>::search_compacted(SumNode& node) {
  if (drops_repeats && node.is_capped()) {
    // `move_within_cap` may name any of the repeats, so the new table must know which query stands for each.
    list_moves(node, node.frame, node.cap);
  }
  Compacted compacted(here, node.state, node.frame.moves);
  SumSearch inner(compacted.inner, objective, context);
  const SumResult<Total> result = inner.search_from(compacted.state.data(), node.cap, node.limit, -1, node.descent);
  if (result.solved) {
    node.limit = result.bound;
    node.query = result.query;
  }
  node.lower_bound = result.bound;
  node.proof = result.proof;
}

// Searches a move, and takes its result into the node. `width` is the number of its answers that can occur.
template <class Total>
void SumSearch<Total>::try_move(SumNode& node, int query, int width, const Descent& descent) {
  const SumResult<Total> result = search_move(node, query, width, descent);
  if (result.solved) {
    assert(result.bound < node.limit);
    node.limit = result.bound;
    node.query = result.query;
  }
  node.note_move_bound(result.bound);
  if (result.bound < NEVER) {
    node.moves_in_cap++;
  }
}

// The least sum that a move can reach, if that is below the node's limit. `total` is a lower bound on it all along,
// which ever costlier means raise: the parts' coding bounds, then the memo, and then their searches.
template <class Total>
SumResult<Total> SumSearch<Total>::search_move(const SumNode& node, int query, int width, const Descent& descent) {
  assert(query >= 0);
  worker.poll();
  Total total = bound_parts(node, query, width);
  if (total >= node.limit) {
    worker.prune(Technique::coding_bound);
    return SumResult<Total>::at_least(total);
  }
  drop_playable_parts(node);
  total = raise_by_memo(node, total);
  if (total >= node.limit) {
    worker.prune(Technique::memo);
    return SumResult<Total>::at_least(total);
  }
  if (node.is_capped() && !fits_cap(node, query)) {
    return SumResult<Total>::at_least(NEVER);
  }
  return search_parts(node, query, total, descent);
}

// Splits the set, and lists the parts that need a search. Returns what the move pays, plus its parts' coding bounds.
template <class Total>
Total SumSearch<Total>::bound_parts(const SumNode& node, int query, int width) {
  Frame& frame = node.frame;
  const NodeSummary<Total>& summary = frame.summary;
  Total total = bounds.split(summary, query, node.is_capped(), frame.parts);
  const CodingBound* coding = &summary.coding;
  if (!coding->is_uniform() && width != UNKNOWN_WIDTH) {
    frame.parts_coding = coding->without_move(table.costs[query], width);
    coding = &frame.parts_coding;
  }
  frame.pending.clear();
  for (std::size_t place = 0; place < frame.parts.all.size(); place++) {
    const Parts::Part& part = frame.parts.all[place];
    const Word* const state = frame.parts.state(part);
    if (goal.finished(state, part.size)) {
      continue;
    }
    const bool is_trivial = part.size <= max_trivial_size;
    if (is_trivial && part.size == 2 && table.prices.is_plain()) {
      total += objective.by_size ? 1 : bounds.weigh(state, 2) * table.costs[0];
      continue;
    }
    const Total bound = bounds.lower_bound(summary, state, part.size, *coding);
    total += bound;
    if (!is_trivial) {
      frame.pending.push_back({place, bound});
    }
  }
  return total;
}

// A part's coding bound is its value if there are queries for every branching of the best code. That is common among a
// few concepts, and such a part needs no search.
template <class Total>
void SumSearch<Total>::drop_playable_parts(const SumNode& node) {
  if (!is_plain_and_binary || !use(Technique::coding_bound)) {
    return;
  }
  Frame& frame = node.frame;
  std::erase_if(frame.pending, [&](const PendingPart& pending) {
    const Parts::Part& part = frame.parts.all[pending.place];
    return part.size <= tuning::MAX_PLAYED_CODE && cap_after(node, part) == UNLIMITED &&
           bounds.can_play_best_code(frame.parts.state(part));
  });
}

// Raises the pending parts' bounds to what the memo knows, until the move's total meets the limit. Returns that total.
template <class Total>
Total SumSearch<Total>::raise_by_memo(const SumNode& node, Total total) {
  Frame& frame = node.frame;
  for (PendingPart& pending : frame.pending) {
    const Parts::Part& part = frame.parts.all[pending.place];
    const Known known = recall(frame.parts.state(part), part.size, cap_after(node, part), frame.part_key);
    const Total bound = usable_lower_bound(known);
    if (bound <= pending.bound) {
      continue;
    }
    total += bound - pending.bound;
    pending.bound = bound;
    record_child(frame, known.proof);
    if (total >= node.limit) {
      break;
    }
  }
  return total;
}

// Replaces each pending part's bound in the total by its least sum. The small parts come first: they are cheap, and
// whatever they add above their bounds lowers the limit for the large ones. Those that one move might finish are all
// cheap, so among them the largest comes first, which is the likeliest to add something.
template <class Total>
SumResult<Total> SumSearch<Total>::search_parts(const SumNode& node, int query, Total total, const Descent& descent) {
  Frame& frame = node.frame;
  Parts& parts = frame.parts;
  const auto turn_of = [&](const PendingPart& pending) {
    const int size = parts.all[pending.place].size;
    const bool is_tiny = size <= table.max_answers;
    return std::pair{is_tiny ? -size : size, pending.place};
  };
  std::sort(frame.pending.begin(), frame.pending.end(), [&](auto& a, auto& b) { return turn_of(a) < turn_of(b); });
  const int origin = table.queries[query].origin;
  const std::size_t deferred_from = frame.pending.size();
  for (std::size_t turn = 0; turn < frame.pending.size(); turn++) {
    const PendingPart pending = frame.pending[turn];
    const Parts::Part& part = parts.all[pending.place];

    // Threads divide the parts of a move as they do the moves of a node. An expected work of 0 means "not yet
    // measured", and counts as large. A small part is never large, so it gets at least 1.
    const Word task = mix(mix(frame.key.hash + origin) + table.answer_origin(query, part.answer));
    Work expected = context.statistics_for(part.size).typical_work;
    if (part.size < tuning::MIN_UNMEASURED_PART_TO_SHARE) {
      expected = std::max<Work>(expected, 1);
    }
    if (turn < deferred_from && worker.should_defer(task, expected)) {
      frame.pending.push_back(pending);
      continue;
    }
    BusyMark busy;
    worker.mark_busy(busy, task, expected);

    assert(total < node.limit);
    const Total others = total - pending.bound;
    const std::size_t depth = node.depth + 1;
    SumNode child{
        {parts.state(part), part.size, depth, descent}, frames.at(depth), cap_after(node, part), node.limit - others};
    const SumResult<Total> result = search_node(child);
    record_child(frame, result.proof);
    total = others + std::max(result.bound, pending.bound);
    if (!result.solved) {
      return SumResult<Total>::at_least(total);
    }
  }
  return {true, total, origin, 0};
}

template <class Total>
Cost SumSearch<Total>::cap_after(const SumNode& node, const Parts::Part& part) const {
  return effective_cap(budget_after(node.cap, part.price), part.size);
}

// Whether every answer can finish within what the cap leaves. A beam gives up where that is hard to tell, but not on
// the move by which the node itself is known to fit, so that it always has one.
template <class Total>
bool SumSearch<Total>::fits_cap(const SumNode& node, int query) {
  Work effort = UNLIMITED;
  if (context.beam_width > 0 && query != move_within_cap(node)) {
    effort = tuning::BEAM_CAP_EFFORT * context.beam_width +
             tuning::BEAM_CAP_SCANS * scan_work(table, node.frame.moves.size());
  }
  whole_parts.split(node.state, query);
  // The largest part is the likeliest to fail.
  std::sort(whole_parts.all.begin(), whole_parts.all.end(), [](auto& a, auto& b) { return a.size > b.size; });
  for (const Parts::Part& part : whole_parts.all) {
    const Decision decision = decide_worst_case(whole_parts.state(part), node.cap - part.price, effort);
    if (!decision.solved) {
      record_child(node.frame, decision.proof);
      return false;
    }
  }
  return true;
}

// A move by which the node can finish within its cap. The memo may have it from another table or thread.
// It is -1 for a finished set, which has a node only under a forced first query.
template <class Total>
int SumSearch<Total>::move_within_cap(const SumNode& node) {
  const Decision decision = cap_test.decide(node.state, node.cap);
  assert(decision.solved);
  return decision.query < 0 ? -1 : table.local_query(decision.query);
}

// Asks the search for the worst case. If that runs out of effort, the state counts as too hard, which is a cut.
template <class Total>
Decision SumSearch<Total>::decide_worst_case(const Word* state, Cost budget, Work effort) {
  Decision decision;
  const Work until = effort < UNLIMITED ? worker.work + effort : UNLIMITED;
  if (worker.run_until(until, [&] { decision = cap_test.decide(state, budget); })) {
    return decision;
  }
  assert(context.beam_width > 0);
  context.beam_cuts++;
  return Decision::no(0, 0);
}
}  // namespace gicsolve

#include "search.hpp"

namespace gicsolve::items {
using Reply = Decision::Reply;

Decision WorstCase::decide(const State& state, Cost budget) {
  nodes.at(0).position.state = state;
  return decide_frame(0, budget, /*may_defer=*/false);
}

// With `may_defer`, the reply is "busy" if another thread is deciding the same.
Decision WorstCase::decide_frame(std::size_t depth, Cost budget, bool may_defer) {
  assert(budget >= 0);
  Frame& frame = nodes.at(depth);
  const State& state = frame.position.state;
  if (nodes.counting.is_finished(state)) {
    return {Reply::solved, 0};
  }
  const Cost counted = nodes.counting.least_cost(state);
  worker.spend(Technique::counting, 50 + 2 * Work(state.size()));
  if (counted > budget) {
    worker.prune(Technique::counting);
    return {Reply::refuted, counted};
  }

  WithMove<Entry> known;
  nodes.look_up(frame, known);
  if (known.upper_bound < UNLIMITED && known.upper_bound <= budget) {
    worker.prune(Technique::memo);
    return {Reply::solved, known.upper_bound};
  }
  if (known.lower_bound > budget) {
    worker.prune(Technique::memo);
    return {Reply::refuted, known.lower_bound, known.proof};
  }

  const Word task = mix(frame.position.key.hash + Word(budget));
  const Work expected = tuning::ITEM_WORK_PER_SURVIVOR * Work(state.size());
  if (may_defer && worker.should_defer(task, expected)) {
    return {Reply::busy};
  }
  BusyMark busy;
  worker.mark_busy(busy, task, expected);
  const Work started = worker.work;
  const Decision decision = search(depth, budget);
  WithMove<Entry> found;
  if (decision.is_solved()) {
    found.upper_bound = decision.bound;
  } else {
    found.lower_bound = decision.bound;
    found.proof = decision.proof;
  }
  nodes.store(frame, found, worker.work - started);
  return decision;
}

// It tries a few of the most even moves, and then all. If it has put some off for another thread, it goes through them
// all again, and by then the memo has most of the results.
Decision WorstCase::search(std::size_t depth, Cost budget) {
  Frame& frame = nodes.at(depth);
  Moves& moves = frame.moves;
  nodes.enter(depth);
  Decision decision{Reply::refuted};
  int tries = 0;
  nodes.for_each_even_move(frame, budget, [&] {
    decision = try_move(depth, budget, /*may_defer=*/false);
    tries++;
    return !decision.is_solved() && tries < tuning::ITEM_EVEN_TRIES;
  });

  bool has_deferred = false;
  const auto try_all_moves = [&](bool may_defer) {
    frame.cuts.clear();
    moves.for_each(budget, UNLIMITED, [&] {
      decision = try_move(depth, budget, may_defer && tries > 0);
      tries++;
      if (decision.is_solved()) {
        moves.stop();
      } else if (!decision.is_refuted()) {
        has_deferred = true;
      }
    });
  };
  if (!decision.is_solved()) {
    try_all_moves(/*may_defer=*/true);
  }
  if (!decision.is_solved() && has_deferred) {
    try_all_moves(/*may_defer=*/false);
  }
  if (decision.is_solved()) {
    return decision;
  }
  if (budget == UNLIMITED) {
    throw Unsplittable{frame.position.state};
  }
  Decision refutation{Reply::refuted, budget + 1};
  if (proof) {
    refutation.proof = proof->items(claim(frame.position.state, budget + 1), frame.position.blocks(), frame.cuts);
  }
  return refutation;
}

// The heaviest answer is the likeliest to fail, and comes first. One that is true of no survivor leaves less than any
// other. An answer that another thread is busy with waits for the others; with `may_defer`, so does the whole move.
Decision WorstCase::try_move(std::size_t depth, Cost budget, bool may_defer) {
  Frame& frame = nodes.at(depth);
  Moves& moves = frame.moves;
  std::vector<int>& answers = frame.answers;
  answers.clear();
  for (int answer = 0; answer < game.answer_count; answer++) {
    if (moves.size_of(answer) > 0) {
      answers.push_back(answer);
    }
  }
  const auto rank = [&](int answer) { return std::pair(-moves.weight_of(answer), answer); };
  std::sort(answers.begin(), answers.end(), [&](int one, int other) { return rank(one) < rank(other); });

  const std::size_t first_turns = answers.size();
  Cost costliest = 0;
  for (std::size_t turn = 0; turn < answers.size(); turn++) {
    if (turn == first_turns && may_defer) {
      return {Reply::busy};
    }
    const int answer = answers[turn];
    const Work started = worker.work;
    moves.write_state(answer, int(moves.choices().size()), nodes.at(depth + 1).position.state);
    const Decision after = decide_frame(depth + 1, budget_after(budget, moves.price()), turn < first_turns);
    if (after.is_refuted()) {
      cut(depth, budget, answer, after, worker.work - started);
      return after;
    }
    if (after.is_solved()) {
      costliest = std::max(costliest, after.bound);
    } else {
      answers.push_back(answer);
    }
  }
  moves.write_move(frame.best);
  return {Reply::solved, moves.price() + costliest};
}

// An answer has been refuted, and its position is in the next frame. Fewer choices leave less in that answer, for no
// higher price. If that is still too hard, every query that starts with those choices fails. So this takes back choices
// for as long as the answer stays refuted, with an effort in proportion to the `work` of the first refutation.
void WorstCase::cut(std::size_t depth, Cost budget, int answer, Decision refutation, Work work) {
  Frame& frame = nodes.at(depth);
  Moves& moves = frame.moves;
  Position& child = nodes.at(depth + 1).position;
  ItemCut found;
  int kept = int(moves.choices().size());
  // The state that so many choices leave has been refuted. Those that neither add to that state nor are needed for
  // their price can be taken back without a search.
  const auto accept = [&](int choice_count, const Decision& decision) {
    const int needed = moves.choices_needed(answer, choice_count);
    kept = choice_count;
    while (kept > needed && moves.price_after(kept - 1) + decision.bound > budget) {
      kept--;
    }
    found = {{}, answer, decision.proof, {}};
    if (decision.proof) {
      for (const Position::Item& item : child.items) {
        found.images.push_back(item.number);
      }
    }
  };
  accept(kept, refutation);

  if (worker.run.use(Technique::siblings)) {
    const int first_kept = kept;
    worker.run_until(worker.work + tuning::ITEM_SHRINK_EFFORT * work + tuning::ITEM_MIN_SHRINK_EFFORT, [&] {
      while (kept > 0) {
        moves.write_state(answer, kept - 1, child.state);
        const Decision smaller = decide_frame(depth + 1, budget - moves.price_after(kept - 1), /*may_defer=*/false);
        if (!smaller.is_refuted()) {
          return;
        }
        accept(kept - 1, smaller);
      }
    });
    worker.prune(Technique::siblings, first_kept - kept);
  }
  moves.abandon(kept);
  if (found.child) {
    for (int i = 0; i < kept; i++) {
      found.roles.push_back(moves.choices()[i].role);
    }
    frame.cuts.push_back(std::move(found));
  }
}

Proof::Claim WorstCase::claim(const State& state, Cost bound) const {
  Proof::Claim claim{.concepts = {}, .bound = bound, .lives = {}, .unpaid = {}, .asked = {}};
  claim.lives.resize(game.errors);
  for (const Survivor& survivor : state) {
    claim.concepts.push_back(survivor.number);
    for (int layer = 0; layer < survivor.lives; layer++) {
      claim.lives[layer].push_back(survivor.number);
    }
  }
  return claim;
}
}  // namespace gicsolve::items

// The search for the least size. size_search.hpp has the overview.
#include "size_search.hpp"

#include "objective.hpp"

namespace gicsolve {
SizeSearch::SizeSearch(Subproblem& root, const Slots& slots, SizeCoreJournal* journal,
                       DepthStatistics& worst_case_statistics)
    : NodeSearch(root), slots(slots), journal(journal), cap_test(root, worst_case_statistics) {}

bool SizeSearch::applies(const Table& table, const Run& run, Cost cap) {
  const bool history_matters = cap < UNLIMITED && !table.prices.states_are_sets();
  const bool slots_fit = table.answer_total() <= tuning::SIZE_MAX_SLOTS &&
                         Slots::bytes_for(table) < run.memory_bytes / tuning::CORE_INDEX_SPARE_SHARE;
  return run.use(Technique::size_cores) && !history_matters && slots_fit;
}

// ---- The start

SizeSearch::Result SizeSearch::bound_without_search(const Word* start, Cost cap) {
  const Bounded set = bounded_at_root(start, cap);
  return {false, set.bound, prove(set.core.concepts.data(), set.bound, cap)};
}

SizeSearch::Result SizeSearch::decide_start(const Word* start, Cost cap, Cost size, int first_query) {
  path.clear();
  Bounded set{start, size_of(start, words), cap, size};
  if (first_query < 0) {
    const bool is_met = decide(set, 0) != REFUTED;
    return {is_met, set.bound, set.core.proof};
  }
  // The result is not the set's own, so it stays out of the memo and the index.
  const Question question{{start, set.size, 0}, frames.at(0), cap, size};
  open(question);
  if (try_move(question, table.local_query(first_query))) {
    return {true, size, 0};
  }
  return {false, size + 1, prove(start, size + 1, cap, question.frame.children, nullptr, first_query)};
}

// The memo mostly has the query. If it has lost it, the set is searched again.
int SizeSearch::best_query(const Word* given, Cost cap) {
  Bounded set = bounded_at_root(given, cap);
  SizeCore whole;
  slots.reset(whole);
  slots.add_concepts(given, whole);
  path = members_of(whole.holders.data(), slots.words);
  int query = REFUTED;
  while (query == REFUTED) {
    raise_by_index(set, UNLIMITED);
    query = decide(set, 0);
  }
  return query;
}

// A set with its bound by counting.
SizeSearch::Bounded SizeSearch::bounded_at_root(const Word* state, Cost cap) {
  Bounded set{state, size_of(state, words), cap};
  slots.reset(set.core);
  if (!goal.finished(state, set.size)) {
    clear(spare.data(), words);
    goal.add_unfinished(state, spare.data());
    take_as_core(set, spare.data(), 1, 0);
    list_moves({state, set.size, 0}, frames.at(0), cap);
    raise_by_counting(set, scanner.max_answer_count());
  }
  return set;
}

// ---- The ways to raise a set's bound, from the cheapest on

// Climbs through the bounds for as long as each has a core inside the set. `path` must lead to the set.
void SizeSearch::raise_by_index(Bounded& set, Cost enough) {
  const SizeCore* best = nullptr;
  while (set.bound < enough) {
    const SizeCore* const core = index.find(set.bound + 1, path, set.cap);
    if (!core) {
      break;
    }
    best = core;
    set.bound++;
  }
  if (best) {
    assert(is_subset(best->concepts.data(), set.state, words));
    set.core = *best;
    set.has_own_core = true;
    worker.spend(Technique::size_cores, 40);
    worker.prune(Technique::size_cores);
  }
}

// By the leaves that the set needs. `width` is the most answers that one of its moves has.
void SizeSearch::raise_by_counting(Bounded& set, int width) {
  const std::int64_t leaves = 1 + set.bound * (width - 1);  // the most that its present bound allows
  if (!use(Technique::coding_bound) ||
      !goal.needs_more_leaves(set.state, set.size, leaves, spare.data(), clique_scratch)) {
    return;
  }
  const std::int64_t clique_size = goal.choose_clique(set.state, set.size, spare.data(), clique_scratch);
  const Cost bound = questions_for_leaves(divide_rounding_up(clique_size, goal.survivors), width);
  take_as_core(set, spare.data(), bound, prove(spare.data(), bound, set.cap));
  worker.spend(Technique::coding_bound, 20 + 2 * clique_size * words);
}

void SizeSearch::take_as_core(Bounded& set, const Word* concepts, Cost bound, ProofId step) {
  assert(bound > set.bound && is_subset(concepts, set.state, words));
  slots.reset(set.core);
  slots.add_concepts(concepts, set.core);
  set.core.bound = bound;
  set.core.cap = bound > 1 ? set.cap : UNLIMITED;
  set.core.proof = step;
  set.bound = bound;
  set.has_own_core = true;
  worker.spend(Technique::size_cores, 10 + size_of(concepts, words) * (2 + slots.words / 2));
}

// Decides whether an unfinished set's bound can be met. If so, it returns the caller's number of the query to ask
// first. Otherwise it raises the bound. `path` must lead to the set.
int SizeSearch::decide(Bounded& set, std::size_t depth) {
  assert(set.bound >= 1 && !set.is_met);
  Frame& frame = frames.at(depth);
  // The entry is the one that search.hpp keeps for a size. It has no core, as the index nearly always has that.
  table.write_key(set.state, frame.key);
  frame.key.add_cap(Key::Kind::sum, set.cap);
  SumEntry<Cost> known;
  look_up(frame.key, known);
  worker.spend(Technique::memo, 100);
  assert(set.bound <= known.upper_bound);
  if (known.upper_bound == set.bound) {
    assert(known.query >= 0);
    worker.prune(Technique::memo);
    set.is_met = true;
    return known.query;
  }
  if (known.lower_bound > set.bound) {
    worker.prune(Technique::memo);
    take_as_core(set, set.state, known.lower_bound, known.proof);
    return REFUTED;
  }

  worker.count_node();
  const Work started = worker.work;
  const Question question{{set.state, set.size, depth}, frame, set.cap, set.bound};
  open(question);
  queue_moves(question);
  const int query = try_queued_moves(question);
  SumEntry<Cost> learned;
  if (query == REFUTED) {
    set.core = frame.core;
    set.has_own_core = true;
    set.bound++;
    keep(set.core);
    learned.lower_bound = set.bound;
    learned.proof = set.core.proof;
  } else {
    set.is_met = true;
    learned.upper_bound = set.bound;
    learned.query = query;
  }
  store(frame.key, learned, worker.work - started);
  return query;
}

void SizeSearch::keep(const SizeCore& core) {
  if (journal) {
    journal->exchange(core, journal_read, index);
  }
  index.insert(core);
}

// ---- A node

// Lists the moves, and starts with an empty core.
void SizeSearch::open(const Question& question) {
  Frame& frame = question.frame;
  list_moves(question, frame, question.cap);
  frame.width = scanner.max_answer_count();
  frame.children.clear();
  frame.bounds.assign(slots.count, 0);
  slots.reset(frame.core);
  const std::size_t part_bytes = sizeof(Bounded) + sizeof(Word) * (2 * states.words + slots.words);
  frame.reservation.grow_to(3 * frame.moves.size() * sizeof(Move) + slots.count * sizeof(int) +
                            table.max_answers * part_bytes);
}

// The moves that leave the fewest pairs come first.
void SizeSearch::queue_moves(const Question& question) {
  Frame& frame = question.frame;
  frame.queue = frame.moves;
  if (scanner.counts_pairs()) {
    scanner.count_pairs(question.state, question.size, frame.queue,
                        [](Move& move, std::int64_t pairs_left, std::int64_t) { move.score = float(pairs_left); });
  } else {
    for (Move& move : frame.queue) {
      scanner.for_each_part(question.size, move.query, [&](int, int size) { move.score += float(size) * float(size); });
    }
  }
  std::sort(frame.queue.begin(), frame.queue.end());
  frame.open_only(frame.queue);
  worker.spend(Technique::moves, 100 + 40 * Work(frame.queue.size()));
}

// Returns the caller's number of a move that meets the budget. If there is none, it completes the frame's core.
int SizeSearch::try_queued_moves(const Question& question) {
  Frame& frame = question.frame;
  NodeStatistics& alike = statistics[std::min<std::size_t>(question.budget, statistics.size() - 1)];
  MoveLoop<Move> loop(here, question, frame, frame.queue, alike, [](int) { return 0; }, mix(Word(question.budget)));
  do {
    while (loop.advance()) {
      const int query = loop.move().query;
      const bool is_needed = loop.place() == 0 || slots.splits(query, frame.core);
      if (!is_needed || loop.defer_if_busy()) {
        continue;
      }
      if (try_move(question, query)) {
        return table.queries[query].origin;
      }
      loop.close_move();
      loop.close_symmetric_moves();
    }
  } while (reopen_moves(question, loop.symmetry_used()));
  worker.prune(Technique::size_cores, size_of(frame.open.data(), table.query_words));

  const Work work = loop.work_on_moves();
  alike.note_work(work);
  loop.finish(work, /*has_images=*/false);
  SizeCore& core = frame.core;
  core.bound = question.budget + 1;
  core.cap = question.cap;
  core.proof = prove(core.concepts.data(), core.bound, core.cap, frame.children, loop.symmetry_used());
  return REFUTED;
}

// Queues the moves that were passed over, but split the core as it is now. Returns whether there are any.
bool SizeSearch::reopen_moves(const Question& question, const Symmetry* symmetry) {
  Frame& frame = question.frame;
  copy(spare.data(), frame.core.concepts.data(), words);
  if (goal.finished(spare.data())) {  // which can happen only if the moves have failed by breaking the cap
    goal.add_unfinished(question.state, spare.data());
  }
  // A move that was closed by symmetry fails on the image of another's cores, so the core must hold its own images.
  if (symmetry) {
    symmetry->add_orbits(spare.data());
  }
  slots.add_concepts(spare.data(), frame.core);

  const std::size_t queued = frame.queue.size();
  for (std::size_t place = 0; place < frame.moves.size(); place++) {
    const Move move = frame.queue[place];
    if (has(frame.open.data(), move.query) && slots.splits(move.query, frame.core)) {
      frame.queue.push_back(move);
    }
  }
  worker.spend(Technique::size_cores, 10 + 4 * Work(frame.moves.size()));
  return frame.queue.size() > queued;
}

// ---- A move

// Whether a strategy within the budget starts with this query. If not, it fails on the frame's core too. `total` is a
// lower bound on such a strategy's size all along.
bool SizeSearch::try_move(const Question& question, int query) {
  Frame& frame = question.frame;
  worker.poll();
  if (!table.queries[query].overlap) {
    // All its parts count, so the bounds that they have already may be enough.
    const int* const bounds = &frame.bounds[slots.of(query, 0)];
    if (std::accumulate(bounds, bounds + table.queries[query].answers, Cost{1}) > question.budget) {
      worker.spend(Technique::size_cores, 15);
      worker.prune(Technique::size_cores);
      return false;
    }
  }
  Cost total = list_parts(question, query);
  total = raise_without_search(question, total);
  if (total <= question.budget && question.cap < UNLIMITED && !fits_cap(question)) {
    return false;
  }

  // The small parts are settled first. They are cheap, and whatever they add is less to prove of the large ones.
  for (Bounded& part : frame.unfinished_parts()) {
    path.push_back(part.slot);
    while (total <= question.budget && !part.is_met) {
      const Cost others = total - part.bound;
      if (decide(part, question.depth + 1) == REFUTED) {
        raise_by_index(part, question.budget + 1 - others);
      }
      total = others + part.bound;
    }
    path.pop_back();
  }
  if (total <= question.budget) {
    assert(total == question.budget);
    return true;
  }
  rest_on_parts(question, query);
  return false;
}

// Lists the unfinished parts that need a subtree of their own. Returns 1, plus the bounds that they have already.
Cost SizeSearch::list_parts(const Question& question, int query) {
  Frame& frame = question.frame;
  Parts& parts = frame.parts;
  parts.split(question.state, query);
  if (table.queries[query].overlap) {
    parts.find_hosts(/*prices_matter=*/question.cap < UNLIMITED);
    parts.drop_guests();
  }
  std::sort(parts.all.begin(), parts.all.end(), [](const Parts::Part& a, const Parts::Part& b) {
    return std::pair{a.size, a.answer} < std::pair{b.size, b.answer};
  });
  frame.bounded.resize(std::max(frame.bounded.size(), parts.all.size()));
  frame.unfinished = 0;
  Cost total = 1;
  for (const Parts::Part& part : parts.all) {
    Word* const state = parts.state(part);
    states.forget(state, /*setups_too=*/true);
    const int slot = slots.of(query, part.answer);
    if (frame.bounds[slot] == 0 && goal.finished(state, part.size)) {
      continue;
    }
    Bounded& bounded = frame.bounded[frame.unfinished];
    frame.unfinished++;
    bounded.state = state;
    bounded.size = part.size;
    bounded.cap = budget_after(question.cap, part.price);
    bounded.bound = frame.bounds[slot];
    bounded.is_met = false;
    bounded.has_own_core = false;
    bounded.slot = slot;
    total += bounded.bound;
  }
  worker.spend(Technique::moves, 25 * Work(parts.all.size()));
  return total;
}

// Raises the parts' bounds in the cheap ways, until the total is above the budget. Returns that total.
Cost SizeSearch::raise_without_search(const Question& question, Cost total) {
  Frame& frame = question.frame;
  const auto raise_each = [&](auto raise) {
    for (Bounded& part : frame.unfinished_parts()) {
      if (total <= question.budget) {
        const Cost others = total - part.bound;
        raise(part, question.budget + 1 - others);
        total = others + part.bound;
      }
    }
  };

  // An unfinished part needs a question. That adds nothing to the core if what it has of the part is unfinished.
  raise_each([&](Bounded& part, Cost) {
    if (part.bound == 0) {
      copy(spare.data(), frame.core.concepts.data(), words);
      intersect(spare.data(), part.state, words);
      part.bound = goal.finished(spare.data()) ? 0 : 1;
    }
  });
  raise_each([&](Bounded& part, Cost) {
    if (part.bound == 0) {
      clear(spare.data(), words);
      goal.add_unfinished(part.state, spare.data());
      take_as_core(part, spare.data(), 1, 0);
    }
  });
  if (journal) {
    journal->catch_up(journal_read, index);
  }
  raise_each([&](Bounded& part, Cost enough) {
    path.push_back(part.slot);
    raise_by_index(part, enough);
    path.pop_back();
  });
  raise_each([&](Bounded& part, Cost) { raise_by_counting(part, frame.width); });
  return total;
}

// Whether every part of the move can finish within what the cap leaves. If one cannot, its core joins the frame's.
bool SizeSearch::fits_cap(const Question& question) {
  Frame& frame = question.frame;
  // The largest part is the likeliest to fail.
  for (auto part = frame.parts.all.rbegin(); part != frame.parts.all.rend(); ++part) {
    const Decision decision = cap_test.decide(frame.parts.state(*part), question.cap - part->price);
    if (!decision.solved) {
      slots.add_concepts(cap_test.core.data(), frame.core);
      record_child(frame, decision.proof);
      return false;
    }
  }
  return true;
}

// Makes a move that has failed by its parts' bounds fail on the frame's core.
void SizeSearch::rest_on_parts(const Question& question, int query) {
  Frame& frame = question.frame;
  for (const Bounded& part : frame.unfinished_parts()) {
    if (part.has_own_core) {
      absorb(question, part.core);
    }
  }
  if (table.queries[query].overlap && frame.unfinished > 1) {
    keep_parts_apart(frame);
  }
}

// Adds a part's core to the frame's. It also bounds the part of every other answer that holds it, unless that answer
// leaves more of the cap than the core allows.
void SizeSearch::absorb(const Question& question, const SizeCore& core) {
  Frame& frame = question.frame;
  unite(frame.core.concepts.data(), core.concepts.data(), words);
  intersect(frame.core.holders.data(), core.holders.data(), slots.words);
  record_child(frame, core.proof);
  for_each_member(core.holders.data(), slots.words, [&](int slot) {
    if (core.cap == UNLIMITED || question.cap - slots.price(slot) <= core.cap) {
      frame.bounds[slot] = std::max(frame.bounds[slot], int(core.bound));
    }
  });
  worker.spend(Technique::size_cores, 20 + size_of(core.holders.data(), slots.words));
}

// Where answers overlap, a part that lies inside another needs no subtree. Two parts of the set could come to lie in
// one part of the core, and their bounds could then not be added. So for each part with a bound and each other part,
// the core gets a concept that is in the first and not in the second.
void SizeSearch::keep_parts_apart(Frame& frame) {
  const Word* const core = frame.core.concepts.data();
  for (const Bounded& part : frame.unfinished_parts()) {
    if (part.bound == 0) {
      continue;
    }
    for (const Parts::Part& other : frame.parts.all) {
      const Word* const other_state = frame.parts.state(other);
      const auto apart = [&](int w) { return part.state[w] & ~other_state[w]; };
      if (first_of(words, [&](int w) { return apart(w) & core[w]; }) >= 0) {
        continue;
      }
      // There is none for the part itself, nor for a cheaper answer's under a cap, which can never be its host.
      const int h = first_of(words, apart);
      if (h >= 0) {
        slots.add_concept(h, frame.core);
      }
    }
  }
  worker.spend(Technique::size_cores, 4 * Work(frame.unfinished * frame.parts.all.size()));
}

ProofId SizeSearch::prove(const Word* set, Cost bound, Cost cap, const std::vector<ProofId>& children,
                          const Symmetry* symmetry, int first_query) {
  if (!proof || bound == 0) {
    return 0;
  }
  const std::vector<Numbers> symmetries = symmetry ? symmetry->images_of(set) : std::vector<Numbers>();
  return proof->sum({table.origins_of(set), bound, {}, {}, {}}, cap, first_query, children, symmetries);
}
}  // namespace gicsolve

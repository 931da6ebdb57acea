// The lower bound on a total under overlap. rivals.hpp has the overview.
#include "rivals.hpp"

namespace gicsolve {
template <class Total>
Total RivalBound<Total>::bound_start(const Word* start, int first_query, Cost cap, Total limit, SecondThoughts given) {
  second_thoughts = given;
  Words charged(words);
  for_each_member(start, words, [&](int h) {
    if (bounds.weights[h] > 0) {
      add(charged.data(), h);
    }
  });
  const Question question{{start, size_of(start, words), 0}, frames.at(0), charged.data(), cap};
  if (first_query >= 0) {
    open(question);
    return bound_move(question, table.local_query(first_query), limit);
  }
  return goal.finished(start) ? 0 : bound(question, limit);
}

// ---- A node

// A lower bound for an unfinished state that fits its cap. It is below the limit only if the teacher can show no more.
template <class Total>
Total RivalBound<Total>::bound(const Question& question, Total limit) {
  Frame& frame = question.frame;
  const SumEntry<Total> known = recall(question.state, question.charged, question.cap, frame.key);
  if (known.lower_bound >= limit || known.width >= int(second_thoughts)) {
    worker.prune(Technique::memo);
    return known.lower_bound;
  }

  worker.count_node();
  const Work started = worker.work;
  open(question);
  Total lower_bound = std::max(known.lower_bound, by_coding(frame, question.charged));
  lower_bound = by_confirmation(frame, question.state, question.charged, lower_bound, limit);
  if (lower_bound < limit) {
    lower_bound = search_moves(question, lower_bound, limit);
  }
  // Here an entry's `width` is the strongest kind of second thoughts that can show no more than its lower bound.
  SumEntry<Total> learned{.lower_bound = lower_bound};
  learned.width = lower_bound < limit ? int(second_thoughts) : 0;
  store(frame.key, learned, worker.work - started);
  return lower_bound;
}

// Writes the key, and returns what the memo knows.
template <class Total>
SumEntry<Total> RivalBound<Total>::recall(const Word* state, const Word* charged, Cost cap, Key& key) {
  states.write_key(state, key);
  key.add_cap(Key::Kind::rivals, cap);
  key.words.insert(key.words.end(), charged, charged + words);
  worker.spend(Technique::memo, 80 + 4 * words);
  SumEntry<Total> known;
  look_up(key, known);
  return known;
}

// Lists the moves, and works out what the bounds on the set and its parts need of them.
template <class Total>
void RivalBound<Total>::open(const Question& question) {
  Frame& frame = question.frame;
  const std::vector<int>& superset =
      question.depth > 0 ? frames.at(question.depth - 1).summary.members : bounds.heaviest_first;
  bounds.summarise(frame.summary, question.state, question.size, superset);
  list_moves(question, frame, question.cap);
  bounds.set_coding_bound(frame.summary, frame.moves);

  // No path asks a query twice, and only its last answer can have a discount.
  frame.path_costs.assign(1, 0);
  Cost base_costs = 0;
  for (int d = 0; d <= confirmation.max_depth; d++) {
    base_costs += d < int(frame.moves.size()) ? table.costs[frame.moves[d].query] : 0;
    frame.path_costs.push_back(std::max<Cost>(base_costs - frame.summary.coding.max_discount(), 0));
  }
  const std::size_t part_bytes = sizeof(Word) * (words + states.words) + sizeof(Total);
  frame.reservation.grow_to(3 * frame.moves.size() * sizeof(Move) + table.max_answers * part_bytes +
                            question.size * (sizeof(int) + sizeof(Total)));
}

// A strategy starts with some move, so the least of their bounds is the node's. `lower_bound` is what it has already.
template <class Total>
Total RivalBound<Total>::search_moves(const Question& question, Total lower_bound, Total limit) {
  Frame& frame = question.frame;
  frame.queue = frame.moves;
  frame.open_only(frame.queue);
  for (Move& move : frame.queue) {
    move.score = score(question, move.query);
  }
  std::sort(frame.queue.begin(), frame.queue.end());

  // A symmetry need not keep the teacher's choices: it keeps the true totals, which are what the bounds are about.
  const auto charged_weight = [&](int h) { return has(question.charged, h) ? bounds.weights[h] : Total(0); };
  const std::size_t charged_count = size_of(question.charged, words);
  NodeStatistics& alike = statistics[std::min(charged_count, statistics.size() - 1)];
  MoveLoop<Move> loop(here, question, frame, frame.queue, alike, charged_weight);
  Total least = NEVER;
  while (least > lower_bound && loop.advance()) {
    if (loop.defer_if_busy()) {
      continue;
    }
    least = std::min(least, bound_move(question, loop.move().query, std::min(least, limit)));
    loop.close_move();
    loop.close_symmetric_moves();
  }
  const Work work = loop.work_on_moves();
  alike.note_work(work);
  loop.finish(work, /*has_images=*/false);
  return std::max(least, lower_bound);
}

// What the charged concepts pay for a move, over how much smaller it makes their sets.
template <class Total>
float RivalBound<Total>::score(const Question& question, int query) {
  Frame& frame = question.frame;
  split(question, query);
  double information = 0;
  for (std::size_t place = 0; place < frame.parts.all.size(); place++) {
    const float shrinkage = log_of(question.size) - log_of(frame.parts.all[place].size);
    information += double(weight_of(charged_in(frame, place))) * shrinkage;
  }
  return float(price_per_gain(double(payment(question, query)), information));
}

// ---- A move

// A lower bound on what a move can reach. It is below the limit only if the teacher can show no more.
template <class Total>
Total RivalBound<Total>::bound_move(const Question& question, int query, Total limit) {
  worker.poll();
  split(question, query);
  if (question.cap < UNLIMITED && !cap_test.all_fit(question.frame.parts, question.cap)) {
    return NEVER;
  }
  Total total = sum_parts(question, query, limit);
  if (total < limit && second_thoughts != SecondThoughts::nowhere && table.queries[query].overlap) {
    total = think_again(question, query, total, limit);
  }
  if (total >= limit) {
    worker.prune(Technique::rivals);
  }
  return total;
}

// Splits the set, and charges each concept in its largest part.
template <class Total>
void RivalBound<Total>::split(const Question& question, int query) {
  Frame& frame = question.frame;
  Parts& parts = frame.parts;
  parts.split(question.state, query);
  parts.find_hosts(/*prices_matter=*/true);
  parts.drop_guests();
  frame.charged.resize(parts.all.size() * words);
  copy(spare.data(), question.charged, words);
  for (std::size_t place = 0; place < parts.all.size(); place++) {
    Word* const state = parts.state(parts.all[place]);
    if (question.cap == UNLIMITED) {
      states.forget(state, /*setups_too=*/false);
    }
    copy(charged_in(frame, place), spare.data(), words);
    intersect(charged_in(frame, place), state, words);
    subtract(spare.data(), state, words);
  }
  worker.spend(Technique::rivals, 20 + Work(parts.all.size()) * (25 + 3 * words));
}

// What the charged concepts pay for the query, each times its weight. Extras by target are paid at once, with the rest.
template <class Total>
Total RivalBound<Total>::payment(const Question& question, int query) {
  Frame& frame = question.frame;
  Total paid = 0;
  for (std::size_t place = 0; place < frame.parts.all.size(); place++) {
    paid += frame.parts.all[place].price * weight_of(charged_in(frame, place));
  }
  if (table.prices.by_target()) {
    for_each_member(question.charged, words, [&](int h) { paid += bounds.weights[h] * table.target_extra(query, h); });
  }
  return paid;
}

// The bound for a move, with the concepts charged as they are now. Ever costlier means raise the bounds of its parts,
// until the total meets the limit.
template <class Total>
Total RivalBound<Total>::sum_parts(const Question& question, int query, Total limit) {
  Frame& frame = question.frame;
  constexpr Total FREE = -1;  // a part that is finished, or in which nothing is charged
  std::vector<Total>& part_bounds = frame.part_bounds;
  part_bounds.clear();
  Total total = payment(question, query);
  for (std::size_t place = 0; place < frame.parts.all.size(); place++) {
    const Parts::Part& part = frame.parts.all[place];
    const Total weight = weight_of(charged_in(frame, place));
    const bool is_free = weight == 0 || goal.finished(frame.parts.state(part), part.size);
    part_bounds.push_back(is_free ? FREE : weight * frame.path_costs[1]);
    total += is_free ? 0 : part_bounds.back();
  }

  // The small parts come first. They are cheap, and whatever they add lowers the limit for the large ones.
  const auto raise_each = [&](auto bound_part) {
    for (std::size_t place = part_bounds.size(); place > 0 && total < limit; place--) {
      Total& part_bound = part_bounds[place - 1];
      if (part_bound == FREE) {
        continue;
      }
      const Parts::Part& part = frame.parts.all[place - 1];
      const std::size_t depth = question.depth + 1;
      const Question child{{frame.parts.state(part), part.size, depth},
                           frames.at(depth),
                           charged_in(frame, place - 1),
                           budget_after(question.cap, part.price)};
      const Total others = total - part_bound;
      part_bound = std::max(part_bound, bound_part(child, part_bound, limit - others));
      total = others + part_bound;
    }
  };
  raise_each([&](const Question& child, Total, Total) { return by_coding(frame, child.charged); });
  raise_each([&](const Question& child, Total, Total) {
    return recall(child.state, child.charged, child.cap, frame.part_key).lower_bound;
  });
  raise_each([&](const Question& child, Total known, Total enough) {
    return by_confirmation(frame, child.state, child.charged, known, enough);
  });
  raise_each([&](const Question& child, Total, Total enough) { return bound(child, enough); });
  assert(total < NEVER);
  return total;
}

// The teacher's second thoughts. Every way to charge the concepts gives a lower bound, so the greatest counts.
template <class Total>
Total RivalBound<Total>::think_again(const Question& question, int query, Total total, Total limit) {
  Frame& frame = question.frame;
  const std::size_t part_count = frame.parts.all.size();
  bool has_risen = true;
  while (has_risen && total < limit) {
    has_risen = false;
    for_each_member(question.charged, words, [&](int h) {
      std::size_t from = 0;
      while (!has(charged_in(frame, from), h)) {
        from++;
      }
      for (std::size_t to = 0; to < part_count && total < limit; to++) {
        if (!may_move(frame, h, from, to)) {
          continue;
        }
        drop(charged_in(frame, from), h);
        add(charged_in(frame, to), h);
        const Total moved_total = sum_parts(question, query, limit);
        if (moved_total > total) {
          total = moved_total;
          from = to;
          has_risen = true;
        } else {
          drop(charged_in(frame, to), h);
          add(charged_in(frame, from), h);
        }
      }
    });
  }
  return total;
}

// Whether the second thoughts allow charging h in the part at the place `to`, and no longer in that at `from`.
template <class Total>
bool RivalBound<Total>::may_move(Frame& frame, int h, std::size_t from, std::size_t to) {
  const Word* const target = frame.parts.state(frame.parts.all[to]);
  if (to == from || !has(target, h)) {
    return false;
  }
  if (second_thoughts == SecondThoughts::anywhere) {
    return true;
  }
  const int questions = questions_to_confirm(target, h);
  return questions > 0 && questions >= questions_to_confirm(frame.parts.state(frame.parts.all[from]), h);
}

// ---- Bounds without a search, for the charged concepts of an unfinished subset of the frame's set

// Without their rivals, the charged concepts must still be told from each other.
template <class Total>
Total RivalBound<Total>::by_coding(const Frame& frame, const Word* charged) {
  const int size = size_of(charged, words);
  if (goal.finished(charged, size)) {
    return 0;
  }
  return bounds.lower_bound(frame.summary, charged, size, frame.summary.coding);
}

// Each concept pays for the questions that it takes to confirm. It returns `known` if that is more, and stops once it
// has shown `enough`.
template <class Total>
Total RivalBound<Total>::by_confirmation(const Frame& frame, const Word* state, const Word* charged, Total known,
                                         Total enough) {
  const std::vector<Cost>& path_costs = frame.path_costs;
  Word* const unconfirmed = spare.data();
  copy(unconfirmed, charged, words);
  Total weight = weight_of(unconfirmed);
  Total total = weight * path_costs[1];
  for (int depth = 1; depth <= confirmation.max_depth && total < enough; depth++) {
    const Total at_most = total + weight * (path_costs.back() - path_costs[depth]);
    if (at_most <= known) {
      break;
    }
    confirmation.drop_confirmable(state, depth, unconfirmed);
    weight = weight_of(unconfirmed);
    total += weight * (path_costs[depth + 1] - path_costs[depth]);
  }
  if (total > known) {
    worker.prune(Technique::confirmation);
  }
  return std::max(total, known);
}

// The fewest questions that confirm h, or one more than the confirmation looks at if that is less.
template <class Total>
int RivalBound<Total>::questions_to_confirm(const Word* state, int h) {
  if (goal.finished(state)) {
    return 0;
  }
  clear(spare.data(), words);
  add(spare.data(), h);
  for (int depth = 1; depth <= confirmation.max_depth; depth++) {
    confirmation.drop_confirmable(state, depth, spare.data());
    if (!has(spare.data(), h)) {
      return depth;
    }
  }
  return confirmation.max_depth + 1;
}

template class RivalBound<Cost>;
template class RivalBound<Wide>;
}  // namespace gicsolve

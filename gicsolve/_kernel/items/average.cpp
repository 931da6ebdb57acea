#include "average.hpp"

namespace gicsolve::items {
// The least sum of the depths of so many leaves in a forest with so many roots, if a node has at most as many children
// as the game has answers. Some best forest has its leaves on two neighbouring levels.
Cost Average::total_depth(Cost leaves, Cost roots) const {
  const Cost width = game.answer_count;
  assert(width >= 2 && roots >= 1);
  Cost depth = 0;
  Cost nodes_at_depth = roots;
  while (nodes_at_depth * width < leaves) {
    nodes_at_depth *= width;
    depth++;
  }
  const Cost surplus = std::max<Cost>(leaves - nodes_at_depth, 0);
  const Cost split_nodes = divide_rounding_up(surplus, width - 1);
  return depth * leaves + surplus + split_nodes;
}

// One survivor of each class needs a leaf of its own, and every other pays for at least one query.
Cost Average::bound_by_counting(const State& state) {
  const int classes = nodes.counting.class_count(state);
  if (classes <= 1) {
    return 0;
  }
  return game.cheapest_price() * (total_depth(classes, 1) + Cost(state.size()) - classes);
}

// Under the class goal, a state of any size may be finished.
Cost Average::bound_by_size(int size) const {
  return game.has_classes() ? 0 : game.cheapest_price() * total_depth(size, 1);
}

// The most survivors that an answer can have, if the total is to be below the limit.
int Average::largest_useful_answer(int size, Cost limit) const {
  int largest = size - 1;
  if (game.has_classes()) {
    return largest;
  }
  const auto bound = [&] {
    const Cost others = total_depth(size - largest, game.answer_count - 1);
    return bound_by_size(largest) + game.cheapest_price() * (size + others);
  };
  while (largest > 0 && bound() >= limit) {
    largest--;
  }
  worker.spend(Technique::counting, 20 * Work(size - largest));
  return largest;
}

Cost Average::least_total(const State& state) {
  nodes.at(0).position.state = state;
  return search(0, NEVER);
}

void Average::recall_move(const State& state) {
  nodes.at(0).position.state = state;
  WithMove<SumEntry<Cost>> known;
  nodes.look_up(nodes.at(0), known);
  if (known.upper_bound == NEVER) {
    search(0, NEVER);
  }
}

// Returns the least total of the frame's state if that is below the limit, and otherwise a lower bound that is not.
Cost Average::search(std::size_t depth, Cost limit) {
  Frame& frame = nodes.at(depth);
  Moves& moves = frame.moves;
  const int size = int(frame.position.state.size());
  const Cost counted = bound_by_counting(frame.position.state);
  if (counted == 0 || counted >= limit) {
    return counted;
  }
  WithMove<SumEntry<Cost>> known;
  nodes.look_up(frame, known);
  known.lower_bound = std::max(known.lower_bound, counted);
  if (known.lower_bound >= std::min(limit, known.upper_bound)) {
    worker.prune(Technique::memo);
    return known.lower_bound;
  }

  const Work started = worker.work;
  nodes.enter(depth);
  Cost best = std::min(limit, known.upper_bound);
  int largest = largest_useful_answer(size, best);
  const auto try_for_better = [&] {
    const Cost total = try_move(depth, best);
    if (total < best) {
      best = total;
      largest = largest_useful_answer(size, best);
      known.upper_bound = total;
      moves.write_move(frame.best);
      nodes.store(frame, known, 0);
      if (depth == 0 && on_better) {
        on_better(total);
      }
    }
  };
  int tries = 0;
  nodes.for_each_even_move(frame, UNLIMITED, [&] {
    try_for_better();
    tries++;
    return best > known.lower_bound && tries < tuning::ITEM_EVEN_TRIES && moves.heaviest_weight() <= largest;
  });
  if (best > known.lower_bound) {
    moves.filter.most_weight = largest;  // each survivor weighs 1
    moves.for_each(UNLIMITED, UNLIMITED, [&] {
      try_for_better();
      moves.filter.most_weight = largest;
      if (best == known.lower_bound) {
        moves.stop();
      }
    });
  }
  known.lower_bound = best;
  nodes.store(frame, known, worker.work - started);
  return best;
}

// Returns the least total with the frame's move if that is below the limit, and otherwise a number that is not. The
// answers' bounds are replaced by their totals one at a time.
Cost Average::try_move(std::size_t depth, Cost limit) {
  Frame& frame = nodes.at(depth);
  Moves& moves = frame.moves;
  Cost total = moves.price() * Cost(frame.position.state.size());
  for (int answer = 0; answer < game.answer_count; answer++) {
    total += bound_by_size(moves.size_of(answer));
  }
  for (int answer = 0; answer < game.answer_count && total < limit; answer++) {
    if (moves.size_of(answer) > 1) {
      total -= bound_by_size(moves.size_of(answer));
      moves.write_state(answer, int(moves.choices().size()), nodes.at(depth + 1).position.state);
      total += search(depth + 1, limit - total);
    }
  }
  return total;
}
}  // namespace gicsolve::items

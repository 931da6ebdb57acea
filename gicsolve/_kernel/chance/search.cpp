#include "search.hpp"

namespace gicsolve::chance {
namespace {
// Adds to one of some weights, and lists it if it was 0.
void add_weight(std::vector<double>& weights, std::vector<int>& listed, int index, double weight) {
  if (weights[index] == 0) {
    listed.push_back(index);
  }
  weights[index] += weight;
}

// Returns the entropy of the listed weights times their sum, and clears them.
double take_entropy(std::vector<double>& weights, std::vector<int>& listed) {
  double sum = 0;
  double entropy = 0;
  for (const int index : listed) {
    sum += weights[index];
    entropy += entropy_term(std::exchange(weights[index], 0));
  }
  listed.clear();
  return entropy - entropy_term(sum);
}
}  // namespace

Search::Search(const Game& game, const Lanes& lanes, Worker& worker)
    : game(game),
      worker(worker),
      quick(game, worker),
      pairs(game, worker),
      last_tests(game, lanes, worker),
      memory(worker.run),
      child_of(game.most_answers, -1),
      answer_weights(game.most_answers, 0),
      output_weights(game.most_answers, 0) {}

State Search::start(const std::vector<double>& weights, Cost budget) {
  State state = game.start(weights, budget, scope.number);
  quick.assess(state);
  uses_pairs = false;
  if (pairs.applies() && state.tests_left >= tuning::CHANCE_MIN_PAIR_TESTS && scope.width == 0) {
    const double by_volume = state.bounds.lower;
    bound_by_pairs(state);
    uses_pairs = state.bounds.lower > by_volume;
  }
  return state;
}

void Search::bound_by_pairs(State& state) {
  const double least = game.loss_of(game.cheapest) + pairs.least_error(state);
  state.bounds.lower = std::max(state.bounds.lower, std::min(least, state.bounds.upper));
}

Search::Frame& Search::frame_of(const State& state) {
  if (int(frames.size()) <= state.depth) {
    frames.resize(state.depth + 1);
  }
  return frames[state.depth];
}

// Returns whether the memo has the state.
bool Search::recall(State& state) {
  worker.spend(Technique::memo, 100);
  Bounds known;
  if (!is_in_memo(state) || !worker.run.memo.look_up(state.key, known)) {
    return false;
  }
  state.bounds.absorb(known);
  return true;
}

void Search::solve(State& state, double limit) {
  Bounds& bounds = state.bounds;
  if (!is_enough(bounds, limit)) {
    recall(state);
  }
  if (!is_enough(bounds, limit)) {
    if (state.reach * (bounds.upper - bounds.lower) < scope.negligible) {
      bounds.lower = scope.is_optimistic ? bounds.lower : bounds.upper;
      bounds.upper = bounds.lower;
      return;
    }
    worker.count_node();
    const Work work_before = worker.work;
    if (last_tests.applies(state)) {
      last_tests.solve(state, limit);
    } else {
      try_moves(state, limit);
    }
    bounds.lower = std::max(bounds.lower, std::min(limit, bounds.upper));
    if (is_in_memo(state)) {
      worker.run.memo.store(state.key, bounds, {}, worker.work - work_before);
      worker.spend(Technique::memo, 80);
    }
  }
  bounds.lower = std::max(bounds.lower, std::min(limit, bounds.upper));
}

void Search::try_moves(State& state, double limit) {
  list_moves(state);
  std::vector<Move>& moves = frame_of(state).moves;
  if (scope.width > 0 && int(moves.size()) > scope.width) {
    moves.resize(scope.width);
  }
  Bounds& bounds = state.bounds;
  double least = bounds.upper;  // of the moves' lower bounds
  const std::size_t deferred_from = moves.size();
  // An expected work of 0 is one that is not known, and counts as large.
  const Work expected_work = state.tests_left >= tuning::CHANCE_MIN_SHARED_TESTS ? 0 : 1;
  for (std::size_t i = 0; i < moves.size(); i++) {
    const Move move = moves[i];
    const Word task = mix(state.key.hash + Word(move.test));
    if (i < deferred_from && worker.should_defer(task, expected_work)) {
      moves.push_back(move);
      continue;
    }
    BusyMark busy;
    worker.mark_busy(busy, task, expected_work);
    const double to_beat = std::min(limit, bounds.upper) - game.slack;
    const double loss = try_move(state, move, to_beat);
    least = std::min(least, loss);
    if (loss < to_beat) {
      bounds.upper = loss;
      bounds.test = move.test;
      if (is_enough(bounds, limit)) {
        return;
      }
    }
  }
  bounds.lower = std::max(bounds.lower, least);
}

double Search::try_move(const State& state, const Move& move, double limit) {
  worker.poll();
  split(state, move);
  Frame& frame = frame_of(state);
  const auto lower_bound = [&] {
    double sum = game.loss_of(move.price);
    for (const State& child : frame.children) {
      sum += child.chance * child.bounds.lower;
    }
    return sum;
  };
  if (lower_bound() >= limit) {
    return lower_bound();
  }
  frame.order.clear();
  for (State& child : frame.children) {
    game.write_key(child, state, move.test);
    if (child.bounds.lower < child.bounds.upper) {
      if (!recall(child) && uses_pairs && child.tests_left >= tuning::CHANCE_MIN_PAIR_TESTS) {
        bound_by_pairs(child);
      }
      if (lower_bound() >= limit) {  // which spares the other children their look at the memo
        return lower_bound();
      }
      frame.order.push_back(&child);
    }
  }

  // The child whose lower bound can rise most is the likeliest to refute the move on its own.
  const auto gap = [](const State* child) { return child->chance * (child->bounds.upper - child->bounds.lower); };
  std::sort(frame.order.begin(), frame.order.end(), [&](State* one, State* other) { return gap(one) > gap(other); });
  double loss = lower_bound();
  for (State* child : frame.order) {
    if (loss >= limit) {
      return loss;
    }
    const double from_others = loss - child->chance * child->bounds.lower;
    const double child_limit = (limit - from_others) / child->chance;
    solve(*child, child_limit);
    loss = from_others + child->chance * child->bounds.lower;
    if (child->bounds.lower >= child_limit) {
      return std::max(loss, limit);
    }
  }
  return loss;
}

void Search::list_moves(const State& state) {
  std::vector<Move>& moves = frame_of(state).moves;
  moves.clear();
  Cost total_price = 0;
  for (int number = 0; number < int(game.tests.size()); number++) {
    worker.poll();
    const Test& test = game.tests[number];
    const Cost price = game.price(state, number);
    const auto is_like_first = [&](const Weighted& each) {
      return test.kind_of[each.world] == test.kind_of[state.alive[0].world];
    };
    if (price == UNLIMITED || std::all_of(state.alive.begin(), state.alive.end(), is_like_first)) {
      continue;
    }
    total_price = std::min(total_price + price, UNLIMITED);
    if (price <= state.budget) {
      moves.push_back({number, price, information(state, test) / (double(price) + tuning::CHANCE_CLEAR_MARGIN)});
    }
  }
  std::sort(moves.begin(), moves.end(), [](const Move& one, const Move& other) {
    return std::pair{one.merit, other.test} > std::pair{other.merit, one.test};
  });
  worker.spend(Technique::moves, 20 * Work(game.tests.size()));

  // If every test can still be made, and only errors count, then the order of the tests does not matter.
  if (total_price <= state.budget && !game.repeat && game.unit_price.is_zero() && !moves.empty()) {
    moves.erase(moves.begin() + 1, moves.end());
  }
}

// What the answer tells about the right output; or about the world, where a world may have several.
double Search::information(const State& state, const Test& test) {
  const bool by_output = game.has_one_output && game.shares_outputs;
  double noise = 0;  // the entropy that the answer has even if that is known
  for (std::size_t i = 0; i < state.alive.size(); i++) {
    const Weighted& each = state.alive[i];
    test.for_each_answer(each.world, [&](int answer, double chance) {
      add_weight(answer_weights, answers, answer, each.weight * chance);
      if (by_output) {
        add_weight(output_weights, output_answers, answer, each.weight * chance);
      }
    });
    if (!by_output) {
      noise += test.is_sure() ? 0 : each.weight * test.entropies[test.kind_of[each.world]];
    } else if (game.ends_output(state, i)) {
      noise += take_entropy(output_weights, output_answers);
    }
  }
  worker.spend(Technique::moves, 30 + 6 * Work(state.alive.size()));
  return take_entropy(answer_weights, answers) - noise;
}

void Search::split(const State& state, const Move& move) {
  Frame& frame = frame_of(state);
  const Test& test = game.tests[move.test];
  std::size_t count = 0;
  for (const Weighted& each : state.alive) {
    test.for_each_answer(each.world, [&](int answer, double chance) {
      if (child_of[answer] < 0) {
        child_of[answer] = int(count);
        count++;
        frame.spare.resize(std::max(frame.spare.size(), count));
        frame.spare[count - 1].alive.clear();
        frame.spare[count - 1].answer = answer;
      }
      frame.spare[child_of[answer]].alive.push_back({each.world, each.weight * chance});
    });
  }
  frame.children = std::span(frame.spare.data(), count);
  for (const State& child : frame.children) {
    child_of[child.answer] = -1;
  }

  const Cost budget = budget_after(state.budget, move.price);
  const int tests_left = game.tests_left(budget, state.depth + 1);
  std::size_t bytes = frame.moves.capacity() * sizeof(Move);
  for (State& child : frame.children) {
    double chance = 0;
    double lightest = 1;
    for (const Weighted& each : child.alive) {
      chance += each.weight;
      lightest = std::min(lightest, each.weight);
    }
    if (lightest < tuning::CHANCE_LEAST_WEIGHT) {
      throw Underflow{};
    }
    const double scale = 1 / chance;
    for (Weighted& each : child.alive) {
      each.weight *= scale;
    }
    child.chance = chance;
    child.reach = state.reach * chance;
    child.budget = budget;
    child.depth = state.depth + 1;
    child.made = state.made | (Word{1} << (move.test % 64));
    child.tests_left = tests_left;
    worker.spend(Technique::moves, 20 + 4 * Work(child.alive.size()));
    quick.assess(child);
    bytes += sizeof(State) + child.alive.capacity() * sizeof(Weighted) + state.key.words.size() * sizeof(Word);
  }
  if (bytes > frame.bytes) {
    frame_bytes += bytes - frame.bytes;
    frame.bytes = bytes;
    memory.grow_to(frame_bytes);
  }
}
}  // namespace gicsolve::chance

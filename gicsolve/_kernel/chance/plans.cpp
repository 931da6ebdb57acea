#include "plans.hpp"

#include <map>

namespace gicsolve::chance {
namespace {
constexpr double NO_LIMIT = 2;      // above every loss
constexpr int MOST_LEAF_BITS = 62;  // so that the leaves can be counted in a word

// The steps made so far, and the memory that they take.
class Steps {
 public:
  explicit Steps(Run& run) : memory(run) {}

  int add(Step step, std::size_t key_words) {
    bytes += tuning::PLAN_STEP_BYTES + sizeof(Word) * (key_words + step.next.size());
    memory.grow_to(bytes);
    steps.push_back(std::move(step));
    return int(steps.size()) - 1;
  }

  // Returns those that can be reached from the root, numbered afresh.
  std::vector<Step> below(int root) {
    std::vector<bool> is_reached(root + 1, false);
    is_reached[root] = true;
    for (int step = root; step >= 0; step--) {
      for (const auto& [answer, next] : steps[step].next) {
        is_reached[next] = is_reached[next] || is_reached[step];
      }
    }
    std::vector<Step> kept;
    std::vector<int> numbers(root + 1);
    for (int step = 0; step <= root; step++) {
      if (is_reached[step]) {
        for (auto& [answer, next] : steps[step].next) {
          next = numbers[next];
        }
        numbers[step] = int(kept.size());
        kept.push_back(std::move(steps[step]));
      }
    }
    return kept;
  }

 private:
  std::vector<Step> steps;
  MemoryReservation memory;
  std::size_t bytes = 0;
};

// Follows the moves that floating point prefers.
class Reader {
 public:
  struct Found {
    int step;
    double loss;
  };
  Steps steps;

  explicit Reader(Search& search) : steps(search.worker.run), search(search) {}

  // The state must have its quick bounds and its key.
  Found read(State& state) {
    if (const auto place = known.find(state.key.words); place != known.end()) {
      return place->second;
    }
    search.worker.poll();
    double loss = state.bounds.upper;
    search.solve(state, NO_LIMIT);
    Step step{int(state.bounds.test), {}};
    if (step.test != Bounds::STOP) {
      const Move move{step.test, search.game.price(state, step.test), 0};
      search.split(state, move);
      loss = search.game.loss_of(move.price);
      for (State& child : search.frame_of(state).children) {
        search.game.write_key(child, state, move.test);
        const Found below = read(child);
        step.next.emplace_back(child.answer, below.step);
        loss += child.chance * below.loss;
      }
    }
    return known[state.key.words] = {steps.add(std::move(step), state.key.words.size()), loss};
  }

 private:
  Search& search;
  std::map<Words, Found> known;
};

// Follows every move that may be the best, and compares them in whole numbers.
class ExactReader {
 public:
  // A loss in the unit of the state's weights: `numerator`, over the game's denominator to the power `scale`.
  struct Loss {
    Natural numerator;
    int scale = 0;
  };
  struct Found {
    int step = -1;
    Loss loss;
    double mean_price = 0;  // it decides between strategies of equal loss
  };
  Steps steps;

  ExactReader(Search& search, double tolerance)
      : steps(search.worker.run), search(search), game(search.game), tolerance(tolerance) {}

  // `weights` has one for each world alive, in their order.
  Found read(State& state, const std::vector<Natural>& weights) {
    Natural total;
    for (const Natural& weight : weights) {
      total += weight;
    }
    // The key fixes the weights up to a factor, and their total fixes that.
    Words key = state.key.words;
    key.insert(key.end(), total.words().begin(), total.words().end());
    if (const auto place = known.find(key); place != known.end()) {
      return place->second;
    }
    search.worker.spend(Technique::moves, 300 + 100 * Work(weights.size() * total.words().size()));
    search.worker.count_node();

    Found best;
    Step best_step;
    const std::vector<Natural> outputs = output_weights(state, weights);
    best.loss.numerator = (total - outputs[0]) * game.error_price;
    if (!state.is_decided && state.tests_left > 0 && !best.loss.numerator.is_zero()) {
      search.solve(state, NO_LIMIT);
      search.list_moves(state);
      for (const Move& move : search.frame_of(state).moves) {
        if (!is_contender(state, move)) {
          continue;
        }
        if (best_step.test != Bounds::STOP && meets_volume_bound(best.loss, state, outputs, total)) {
          break;
        }
        Step step{move.test, {}};
        Found found = follow(state, weights, total, move, step);
        if (is_better(found, best)) {
          best = std::move(found);
          best_step = std::move(step);
        }
      }
    }
    best.step = steps.add(std::move(best_step), key.size() + best.loss.numerator.words().size());
    return known[std::move(key)] = best;
  }

 private:
  Search& search;
  const Game& game;
  const double tolerance;
  std::map<Words, Found> known;

  // Returns the weight for which each output is right, the greatest first and then a 0.
  std::vector<Natural> output_weights(const State& state, const std::vector<Natural>& weights) const {
    std::map<int, Natural> sums;
    for (std::size_t i = 0; i < weights.size(); i++) {
      for (const int output : game.outputs_of[state.alive[i].world]) {
        sums[output] += weights[i];
      }
    }
    std::vector<Natural> sorted(1);
    for (auto& [output, sum] : sums) {
      sorted.push_back(std::move(sum));
    }
    std::sort(sorted.begin(), sorted.end(), std::greater());
    return sorted;
  }

  // The bound of `QuickBounds::most_right`, exactly. Where it is tight, very many strategies tend to meet it.
  bool meets_volume_bound(Loss loss, const State& state, const std::vector<Natural>& outputs,
                          const Natural& total) const {
    const int tests = state.tests_left;
    if (loss.numerator.is_zero()) {
      return true;
    }
    const int leaf_bits = tests * int(std::bit_width(unsigned(game.most_answers - 1)));
    if (!game.unit_price.is_zero() || leaf_bits > MOST_LEAF_BITS) {
      return false;
    }
    const Natural unlikely = game.denominator - game.greatest_numerator;
    Word leaves = 1;
    Natural whole = total;
    std::vector<Natural> chances{Natural(1)};  // of a path with so many unlikely answers
    std::vector<Word> paths{1};                // how many such there are
    for (int test = 0; test < tests; test++) {
      leaves *= Word(game.most_answers);
      whole = whole * game.denominator;
      chances.push_back(chances.back() * unlikely);
      paths.push_back(0);
      for (int level = test; level >= 0; level--) {
        chances[level] = chances[level] * game.greatest_numerator;
        paths[level + 1] += paths[level];
      }
    }
    std::vector<std::size_t> served(chances.size(), 0);
    std::vector<Natural> worth;
    for (const Natural& chance : chances) {
      worth.push_back(chance * outputs[0]);
    }
    Natural right;
    while (leaves > 0) {
      const std::size_t best = std::max_element(worth.begin(), worth.end()) - worth.begin();
      if (worth[best].is_zero()) {
        break;
      }
      const Word taken = std::min(leaves, paths[best]);
      right += worth[best] * Natural(taken);
      leaves -= taken;
      served[best]++;
      worth[best] = chances[best] * outputs[served[best]];
    }
    if (right >= whole) {
      return false;
    }
    Loss bound{(whole - right) * game.error_price, tests};
    align(loss, bound);
    return loss.numerator == bound.numerator;
  }

  // Whether the move may be the best, and better than stopping. It is not if it always ends with the same output.
  bool is_contender(const State& state, const Move& move) {
    const double limit = state.bounds.upper + 2 * tolerance;
    if (search.try_move(state, move, limit) >= limit) {
      return false;
    }
    const auto keeps_leader = [&](const State& child) { return child.is_decided && child.leader == state.leader; };
    const std::span<State> children = search.frame_of(state).children;
    return !std::all_of(children.begin(), children.end(), keeps_leader);
  }

  // The move's children must be in the frame, with their keys. This lists them in `step`.
  Found follow(const State& state, const std::vector<Natural>& weights, const Natural& total, const Move& move,
               Step& step) {
    const Test& test = game.tests[move.test];
    Found found;
    found.loss.numerator = total * game.unit_price * Natural(Word(move.price));
    found.mean_price = double(move.price);
    for (State& child : search.frame_of(state).children) {
      Found below = read(child, weights_after(state, weights, test, child.answer));
      if (!test.is_sure()) {
        below.loss.scale++;
      }
      align(found.loss, below.loss);
      found.loss.numerator += below.loss.numerator;
      found.mean_price += child.chance * below.mean_price;
      step.next.emplace_back(child.answer, below.step);
    }
    return found;
  }

  static std::vector<Natural> weights_after(const State& state, const std::vector<Natural>& weights, const Test& test,
                                            int answer) {
    std::vector<Natural> after;
    for (std::size_t i = 0; i < weights.size(); i++) {
      const std::uint32_t kind = test.kind_of[state.alive[i].world];
      if (test.is_sure()) {
        if (int(kind) == answer) {
          after.push_back(weights[i]);
        }
        continue;
      }
      for (const Outcome& outcome : test.kinds[kind]) {
        if (outcome.answer == answer) {
          after.push_back(weights[i] * outcome.numerator);
        }
      }
    }
    return after;
  }

  // Brings two losses to one scale.
  void align(Loss& one, Loss& other) const {
    while (one.scale != other.scale) {
      Loss& coarser = one.scale < other.scale ? one : other;
      coarser.numerator = coarser.numerator * game.denominator;
      coarser.scale++;
    }
  }

  bool is_better(const Found& one, const Found& other) const {
    Loss first = one.loss;
    Loss second = other.loss;
    align(first, second);
    return first.numerator == second.numerator ? one.mean_price < other.mean_price : first.numerator < second.numerator;
  }
};
}  // namespace

Plan read_plan(Search& search, State root) {
  Reader reader(search);
  const Reader::Found found = reader.read(root);
  return {reader.steps.below(found.step), found.loss};
}

Plan read_exact_plan(Search& search, State root, const std::vector<Natural>& weights) {
  assert(search.scope.number == 0);
  std::vector<Natural> of_alive;
  for (const Weighted& each : root.alive) {
    of_alive.push_back(weights[each.world]);
  }
  ExactReader reader(search, search.game.tolerance(root.tests_left));
  const int step = reader.read(root, of_alive).step;
  return {reader.steps.below(step), root.bounds.upper};
}
}  // namespace gicsolve::chance

// The bounds on a state's loss that take no search.
#pragma once
#include "game.hpp"

namespace gicsolve::chance {
// One thread's scratch for them.
class QuickBounds {
 public:
  QuickBounds(const Game& game, Worker& worker) : game(game), worker(worker), weight_of(game.output_count, 0) {}

  // Sets the state's bounds, its leader, and whether that is decided. The upper bound is the loss of stopping.
  void assess(State& state) {
    weigh_outputs(state);
    double first = 0;   // the weight of the heaviest output
    double second = 0;  // and of the next
    state.leader = -1;
    for (std::size_t i = 0; i < weights.size(); i++) {
      second = std::max(second, std::min(first, weights[i]));
      if (weights[i] > first) {
        first = weights[i];
        state.leader = outputs[i];
      }
    }
    const double stop = std::max(1 - first, 0.0);
    state.bounds = {stop, stop, Bounds::STOP};

    // An answer scales the ratio of two worlds' weights by no less than `least_ratio`. So the leader may be too far
    // ahead for the tests that are left to overtake it.
    state.is_decided = first * shrinkage(state.tests_left) > second * (1 + tuning::CHANCE_CLEAR_MARGIN);
    if (state.is_decided || state.tests_left == 0 || stop <= game.slack) {
      return;
    }
    double lower = game.loss_of(game.cheapest);
    if (worker.run.use(Technique::counting)) {
      const double by_information = information_bound();
      lower = std::max(lower + 1 - most_right(state.tests_left), by_information);
    }
    state.bounds.lower = std::min(lower, stop);
  }

 private:
  // So many leaves can each be reached with this chance.
  struct Level {
    double chance;
    double leaves;
  };

  const Game& game;
  Worker& worker;
  std::vector<double> weight_of;           // by output; all 0 between calls
  std::vector<int> outputs;                // those that are right in some world alive
  std::vector<double> weights;             // of those
  std::vector<double> shrinkages{1};       // the powers of the game's `least_ratio`
  std::vector<std::vector<Level>> levels;  // by the number of tests
  std::vector<double> leaf_counts;         // likewise
  std::vector<std::size_t> served;         // for each level, the outputs that have its leaves
  std::vector<double> worth;               // for each level, what a leaf adds for the next output

  void weigh_outputs(const State& state) {
    outputs.clear();
    for (const Weighted& each : state.alive) {
      for (const int output : game.outputs_of[each.world]) {
        if (weight_of[output] == 0) {
          outputs.push_back(output);
        }
        weight_of[output] += each.weight;
      }
    }
    weights.clear();
    for (const int output : outputs) {
      weights.push_back(std::exchange(weight_of[output], 0));
    }
    worker.spend(Technique::moves, 20 + 4 * Work(state.alive.size() + outputs.size()));
  }

  double shrinkage(int tests) {
    while (int(shrinkages.size()) <= tests) {
      shrinkages.push_back(shrinkages.back() * game.least_ratio);
    }
    return shrinkages[tests];
  }

  // The volume bound, on the weight that k tests can get right. Each leaf has one output. If no answer has a chance
  // above p, no world reaches n of the leaves more surely than k tosses of a coin of bias p give one of their n
  // likeliest results: the chance of a set of leaves is linear in each node's chances, and so is greatest at their
  // extremes. The leaves are therefore handed out greedily, each to the output for which it adds most. With p = 1,
  // that counts the heaviest outputs, one for each leaf. It reorders `weights`.
  double most_right(int tests) {
    if (tests > tuning::CHANCE_MAX_VOLUME_TESTS) {
      return 1;
    }
    const std::vector<Level>& coin = levels_of(tests);
    double leaves = leaf_counts[tests];
    if (leaves >= double(weights.size()) && coin.size() == 1) {
      return 1;
    }
    sort_heaviest(std::size_t(std::min(leaves, double(weights.size()))));
    weights.push_back(0);
    served.assign(coin.size(), 0);
    worth.clear();
    for (const Level& level : coin) {
      worth.push_back(level.chance * weights[0]);
    }
    double right = 0;
    Work steps = 0;
    while (leaves > 0) {
      const std::size_t best = std::max_element(worth.begin(), worth.end()) - worth.begin();
      if (worth[best] == 0) {
        break;
      }
      const double taken = std::min(leaves, coin[best].leaves);
      right += taken * worth[best];
      leaves -= taken;
      served[best]++;
      worth[best] = coin[best].chance * weights[served[best]];
      steps++;
    }
    worker.spend(Technique::counting, 8 * Work(weights.size()) + steps * Work(6 + coin.size()));
    return std::min(right, 1.0);
  }

  // Sorts at least the heaviest `count` of the weights to the front.
  void sort_heaviest(std::size_t count) {
    const auto end = weights.begin() + std::ptrdiff_t(count);
    if (4 * count < weights.size()) {
      std::partial_sort(weights.begin(), end, weights.end(), std::greater());
    } else {
      std::sort(weights.begin(), weights.end(), std::greater());
    }
  }

  // The results of so many tosses of the coin, by the number of times that its unlikely side shows.
  const std::vector<Level>& levels_of(int tests) {
    const double likely = game.greatest_chance;
    for (int k = int(levels.size()); k <= tests; k++) {
      std::vector<Level>& coin = levels.emplace_back();
      double ways = 1;
      for (int unlikely = 0; unlikely <= (likely < 1 ? k : 0); unlikely++) {
        coin.push_back({std::pow(likely, k - unlikely) * std::pow(1 - likely, unlikely), ways});
        ways = ways * (k - unlikely) / (unlikely + 1);
      }
      leaf_counts.push_back(std::pow(game.most_answers, k));
    }
    return levels[tests];
  }

  // Suppose that each nat of information adds at least r to the loss. By Fano's inequality, a strategy with the error e
  // among n outputs must learn all of their entropy H but h(e) + e log(n - 1). The least of e plus r times that, over
  // all e, is r (H - log(1 + (n - 1) exp(-1 / r))).
  double information_bound() {
    const double rate = game.least_loss_per_nat;
    if (rate == 0 || !game.has_one_output) {
      return 0;
    }
    double entropy = 0;
    for (const double weight : weights) {
      entropy += entropy_term(weight);
    }
    worker.spend(Technique::counting, 30 + 8 * Work(weights.size()));
    const double excused = std::log1p(double(weights.size() - 1) * std::exp(-1 / rate));
    return rate * (entropy - excused) - tuning::CHANCE_CLEAR_MARGIN;
  }
};
}  // namespace gicsolve::chance

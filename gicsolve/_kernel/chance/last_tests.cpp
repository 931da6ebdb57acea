#include "last_tests.hpp"

#include <numeric>

namespace gicsolve::chance {
namespace {
constexpr Cost NEVER = UNLIMITED + 1;  // a price above every budget
constexpr double NO_HOPE = -2;         // where the hope starts for a test that cannot be made, so that it comes last

// As in core/loops.cpp, each loop is written once and inlined into a function for each kind of processor.
template <class Registers>
struct Vectors {
  using Reals = typename Registers::Reals;
  using Costs = typename Registers::Costs;
  static constexpr int WIDTH = sizeof(Reals) / sizeof(double);

  [[gnu::always_inline]] static inline void two_heaviest(std::span<const Row> rows, int lanes, double* first,
                                                         double* second) {
    for (int lane = 0; lane < lanes; lane += WIDTH) {
      Reals best = {};
      Reals next = {};
      Reals sum = {};
      for (const Row& row : rows) {
        sum += row.weight * *reinterpret_cast<const Reals*>(row.chances + lane);
        if (row.ends_output) {
          const Reals lesser = sum < best ? sum : best;
          next = lesser > next ? lesser : next;
          best = sum > best ? sum : best;
          sum = Reals{};
        }
      }
      *reinterpret_cast<Reals*>(first + lane) = best;
      *reinterpret_cast<Reals*>(second + lane) = next;
    }
  }

  [[gnu::always_inline]] static inline double gains(std::span<const Row> rows, const Lanes& lanes, const Cost* prices,
                                                    Cost budget, double weight, double* gains) {
    Reals greatest = {};
    for (int test = 0; test < lanes.stride; test += WIDTH) {
      Reals gain = -weight * *reinterpret_cast<const Reals*>(&lanes.losses[test]);
      for (int answer = 0; answer < lanes.answers; answer++) {
        Reals best = {};
        Reals sum = {};
        for (const Row& row : rows) {
          sum += row.weight * *reinterpret_cast<const Reals*>(row.chances + answer * lanes.stride + test);
          if (row.ends_output) {
            best = sum > best ? sum : best;
            sum = Reals{};
          }
        }
        gain += best;
      }
      gain = *reinterpret_cast<const Costs*>(prices + test) <= budget ? gain : Reals{};
      *reinterpret_cast<Reals*>(gains + test) = gain;
      greatest = gain > greatest ? gain : greatest;
    }
    double found = 0;
    for (int lane = 0; lane < WIDTH; lane++) {
      found = std::max(found, double(greatest[lane]));
    }
    return found;
  }
};

#define GICSOLVE_LANE_LOOPS(name, attributes, width)                                                      \
  namespace name {                                                                                        \
  struct Registers {                                                                                      \
    typedef double Reals __attribute__((vector_size(8 * width), aligned(8)));                             \
    typedef Cost Costs __attribute__((vector_size(8 * width), aligned(8)));                               \
  };                                                                                                      \
  attributes void two_heaviest(std::span<const Row> rows, int lanes, double* first, double* second) {     \
    Vectors<Registers>::two_heaviest(rows, lanes, first, second);                                         \
  }                                                                                                       \
  attributes double gains(std::span<const Row> rows, const Lanes& lanes, const Cost* prices, Cost budget, \
                          double weight, double* gains) {                                                 \
    return Vectors<Registers>::gains(rows, lanes, prices, budget, weight, gains);                         \
  }                                                                                                       \
  constexpr LaneLoops LOOPS = {two_heaviest, gains};                                                      \
  }

GICSOLVE_LANE_LOOPS(portable, , 2)
#ifdef __x86_64__
GICSOLVE_LANE_LOOPS(avx2, [[gnu::target("avx2")]], 4)
GICSOLVE_LANE_LOOPS(avx512, [[gnu::target("avx512f,avx512vl")]], 8)
#endif

// The loops for the same instructions as the run's others.
LaneLoops loops_for([[maybe_unused]] const Run& run) {
#ifdef __x86_64__
  if (run.loops.level == VectorLevel::avx512) {
    return avx512::LOOPS;
  }
  if (run.loops.level == VectorLevel::avx2) {
    return avx2::LOOPS;
  }
#endif
  return portable::LOOPS;
}
}  // namespace

Lanes::Lanes(const Game& game, const Settings& settings)
    : answers(game.most_answers), stride(round_up_to_vectors(int(game.tests.size()))) {
  const std::size_t cells = std::size_t(game.world_count) * answers * stride;
  const bool fits = cells * sizeof(double) <= settings.memory_bytes / tuning::CHANCE_LANES_MEMORY_SHARE;
  const bool suits = game.has_one_output && game.setup_prices.empty() && answers <= tuning::CHANCE_MAX_LANE_ANSWERS;
  if (!fits || !suits || !settings.use(Technique::last_query)) {
    return;
  }
  chances.assign(cells, 0);
  losses.assign(stride, 0);
  for (int test = 0; test < int(game.tests.size()); test++) {
    losses[test] = game.loss_of(game.tests[test].price);
    for (int world = 0; world < game.world_count; world++) {
      game.tests[test].for_each_answer(world, [&](int answer, double chance) {
        chances[(std::size_t(world) * answers + answer) * stride + test] = chance;
      });
    }
  }
}

LastTests::LastTests(const Game& game, const Lanes& lanes, Worker& worker)
    : game(game), lanes(lanes), worker(worker), loops(loops_for(worker.run)) {
  if (!lanes.chances.empty()) {
    prices.assign(lanes.stride, NEVER);
    gains.resize(lanes.stride);
    hopes.resize(game.tests.size());
    first.resize(std::size_t(lanes.answers) * lanes.stride);
    second.resize(first.size());
  }
}

void LastTests::solve(State& state, double limit) {
  for (int test = 0; test < int(game.tests.size()); test++) {
    const Cost price = game.price(state, test);
    prices[test] = price < UNLIMITED ? price : NEVER;
  }
  double target = 1 - std::min(limit, state.bounds.upper) + game.slack;
  keep_heavy_outputs(state, target);
  worker.spend(Technique::last_query, 50 + 3 * Work(game.tests.size()) + Work(rows.size() * first.size()) / 4);

  // One test comes first, so that a second is made only if it helps.
  const double gain = loops.gains(rows, lanes, prices.data(), state.budget, 1, gains.data());
  if (gain > target) {
    state.bounds.upper = 1 - gain;
    state.bounds.test = std::find(gains.begin(), gains.end(), gain) - gains.begin();
    target = gain + game.slack;
  }
  if (state.tests_left == 2) {
    try_two_tests(state, target);
  }
}

// A strategy with n leaves gains at most the weight of its lightest output, plus that of the n - 1 heaviest. So an
// output that is too light to reach the target in this way is left out of `rows`.
void LastTests::keep_heavy_outputs(const State& state, double target) {
  const int leaves = state.tests_left == 2 ? lanes.answers * lanes.answers : lanes.answers;
  heaviest.assign(leaves - 1, 0);
  output_weights.clear();
  double sum = 0;
  for (std::size_t i = 0; i < state.alive.size(); i++) {
    sum += state.alive[i].weight;
    if (game.ends_output(state, i)) {
      output_weights.push_back(sum);
      for (double& held : heaviest) {  // an insertion without a branch
        const double lesser = std::min(held, sum);
        held = std::max(held, sum);
        sum = lesser;
      }
      sum = 0;
    }
  }
  const double least = target - std::accumulate(heaviest.begin(), heaviest.end(), 0.0);
  rows.clear();
  std::size_t output = 0;
  for (std::size_t i = 0; i < state.alive.size(); i++) {
    const bool is_last = game.ends_output(state, i);
    if (output_weights[output] > least) {
      rows.push_back({lanes.row(state.alive[i].world), state.alive[i].weight, is_last});
    }
    if (is_last) {
      output++;
    }
  }
  worker.spend(Technique::last_query, Work(state.alive.size()) * Work(4 + heaviest.size()));
}

void LastTests::try_two_tests(State& state, double target) {
  loops.two_heaviest(rows, int(first.size()), first.data(), second.data());
  for (int test = 0; test < int(hopes.size()); test++) {
    hopes[test] = prices[test] <= state.budget ? -lanes.losses[test] : NO_HOPE;
  }
  for (int answer = 0; answer < lanes.answers; answer++) {
    for (int test = 0; test < int(hopes.size()); test++) {
      hopes[test] += hope_after(answer * lanes.stride + test);
    }
  }
  const auto try_test = [&](int test) {
    if (hopes[test] > target && prices[test] <= state.budget) {
      const double gain = gain_from(state, test, target);
      if (gain > target) {
        state.bounds.upper = 1 - gain;
        state.bounds.test = test;
        target = gain + game.slack;
      }
    }
  };
  const int most_hopeful = int(std::max_element(hopes.begin(), hopes.end()) - hopes.begin());
  try_test(most_hopeful);
  for (int test = 0; test < int(hopes.size()); test++) {
    if (test != most_hopeful) {
      try_test(test);
    }
  }
}

// The most that one more test can gain after a lane's answer: each of its answers names one output. With two answers,
// an output that is named by only one of them keeps at most the greatest chance of its weight.
double LastTests::hope_after(int lane) const {
  if (lanes.answers == 2) {
    return std::max(first[lane], game.greatest_chance * (first[lane] + second[lane]));
  }
  return first[lane] + (lanes.answers - 1) * second[lane];
}

// Returns the greatest gain that starts with this test, or any number up to the target if that is not above it.
double LastTests::gain_from(const State& state, int test, double target) {
  const Cost price = prices[test];
  const Cost budget = budget_after(state.budget, price);
  if (!game.repeat) {
    prices[test] = NEVER;
  }
  double hope = hopes[test];
  for (int answer = 0; answer < lanes.answers && hope > target; answer++) {
    const int lane = answer * lanes.stride + test;
    const double from_others = hope - hope_after(lane);
    if (hope_after(lane) > first[lane]) {
      hope = from_others + gain_after(state, lane, budget, target - from_others);
    }
  }
  prices[test] = price;
  return hope;
}

// Returns the greatest gain after a lane's answer. If that is not above the target, it may return less.
double LastTests::gain_after(const State& state, int lane, Cost budget, double target) {
  target = std::max(target, first[lane]);
  // By the argument of `hope_after`, an output must be heavier than this to take part in a gain above the target.
  double least = target - (lanes.answers - 1) * first[lane];
  if (lanes.answers == 2) {
    least = target / game.greatest_chance - first[lane];
  }
  last_rows.resize(rows.size());
  std::size_t kept = 0;  // the rows of the outputs that are heavy enough
  std::size_t count = 0;
  double sum = 0;
  for (const Row& row : rows) {
    const double weight = row.weight * row.chances[lane];
    last_rows[count] = {row.chances, weight, row.ends_output};
    count++;
    sum += weight;
    if (row.ends_output) {
      kept = sum > least ? count : kept;
      count = kept;
      sum = 0;
    }
  }
  double weight = 0;
  if (game.loss_per_unit > 0) {
    for (const Weighted& each : state.alive) {
      weight += each.weight * lanes.row(each.world)[lane];
    }
  }
  worker.spend(Technique::last_query, 20 + 2 * Work(rows.size()) + Work(kept * first.size()) / 8);
  const std::span<const Row> heavy(last_rows.data(), kept);
  return std::max(first[lane], loops.gains(heavy, lanes, prices.data(), budget, weight, gains.data()));
}
}  // namespace gicsolve::chance

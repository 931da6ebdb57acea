// The last one or two tests of a strategy, found by trying all tests at once in the lanes of a vector.
//
// Most states are that close to the end. This code maximises the *gain*, which is the weight less the loss. A gain
// depends only on the outputs that are named, so the light worlds can be left out.
#pragma once
#include "game.hpp"

namespace gicsolve::chance {
// The chances of a game, laid out for that: each answer of each test has a *lane*. All threads share it.
struct Lanes {
  int answers = 0;
  int stride = 0;               // the tests, rounded up to whole vectors
  std::vector<double> chances;  // by world, answer and test; empty if the game does not suit
  std::vector<double> losses;   // what each test adds to the loss

  Lanes(const Game& game, const Settings& settings);
  const double* row(int world) const { return &chances[std::size_t(world) * answers * stride]; }
};

// A world's row of the lanes, with its weight.
struct Row {
  const double* chances;
  double weight;
  bool ends_output;  // whether the next row has another output
};

// The inner loops, for one kind of processor.
struct LaneLoops {
  // Writes for each lane the weights of the two heaviest outputs after its answer.
  void (*two_heaviest)(std::span<const Row> rows, int lanes, double* first, double* second);

  // Writes for each test the gain of making it and stopping, or 0 if its price is above the budget. `weight` is that
  // of all worlds, also those left out. Returns the greatest.
  double (*gains)(std::span<const Row> rows, const Lanes& lanes, const Cost* prices, Cost budget, double weight,
                  double* gains);
};

// One thread's scratch.
class LastTests {
 public:
  LastTests(const Game& game, const Lanes& lanes, Worker& worker);

  bool applies(const State& state) const { return !lanes.chances.empty() && state.tests_left <= 2; }

  // Lowers the state's upper bound to its least loss, if that is below the limit.
  void solve(State& state, double limit);

 private:
  const Game& game;
  const Lanes& lanes;
  Worker& worker;
  const LaneLoops loops;
  std::vector<Cost> prices;            // in this state; above every budget for a test that cannot be made
  std::vector<Row> rows;               // of the outputs that may matter
  std::vector<Row> last_rows;          // likewise, after the answer to the first of two tests
  std::vector<double> output_weights;  // in the order of the worlds alive
  std::vector<double> heaviest;        // the greatest few of those, falling
  std::vector<double> gains;           // by test
  std::vector<double> first;           // by lane: the weight of the heaviest output after its answer
  std::vector<double> second;          // and that of the next heaviest
  std::vector<double> hopes;           // for each test, the most that starting with it may gain

  void keep_heavy_outputs(const State& state, double target);
  void try_two_tests(State& state, double target);
  double hope_after(int lane) const;
  double gain_from(const State& state, int test, double target);
  double gain_after(const State& state, int lane, Cost budget, double target);
};
}  // namespace gicsolve::chance

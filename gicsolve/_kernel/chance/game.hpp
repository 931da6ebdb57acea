// A game of chance: worlds, tests whose answers have chances in each world, and outputs that are right in some worlds.
//
// A strategy's *loss* is its chance of a wrong output, plus what its tests cost on average if an error has a price.
// Losses are in units of that price, so that stopping at once loses at most 1.
#pragma once
#include <cmath>

#include "../core/run.hpp"
#include "natural.hpp"

namespace gicsolve::chance {
// An answer that a world may give.
struct Outcome {
  int answer;
  double chance;
  Natural numerator;  // over the game's `denominator`; over 1 in a sure test
};

struct Test {
  Cost price = 0;
  std::vector<int> setups;
  int answer_count = 0;
  std::vector<std::uint32_t> kind_of;       // for each world; worlds of one kind have the same chances
  std::vector<std::vector<Outcome>> kinds;  // empty if the test is sure: a world's kind is then its answer
  bool answers_cancel = false;              // whether it has two answers, which together say nothing

  // `Game::prepare` fills in the rest.
  std::vector<double> entropies;  // of each kind's answer
  std::size_t tally_at = 0;       // the bit of a state's key from which its answers are counted

  bool is_sure() const { return kinds.empty(); }

  // Calls `visit(answer, chance)` for each answer that the world may give.
  void for_each_answer(int world, auto visit) const {
    if (is_sure()) {
      visit(int(kind_of[world]), 1.0);
      return;
    }
    for (const Outcome& outcome : kinds[kind_of[world]]) {
      visit(outcome.answer, outcome.chance);
    }
  }
};

struct Weighted {
  int world;
  double weight;
};

// What is known of the least loss from a state, and how to get the upper bound.
struct Bounds {
  static constexpr int TYPE = 3;  // of a memo entry
  static constexpr int STOP = -1;
  double lower = 0;
  double upper = 0;
  std::int64_t test = STOP;

  bool absorb(const Bounds& other) {
    lower = std::max(lower, other.lower);
    if (other.upper < upper) {
      upper = other.upper;
      test = other.test;
    }
    return false;
  }
};

// The least loss grows in proportion to the weights, so those of a state are scaled to add up to 1.
struct State {
  std::vector<Weighted> alive;  // the worlds that are still possible; those of one output stand together
  Cost budget = 0;              // what is left of it, or UNLIMITED
  int depth = 0;                // the tests made
  Word made = 0;                // the set of those; it means nothing in a game of more than 64 tests
  int tests_left = 0;           // no strategy can make more useful ones
  int answer = -1;              // the last
  double chance = 1;            // of that answer
  double reach = 1;             // the chance of the whole path
  Bounds bounds;
  int leader = -1;          // the likeliest output
  bool is_decided = false;  // whether it is clear beyond rounding that no answers can change the leader

  // The scope, the budget, the set-ups paid, the tallies of the answers, and the worlds alive. The order of the answers
  // is not in it, nor any answer of a sure test, as the worlds alive say all that such a test has shown.
  Key key;
};

class Game {
 public:
  static constexpr int TALLY_BITS = 16;  // with repeats; the caller keeps paths far shorter than that can count

  int world_count = 0;
  std::vector<Test> tests;
  std::vector<Cost> setup_prices;
  std::vector<std::vector<int>> outputs_of;  // for each world, those that are right in it
  int output_count = 0;
  bool repeat = false;
  Natural denominator;  // of all chances

  // An error costs `error_price` where a unit of the tests' prices costs `unit_price`. The latter may be 0.
  Natural error_price;
  Natural unit_price;
  double loss_per_unit = 0;  // their ratio

  // `prepare` fills in the rest.
  int most_answers = 2;
  double greatest_chance = 0.5;   // of any answer in any world, and at least 1/2
  Natural greatest_numerator;     // the same exactly, over the denominator
  double least_ratio = 1;         // of one answer's chances in two worlds
  bool is_sure = true;            // whether every test is
  bool has_one_output = true;     // whether every world has just one
  bool shares_outputs = false;    // whether some output is right in several worlds
  Cost cheapest = UNLIMITED;      // the least price of a test
  double least_loss_per_nat = 0;  // no test gives information more cheaply
  double slack = 0;               // losses that differ by less are taken to be equal

  void prepare();

  // What paying this price adds to a loss.
  double loss_of(Cost price) const { return double(price) * loss_per_unit; }

  // These two are for a game that `has_one_output`.
  int output_of(int world) const { return outputs_of[world][0]; }
  // Whether the world at this place is the last alive that has its output.
  bool ends_output(const State& state, std::size_t place) const {
    return !shares_outputs || place + 1 == state.alive.size() ||
           output_of(state.alive[place].world) != output_of(state.alive[place + 1].world);
  }

  // Returns the state before any test. Worlds of weight 0 are left out.
  State start(const std::vector<double>& weights, Cost budget, Word scope) const;

  // The most tests that can still be of use, after so many have been made.
  int tests_left(Cost budget, int depth) const;

  // Returns what a test costs now, with its unpaid set-ups; or UNLIMITED if it may not be made again.
  Cost price(const State& state, int test) const;

  // Writes the key of a state that follows `parent` after this test.
  void write_key(State& child, const State& parent, int test) const;

  // A search with at most so many tests on a path gets every loss right to within this.
  double tolerance(int depth) const;

 private:
  // The words of a key at which its parts start.
  static constexpr int SCOPE_AT = 0;
  static constexpr int BUDGET_AT = 1;
  static constexpr int SETUPS_AT = 2;
  std::size_t alive_at = 0;

  std::size_t key_words = 0;
  std::vector<Cost> cheapest_totals;  // what the cheapest 1, 2, ... tests cost together

  void note_test(Test& test);
  void note_outputs();
  void lay_out_keys(bool worlds_may_die);
  void write_alive(State& state) const;
};

// What a probability adds to an entropy, in nats.
inline double entropy_term(double chance) { return chance > 0 ? -chance * std::log(chance) : 0; }
}  // namespace gicsolve::chance

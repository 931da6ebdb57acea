#include "game.hpp"

#include <numeric>

namespace gicsolve::chance {
namespace {
int answer_bits(const Test& test) { return std::bit_width(unsigned(test.answer_count)); }

// The range of each answer's chances over the worlds.
struct Extremes {
  std::vector<double> least;
  std::vector<double> greatest;
};

Extremes extremes_of(const Test& test) {
  Extremes found{std::vector<double>(test.answer_count, 1), std::vector<double>(test.answer_count, 0)};
  std::vector<std::size_t> kinds_giving(test.answer_count, 0);
  for (const std::vector<Outcome>& kind : test.kinds) {
    for (const Outcome& outcome : kind) {
      found.least[outcome.answer] = std::min(found.least[outcome.answer], outcome.chance);
      found.greatest[outcome.answer] = std::max(found.greatest[outcome.answer], outcome.chance);
      kinds_giving[outcome.answer]++;
    }
  }
  for (int answer = 0; answer < test.answer_count; answer++) {
    if (kinds_giving[answer] < test.kinds.size()) {
      found.least[answer] = 0;
    }
  }
  return found;
}
}  // namespace

void Game::prepare() {
  least_loss_per_nat = 1;  // any lower rate is as valid, and a higher one would magnify rounding
  for (Test& test : tests) {
    note_test(test);
  }
  greatest_numerator = std::max(greatest_numerator, denominator - greatest_numerator);
  std::sort(cheapest_totals.begin(), cheapest_totals.end());
  std::partial_sum(cheapest_totals.begin(), cheapest_totals.end(), cheapest_totals.begin());
  note_outputs();
  // Four roundings, of 2^-53 each, for every term that a sum over worlds, outputs or answers can have, and some more.
  slack = std::ldexp(world_count + output_count + most_answers + 64, -51);
  lay_out_keys(/*worlds_may_die=*/least_ratio == 0);
}

// Fills in the test's entropies, and takes it into the extremes over all tests.
void Game::note_test(Test& test) {
  most_answers = std::max(most_answers, test.answer_count);
  cheapest = std::min(cheapest, test.price);
  cheapest_totals.push_back(test.price);
  for (const std::vector<Outcome>& kind : test.kinds) {
    test.entropies.push_back(0);
    for (const Outcome& outcome : kind) {
      test.entropies.back() += entropy_term(outcome.chance);
      greatest_numerator = std::max(greatest_numerator, outcome.numerator);
    }
  }

  // A test tells at most the entropy of its answer, less the part that is noise.
  double most_information = std::log(test.answer_count) + tuning::CHANCE_CLEAR_MARGIN;
  if (test.is_sure()) {
    greatest_chance = 1;
    greatest_numerator = denominator;
    least_ratio = 0;
  } else {
    is_sure = false;
    most_information -= *std::min_element(test.entropies.begin(), test.entropies.end());
    const Extremes extremes = extremes_of(test);
    for (int answer = 0; answer < test.answer_count; answer++) {
      if (extremes.greatest[answer] > 0) {
        greatest_chance = std::max(greatest_chance, extremes.greatest[answer]);
        least_ratio = std::min(least_ratio, extremes.least[answer] / extremes.greatest[answer]);
      }
    }
  }
  least_loss_per_nat = std::min(least_loss_per_nat, loss_of(test.price) / most_information);
}

void Game::note_outputs() {
  std::vector<int> worlds_served(output_count, 0);
  for (const std::vector<int>& outputs : outputs_of) {
    has_one_output = has_one_output && outputs.size() == 1;
    for (const int output : outputs) {
      worlds_served[output]++;
    }
  }
  shares_outputs = *std::max_element(worlds_served.begin(), worlds_served.end()) > 1;
}

// Without repeats, a test's tally is its answer plus 1. With them each answer has a count, but two that cancel share
// one. A count that goes below 0 borrows from the next, which still leaves different tallies with different words.
void Game::lay_out_keys(bool worlds_may_die) {
  std::size_t bit = 64 * std::size_t(SETUPS_AT + words_for(int(setup_prices.size())));
  for (Test& test : tests) {
    if (test.is_sure()) {
      continue;
    }
    if (!repeat && bit % 64 + answer_bits(test) > 64) {
      bit += 64 - bit % 64;
    }
    test.tally_at = bit;
    if (repeat) {
      bit += TALLY_BITS * std::size_t(test.answers_cancel ? 1 : test.answer_count);
    } else {
      bit += answer_bits(test);
    }
  }
  alive_at = divide_rounding_up(bit, 64);
  key_words = alive_at + (worlds_may_die ? words_for(world_count) : 0);
}

State Game::start(const std::vector<double>& weights, Cost budget, Word scope) const {
  State state;
  for (int world = 0; world < world_count; world++) {
    if (weights[world] > 0) {
      state.alive.push_back({world, weights[world]});
    }
  }
  if (has_one_output) {
    std::stable_sort(state.alive.begin(), state.alive.end(), [&](const Weighted& one, const Weighted& other) {
      return output_of(one.world) < output_of(other.world);
    });
  }
  state.budget = budget;
  state.tests_left = tests_left(budget, 0);
  state.key.words.assign(key_words, 0);
  state.key.words[SCOPE_AT] = scope;
  state.key.words[BUDGET_AT] = Word(budget);
  write_alive(state);
  state.key.seal();
  return state;
}

int Game::tests_left(Cost budget, int depth) const {
  if (repeat) {
    assert(budget / cheapest < 1 << (TALLY_BITS - 1));
    return int(budget / cheapest);
  }
  const auto affordable =
      std::upper_bound(cheapest_totals.begin(), cheapest_totals.end(), budget) - cheapest_totals.begin();
  return std::min(int(affordable), int(tests.size()) - depth);
}

Cost Game::price(const State& state, int number) const {
  const Test& test = tests[number];
  if (!repeat && !test.is_sure()) {
    const Word tally = state.key.words[test.tally_at / 64] >> (test.tally_at % 64);
    if (tally & low_bits(answer_bits(test))) {
      return UNLIMITED;
    }
  }
  Cost total = test.price;
  for (const int setup : test.setups) {
    if (!has(&state.key.words[SETUPS_AT], setup)) {
      total += setup_prices[setup];
    }
  }
  return total;
}

void Game::write_key(State& child, const State& parent, int number) const {
  const Test& test = tests[number];
  Words& words = child.key.words;
  words = parent.key.words;
  words[BUDGET_AT] = Word(child.budget);
  for (const int setup : test.setups) {
    add(&words[SETUPS_AT], setup);
  }
  if (!test.is_sure()) {
    std::size_t bit = test.tally_at;
    Word step = 1;
    if (!repeat) {
      step = Word(child.answer) + 1;
    } else if (!test.answers_cancel) {
      bit += TALLY_BITS * std::size_t(child.answer);
    } else if (child.answer == 1) {
      step = -step;
    }
    words[bit / 64] += step << (bit % 64);
  }
  if (child.alive.size() < parent.alive.size()) {
    write_alive(child);
  }
  child.key.seal();
}

void Game::write_alive(State& state) const {
  if (key_words == alive_at) {
    return;
  }
  Word* alive = &state.key.words[alive_at];
  clear(alive, words_for(world_count));
  for (const Weighted& each : state.alive) {
    add(alive, each.world);
  }
}

// Each level of the search adds at most: the slack; a rounding, of 2^-53, for each term of its sums, which with those
// of the volume bound is less than twice the slack; and a few roundings of each weight for every test above it.
double Game::tolerance(int depth) const { return (depth + 1) * (4 * slack + std::ldexp(depth, -49)); }
}  // namespace gicsolve::chance

// Counting in a game on items. A budget buys only so many of the cheapest queries, and none has more answers than the
// game. Survivors of different classes may not share a leaf, so one of each class counts, by its volume. Checker rule:
// count.
#pragma once
#include "../core/volumes.hpp"
#include "game.hpp"

namespace gicsolve::items {
class Counting {
 public:
  using Row = VolumeTable::Row;

  explicit Counting(const Game& game)
      : game(game), volumes(game.errors + 1, game.answer_count, 1), best_of_class(game.classes.size(), -1) {}

  bool is_finished(const State& state) const {
    if (!game.has_classes()) {
      return state.size() <= 1;
    }
    const auto differ = [&](Survivor one, Survivor next) { return class_of(one) != class_of(next); };
    return std::adjacent_find(state.begin(), state.end(), differ) == state.end();
  }

  // Calls `visit(place)` on the survivors that count: of each class, one that has the most lives.
  void for_each_counted(const State& state, auto visit) {
    const int size = int(state.size());
    if (!game.has_classes()) {
      for (int place = 0; place < size; place++) {
        visit(place);
      }
      return;
    }
    for (int place = 0; place < size; place++) {
      int& best = best_of_class[class_of(state[place])];
      if (best < 0 || state[place].lives > state[best].lives) {
        best = place;
      }
    }
    for (int place = 0; place < size; place++) {
      int& best = best_of_class[class_of(state[place])];
      if (best == place) {
        best = -1;
        visit(place);
      }
    }
  }

  int class_count(const State& state) {
    int count = 0;
    for_each_counted(state, [&](int) { count++; });
    return count;
  }

  // The fewest queries that have room for the state's volume.
  Cost least_queries(const State& state) {
    by_lives.assign(game.errors + 1, 0);
    for_each_counted(state, [&](int place) { by_lives[state[place].lives]++; });
    for (Cost queries = 0;; queries++) {
      const Row* row = volumes.row(queries);
      if (!row || volume(*row, by_lives, 0) <= row->room) {
        return queries;
      }
    }
  }

  Cost least_cost(const State& state) { return least_queries(state) * game.cheapest_price(); }

  // The volume of survivors, counted by their lives, once each has lost so many.
  static Wide volume(const Row& row, std::span<const int> by_lives, int lost) {
    Wide total = 0;
    Wide of_one = 0;
    for (int lives = lost; lives < int(by_lives.size()); lives++) {
      of_one += row.terms[lives - lost];
      total += of_one * by_lives[lives];
    }
    return total;
  }

  const Row* row_for_queries(Cost queries) { return volumes.row(queries); }
  const Row* row_for_budget(Cost budget) { return volumes.row(budget / game.cheapest_price()); }

 private:
  const Game& game;
  VolumeTable volumes;
  std::vector<int> best_of_class;  // -1 between two calls
  std::vector<int> by_lives;

  int class_of(Survivor survivor) const { return game.classes[survivor.number]; }
};
}  // namespace gicsolve::items

// The search for the least loss within a budget, by branch and bound on the recursion
//
//   loss(state) = min(the weight that the best output gets wrong,
//                     min over tests of: its price + the sum over its answers of chance * loss(the state after it)).
//
// It works in floating point, so its losses are right only to within `Game::tolerance`. plans.hpp settles the rest.
#pragma once
#include <deque>

#include "bounds.hpp"
#include "last_tests.hpp"
#include "pairs.hpp"

namespace gicsolve::chance {
// A search may be narrowed, to get a good strategy or a lower bound sooner. Each scope has its own part of the memo.
struct Scope {
  Word number = 0;             // 0 for the full search
  int width = 0;               // if not 0, only so many tests are tried in a state, those that tell most first
  double negligible = 0;       // a state that can change the whole loss by less than this is not searched
  bool is_optimistic = false;  // whether such a state counts with its lower bound; otherwise the strategy stops there
};

// Thrown if a weight gets too small for floating point.
struct Underflow {};

struct Move {
  int test;
  Cost price;
  double merit;  // the information that it gives, for its price
};

// One thread's search.
class Search {
 public:
  // What the search keeps for the state that it is in at one depth.
  struct Frame {
    std::vector<Move> moves;
    std::vector<State> spare;   // grows, so that the states keep their memory
    std::span<State> children;  // of the move that is being tried
    std::vector<State*> order;  // in which they are searched
    std::size_t bytes = 0;      // the most that it has taken
  };

  const Game& game;
  Worker& worker;
  Scope scope;

  Search(const Game& game, const Lanes& lanes, Worker& worker);

  // The state before any test, with its quick bounds.
  State start(const std::vector<double>& weights, Cost budget);

  // Tightens the state's bounds until they meet, or the lower one reaches the limit.
  void solve(State& state, double limit);

  // Returns the least loss that starts with this move, if that is below the limit; or else a lower bound on it that
  // is not. Either way, the frame then holds the move's children; in the first case, with their keys.
  double try_move(const State& state, const Move& move, double limit);

  // Lists in the state's frame the tests that are affordable and can tell something, by falling merit.
  void list_moves(const State& state);

  // Makes the children of a move in the state's frame, with their quick bounds but not their keys.
  void split(const State& state, const Move& move);

  Frame& frame_of(const State& state);

 private:
  QuickBounds quick;
  PairBound pairs;
  bool uses_pairs = false;  // only if that bound is the better one at the root
  LastTests last_tests;
  MemoryReservation memory;
  std::size_t frame_bytes = 0;
  std::deque<Frame> frames;
  std::vector<int> child_of;           // by answer; all -1 between calls
  std::vector<double> answer_weights;  // all 0 between calls
  std::vector<double> output_weights;  // likewise, by answer, for one output
  std::vector<int> answers;            // those whose `answer_weights` are not 0
  std::vector<int> output_answers;     // likewise for `output_weights`

  bool is_enough(const Bounds& bounds, double limit) const {
    return bounds.lower >= std::min(limit, bounds.upper) - game.slack;
  }
  bool is_in_memo(const State& state) const { return state.tests_left > 1; }
  bool recall(State& state);
  void bound_by_pairs(State& state);
  void try_moves(State& state, double limit);
  double information(const State& state, const Test& test);
};
}  // namespace gicsolve::chance

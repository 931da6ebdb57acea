// Decides whether a state of a game on items can be finished within a budget. It can if it is finished already, or if
// some move has only answers that can be finished with what it leaves of the budget.
//
// A query may be asked again here. That only helps the learner, so a refutation holds without repeats too.
#pragma once
#include "nodes.hpp"

namespace gicsolve::items {
struct Decision {
  enum class Reply { solved, refuted, busy };
  Reply reply;
  Cost bound = 0;     // if solved, a cost within the budget that can be met; if refuted, a lower bound above it
  ProofId proof = 0;  // if refuted while recording, the step that proves the bound; or 0 if counting does

  bool is_solved() const { return reply == Reply::solved; }
  bool is_refuted() const { return reply == Reply::refuted; }
};

// Thrown at an unfinished state that has no move at any price.
struct Unsplittable {
  State state;
};

class WorstCase {
 public:
  explicit WorstCase(Nodes& nodes) : nodes(nodes) {}

  // If it is solved and not finished, frame 0 then holds its position and its move. With the budget UNLIMITED, it
  // makes the most even move everywhere, and may throw Unsplittable.
  Decision decide(const State& state, Cost budget);

  // That the state costs at least the bound.
  Proof::Claim claim(const State& state, Cost bound) const;

 private:
  Nodes& nodes;
  const Game& game = nodes.game;
  Worker& worker = nodes.worker;
  Proof* const proof = worker.run.proof.get();

  Decision decide_frame(std::size_t depth, Cost budget, bool may_defer);
  Decision search(std::size_t depth, Cost budget);
  Decision try_move(std::size_t depth, Cost budget, bool may_defer);
  void cut(std::size_t depth, Cost budget, int answer, Decision refutation, Work work);
};
}  // namespace gicsolve::items

#include "nodes.hpp"

#include <cmath>

namespace gicsolve::items {
Frame& Nodes::at(std::size_t depth) {
  while (depth >= frames.size()) {
    frames.emplace_back(game, counting, worker);
  }
  return frames[depth];
}

void Nodes::arrange(Frame& frame, int entry_type) {
  Position& position = frame.position;
  arranger.arrange(position);
  position.key.words.push_back(Word(entry_type));
  position.key.seal();
  frame.best.reset(position.items.size());
  frame.reservation.grow_to(position.state.capacity() * sizeof(Survivor) + frame.moves.bytes() +
                            position.holders.capacity() * sizeof(Position::Holder) +
                            position.items.capacity() * sizeof(Position::Item) +
                            position.key.words.capacity() * sizeof(Word));
}

// Each choice of a role is a call, so a path with many items can be far deeper than its queries are many.
void Nodes::enter(std::size_t depth) {
  Frame& frame = at(depth);
  if (depth > 0) {
    const Frame& parent = at(depth - 1);
    const std::size_t calls = parent.moves.choices().size() + tuning::ITEM_CALLS_PER_NODE;
    frame.stack_bytes = parent.stack_bytes + calls * tuning::ITEM_BYTES_PER_CALL;
  }
  if (frame.stack_bytes > tuning::STACK_BYTES / 2) {
    worker.run.stop_for_memory();
    throw Stopped{};
  }
  worker.count_node();
  frame.moves.prepare(frame.position);
}

// Where answers may be wrong, equal weights are not enough: a few survivors with many lives are harder than many with
// few. So it first looks for moves that give each answer its share of every kind.
void Nodes::for_each_even_move(Frame& frame, Cost budget, const std::function<bool()>& visit) {
  if (game.errors > 0 && widen(frame, budget, /*shares_blocks=*/true, visit)) {
    return;
  }
  widen(frame, budget, /*shares_blocks=*/false, visit);
}

// Each pass lets an answer weigh a little more than the pass before. A narrow pass is quick, as it drops most queries
// after their first few items. Returns whether the visitor has had enough.
bool Nodes::widen(Frame& frame, Cost budget, bool shares_blocks, const std::function<bool()>& visit) {
  Moves& moves = frame.moves;
  const double total = moves.total_weight;
  const double even = std::ceil(total / game.answer_count);
  const double useful = moves.useful_weight(budget);
  const Work effort = tuning::ITEM_EVEN_EFFORT * Work(frame.position.holders.size() + frame.position.items.size());
  double covered = 0;  // the moves whose answers weigh no more have been visited
  double slack = 0;    // by which an answer may outweigh an even share
  bool is_done = false;
  while (!is_done && even + slack < useful) {
    if (shares_blocks && slack > total / tuning::ITEM_LAST_SHARED_SLACK) {
      break;
    }
    const double grain = shares_blocks ? 0 : slack / total / tuning::ITEM_GRAINS_PER_SLACK;
    moves.filter = {even + slack, grain, shares_blocks};
    moves.for_each(budget, effort, [&] {
      if (moves.heaviest_weight() > covered && !visit()) {
        is_done = true;
        moves.stop();
      }
    });
    covered = even + slack;
    slack = std::max(2 * slack, std::ceil(total / tuning::ITEM_FIRST_SLACK));
  }
  moves.filter = {};
  return is_done;
}
}  // namespace gicsolve::items

// The scaffold of a search node. A search over strategies, whatever it minimises, takes these steps at each state:
//
//   1. Look the state up in the memo, and then its image under the problem's symmetries.  (`look_up`, `find_image`)
//   2. List the moves, and queue those that no cheap bound rules out.                     (`list_moves`)
//   3. If the state has become small, go on in a table of its own.                        (`is_worth_compacting`)
//   4. Try the queued moves. Put off those that another thread is busy with, and skip those that are symmetric to one
//      that has been tried.                                                               (`MoveLoop`)
//   5. Record the proof step, and store the result in the memo.                           (`record_child`, `store`)
//
// A search derives from `NodeSearch`, and supplies what is its own: the entry that the memo keeps, the bounds of step
// 2, and what it means to try a move.
#pragma once
#include <memory>
#include <vector>

#include "../symmetry/orbits.hpp"

namespace gicsolve {
// A state that is being searched. A search adds what it asks about the state, such as a budget.
struct Node {
  const Word* state;
  int size;           // the number of its survivors
  std::size_t depth;  // 0 for the call from outside, whose caller may need to know which query to ask
  Descent descent = {};
};

// What one thread has measured on nodes that are alike, such as those of a similar size or budget. It tells which of
// the costly techniques pay there.
struct NodeStatistics {
  Work typical_work = 0;  // a running mean over the nodes whose moves were all tried; 0 until there is one
  Orbits::Budgets symmetry;
  ImageBudget images;
  ImageBudget patterns;  // see sum/patterns.hpp

  void note_work(Work work) { typical_work = running_mean(typical_work, work, tuning::TYPICAL_WORK_WINDOW); }
};

// The working memory of a node. All nodes of one depth use the same frame in turn, so a search seldom allocates.
struct NodeFrame {
  MemoryReservation reservation;
  Key key;                        // of the state, in the memo
  Image image;                    // valid after `find_image` has returned true
  std::vector<Move> moves;        // all that split the state, in the order of their queries
  Words open;                     // the set of the queries that have yet to be tried or ruled out
  std::vector<ProofId> children;  // the proof steps that the node's bound rests on

  explicit NodeFrame(const Subproblem& here) : reservation(here.worker.run), open(here.table.query_words) {}

  // Makes `open` the queries of these moves.
  void open_only(const auto& queue) {
    clear(open.data(), int(open.size()));
    for (const Move& move : queue) {
      add(open.data(), move.query);
    }
  }
};

// A frame for each depth. A frame never moves, so a reference to one outlasts deeper calls.
template <class Frame>
class FrameStack {
 public:
  explicit FrameStack(Subproblem& here) : here(here) {}

  Frame& at(std::size_t depth) {
    while (depth >= frames.size()) {
      frames.push_back(std::make_unique<Frame>(here));
    }
    return *frames[depth];
  }

 private:
  Subproblem& here;
  std::vector<std::unique_ptr<Frame>> frames;
};

// What every search of one subproblem, on one thread, starts from.
class NodeSearch {
 protected:
  Subproblem& here;
  const Table& table = here.table;
  const Goal& goal = table.goal;
  const States& states = here.states;
  Scanner& scanner = here.scanner;
  Worker& worker = here.worker;
  const Techniques use = worker.run.use;
  Proof* const proof = worker.run.proof.get();  // null unless a proof is being recorded
  const int words = table.words;                // in a set of concepts

  explicit NodeSearch(Subproblem& here) : here(here) {}

  // Ends the key, and reads its entry and core if the memo has them. Otherwise `known` stays as it is.
  template <class Known>
  bool look_up(Key& key, Known& known, Word* core = nullptr) {
    key.seal();
    return worker.run.memo.look_up(key, known, core);
  }

  // `work` is what the entry took to find. The memo evicts the cheapest first.
  template <class Known>
  void store(const Key& key, const Known& known, Work work, std::span<const Word> core = {}) {
    worker.run.memo.store(key, known, core, work);
  }

  // Writes the state's image into the frame, and starts its key, if images pay on nodes like this one. The first node
  // gets none, because an image's entry does not say which query to ask.
  bool find_image(const Node& node, NodeFrame& frame, NodeStatistics& alike, Group& group) {
    return node.depth > 0 && alike.images.try_find(group, here, node.state, node.size, frame.image);
  }

  // Lists the moves whose base cost is within the budget.
  void list_moves(const Node& node, NodeFrame& frame, Cost budget) {
    here.list_moves(node.state, node.size, table.affordable(budget), frame.moves);
  }

  // Whether to search the node in a `Compacted` table, judging by the work that nodes like it have taken.
  bool is_worth_compacting(const Node& node, const NodeFrame& frame, const NodeStatistics& alike) const {
    return Compacted::is_worth(here, node.size, frame.moves.size(), alike.typical_work);
  }

  void record_child(NodeFrame& frame, ProofId step) const {
    if (proof) {
      frame.children.push_back(step);
    }
  }
};

// Takes a node's queued moves in turn. A `Candidate` is a `Move`, or is derived from one.
//
//   MoveLoop loop(here, node, frame, queue, alike, colour);
//   while (loop.advance()) {
//     if (loop.defer_if_busy()) continue;
//     ... try loop.move() ...
//     loop.close_move();
//     loop.close_symmetric_moves();
//   }
//   const Work work = loop.work_on_moves();
//   alike.note_work(work);
//   loop.finish(work, has_images);
template <class Candidate>
class MoveLoop {
 public:
  // `frame.open` must hold the queued moves. A symmetry must keep each concept's `colour`. Where one key can be
  // searched with different questions, such as budgets, `question` is a hash that tells them apart.
  MoveLoop(Subproblem& here, const Node& node, NodeFrame& frame, std::vector<Candidate>& queue, NodeStatistics& alike,
           ConceptColour colour, Word question = 0)
      : here(here),
        size(node.size),
        frame(frame),
        queue(queue),
        alike(alike),
        question(question),
        orbits(here, node.state, node.size, frame.moves, node.descent, alike.symmetry, std::move(colour)) {}

  // Goes on to the next move that is still open. Returns false if there is none.
  bool advance() {
    busy.release();
    while (next_place < queue.size()) {
      next_place++;
      if (has(frame.open.data(), move().query) && !orbits.close_if_symmetric(move().query, frame.open.data())) {
        return true;
      }
    }
    return false;
  }

  const Candidate& move() const { return queue[place()]; }  // valid until the queue changes
  std::size_t place() const { return next_place - 1; }      // of that move in the queue
  bool was_deferred() const { return place() >= deferred_from; }
  std::size_t deferred_count() const { return queue.size() - deferred_from; }
  std::size_t closed_count() const { return closed; }  // by `close_move`
  Work work_so_far() const { return here.worker.work - started; }

  // Sends the move to the end of the queue if another thread or machine is searching it, and returns true. By its
  // second turn the memo may have the result. Otherwise the move is marked as this thread's until `advance`. The first
  // move is never put off: it is the likeliest to settle the node, so all threads help with it.
  bool defer_if_busy() {
    const int query = orbits.representative(move().query);
    const Word task = mix(frame.key.hash + question + here.table.queries[query].origin);
    const Work expected = alike.typical_work > 0 ? std::max(alike.typical_work, work_so_far()) : 0;
    if (place() > 0 && !was_deferred() && here.worker.should_defer(task, expected)) {
      queue.push_back(move());
      return true;
    }
    here.worker.mark_busy(busy, task, expected);
    return false;
  }

  // Leaves this move and all later ones untried, but for those that were deferred.
  void skip_to_deferred() {
    assert(!was_deferred());
    next_place = deferred_from;
  }

  // Drops the later moves that are closed, and sorts the others, best first. Returns the length of the queue.
  std::size_t sort_rest() {
    assert(deferred_count() == 0);
    const auto is_closed = [&](const Candidate& other) { return !has(frame.open.data(), other.query); };
    queue.erase(std::remove_if(queue.begin() + next_place, queue.end(), is_closed), queue.end());
    std::sort(queue.begin() + next_place, queue.end());
    deferred_from = queue.size();
    return queue.size();
  }

  // The move has been tried.
  void close_move() {
    drop(frame.open.data(), move().query);
    closed++;
  }

  // A symmetry of the state takes a move to one that is exactly as good, so one move of each orbit is enough.
  void close_symmetric_moves() { orbits.update(frame.open.data(), work_on_moves(), alike.typical_work); }

  // What the states that the move leads to are given, so that they can take over the node's symmetries.
  Descent descent() { return orbits.descent_by(move().query); }

  // The symmetries by which moves were closed, which a proof must list; or null.
  const Symmetry* symmetry_used() const { return orbits.symmetry_used(); }

  // Whether the node has turned out so much harder than expected that starting again in a compacted table pays. Once
  // symmetry has closed moves it stays, as far fewer are left than it seems.
  bool should_compact_late() const {
    return work_so_far() > tuning::LATE_COMPACTION_AFTER && !orbits.symmetry_used() &&
           Compacted::is_worth(here, size, frame.moves.size(), tuning::LATE_COMPACTION_FORECAST * work_so_far());
  }

  // The work on the moves themselves, without that of looking for symmetry.
  Work work_on_moves() const { return work_so_far() - orbits.work; }

  // Ends a loop that has run through all its moves, and credits symmetry with what it has saved. `work` is
  // `work_on_moves()`. `has_images` says whether images would have made the symmetric moves cheap anyway.
  void finish(Work work, bool has_images) { orbits.credit_savings(work, closed, has_images); }

 private:
  Subproblem& here;
  const int size;
  NodeFrame& frame;
  std::vector<Candidate>& queue;
  NodeStatistics& alike;
  const Word question;
  const Work started = here.worker.work;
  Orbits orbits;
  BusyMark busy;
  std::size_t next_place = 0;
  std::size_t deferred_from = queue.size();  // the moves from this place on have been put off once
  std::size_t closed = 0;
};
}  // namespace gicsolve

// The search for the least size, by rising budgets. Checker rule: sum.
//
// It only ever asks one question, of a set that is known to need at least b questions: are b enough? A move fails if
// its parts need b between them. So the bounds of its parts are raised one at a time, by the same question, until they
// come to that much or all are met. No part is searched further than its move needs.
//
// Every "no" comes with a core (size_cores.hpp), which is built up as the moves fail. A tree for the core starts with a
// move that splits it, so only those moves have to fail, and each adds the cores of its parts. For example, suppose
// that b is 4, and the first move fails by cores of 3 and 4 concepts that need 2 questions each. Only the moves that
// split these 7 are tried next, and one that gives each of the two cores an answer of its own fails without a search.
//
// A state must be just a set. That holds without a cap, where prices do not matter, and under a cap unless there are
// set-ups or prices by target.
#pragma once
#include <array>

#include "../node/node.hpp"
#include "cap.hpp"
#include "size_cores.hpp"

namespace gicsolve {
// It works on the whole problem's table, on one thread.
class SizeSearch : private NodeSearch {
 public:
  struct Result {
    bool is_met;    // whether there is a strategy of the size that was asked about
    Cost bound;     // on the least size, from below
    ProofId proof;  // if recording and not `is_met`, the step that proves it
  };

  // `journal` is null if no other thread searches.
  SizeSearch(Subproblem& root, const Slots& slots, SizeCoreJournal* journal, DepthStatistics& worst_case_statistics);

  // Whether the search can take this problem, and its slots are few enough.
  static bool applies(const Table& table, const Run& run, Cost cap);

  // The bound by counting the start's leaves. That takes no search, so no limit stops it.
  Result bound_without_search(const Word* start, Cost cap);

  // Decides whether the start has a strategy of this size, which must be a lower bound. It must be able to finish
  // within the cap. `first_query` is the caller's number of a query that must be asked first, or -1.
  Result decide_start(const Word* start, Cost cap, Cost size, int first_query);

  // The caller's number of the first query of a smallest strategy, for an unfinished set that answers lead to.
  int best_query(const Word* set, Cost cap);

 private:
  static constexpr int REFUTED = -1;  // in place of a query

  // A set whose bound is being raised.
  struct Bounded {
    const Word* state;
    int size;
    Cost cap;
    Cost bound = 0;
    bool is_met = false;        // whether a strategy has that size
    bool has_own_core = false;  // whether `core` is the reason for the bound; else the parent's core holds one
    int slot = -1;              // of the answer that leads to it
    SizeCore core = {};
  };

  struct Frame : NodeFrame {
    std::vector<Move> queue;
    int width = 2;            // the most answers that one move has
    SizeCore core;            // on which every move that is no longer open fails
    std::vector<int> bounds;  // by slot: the best bound that its part has from a core inside that one

    // These are about the move that is being tried.
    Parts parts;
    std::vector<Bounded> bounded;  // the first `unfinished` stand for those of its parts, the smallest first
    std::size_t unfinished = 0;

    explicit Frame(Subproblem& here) : NodeFrame(here), parts(here) {}
    std::span<Bounded> unfinished_parts() { return std::span(bounded).first(unfinished); }
  };

  struct Question : Node {
    Frame& frame;
    Cost cap;
    Cost budget;  // in questions
  };

  const Slots& slots;
  SizeCoreJournal* const journal;
  std::size_t journal_read = 0;
  SizeCoreIndex index{slots, worker};
  CapTest cap_test;
  FrameStack<Frame> frames{here};
  std::array<NodeStatistics, tuning::SIZE_BUDGET_CLASSES> statistics;  // by budget
  std::vector<int> path;  // slots that cut the start down to the set whose bound is being raised
  Words spare = Words(words);
  Words clique_scratch;

  Bounded bounded_at_root(const Word* set, Cost cap);
  void raise_by_index(Bounded& set, Cost enough);
  void raise_by_counting(Bounded& set, int width);
  void take_as_core(Bounded& set, const Word* concepts, Cost bound, ProofId step);
  int decide(Bounded& set, std::size_t depth);
  void keep(const SizeCore& core);

  void open(const Question& question);
  void queue_moves(const Question& question);
  int try_queued_moves(const Question& question);
  bool reopen_moves(const Question& question, const Symmetry* symmetry);
  bool try_move(const Question& question, int query);
  Cost list_parts(const Question& question, int query);
  Cost raise_without_search(const Question& question, Cost total);
  bool fits_cap(const Question& question);
  void rest_on_parts(const Question& question, int query);
  void absorb(const Question& question, const SizeCore& core);
  void keep_parts_apart(Frame& frame);
  ProofId prove(const Word* set, Cost bound, Cost cap, const std::vector<ProofId>& children = {},
                const Symmetry* symmetry = nullptr, int first_query = -1);
};
}  // namespace gicsolve

// A lower bound on the total where answers overlap.
//
// A concept is charged for the costliest of its paths, and so for at least any one of them. Let the teacher choose that
// path as the game goes on: after each query, every concept is *charged* in just one of its answers. It stays in the
// others as a *rival* of no weight, which still has to be ruled out there. Whatever the teacher chooses, the sum over
// the parts is a lower bound for the move. So the search is over a state and the set of the concepts charged in it:
//
//   bound(state, charged) = the least, over the moves, of what the charged concepts pay for the move,
//                           plus the sum of bound(part, those that are charged in it)
//
// The teacher first charges each concept in its largest part. If the move then looks good enough to matter, the teacher
// has second thoughts, and moves one concept at a time to another of its parts for as long as that raises the sum.
// There is no checker rule, as proofs of a total are for answers that do not overlap.
#pragma once
#include <array>

#include "../node/node.hpp"
#include "bounds.hpp"
#include "cap.hpp"
#include "confirmation.hpp"

namespace gicsolve {
// Which parts the teacher's second thoughts may move a concept to. The memo keeps it as a number, where 0 is none.
enum class SecondThoughts { nowhere = 1, as_costly_to_confirm, anywhere };

// It works on the whole problem's table, on one thread.
template <class Total>
class RivalBound : private NodeSearch {
 public:
  RivalBound(Subproblem& root, const Objective<Total>& objective, DepthStatistics& worst_case_statistics)
      : NodeSearch(root), objective(objective), cap_test(root, worst_case_statistics) {}

  // A lower bound on the start's total. It is below the limit only if these second thoughts can show no more. The start
  // must be able to finish within the cap. `first_query` is the caller's number of a query that must be asked first, or
  // -1.
  Total bound_start(const Word* start, int first_query, Cost cap, Total limit, SecondThoughts given);

 private:
  static constexpr Total NEVER = Objective<Total>::NEVER;

  struct Frame : NodeFrame {
    NodeSummary<Total> summary;
    std::vector<Move> queue;
    std::vector<Cost> path_costs;  // for each d: the least that a concept pays for d questions

    // These are about the move that is being tried.
    Parts parts;                     // those without a host, the largest first
    Words charged;                   // for each of them, the set of the concepts that are charged in it
    std::vector<Total> part_bounds;  // likewise
    Key part_key;

    explicit Frame(Subproblem& here) : NodeFrame(here), parts(here) {}
  };

  struct Question : Node {
    Frame& frame;
    const Word* charged;
    Cost cap;
  };

  const Objective<Total>& objective;
  SumBounds<Total> bounds{here, objective};
  CapTest cap_test;
  Confirmation confirmation{here};
  FrameStack<Frame> frames{here};
  std::array<NodeStatistics, tuning::SIZE_CLASSES> statistics;  // by the number of concepts charged
  SecondThoughts second_thoughts = SecondThoughts::nowhere;
  Words spare = Words(words);

  Total bound(const Question& question, Total limit);
  SumEntry<Total> recall(const Word* state, const Word* charged, Cost cap, Key& key);
  void open(const Question& question);
  Total search_moves(const Question& question, Total lower_bound, Total limit);
  float score(const Question& question, int query);

  Total bound_move(const Question& question, int query, Total limit);
  void split(const Question& question, int query);
  Word* charged_in(Frame& frame, std::size_t place) const { return &frame.charged[place * words]; }
  Total weight_of(const Word* set) const { return bounds.weigh(set, size_of(set, words)); }
  Total payment(const Question& question, int query);
  Total sum_parts(const Question& question, int query, Total limit);
  Total think_again(const Question& question, int query, Total total, Total limit);
  bool may_move(Frame& frame, int h, std::size_t from, std::size_t to);

  Total by_coding(const Frame& frame, const Word* charged);
  Total by_confirmation(const Frame& frame, const Word* state, const Word* charged, Total known, Total enough);
  int questions_to_confirm(const Word* state, int h);
};

extern template class RivalBound<Cost>;
extern template class RivalBound<Wide>;
}  // namespace gicsolve

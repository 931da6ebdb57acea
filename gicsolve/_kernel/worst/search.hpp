// The search for the worst case. It decides one question: can this state be finished within this budget?
//
// The definition is a game between the learner, who picks a query, and the teacher, who picks an answer:
//
//   decide(state, budget):
//     if the state is finished: yes
//     for each move:                                                                             `expand`
//       if decide(state after the answer, budget - its price) is yes for every answer: yes       `try_move`
//     no
//
// All else is a way to say "no" sooner, or to meet the "yes" first. Every "no" comes with a *core*: a subset of the
// survivors that is just as hard. A set is never easier than its subsets, so a core refutes each of its supersets. The
// core of a state is the union of those of its failed moves, and the smaller it is, the more it refutes.
//
// The class lies in five files. Read search.cpp first; the others can be taken on trust.
//
//   search.cpp        the recursion above, from `decide` on
//   recall.cpp        what the memo knows of a state, or of a symmetric one
//   queue.cpp         refuting states and moves by counting, and putting the other moves in order
//   last_queries.cpp  quicker ways for when only one or two queries fit the budget
//   oracle_turns.cpp  when the oracle bound (oracle_bound.hpp) is tried, and for how long
//
// minimiser.hpp chooses the budgets to ask about.
#pragma once
#include <optional>

#include "capacity.hpp"
#include "core_index.hpp"
#include "decision.hpp"
#include "kraft.hpp"
#include "pairs.hpp"
#include "two_classes.hpp"
#include "volume.hpp"

namespace gicsolve {
class OracleBound;

// The search of one subproblem on one thread.
class WorstCase : NodeSearch {
 public:
  WorstCase(Subproblem& here, DepthStatistics& statistics);
  ~WorstCase();

  // A refutation writes its core. The budget may be negative. At a depth of 0, a solved state that is no leaf always
  // comes with its first query. Throws Stopped at a limit.
  Decision decide(const Word* state, Cost budget, Word* core, std::size_t depth = 0, const Descent& descent = {});

  // The best refutation that counting alone gives; its bound is 0 if there is none. It is so quick that no limit stops
  // it.
  Decision bound_by_counting(const Word* state);

 private:
  struct Question : Node {
    Cost budget;
    Word* core;  // where a refutation writes it
  };

  // A move starts as open or as counted. It is neither once it has been refuted in any other way, and then the core
  // holds the reason.
  struct Frame : NodeFrame {
    std::vector<Move> queue;  // the moves that were open at the start
    Words counted;            // the set of the moves with an answer that has too many concepts for the budget left
    std::vector<std::pair<Cost, std::int64_t>> capacities;  // by rising cost of a move: how many an answer may have
    bool has_used_kraft = false;                            // whether Kraft's inequality has refuted a move
    Words child;                                            // the state after the answer being tried
    Words child_core;                                       // its core, if it was refuted
    std::vector<std::pair<int, int>> answers;               // of the move being tried: minus its size, and the answer
    std::array<bool, ORACLE_KINDS> oracle_has_failed{};     // by kind: whether it has failed with effort to spare

    explicit Frame(const Subproblem& here)
        : NodeFrame(here), counted(here.table.query_words), child(here.states.words), child_core(here.table.words) {}

    void clear_queue() {
      clear(open.data(), int(open.size()));
      clear(counted.data(), int(counted.size()));
      queue.clear();
      capacities.clear();
      has_used_kraft = false;
    }
  };

  DepthStatistics& statistics;
  const bool has_plain_prices = table.prices.is_plain();
  FrameStack<Frame> frames{here};
  Capacity capacity{here};
  Kraft kraft{here};
  Volume volume{here};
  Pairs pairs{here};
  CoreIndex core_index{here};
  TwoClasses two_classes{here};
  std::unique_ptr<OracleBound> oracle;  // made when it is first needed

  // Scratch, which any deeper call may overwrite.
  Words spare_state = Words(states.words);
  Words spare_queries = Words(table.query_words);
  Words packed_core = Words(words);
  Words image_core;
  Words clique_scratch;
  std::vector<int> answer_sizes = std::vector<int>(table.max_answers);

  // ---- search.cpp
  Decision decide_with_memo(const Question& question, Frame& frame, bool is_last_two);
  Decision expand(const Question& question, Frame& frame);
  Decision try_queued_moves(const Question& question, Frame& frame);
  Decision compact(const Question& question, const Frame& frame);
  Decision try_move(const Question& question, Frame& frame, const Move& move, const Descent& descent = {});
  bool child_refutes_parent(const Question& question, const Frame& frame, const Decision& child);
  void rest_on(const Question& question, Frame& frame, const Decision& child, const Word* not_splitting = nullptr);
  Decision refuted_by_counting(const Word* state, const Word* core, Cost budget);
  Decision refuted_by_every_move(const Question& question, const std::vector<ProofId>& children,
                                 const Symmetry* symmetry = nullptr);

  // ---- recall.cpp
  std::optional<Decision> recall(const Question& question, Frame& frame);
  void remember(const Question& question, const Frame& frame, const Decision& decision, Work work);
  std::optional<Decision> recall_image(const Question& question, Image& image);
  void remember_image(const Question& question, const Image& image, const Decision& decision, Work work);

  // ---- queue.cpp
  bool has_too_many(const Word* state, int size, Cost budget, Word* core);
  bool has_too_many_for_moves(const Question& question, const std::vector<Move>& moves);
  bool queue_moves(const Question& question, Frame& frame);
  void queue_by_volume(const Question& question, Frame& frame);
  void score(const Question& question, Move& move, float log_size);
  void complete_core(const Question& question, const Frame& frame);

  // ---- last_queries.cpp
  bool is_last_query(Cost budget) const;
  bool is_last_two_queries(Cost budget) const;
  Decision last_query(const Question& question, Frame& frame);
  Decision last_two_queries(const Question& question, Frame& frame);
  void refute_by_indexed_cores(const Question& question, Frame& frame);
  Cost costliest_answer(const Word* state, int query, Word* part);

  // ---- oracle_turns.cpp
  std::optional<Decision> try_oracle(const Question& question, Frame& frame, OracleKind kind, Work own_effort = 0);
  std::optional<Decision> retry_oracles(const Question& question, Frame& frame, Work work_so_far);
  std::optional<Decision> take_free_turns(const Question& question, const Frame& frame, const std::vector<Move>& moves,
                                          Work& uncharged);
  void favour_hints(std::vector<Move>& queue) const;
  bool answer_to_keep(const Word* core, std::vector<Move>& moves);
  std::optional<Decision> run_oracle(const Question& question, const std::vector<Move>& moves, Work effort);
  std::optional<Decision> expand_for_a_while(const Question& question, const Frame& frame, Work oracle_effort);
};
}  // namespace gicsolve

// The search for a batch whose cost lies in a range, and whose cells can all be finished with what it leaves.
//
// It grows the batch one query at a time. A node takes a core that the batch does not split, and tries each of its
// splitters in turn. A query that has been tried is no longer *allowed*, so no batch is met twice. When the batch
// splits every known core, its cells are examined: either all can be finished, or one of them gives a new core.
//
// The last round is the case in which nothing is left for later. It is also the search for a fixed set.
#pragma once
#include "decide.hpp"
#include "query_group.hpp"

namespace gicsolve::rounds {
class BatchSearch {
 public:
  // A node that is still to be searched.
  struct Task {
    std::vector<int> batch;
    Words allowed;
    QueryGroup::Ptr group;  // the symmetries that keep each query of the batch but the last
    ProofNode* node;        // null without a proof
  };

  Cores cores;
  // If this is set and returns true, the children that are still to be tried go to `postponed`, for any thread to run.
  std::function<bool()> should_postpone;
  std::vector<Task> postponed;

  // The question is about all the table's concepts.
  BatchSearch(Shared& shared, Subproblem& here, Question question, CostRange range);

  bool is_last_round() const { return last_round; }

  // Returns a protocol whose first batch extends the task's. If it returns null there is none, but for the postponed.
  ProtocolPtr run(const Task& task);

 private:
  // The node whose batch is the first so many queries of `batch`.
  struct Level {
    Words allowed;
    Words unpaid;
    Cost spent = 0;
    QueryGroup::Ptr group;
    ProofNode* node = nullptr;
    // The two lists are not made where at most one more query fits. `listed_at` is the last level that has them.
    int listed_at = 0;
    std::vector<int> unsplit;  // the cores that the batch does not split
    Words large_cells;         // some of the batch's cells, one after the other
  };

  Shared& shared;
  Subproblem& here;
  const Table& table;
  Worker& worker;
  const Question question;
  const CostRange range;
  const bool last_round;  // whether no round can follow, as there is none left or the budget would not buy one
  MemoryReservation reservation;

  std::vector<int> batch;
  std::deque<Level> levels;
  ProtocolPtr found;

  // Scratch.
  std::vector<int> cited;     // for the packing bound: the cores that have been charged
  std::vector<Cost> charges;  // what each of those has been
  std::vector<Cost> unspent;  // by query: what is left of its cost
  Words saturated;            // the queries of which nothing is
  std::vector<int> sizes;     // by answer
  Words counted;              // for the counting bound: the concepts that need too many leaves
  Words spare;

  Level& level() { return levels[batch.size()]; }
  // What the batch may still spend on further queries.
  Cost room_of(const Level& at) const { return range.most - at.spent; }
  bool fits_at_most_one(Cost room) const { return room < 2 * table.costs[0]; }

  // What the batch leaves for the later rounds at the most, and what it leaves for them and its own further queries.
  Cost left_for_later(const Level& at) const {
    return question.budget - shared.round_cost - std::max(range.least, at.spent);
  }
  Cost left_in_all(const Level& at) const { return question.budget - shared.round_cost - at.spent; }

  // Whether the core is too hard for the later rounds, here and at every node below.
  bool applies(int core, const Level& at) const {
    return last_round || cores.is_too_hard(core, left_for_later(at), at.unpaid);
  }

  void push(int query);
  void make_lists();
  bool visit();
  bool try_child(int query, bool may_postpone);
  bool visit_with_room_for_one();
  bool branch_on(const Word* splitters);
  std::vector<int> in_order_of_promise(const Word* splitters);

  bool has_too_large_cell();
  bool has_hopeless_core(int core);
  int scarcest_core();
  bool packs_too_many_cores(int first);
  void close_by_cores(std::span<const int> used);

  bool add_cores();
  void add_disjoint_cores();
  bool add_hard_cell(std::span<const int> queries, int first_query, std::vector<Protocol::Outcome>& outcomes);
  void list_new_cores(int first_new);
};
}  // namespace gicsolve::rounds

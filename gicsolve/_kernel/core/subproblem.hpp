// The unit of work: a table, as one thread sees it. The whole problem is one, and so is each table that is compacted
// from another.
#pragma once
#include "run.hpp"
#include "scanner.hpp"
#include "states.hpp"

namespace gicsolve {
struct Subproblem {
  const Table& table;
  Worker& worker;
  const States states;
  Scanner scanner;

  Subproblem(const Table& table, Worker& worker)
      : table(table), worker(worker), states(table), scanner(table, worker) {}

  // Writes the moves, among the first `limit` queries, that may be asked in a state with `size` survivors.
  void list_moves(const Word* state, int size, int limit, std::vector<Move>& moves) {
    scanner.scan(state, size, limit, moves);
    if (table.prices.asks_once()) {
      std::erase_if(moves, [&](const Move& move) { return states.was_asked(state, table.queries[move.query].origin); });
    }
  }
};

// A state's survivors and moves, as a subproblem of their own. Every step below then takes time in proportion to that
// set, and not to the table that it came from. A query that does not split a set splits none of its subsets, so no
// move is lost.
class Compacted {
  const Table table;
  MemoryReservation reservation;

 public:
  Subproblem inner;
  const Words state;  // the one that it was made from, in the inner table's numbers

  Compacted(Subproblem& outer, const Word* from, const std::vector<Move>& moves)
      : table(outer.table, from, queries_of(moves)),
        reservation(outer.worker.run),
        inner(table, outer.worker),
        state(inner.states.everything(from + outer.states.history_at)) {
    reservation.grow_to(table.bytes());
    outer.worker.spend(Technique::compaction, work_for(outer.table, table.size, moves.size()));
    outer.worker.prune(Technique::compaction, outer.table.query_count - table.query_count);
  }

  // Whether a set has shrunk so far that compacting it saves more than it costs, if `expected` work lies below it.
  static bool is_worth(const Subproblem& outer, int size, std::size_t moves, Work expected) {
    const Table& table = outer.table;
    const Run& run = outer.worker.run;
    if (!run.use(Technique::compaction) || size == table.size) {
      return false;
    }
    if (!run.use(Technique::rationing)) {
      return 3 * size <= 2 * table.size;  // so early that small tests reach it
    }
    // What a step would take in the new table, against the old. The terms that are added stand for its fixed costs.
    const double share =
        double(words_for(size) + 2) / (table.words + 2) * double(moves + 16) / (table.query_count + 16);
    if (share >= tuning::MAX_COMPACTED_SHARE || expected <= tuning::COMPACTION_PAYOFF * work_for(table, size, moves)) {
      return false;
    }
    // The search can do without it, so it must leave as much memory again free.
    return 2 * share * double(table.bytes()) < double(run.free_scratch_bytes);
  }

 private:
  // The ticks that it takes to build the table.
  static Work work_for(const Table& outer, int size, std::size_t moves) {
    const Work for_masks = 5 * outer.words * std::min(outer.max_answers, Table::MOST_NARROW_ANSWERS) / 2;
    const Work for_codes = outer.wide_count > 0 ? 8 * size : size / 2;
    const Work per_move = 150 + for_masks + for_codes;
    return 5000 + 10 * size + outer.query_count + outer.goal.cells_for(size) / 16 + Work(moves) * per_move;
  }
};
}  // namespace gicsolve

// Small cores, each with the queries that do not split it. Where the queries are thousands, those take far longer to
// work out than to keep, and the states that are two queries from the end share most of their cores.
#pragma once
#include "decision.hpp"

namespace gicsolve {
class CoreIndex {
 public:
  explicit CoreIndex(Subproblem& here) : table(here.table), worker(here.worker), reservation(worker.run) {}

  // Whether a core is worth keeping, and there is memory to spare for it.
  bool wants(const Word* core) const {
    return applies && size_of(core, table.words) <= tuning::MAX_INDEXED_CORE &&
           std::int64_t(tuning::FREE_BYTES_PER_INDEXED * bytes) < worker.run.free_scratch_bytes;
  }

  void insert(const Word* core, const Decision& decision, const Word* not_splitting) {
    const std::vector<int> members = members_of(core, table.words);
    assert(!decision.solved && !members.empty() && members.size() <= tuning::MAX_INDEXED_CORE);
    Core entry{{}, int(details.size())};
    entry.members.fill(members.back());
    std::copy(members.begin(), members.end(), entry.members.begin());
    by_first_member.resize(table.size);
    by_first_member[members.front()].push_back(entry);
    details.push_back({decision, Words(not_splitting, not_splitting + table.query_words)});
    bytes += OVERHEAD_BYTES + sizeof(Word) * table.query_words;
    reservation.grow_to(bytes);
  }

  // Calls `visit(members, decision, not_splitting)` on each core that lies in the set. A member may be repeated.
  void for_each_within(const Word* set, auto visit) {
    if (details.empty()) {
      return;
    }
    for_each_member(set, table.words, [&](int h) {
      for (const Core& core : by_first_member[h]) {
        if (has_later_members(set, core)) {
          const Details& found = details[core.details];
          visit(core.members, found.decision, found.not_splitting.data());
        }
      }
      worker.spend(Technique::core_index, 2 + 4 * Work(by_first_member[h].size()));
    });
  }

 private:
  static constexpr std::size_t OVERHEAD_BYTES = 200;  // of a core, besides its set of queries

  // What every look-up reads fills one cache line. The rest is kept apart.
  struct Core {
    std::array<int, tuning::MAX_INDEXED_CORE> members;  // rising, and padded with the last
    int details;
  };
  struct Details {
    Decision decision;
    Words not_splitting;
  };
  const Table& table;
  Worker& worker;
  const Techniques use = worker.run.use;
  const bool applies = use(Technique::core_index) && use(Technique::siblings) &&
                       (table.separation_work() >= tuning::MIN_PAIR_WORK_TO_INDEX || !use(Technique::rationing));
  MemoryReservation reservation;
  std::size_t bytes = 0;
  std::vector<std::vector<Core>> by_first_member;
  std::vector<Details> details;

  // Three members are tested without a branch. Nearly every core fails that, so the one branch is well predicted.
  static bool has_later_members(const Word* set, const Core& core) {
    const int found = int(has(set, core.members[1])) + int(has(set, core.members[2])) + int(has(set, core.members[3]));
    return found == 3 && std::all_of(core.members.begin() + 4, core.members.end(), [&](int h) { return has(set, h); });
  }
};
}  // namespace gicsolve

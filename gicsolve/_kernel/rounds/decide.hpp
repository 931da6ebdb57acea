// Whether a set can be finished within a budget and a number of rounds, and the memo of what is known of that.
#pragma once
#include <optional>
#include <unordered_map>

#include "cores.hpp"

namespace gicsolve::rounds {
// What is asked about a set.
struct Question {
  Words unpaid;  // the set-ups; no words if the problem has none
  int rounds;
  Cost budget;
};

// The answer is yes if there is a protocol. If it is no, a step says why, or else counting does.
struct Answer {
  ProtocolPtr protocol;
  RefutationPtr step;
  Words counted;  // where counting says no: the subset that it counts
};

// What all the threads know about the sets that they have met, under the caller's numbers. When it has outgrown its
// memory, it starts afresh.
class RoundsMemo {
 public:
  explicit RoundsMemo(const Run& run)
      : most_bytes(run.use(Technique::memo) ? run.memory_bytes / 8 * tuning::ROUNDS_MEMO_EIGHTHS : 0) {}

  static Words key_of(const Table& table, const Words& set, const Words& unpaid);

  // More rounds never cost more. So a protocol serves for more rounds than it takes, and a bound holds for fewer.
  std::optional<Answer> recall(const Words& key, int rounds, Cost budget);
  void store(const Words& key, const Answer& answer);

 private:
  struct Entry {
    std::vector<ProtocolPtr> protocols;
    std::vector<RefutationPtr> steps;
  };
  const std::int64_t most_bytes;
  std::int64_t bytes = 0;
  std::mutex mutex;
  std::unordered_map<Words, Entry, WordsHash> entries;
};

// What all the searches of one problem share.
struct Shared {
  const Cost round_cost;
  const bool recording;
  RoundsMemo memo;
  std::atomic<std::int64_t> last_step{0};  // the number that was given to a refutation last
  const ProtocolPtr nothing_to_ask = std::make_shared<const Protocol>();
};

// A set as a problem of its own, with one query for each way to split it.
class SetTable {
 public:
  const Table table;

  SetTable(Subproblem& outer, const Words& set);

 private:
  MemoryReservation reservation;
};

// The question's rounds; or ANY_NUMBER, if no strategy within its budget could use more.
int binding_rounds(const Shared& shared, const Table& table, const Question& question);

// A refutation whose ranges are still to be searched.
struct OpenRefutation {
  struct Range {
    CostRange costs;
    ProofNode* node;  // the root of its tree; null without a proof
  };
  RefutationPtr step;
  std::vector<Range> ranges;  // the most promising first
};

// The question is about all the table's concepts.
OpenRefutation start_refutation(Shared& shared, Run& run, const Table& table, const Question& question);

// Searches on one thread, and stores the answer in the memo.
Answer decide(Shared& shared, Subproblem& outer, const Words& set, Question question);
}  // namespace gicsolve::rounds

// Threads and limits: what the threads of one search share, what each keeps for itself, and how they divide the work.
//
// No thread hands out tasks. All of them search the same question and share the memo. Each marks the subtrees that it
// is in, and puts off those that another has marked; when it comes back to one, the memo usually has the result
// (Weill's ABDADA). The marks only order the work, so one that is lost or stale does no harm.
#pragma once
#include <chrono>
#include <memory>

#include "loops.hpp"
#include "proof.hpp"
#include "stats.hpp"

namespace gicsolve {
// Thrown to unwind a search at a limit. Nothing unproved is stored on the way out.
struct Stopped {};

struct Settings {
  Techniques use;
  std::size_t memory_bytes = 0;
  int threads = 1;
  bool recording = false;  // whether a proof will be wanted
};

// What all the threads of a search share.
struct Run {
  using Clock = std::chrono::steady_clock;
  const Techniques use;
  const Loops loops;
  const std::unique_ptr<Proof> proof;  // null unless recording
  Memo memo;
  std::array<std::atomic<Word>, tuning::BUSY_MARK_SLOTS> busy_marks{};  // hashes of the subtrees being searched

  std::atomic<bool> cancelled{false};      // by the caller
  std::atomic<bool> stop{false};           // a limit was met
  std::atomic<bool> out_of_memory{false};  // that limit was the one on memory
  std::atomic<bool> round_over{false};     // some thread has answered the current question
  std::atomic<std::int64_t> nodes{0};      // as far as the threads have reported them
  std::int64_t node_limit = UNLIMITED;
  Clock::time_point deadline = Clock::time_point::max();
  const std::int64_t memory_bytes;
  std::atomic<std::int64_t> free_scratch_bytes;  // what no `MemoryReservation` holds; below 0, the search stops

  // On a cluster: the number of this machine, and how many there are.
  Word machine = 0;
  Word machine_count = 1;

  explicit Run(const Settings& settings);

  void set_time_limit(double seconds);

  // Has every thread stop at its next poll, because of the limit on memory.
  void stop_for_memory() {
    out_of_memory = true;
    stop = true;
  }

  bool out_of_time() const { return cancelled || Clock::now() >= deadline; }
  std::atomic<Word>& busy_mark_of(Word task) { return busy_marks[task % busy_marks.size()]; }
};

// Scratch memory, counted against the limit for as long as this lives. It allocates nothing itself.
class MemoryReservation {
 public:
  explicit MemoryReservation(Run& run) : run(run) {}
  MemoryReservation(const MemoryReservation&) = delete;
  ~MemoryReservation() { release(); }

  void release() {
    run.free_scratch_bytes += bytes;
    bytes = 0;
  }

  // For what the search cannot do without. If it does not fit, the next poll stops the search.
  void grow_to(std::size_t total) {
    if (std::int64_t(total) > bytes) {
      run.free_scratch_bytes -= std::int64_t(total) - bytes;
      bytes = std::int64_t(total);
    }
  }

  // For what it can do without. Returns false, and does not grow, unless that would leave as much again free.
  bool try_grow_to(std::int64_t total) {
    if (total > bytes && 2 * (total - bytes) > run.free_scratch_bytes) {
      return false;
    }
    grow_to(total);
    return true;
  }

 private:
  Run& run;
  std::int64_t bytes = 0;
};

// Tells the other threads that this one is in a subtree, until it is released. `Worker::mark_busy` sets it.
class BusyMark {
 public:
  BusyMark() = default;
  BusyMark(const BusyMark&) = delete;
  ~BusyMark() { release(); }

  void hold(std::atomic<Word>& given, Word task) {
    assert(!slot);
    slot = &given;
    slot->store(task, std::memory_order_relaxed);
  }

  void release() {
    if (slot) {
      slot->store(0, std::memory_order_relaxed);
      slot = nullptr;
    }
  }

 private:
  std::atomic<Word>* slot = nullptr;
};

// One thread. It has cache lines of its own, as its counters change all the time.
class alignas(64) Worker : public Stats {
 public:
  Run& run;
  Work work_limit = UNLIMITED;    // Stopped is thrown once `work` passes it
  bool in_team = false;           // whether other threads are searching the same question
  std::function<void()> on_poll;  // if set, it is called about once a millisecond, and may throw

  explicit Worker(Run& run) : run(run) {}

  // Throws Stopped at a limit. It is cheap enough to call at every move.
  void poll() {
    if (work >= next_poll || work > work_limit) {
      check_limits();
    }
  }

  // Counts a node, and polls. The node limit is exact, so that tests can stop a search at every possible point.
  void count_node() {
    if (run.node_limit < UNLIMITED && run.nodes + unreported_nodes >= run.node_limit) {
      run.stop = true;
      next_poll = 0;
    }
    poll();
    unreported_nodes++;
  }

  // Nodes are reported in batches, as the shared counter is slow.
  void report_nodes() {
    run.nodes += unreported_nodes;
    unreported_nodes = 0;
  }

  // Runs a task, but gives it up once `work` passes the limit. Returns whether the task has ended. Any other limit,
  // such as that of an outer call, still throws.
  bool run_until(Work limit, auto task) { return catch_limit(limit, std::ref(task)); }

  // Whether to put off a subtree, because another thread is in it or because it falls to another machine. `task` is a
  // hash of the subtree, and `expected` the work that such a one takes, or 0 if that is not known.
  bool should_defer(Word task, Work expected) const {
    if (is_worth_marking(expected) && run.busy_mark_of(task).load(std::memory_order_relaxed) == task) {
      return true;
    }
    const bool is_large = expected == 0 || expected > tuning::MIN_CLUSTER_TASK;
    return run.machine_count > 1 && is_large && mix(task) % run.machine_count != run.machine;
  }

  void mark_busy(BusyMark& busy, Word task, Work expected) const {
    if (is_worth_marking(expected)) {
      busy.hold(run.busy_mark_of(task), task);
    }
  }

 private:
  Work next_poll = 0;
  std::int64_t unreported_nodes = 0;
  std::int64_t polls = 0;

  bool is_worth_marking(Work expected) const {
    return in_team && (expected == 0 || expected > tuning::MIN_THREAD_TASK);
  }
  void check_limits();
  bool catch_limit(Work limit, const std::function<void()>& task);
};

// The threads of a run. The caller's own is thread 0.
class Team {
 public:
  Run run;
  std::deque<Worker> workers;

  explicit Team(const Settings& settings);

  // Runs `task(i)` on each thread i, until one of them ends or has spent the effort. Returns the number of a thread
  // that has ended, or -1.
  int race(Work effort, const std::function<void(int)>& task);

  // Runs the task on thread 0. Returns whether it has ended within the effort.
  bool alone(Work effort, const std::function<void()>& task);
};
}  // namespace gicsolve

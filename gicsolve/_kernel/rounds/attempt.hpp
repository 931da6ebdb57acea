// One question about the whole problem, as lists of the nodes that are still to be searched, one list for each range of
// costs. A thread takes a node and searches it. When its turn is over, or another thread is idle, it hands back the
// children that it has not yet tried. So no work is lost, and the threads share it evenly.
#pragma once
#include <thread>

#include "batch_search.hpp"

namespace gicsolve::rounds {
class Attempt {
 public:
  const Cost budget;
  RefutationPtr refutation;  // complete once no task is left
  ProtocolPtr protocol;      // if one has been found

  // `pairs` gives the cores with which a last round starts.
  Attempt(Shared& shared, std::deque<Subproblem>& views, const Question& question, const QueryGroup::Ptr& group,
          const std::function<const Cores&()>& pairs)
      : budget(question.budget) {
    const Table& table = views[0].table;
    const OpenRefutation started = start_refutation(shared, views[0].worker.run, table, question);
    refutation = started.step;
    for (const auto& [range, node] : started.ranges) {
      Part& part = parts.emplace_back();
      part.tasks.push_back({{}, set_below(table.query_count), group, node});
      for (Subproblem& view : views) {
        BatchSearch& search = part.searches.emplace_back(shared, view, question, range);
        if (search.is_last_round()) {
          search.cores = pairs();
        }
      }
    }
  }

  // These two are for when no thread is at work.
  bool is_refuted() const {
    return !protocol && std::all_of(parts.begin(), parts.end(), [](const Part& part) { return part.tasks.empty(); });
  }
  void end_turn() { first_part++; }

  // One thread's turn.
  void work(int thread, Worker& worker, Work effort) {
    const Work end = worker.work + effort;
    while (worker.work < end) {
      std::unique_lock lock(mutex);
      Part* const part = next_part();
      if (protocol || (!part && busy_threads == 0)) {
        return;
      }
      if (!part) {
        lock.unlock();
        wait_for_tasks(worker);
        continue;
      }
      const BatchSearch::Task task = std::move(part->tasks.back());
      part->tasks.pop_back();
      busy_threads++;
      const Work patience = std::max(part->patience, tuning::ROUNDS_PATIENCE * effort);
      lock.unlock();
      run_task(*part, task, part->searches[thread], worker, end, patience);
    }
  }

 private:
  struct Part {
    std::deque<BatchSearch> searches;      // one for each thread
    std::vector<BatchSearch::Task> tasks;  // the next one is last
    Work patience = 0;                     // the ticks after which a task is given up for now
  };
  std::deque<Part> parts;
  std::size_t first_part = 0;  // each turn starts with another, as any of them may hold the protocol
  std::mutex mutex;
  int busy_threads = 0;
  std::atomic<bool> is_a_thread_idle{false};

  Part* next_part() {
    for (std::size_t i = 0; i < parts.size(); i++) {
      Part& part = parts[(first_part + i) % parts.size()];
      if (!part.tasks.empty()) {
        return &part;
      }
    }
    return nullptr;
  }

  void wait_for_tasks(Worker& worker) {
    constexpr Work PAUSE = 100'000;  // in nanoseconds, and so in ticks
    is_a_thread_idle = true;
    std::this_thread::sleep_for(std::chrono::nanoseconds(PAUSE));
    worker.spend(Technique::moves, PAUSE);
    worker.poll();
  }

  // The search of a cell cannot be handed back in pieces. A task that is held up by one is started again later, with
  // more patience, and then finds in the memo the cells that it had settled.
  void run_task(Part& part, const BatchSearch::Task& task, BatchSearch& search, Worker& worker, Work end,
                Work patience) {
    const Work start = worker.work;
    search.postponed.clear();
    search.should_postpone = [&] {
      const bool is_worth_sharing = worker.work > start + tuning::MIN_THREAD_TASK;
      return !search.postponed.empty() || worker.work > end || (is_worth_sharing && is_a_thread_idle);
    };
    ProtocolPtr found;
    bool has_ended = false;
    const AtExit hand_back([&] {
      const std::lock_guard lock(mutex);
      busy_threads--;
      is_a_thread_idle = false;
      if (found) {
        protocol = found;
        worker.run.round_over = true;
      } else if (has_ended) {
        std::move(search.postponed.rbegin(), search.postponed.rend(), std::back_inserter(part.tasks));
      } else {
        if (task.node) {
          task.node->reset();
        }
        part.tasks.push_back(task);
        part.patience = 2 * patience;
      }
    });
    has_ended = worker.run_until(start + patience, [&] { found = search.run(task); });
  }
};
}  // namespace gicsolve::rounds

#include "run.hpp"

namespace gicsolve {
namespace {
VectorLevel vector_level(Techniques use) {
  if (!use(Technique::vectors)) {
    return VectorLevel::none;
  }
  return use(Technique::avx512) ? VectorLevel::avx512 : VectorLevel::avx2;
}

std::size_t memo_bytes(const Settings& settings) {
  if (!settings.use(Technique::memo)) {
    return 0;
  }
  return settings.memory_bytes / 8 * (settings.recording ? tuning::MEMO_EIGHTHS_WITH_PROOF : tuning::MEMO_EIGHTHS);
}

// Runs a task on one thread. Returns whether it has ended within the effort.
bool attempt(Worker& worker, Work effort, bool in_team, const std::function<void()>& task) {
  worker.work_limit = worker.work + effort;
  worker.in_team = in_team;
  const AtExit leave([&] {
    worker.report_nodes();
    worker.work_limit = UNLIMITED;
    worker.in_team = false;
    worker.run.round_over = in_team;  // the first to leave, for any reason, stops the others
  });
  try {
    task();
    return true;
  } catch (Stopped) {
    return false;
  }
}
}  // namespace

Run::Run(const Settings& settings)
    : use(settings.use),
      loops(Loops::up_to(vector_level(use))),
      proof(settings.recording ? std::make_unique<Proof>(settings.memory_bytes / 8 * tuning::PROOF_EIGHTHS) : nullptr),
      memo(memo_bytes(settings)),
      memory_bytes(std::int64_t(settings.memory_bytes)),
      free_scratch_bytes(memory_bytes / 8 * tuning::SCRATCH_EIGHTHS) {}

void Run::set_time_limit(double seconds) {
  constexpr double FOR_EVER = 1e8;  // seconds; infinity would overflow the clock
  const std::chrono::duration<double> span(std::min(seconds, FOR_EVER));
  deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

void Worker::check_limits() {
  report_nodes();
  if ((run.proof && !run.proof->has_room()) || run.free_scratch_bytes < 0) {
    run.stop_for_memory();
  }
  if (run.out_of_time()) {
    run.stop = true;
  }
  if (run.stop || run.round_over || work > work_limit) {
    throw Stopped{};
  }
  if (on_poll) {
    polls++;
    if (polls % tuning::POLLS_PER_CALLBACK == 0) {
      on_poll();
    }
  }
  next_poll = work + tuning::POLL_INTERVAL;
}

// This must not be inlined with its task. In `T x; try { x = f(); } catch (...) {}` GCC 12 drops the first value of x,
// so that a search which was given up would seem to have left a result.
[[gnu::noinline]] bool Worker::catch_limit(Work limit, const std::function<void()>& task) {
  const Work outer_limit = work_limit;
  const AtExit restore([&] { work_limit = outer_limit; });
  work_limit = std::min(limit, outer_limit);
  try {
    task();
    return true;
  } catch (Stopped) {
    if (work <= limit || limit >= outer_limit) {
      throw;
    }
    return false;
  }
}

Team::Team(const Settings& settings) : run(settings) {
  assert(settings.threads >= 1);
  for (int i = 0; i < settings.threads; i++) {
    workers.emplace_back(run);
  }
}

int Team::race(Work effort, const std::function<void(int)>& task) {
  std::atomic<int> winner{-1};
  const auto take_part = [&](int i, Work allowed, bool in_team) {
    if (attempt(workers[i], allowed, in_team, [&] { task(i); })) {
      winner = i;
    }
  };
  if (workers.size() == 1) {
    take_part(0, effort, /*in_team=*/false);
    return winner;
  }

  // Most tasks end sooner than threads would start.
  if (run.use(Technique::rationing)) {
    take_part(0, tuning::SOLO_EFFORT, /*in_team=*/false);
  }
  if (winner >= 0 || run.stop) {
    return winner;
  }

  // These three go out of scope from the last to the first. So after an exception too, such as when a thread cannot be
  // started, the others are stopped and waited for, and the next race can begin.
  const AtExit allow_next_round([&] { run.round_over = false; });
  std::deque<DeepThread> others;
  const AtExit stop_others([&] { run.round_over = true; });
  for (int i = 1; i < int(workers.size()); i++) {
    others.emplace_back([&, i] { take_part(i, effort, /*in_team=*/true); });
  }
  take_part(0, effort, /*in_team=*/true);
  for (DeepThread& thread : others) {
    thread.join();
  }
  return winner;
}

bool Team::alone(Work effort, const std::function<void()>& task) {
  return attempt(workers[0], effort, /*in_team=*/false, task);
}
}  // namespace gicsolve

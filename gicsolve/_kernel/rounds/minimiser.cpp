#include "minimiser.hpp"

namespace gicsolve::rounds {
RoundsMinimiser::RoundsMinimiser(Team& team, const Table& whole, Cost round_cost, bool recording)
    : team(team), whole(whole), shared{round_cost, recording, RoundsMemo(team.run)} {
  assert(!whole.prices.by_answer() && !whole.prices.by_target() && whole.prices.errors == 0);
  unpaid = set_below(int(whole.prices.setup_costs.size()));
  // The run's own memo stays empty. What this one does not take of its memory serves for cores and for the proof.
  team.run.free_scratch_bytes += team.run.memory_bytes / 8 * (tuning::MEMO_EIGHTHS - tuning::ROUNDS_MEMO_EIGHTHS);
}

void RoundsMinimiser::minimise(int rounds, Cost least, Cost most) {
  assert(!best || best->rounds <= rounds);
  if (refutation && (refutation->rounds < rounds || refutation->bound <= least)) {
    refutation = nullptr;
  }
  lower_bound = refutation ? refutation->bound : least;
  upper_bound = std::min(most, best ? best->cost : UNLIMITED);
  team.alone(FULL_EFFORT, [&] {
    if (are_apart() && prepare()) {
      start_greedily(rounds);
      take_turns(rounds);
    }
  });
}

void RoundsMinimiser::offer(const ProtocolPtr& protocol) {
  if (!best || protocol->cost < best->cost) {
    best = protocol;
    upper_bound = std::min(upper_bound.load(), best->cost);
  }
}

// Returns false if there is nothing to search for, as the concepts are finished or no query splits them.
bool RoundsMinimiser::prepare() {
  const Words all = set_below(whole.size);
  if (whole.goal.finished(all.data())) {
    offer(shared.nothing_to_ask);
    return false;
  }
  if (!root) {
    Subproblem outer(whole, team.workers[0]);
    root.emplace(outer, all);
    for (Worker& worker : team.workers) {
      views.emplace_back(root->table, worker);
    }
  }
  if (root->table.query_count == 0) {
    unsplittable = numbers_below(whole.size);
  }
  return unsplittable.empty();
}

void RoundsMinimiser::start_greedily(int rounds) {
  const Table& table = root->table;
  Worker& worker = team.workers[0];
  const Words all = set_below(table.size);
  GreedyRounds greedy(shared, views[0]);
  const std::vector<int> queries = greedy.queries_for(all, unpaid);
  if (queries.empty()) {
    unsplittable = table.origins_of(greedy.unsplittable.data());
    return;
  }
  if (!worker.run.use(Technique::greedy_cover)) {  // the exact search must then find every protocol itself
    offer(make_protocol(table, numbers_below(table.query_count), unpaid, shared.round_cost, {}));
    return;
  }
  offer(make_protocol(table, queries, unpaid, shared.round_cost, {}));

  const int most_rounds = std::min(rounds, int(queries.size()));
  worker.run_until(worker.work + tuning::GREEDY_ROUNDS_EFFORT, [&] {
    // Rounds that have a price may be best left unused.
    for (int count = most_rounds; count > 1 && are_apart(); count = int(count * tuning::GREEDY_ROUNDS_DECAY)) {
      offer(greedy.in_rounds(all, unpaid, count));
    }
    offer(greedy.in_one_round(all, unpaid, queries));
    const int good_rounds = std::max(best->rounds, 2);
    for (std::size_t size = 1; most_rounds > 1 && size < queries.size() && are_apart(); size++) {
      offer(greedy.starting_with(std::span(queries.data(), size), all, unpaid, good_rounds));
    }
  });
}

void RoundsMinimiser::take_turns(int rounds) {
  const Table& table = root->table;
  // The lower bound climbs in strides, which grow while that is easy. At very uneven prices, a stride of the cheapest
  // would be too short.
  const Cost least_stride = std::max<Cost>({1, table.costs[0], table.costs[table.query_count / 2] / 2});
  Cost stride = least_stride;
  std::unique_ptr<Attempt> low;   // at a stride above the lower bound
  std::unique_ptr<Attempt> high;  // just below the upper bound
  Work effort = tuning::ROUNDS_FIRST_TURN;
  while (unsplittable.empty() && are_apart()) {
    assert(upper_bound > shared.round_cost);  // so that a budget below it still buys a round
    if (high && high->budget != upper_bound - 1) {
      high.reset();
    }
    const bool is_fresh = !low || low->budget < lower_bound || low->budget >= upper_bound;
    if (is_fresh) {
      const Cost budget = std::max(shared.round_cost, std::min(lower_bound + stride, upper_bound.load()) - 1);
      low = high && high->budget == budget ? std::move(high) : start_attempt(rounds, budget);
    }
    if (advance(*low, effort)) {
      const Cost half_gap = (upper_bound - lower_bound) / 2;
      stride = is_fresh ? std::max(least_stride, std::min(2 * stride, half_gap)) : least_stride;
      continue;
    }
    if (stride > least_stride) {  // that budget was too hard for one turn
      stride = std::max(least_stride, stride / tuning::ROUNDS_STRIDE_CUT);
      low.reset();
      continue;
    }

    if (rounds == 1 && team.run.use(Technique::greedy_cover)) {
      swap_queries(effort / tuning::SWAP_SHARE);
    }
    if (!high && low->budget < upper_bound - 1) {
      high = start_attempt(rounds, upper_bound - 1);
    }
    if (high && high->budget == upper_bound - 1 && advance(*high, effort)) {
      continue;
    }
    effort = std::min(2 * effort, tuning::ROUNDS_LONGEST_TURN);
  }
}

const Cores& RoundsMinimiser::pairs() {
  if (!close_pairs) {
    Cores found(root->table);
    found.add_close_pairs(views[0], tuning::ROOT_PAIRS_EFFORT);
    close_pairs = std::move(found);
  }
  return *close_pairs;
}

std::unique_ptr<Attempt> RoundsMinimiser::start_attempt(int rounds, Cost budget) {
  if (!group) {
    group = QueryGroup::of_table(views[0], tuning::BATCH_GROUP_EFFORT);
  }
  Question question = {unpaid, rounds, budget};
  question.rounds = binding_rounds(shared, root->table, question);
  return std::make_unique<Attempt>(shared, views, question, *group, [&]() -> const Cores& { return pairs(); });
}

// Gives the attempt a turn, and returns whether it has ended. One of the bounds has then moved past its budget.
bool RoundsMinimiser::advance(Attempt& attempt, Work effort) {
  const AtExit keep_result([&] {  // also at a limit
    if (attempt.protocol) {
      offer(attempt.protocol);
    } else if (attempt.is_refuted()) {
      refutation = attempt.refutation;
      lower_bound = refutation->bound;
    }
  });
  on_all_threads(effort, [&](int thread) { attempt.work(thread, team.workers[thread], effort); });
  attempt.end_turn();
  return attempt.protocol || attempt.is_refuted();
}

void RoundsMinimiser::swap_queries(Work effort) {
  while (swaps.size() < views.size()) {
    swaps.emplace_back(views[swaps.size()], pairs(), unpaid, swaps.size());
  }
  std::mutex mutex;
  on_all_threads(effort, [&](int thread) {
    // Another thread may lower the bound at any time, so it is read once for each try.
    for (Cost to_beat = upper_bound; lower_bound < to_beat; to_beat = upper_bound) {
      const std::vector<int> batch = swaps[thread].run(to_beat - 1 - shared.round_cost, effort);
      if (batch.empty()) {
        return;
      }
      const std::lock_guard lock(mutex);
      offer(make_protocol(root->table, batch, unpaid, shared.round_cost, {}));
    }
  });
}

// A task may set `round_over` to stop the others. A short turn is over before threads would start, and so uses one.
void RoundsMinimiser::on_all_threads(Work effort, const std::function<void(int)>& task) {
  Run& run = team.run;
  const auto take_part = [&](int thread) {
    const AtExit report([&] { team.workers[thread].report_nodes(); });
    try {
      task(thread);
    } catch (Stopped) {  // `run.stop` tells whether a limit was the cause
    }
  };
  // As in `Team::race`: after an exception too, the others are stopped and waited for, and the next turn can begin.
  const AtExit allow_next_round([&] { run.round_over = false; });
  std::deque<DeepThread> others;
  const AtExit stop_others([&] { run.round_over = true; });
  if (effort >= tuning::SOLO_EFFORT || !run.use(Technique::rationing)) {
    for (int thread = 1; thread < int(team.workers.size()); thread++) {
      others.emplace_back([&, thread] { take_part(thread); });
    }
  }
  take_part(0);
  for (DeepThread& thread : others) {
    thread.join();
  }
  if (run.stop) {
    throw Stopped{};
  }
}
}  // namespace gicsolve::rounds

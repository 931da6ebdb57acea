#include "decide.hpp"

#include "batch_search.hpp"

namespace gicsolve::rounds {
namespace {
std::vector<int> moves_of(Subproblem& here, const Words& set) {
  std::vector<Move> moves;
  here.scanner.scan(set.data(), size_of(set.data(), here.table.words), here.table.query_count, moves);
  return queries_of(moves);
}

// Cuts the costs that a batch may have into ranges. The narrower a range, the better it is known from the start how
// little the later rounds will have, and the smaller are the cores. At one price for all, each range has one cost.
std::vector<CostRange> cost_ranges(const Shared& shared, const Table& table, const Question& question) {
  const Cost available = question.budget - shared.round_cost;
  const Cost cheapest = table.costs[0];
  // With set-ups, what a cell costs later depends on the rest of the batch. And if rounds are free and unlimited, a
  // batch of one query is as good as any.
  const bool rounds_are_free = question.rounds == ANY_NUMBER && shared.round_cost == 0;
  if (question.rounds == 1 || table.prices.has_setups() || rounds_are_free) {
    return {{0, available}};
  }
  const bool has_one_price = cheapest > 0 && cheapest == table.costs.back();
  const Cost width = has_one_price ? cheapest : std::max(cheapest, available / tuning::MAX_BATCH_RANGES + 1);
  std::vector<CostRange> ranges;
  for (CostRange range = {0, width}; range.least <= available; range = {range.most + 1, range.most + width}) {
    const bool leaves_no_round = available - range.least < shared.round_cost + cheapest;
    range.most = leaves_no_round ? available : std::min(range.most, available);
    ranges.push_back(range);
  }
  return ranges;
}

std::string step_fields(const Table& table, const Refutation& step) {
  const std::string digits = hex_set(table.origins_of(set_below(table.size).data()));
  std::string fields = "\"step\":" + std::to_string(step.number) + ",\"rule\":\"batch\",\"set\":\"" + digits + "\"";
  if (table.prices.has_setups()) {
    fields += ",\"unpaid\":" + json_list(members_of(step.unpaid.data(), int(step.unpaid.size())));
  }
  if (step.rounds != ANY_NUMBER) {
    fields += ",\"rounds\":" + std::to_string(step.rounds);
  }
  return fields + ",\"bound\":" + std::to_string(step.bound);
}

Answer search_ranges(Shared& shared, Subproblem& here, const Question& question, const QueryGroup::Ptr& group) {
  const OpenRefutation refutation = start_refutation(shared, here.worker.run, here.table, question);
  for (const auto& [range, node] : refutation.ranges) {
    BatchSearch search(shared, here, question, range);
    if (search.is_last_round()) {
      search.cores.add_close_pairs(here, tuning::CELL_PAIRS_EFFORT);
    }
    if (ProtocolPtr protocol = search.run({{}, set_below(here.table.query_count), group, node})) {
      return {.protocol = std::move(protocol)};
    }
  }
  return {.step = refutation.step};
}

// Most cells are settled before looking for their symmetries could pay, so each is first tried without.
Answer search_cell(Shared& shared, Subproblem& here, const Question& question) {
  const Table& table = here.table;
  Worker& worker = here.worker;
  const Work work_to_find_group = 100'000 + 2000 * table.size + Work(table.query_count) * (200 + 4 * table.size);
  const Work effort = tuning::BATCH_GROUP_PAYOFF * work_to_find_group;
  const Work effort_without_group = worker.run.use(Technique::rationing) ? effort : 0;
  Answer answer;
  if (worker.run_until(worker.work + effort_without_group,
                       [&] { answer = search_ranges(shared, here, question, nullptr); })) {
    return answer;
  }
  return search_ranges(shared, here, question, QueryGroup::of_table(here, effort));
}
}  // namespace

Words RoundsMemo::key_of(const Table& table, const Words& set, const Words& unpaid) {
  Key key;
  table.write_key(set.data(), key);
  key.words.insert(key.words.end(), unpaid.begin(), unpaid.end());
  return std::move(key.words);
}

std::optional<Answer> RoundsMemo::recall(const Words& key, int rounds, Cost budget) {
  const std::lock_guard lock(mutex);
  const auto found = entries.find(key);
  if (found == entries.end()) {
    return std::nullopt;
  }
  for (const ProtocolPtr& protocol : found->second.protocols) {
    if (protocol->rounds <= rounds && protocol->cost <= budget) {
      return Answer{.protocol = protocol};
    }
  }
  for (const RefutationPtr& step : found->second.steps) {
    if (step->rounds >= rounds && step->bound > budget) {
      return Answer{.step = step};
    }
  }
  return std::nullopt;
}

void RoundsMemo::store(const Words& key, const Answer& answer) {
  const std::lock_guard lock(mutex);
  Entry& entry = entries[key];
  bytes += 320 + sizeof(Word) * key.size();
  if (const ProtocolPtr& fresh = answer.protocol) {
    const auto is_no_better = [&](const ProtocolPtr& old) {
      return old->rounds >= fresh->rounds && old->cost >= fresh->cost;
    };
    std::erase_if(entry.protocols, is_no_better);
    entry.protocols.push_back(fresh);
    for (const Protocol::Outcome& outcome : fresh->outcomes) {
      bytes += 64 + sizeof(int) * outcome.cell.size();
    }
  } else {
    const auto is_no_stronger = [&](const RefutationPtr& old) {
      return old->rounds <= answer.step->rounds && old->bound <= answer.step->bound;
    };
    std::erase_if(entry.steps, is_no_stronger);
    entry.steps.push_back(answer.step);
  }
  if (bytes > most_bytes) {
    entries.clear();
    bytes = 0;
  }
}

SetTable::SetTable(Subproblem& outer, const Words& set)
    : table(outer.table, set.data(), moves_of(outer, set)), reservation(outer.worker.run) {
  reservation.grow_to(table.bytes());
  const Work per_query =
      150 + 3 * outer.table.words * std::min(table.max_answers, Table::MOST_NARROW_ANSWERS) + table.size;
  outer.worker.spend(Technique::compaction, 3000 + 20 * outer.table.query_count + table.query_count * per_query);
}

int binding_rounds(const Shared& shared, const Table& table, const Question& question) {
  // Each round that is of use asks a new query, and removes a concept.
  Cost most = std::min(table.query_count, table.size - 1);
  const Cost cheapest_round = shared.round_cost + table.costs[0];
  if (cheapest_round > 0) {
    most = std::min(most, question.budget / cheapest_round);
  }
  return question.rounds >= most && question.rounds > 1 ? ANY_NUMBER : question.rounds;
}

OpenRefutation start_refutation(Shared& shared, Run& run, const Table& table, const Question& question) {
  assert(question.budget >= shared.round_cost);
  auto step = std::make_shared<Refutation>(Refutation{question.rounds, question.budget + 1, question.unpaid});
  if (shared.recording) {
    step->number = ++shared.last_step;
    step->fields = step_fields(table, *step);
  }
  std::vector<OpenRefutation::Range> ranges;
  for (const CostRange& range : cost_ranges(shared, table, question)) {
    ProofNode* root = nullptr;
    if (shared.recording) {
      step->trees.emplace_back(std::piecewise_construct, std::tuple(range), std::forward_as_tuple(run, -1));
      root = &step->trees.back().second;
    }
    ranges.push_back({range, root});
  }
  // The rounds of a good strategy cost about the same.
  const Cost even_share = question.budget / question.rounds;
  std::stable_sort(ranges.begin(), ranges.end(), [&](const auto& a, const auto& b) {
    return std::abs(a.costs.most - even_share) < std::abs(b.costs.most - even_share);
  });
  return {step, ranges};
}

Answer decide(Shared& shared, Subproblem& outer, const Words& set, Question question) {
  const Table& table = outer.table;
  assert(question.rounds > 0 && question.budget >= 0);
  outer.worker.spend(Technique::moves, 200 + 4 * table.words);
  outer.worker.poll();
  const int size = size_of(set.data(), table.words);
  if (table.goal.finished(set.data(), size)) {
    return {.protocol = shared.nothing_to_ask};
  }

  // A strategy in rounds is a strategy, and pays for at least one round besides. Checker rule: count.
  Words counted(table.words);
  Words spare;
  const Cost available = question.budget - shared.round_cost;
  if (available < table.costs[0]) {
    table.goal.add_unfinished(set.data(), counted.data());
    return {.counted = counted};
  }
  if (table.goal.needs_more_leaves(set.data(), size, table.max_leaves(available), counted.data(), spare)) {
    outer.worker.prune(Technique::counting);
    return {.counted = counted};
  }

  const Words key = RoundsMemo::key_of(table, set, question.unpaid);
  if (std::optional<Answer> known = shared.memo.recall(key, question.rounds, question.budget)) {
    outer.worker.prune(Technique::memo);
    return *known;
  }
  const SetTable own(outer, set);
  Subproblem inner(own.table, outer.worker);
  question.rounds = binding_rounds(shared, own.table, question);
  const Answer answer = search_cell(shared, inner, question);
  shared.memo.store(key, answer);
  return answer;
}
}  // namespace gicsolve::rounds

#include "upper_bounds.hpp"

namespace gicsolve::rounds {
namespace {
// A query that is free counts as costing one unit.
double per_unit(double amount, Cost price) { return amount / double(std::max<Cost>(price, 1)); }
}  // namespace

// ---- The greedy protocols

// About the number of pairs that are still to be separated, so that a query gains most by halving the large cells.
double GreedyRounds::weight_of(const Words& set, int size) {
  if (table.goal.counts_concepts()) {
    return double(size) * std::max(size - table.goal.survivors, 0);
  }
  here.worker.spend(Technique::greedy_cover, 20 + table.goal.cells_for(size) / 32 + 2 * size);
  return double(table.goal.potential(set.data(), tally));
}

// Where answers overlap, the parts together can outweigh the cell. So only the heaviest counts there.
double GreedyRounds::gain_of(int query, const Words& cell, int size, double weight) {
  const int largest = count_parts(here, cell.data(), size, query, sizes);
  if (sizes[largest] == size) {
    return 0;
  }
  double left = 0;
  const bool needs_parts = !table.goal.counts_concepts();  // else their sizes give their weights
  Words part(needs_parts ? table.words : 0);
  for (int a = 0; a < int(sizes.size()); a++) {
    if (sizes[a] <= table.goal.survivors) {
      continue;
    }
    if (needs_parts) {
      table.restrict_to_answer(cell.data(), query, a, part.data());
    }
    const double of_part = weight_of(part, sizes[a]);
    left = table.queries[query].overlap ? std::max(left, of_part) : left + of_part;
  }
  constexpr double FOR_ANY_SPLIT = 0.5;  // under a goal that is not about pairs, a split may lower no weight
  return std::max(weight - left, FOR_ANY_SPLIT);
}

// Adds what each query gains on the cell, times `sign`. The gains are halves of whole numbers, so they cancel exactly.
void GreedyRounds::add_gains(const Words& cell, int sign, std::vector<double>& gains) {
  const std::vector<int> members = members_of(cell.data(), table.words);
  Words splitters(table.query_words);
  find_splitters(here, members, set_below(table.query_count).data(), splitters.data());
  if (is_empty(splitters.data(), table.query_words)) {
    unsplittable = cell;
  }
  const double weight = weight_of(cell, int(members.size()));
  for_each_member(splitters.data(), table.query_words, [&](int query) {
    gains[query] += sign * gain_of(query, cell, int(members.size()), weight);
    here.worker.poll();
  });
}

// The gains are summed over some of the cells. If a query splits few of those, only these few are looked at again.
std::vector<int> GreedyRounds::queries_for(const Words& set, Words unpaid) {
  std::vector<int> chosen;
  std::vector<Words> cells;
  std::vector<double> gains;
  const auto take_in = [&](const Words& cell, int) {
    cells.push_back(cell);
    add_gains(cell, 1, gains);
    return cells.size() < tuning::GREEDY_BATCH_CELLS;
  };
  while (true) {
    if (cells.empty()) {
      gains.assign(table.query_count, 0);
      for_each_unfinished(here, set, chosen, take_in);
    }
    if (!unsplittable.empty()) {
      return {};
    }
    if (cells.empty()) {
      return chosen;
    }
    const int query = best_for_its_price(gains, unpaid);
    chosen.push_back(query);
    pay_for(table, query, unpaid);

    const auto is_left_whole = [&](const Words& cell) {
      const int size = size_of(cell.data(), table.words);
      const int largest = count_parts(here, cell.data(), size, query, sizes);
      return sizes[largest] == size;
    };
    const auto first_split = std::stable_partition(cells.begin(), cells.end(), is_left_whole);
    const std::vector<Words> split(first_split, cells.end());
    cells.erase(first_split, cells.end());
    if (split.size() > cells.size() || table.has_overlap()) {
      cells.clear();
      continue;
    }
    for (const Words& cell : split) {
      add_gains(cell, -1, gains);
      CellWalk(here, take_in).run(cell, std::span(&query, 1));
    }
  }
}

int GreedyRounds::best_for_its_price(const std::vector<double>& gains, const Words& unpaid) {
  int best = 0;
  double best_ratio = 0;
  for (int query = 0; query < table.query_count; query++) {
    const double ratio = per_unit(gains[query], price_of(table, std::span(&query, 1), unpaid));
    if (ratio > best_ratio) {
      best = query;
      best_ratio = ratio;
    }
  }
  here.worker.spend(Technique::greedy_cover, 5 * Work(table.query_count));
  assert(best_ratio > 0);  // as some query splits each cell
  return best;
}

ProtocolPtr GreedyRounds::in_one_round(const Words& set, const Words& unpaid, std::vector<int> queries) {
  // The last query is always needed. The costliest of the others are dropped first.
  std::vector<int> doubtful(queries.begin(), queries.end() - 1);
  std::sort(doubtful.rbegin(), doubtful.rend());
  for (const int query : doubtful) {
    std::vector<int> others = queries;
    std::erase(others, query);
    if (for_each_unfinished(here, set, others, [](const Words&, int) { return false; })) {
      queries = std::move(others);
    }
  }
  return make_protocol(table, queries, unpaid, shared.round_cost, {});
}

ProtocolPtr GreedyRounds::in_rounds(const Words& set, const Words& unpaid, int rounds) {
  const std::vector<int> queries = queries_for(set, unpaid);
  const double size = size_of(set.data(), table.words);
  const double wanted_cell_size = size / std::pow(size / table.goal.survivors, 1.0 / rounds);
  const auto is_small_enough = [&](const Words&, int cell_size) { return cell_size <= std::ceil(wanted_cell_size); };
  for (std::size_t count = 1; rounds > 1 && count < queries.size(); count++) {
    const std::span batch(queries.data(), count);
    if (CellWalk(here, is_small_enough).run(set, batch)) {
      return starting_with(batch, set, unpaid, rounds);
    }
  }
  return in_one_round(set, unpaid, queries);
}

ProtocolPtr GreedyRounds::starting_with(std::span<const int> batch, const Words& set, const Words& unpaid, int rounds) {
  assert(rounds > 1);
  Words unpaid_later = unpaid;
  pay_for(table, batch, unpaid_later);
  std::vector<Protocol::Outcome> outcomes;
  const auto go_on = [&](const Words& cell, int) {
    outcomes.push_back({table.origins_of(cell.data()), in_rounds(cell, unpaid_later, rounds - 1)});
    return true;
  };
  CellWalk(here, go_on).run(set, batch);
  return make_protocol(table, batch, unpaid, shared.round_cost, std::move(outcomes));
}

// ---- The local search

SwapSearch::SwapSearch(Subproblem& here, Cores cores, Words unpaid, Word seed)
    : here(here),
      table(here.table),
      cores(std::move(cores)),
      unpaid(std::move(unpaid)),
      random(mix(seed + 1)),
      reservation(here.worker.run),
      split_by(table.query_count) {}

std::vector<int> SwapSearch::run(Cost limit, Work effort) {
  Worker& worker = here.worker;
  const Work end = worker.work + effort;
  take_in_new_cores();
  while (price_of(table, batch, unpaid) > limit) {
    remove_least_missed();
  }
  while (worker.work < end) {
    worker.count_node();
    const std::vector<int> unsplit = unsplit_cores();
    if (unsplit.empty()) {
      if (!cores.add_unfinished(here, batch, set_below(table.query_count).data())) {
        return batch;
      }
      take_in_new_cores();
      continue;
    }
    for (const int core : unsplit) {
      weights[core]++;
    }
    add_best_splitter(unsplit[next_random(unsplit.size())], limit);
  }
  return {};
}

Word SwapSearch::next_random(Word count) {
  random = mix(random + 1);
  return random % count;
}

void SwapSearch::take_in_new_cores() {
  for (Words& row : split_by) {
    row.resize(words_for(cores.count()));
  }
  for (int core = int(weights.size()); core < cores.count(); core++) {
    for_each_member(cores.splitters(core), table.query_words, [&](int query) { add(split_by[query].data(), core); });
    weights.push_back(1);
    here.worker.spend(Technique::greedy_cover, table.query_count);
  }
  reservation.grow_to(4 * cores.bytes());
}

// It also brings `split_once` and `split_twice` up to date.
std::vector<int> SwapSearch::unsplit_cores() {
  const int words = words_for(cores.count());
  split_once.assign(words, 0);
  split_twice.assign(words, 0);
  for (const int query : batch) {
    const Word* split = split_by[query].data();
    for (int w = 0; w < words; w++) {
      split_twice[w] |= split_once[w] & split[w];
      split_once[w] |= split[w];
    }
  }
  std::vector<int> unsplit;
  const auto is_unsplit = [&](int w) { return ~split_once[w] & low_bits(cores.count() - 64 * w); };
  for_each_bit(words, is_unsplit, [&](int core) { unsplit.push_back(core); });
  here.worker.spend(Technique::greedy_cover, 100 + Work(batch.size() + 2) * words + 4 * Work(unsplit.size()));
  return unsplit;
}

// Removes the query that alone splits the least weight for its price. The one that was added last stays, if it can.
void SwapSearch::remove_least_missed() {
  assert(!batch.empty());
  unsplit_cores();
  int chosen = batch[0];
  double least = HUGE_VAL;
  for (const int query : batch) {
    std::int64_t loss = 0;
    const auto split_alone = [&](int w) { return split_by[query][w] & ~split_twice[w]; };
    for_each_bit(int(split_twice.size()), split_alone, [&](int core) {
      loss += weights[core];
      here.worker.spend(Technique::greedy_cover, 3);
    });
    const double ratio = per_unit(double(loss), table.costs[query]);
    if (query != last_added && ratio < least) {
      chosen = query;
      least = ratio;
    }
  }
  here.worker.spend(Technique::greedy_cover, Work(batch.size() * split_twice.size()));
  std::erase(batch, chosen);
  last_removed = chosen;
}

// Makes room for a random splitter of the core, and then adds the splitter that fits and splits most for its price.
void SwapSearch::add_best_splitter(int core, Cost limit) {
  const auto price_with = [&](int query) {
    Words still_unpaid = unpaid;
    const Cost of_batch = pay_for(table, batch, still_unpaid);
    return of_batch + pay_for(table, query, still_unpaid);
  };
  std::vector<int> candidates = members_of(cores.splitters(core), table.query_words);
  const int example = candidates[next_random(candidates.size())];
  while (!batch.empty() && price_with(example) > limit) {
    remove_least_missed();
  }

  const std::vector<int> unsplit = unsplit_cores();
  Words still_unpaid = unpaid;
  const Cost room = limit - pay_for(table, batch, still_unpaid);
  std::vector<std::int64_t> missed(table.query_count);  // the weight that each candidate would leave unsplit
  std::int64_t total = 0;
  const Word* splitters = cores.splitters(core);
  for (const int other : unsplit) {
    const Word* of_other = cores.splitters(other);
    const auto does_not_split = [&](int w) { return splitters[w] & ~of_other[w]; };
    for_each_bit(table.query_words, does_not_split, [&](int query) { missed[query] += weights[other]; });
    total += weights[other];
  }
  here.worker.spend(Technique::greedy_cover,
                    Work(unsplit.size() + 20) * Work(2 * table.query_words + candidates.size()));

  int chosen = -1;
  double best = 0;
  const std::size_t start = next_random(candidates.size());  // so that ties fall at random
  std::rotate(candidates.begin(), candidates.begin() + start, candidates.end());
  for (const int query : candidates) {
    const Cost price = price_of(table, std::span(&query, 1), still_unpaid);
    const double ratio = per_unit(double(total - missed[query]), price);
    if (price <= room && query != last_removed && ratio > best) {
      chosen = query;
      best = ratio;
    }
  }
  if (chosen >= 0) {
    batch.push_back(chosen);
  }
  last_added = chosen;
  last_removed = -1;
}
}  // namespace gicsolve::rounds

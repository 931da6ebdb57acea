#include "batch_search.hpp"

namespace gicsolve::rounds {
BatchSearch::BatchSearch(Shared& shared, Subproblem& here, Question asked, CostRange range)
    : cores(here.table),
      shared(shared),
      here(here),
      table(here.table),
      worker(here.worker),
      question(std::move(asked)),
      range(range),
      last_round(question.rounds == 1 || question.budget - range.least < 2 * shared.round_cost + table.costs[0]),
      reservation(worker.run),
      levels(1),
      counted(table.words) {
  assert(range.least == 0 || !table.prices.has_setups());
  levels[0].unpaid = question.unpaid;
  levels[0].large_cells = set_below(table.size);
}

ProtocolPtr BatchSearch::run(const Task& task) {
  found = nullptr;
  batch.clear();
  levels[0].unsplit.resize(cores.count());
  std::iota(levels[0].unsplit.begin(), levels[0].unsplit.end(), 0);
  for (const int query : task.batch) {
    if (!batch.empty()) {
      make_lists();
    }
    push(query);
  }
  level().allowed = task.allowed;
  level().group = task.group;
  level().node = task.node;
  visit();
  return found;
}

// ---- Going down

void BatchSearch::push(int query) {
  if (levels.size() == batch.size() + 1) {
    levels.emplace_back();
  }
  const Level& parent = level();
  batch.push_back(query);
  Level& child = level();
  child.unpaid = parent.unpaid;
  child.spent = parent.spent + pay_for(table, query, child.unpaid);
  child.listed_at = parent.listed_at;
}

// Makes the node's two lists from its parent's.
void BatchSearch::make_lists() {
  Level& at = level();
  const Level& parent = levels[batch.size() - 1];
  assert(parent.listed_at == int(batch.size()) - 1);
  const int query = batch.back();
  at.listed_at = int(batch.size());

  at.unsplit.resize(parent.unsplit.size());
  std::size_t count = 0;
  for (const int core : parent.unsplit) {
    at.unsplit[count] = core;
    count += has(cores.splitters(core), query) ? 0 : 1;
  }
  at.unsplit.resize(count);
  worker.spend(Technique::moves, 20 + 2 * Work(parent.unsplit.size()));

  // Cells are counted only where two more queries fit, so one that two queries could finish is of no interest.
  const std::int64_t small = table.goal.survivors * table.max_leaves(2 * table.costs[0]);
  const std::size_t most_words = tuning::MAX_COUNTED_CELLS * table.words;
  at.large_cells.clear();
  for (std::size_t start = 0; start < parent.large_cells.size(); start += table.words) {
    const Word* cell = &parent.large_cells[start];
    count_parts(here, cell, table.size, query, sizes);
    for (int a = 0; a < int(sizes.size()) && at.large_cells.size() < most_words; a++) {
      if (sizes[a] > small) {
        at.large_cells.resize(at.large_cells.size() + table.words);
        table.restrict_to_answer(cell, query, a, &at.large_cells[at.large_cells.size() - table.words]);
      }
    }
  }
}

// Searches the node of `batch`, and returns whether it has found a protocol.
bool BatchSearch::visit() {
  worker.spend(Technique::moves, 40 + table.query_words);
  worker.count_node();
  Level& at = level();
  const Cost room = room_of(at);
  if (room < 0) {  // which only set-ups can bring about
    return false;
  }
  const int affordable = table.affordable(room);
  for (int w = affordable / 64; w < table.query_words; w++) {
    at.allowed[w] &= low_bits(affordable - 64 * w);
  }

  // A first batch that is empty would only waste a round. This also keeps the search from asking its own question
  // again.
  if (batch.empty() && range.least == 0 && !last_round) {
    return !has_too_large_cell() && branch_on(at.allowed.data());
  }
  if (fits_at_most_one(room)) {
    return visit_with_room_for_one();
  }
  if (!batch.empty()) {
    make_lists();
  }
  if (has_too_large_cell()) {
    return false;
  }
  if (batch.empty() && !last_round) {
    add_disjoint_cores();
  }
  int core = scarcest_core();
  if (core < 0) {
    if (!add_cores()) {
      return true;
    }
    core = scarcest_core();
  }
  if (has_hopeless_core(core) || packs_too_many_cores(core)) {
    return false;
  }
  if (branch_on(cores.splitters(core))) {
    return true;
  }
  close_by_cores(std::span(&core, 1));
  return false;
}

// The one query that may follow must split every core that is left, so a few cores usually rule out all.
bool BatchSearch::visit_with_room_for_one() {
  Level& at = level();
  const std::vector<int>& listed = levels[at.listed_at].unsplit;  // it grows as cores are found
  const auto is_unsplit = [&](const Word* splitters) {
    return std::none_of(batch.begin() + at.listed_at, batch.end(), [&](int query) { return has(splitters, query); });
  };
  Word* const candidates = at.allowed.data();
  std::vector<int> used;  // only for a proof
  bool has_core = false;  // whether the batch leaves some known core unsplit
  std::size_t place = 0;  // in `listed`; the candidates split all the cores before it
  while (true) {
    bool has_candidates = !is_empty(candidates, table.query_words);
    const std::size_t first_place = place;
    Work rows = 0;
    for (; place < listed.size() && (has_candidates || !has_core); place++) {
      const Word* splitters = cores.splitters(listed[place]);
      if (!is_unsplit(splitters) || !applies(listed[place], at)) {
        continue;
      }
      if (at.node && (!has_core || !is_subset(candidates, splitters, table.query_words))) {
        used.push_back(listed[place]);
      }
      Word any = 0;
      for (int w = 0; w < table.query_words; w++) {
        candidates[w] &= splitters[w];
        any |= candidates[w];
      }
      has_candidates = any != 0;
      has_core = true;
      rows++;
    }
    worker.spend(Technique::last_query, 4 * Work(place - first_place) + rows * (4 + table.query_words / 2));

    if (!has_core) {
      if (!add_cores()) {
        return true;
      }
    } else if (has_candidates) {
      const int query = first_member(candidates, table.query_words);
      if (try_child(query, /*may_postpone=*/false)) {
        return true;
      }
      drop(candidates, query);
    } else {
      worker.prune(Technique::last_query);
      close_by_cores(used);
      return false;
    }
  }
}

// Tries each of these queries that is allowed, and then no longer allows it, nor its images.
bool BatchSearch::branch_on(const Word* splitters) {
  Level& at = level();
  const std::vector<int> queries = in_order_of_promise(splitters);
  if (at.group && !batch.empty()) {
    at.group = at.group->stabiliser(batch.back(), worker);
  }
  if (at.group && at.node) {
    at.node->add_field("symmetries", at.group->json);
  }
  for (const int query : queries) {
    if (!has(at.allowed.data(), query)) {
      continue;
    }
    const bool is_small = last_round && fits_at_most_one(room_of(at) - table.costs[query]);
    if (try_child(query, /*may_postpone=*/!is_small)) {
      return true;
    }
    if (at.group) {
      worker.prune(Technique::symmetry, at.group->drop_orbit(query, at.allowed.data()) - 1);
    } else {
      drop(at.allowed.data(), query);
    }
  }
  return false;
}

// The queries that split most cores for their price come first. They are the likeliest to succeed, and the others'
// searches are smallest without them. Before any core is known, those with the smallest answers come first.
std::vector<int> BatchSearch::in_order_of_promise(const Word* splitters) {
  const Level& at = level();
  const auto is_candidate = [&](int w) { return splitters[w] & at.allowed[w]; };
  std::vector<int> queries;
  for_each_bit(table.query_words, is_candidate, [&](int query) { queries.push_back(query); });
  if (last_round && fits_at_most_one(room_of(at) - table.costs[0])) {
    return queries;  // the children take less time than ranking them would
  }

  std::vector<std::pair<float, int>> ranked;
  const std::size_t sample = std::min(at.unsplit.size(), tuning::CORES_FOR_ORDERING);
  for (const int query : queries) {
    int gain = 0;
    if (last_round) {
      for (std::size_t i = 0; i < sample; i++) {
        gain += has(cores.splitters(at.unsplit[i]), query) ? 1 : 0;
      }
    } else {
      for (std::size_t start = 0; start < at.large_cells.size(); start += table.words) {
        const int size = size_of(&at.large_cells[start], table.words);
        const int largest = count_parts(here, &at.large_cells[start], size, query, sizes);
        gain += size - sizes[largest];
      }
    }
    ranked.emplace_back(-float(gain) / float(std::max<Cost>(table.costs[query], 1)), query);
  }
  worker.spend(Technique::moves, Work(queries.size()) * Work(30 + sample));
  std::sort(ranked.begin(), ranked.end());
  for (std::size_t i = 0; i < ranked.size(); i++) {
    queries[i] = ranked[i].second;
  }
  return queries;
}

bool BatchSearch::try_child(int query, bool may_postpone) {
  const Level& parent = level();
  push(query);
  Level& child = level();
  child.allowed = parent.allowed;
  drop(child.allowed.data(), query);
  child.group = parent.group;
  child.node = parent.node ? parent.node->add_child(worker.run, table.queries[query].origin) : nullptr;
  bool has_found = false;
  if (may_postpone && should_postpone && should_postpone()) {
    postponed.push_back({batch, child.allowed, child.group, child.node});
  } else {
    has_found = visit();
  }
  batch.pop_back();
  return has_found;
}

// ---- Bounds

// The rest of the batch and the later rounds together are a strategy for each cell. Checker rule: batch, by a cell.
bool BatchSearch::has_too_large_cell() {
  const Level& at = level();
  if (at.large_cells.empty() || !worker.run.use(Technique::counting)) {
    return false;
  }
  const std::int64_t leaves = table.max_leaves(left_in_all(at));
  for (std::size_t start = 0; start < at.large_cells.size(); start += table.words) {
    const Word* cell = &at.large_cells[start];
    const int size = size_of(cell, table.words);
    worker.spend(Technique::counting, 10 + table.words);
    if (size <= leaves || table.goal.finished(cell, size)) {
      continue;
    }
    if (table.goal.needs_more_leaves(cell, size, leaves, counted.data(), spare)) {
      if (at.node) {
        at.node->add_field("cell", json_list(table.origins_of(counted.data())));
      }
      worker.prune(Technique::counting);
      return true;
    }
  }
  return false;
}

// Likewise if the core has been refuted with this round to spare, and with all that is left.
bool BatchSearch::has_hopeless_core(int core) {
  const Level& at = level();
  const RefutationPtr& step = cores.step(core);
  if (!step || step->rounds < question.rounds || !cores.is_too_hard(core, question.budget - at.spent, at.unpaid)) {
    return false;
  }
  if (at.node) {
    at.node->add_field("cell", cores.cite(core, *at.node));
  }
  return true;
}

// Returns the unsplit core that the fewest allowed queries split, or -1 if the batch splits all.
int BatchSearch::scarcest_core() {
  const Level& at = level();
  int best = -1;
  int fewest = table.query_count + 1;
  Work looked_at = 0;
  for (const int core : at.unsplit) {
    looked_at++;
    if (!applies(core, at)) {
      continue;
    }
    const int count = intersection_size(cores.splitters(core), at.allowed.data(), table.query_words);
    if (count < fewest) {
      best = core;
      fewest = count;
    }
    if (fewest <= 1) {
      break;
    }
  }
  worker.spend(Technique::moves, looked_at * (2 + table.query_words));
  return best;
}

// Each core in turn is charged what all its splitters can still bear, and none bears more than its cost. A batch that
// splits them all then costs at least the sum of the charges. Checker rule: batch, by cores.
bool BatchSearch::packs_too_many_cores(int first) {
  const Level& at = level();
  if (!worker.run.use(Technique::packing)) {
    return false;
  }
  unspent = table.costs;
  saturated.assign(table.query_words, 0);
  cited.clear();
  charges.clear();
  Cost charged = 0;
  const auto charge = [&](int core) {
    const Word* splitters = cores.splitters(core);
    if (intersects(splitters, saturated.data(), table.query_words) || !applies(core, at)) {
      return;
    }
    const auto allowed_splitters = [&](int w) { return splitters[w] & at.allowed[w]; };
    Cost least = room_of(at) + 1;
    for_each_bit(table.query_words, allowed_splitters, [&](int query) { least = std::min(least, unspent[query]); });
    for_each_bit(table.query_words, allowed_splitters, [&](int query) {
      unspent[query] -= least;
      if (unspent[query] == 0) {
        add(saturated.data(), query);
      }
      worker.spend(Technique::packing, 4);
    });
    charged += least;
    cited.push_back(core);
    charges.push_back(least);
  };

  charge(first);
  for (std::size_t i = 0; i < at.unsplit.size() && charged <= room_of(at); i++) {
    charge(at.unsplit[i]);
  }
  worker.spend(Technique::packing, table.query_count / 4 + 2 * Work(at.unsplit.size()));
  if (charged <= room_of(at)) {
    return false;
  }
  worker.prune(Technique::packing);
  close_by_cores(cited);
  if (at.node) {
    at.node->add_field("charges", json_list(charges));
  }
  return true;
}

void BatchSearch::close_by_cores(std::span<const int> used) {
  ProofNode* const node = level().node;
  if (!node) {
    return;
  }
  std::string list;
  for (const int core : used) {
    list += (list.empty() ? "[" : ",") + cores.cite(core, *node);
  }
  node->add_field("cores", list + "]");
}

// ---- Examining the cells

// Adds cores that the batch does not split. If there are none it returns false, and has found a protocol.
bool BatchSearch::add_cores() {
  const int first_new = cores.count();
  if (last_round && !cores.add_unfinished(here, batch, level().allowed.data())) {
    found = make_protocol(table, batch, question.unpaid, shared.round_cost, {});
    return false;
  }
  std::vector<Protocol::Outcome> outcomes;
  if (!last_round && !add_hard_cell(batch, cores.random_query(), outcomes)) {
    if (batch.empty()) {  // the later rounds are enough
      found = outcomes[0].next;
    } else {
      found = make_protocol(table, batch, question.unpaid, shared.round_cost, std::move(outcomes));
    }
    return false;
  }
  list_new_cores(first_new);
  return true;
}

// No batch above this one splits them either.
void BatchSearch::list_new_cores(int first_new) {
  for (int depth = 0; depth <= level().listed_at; depth++) {
    for (int core = first_new; core < cores.count(); core++) {
      levels[depth].unsplit.push_back(core);
    }
  }
  reservation.grow_to(2 * cores.bytes() + sizeof(int) * cores.count() * levels.size());
}

// For the root: a cell of all the splitters of the cores so far shares no splitter with them. Such cores each need a
// query of their own, so that packing may close the root at once. Overlapping answers would leave too many cells.
void BatchSearch::add_disjoint_cores() {
  if (table.has_overlap() || !worker.run.use(Technique::packing)) {
    return;
  }
  Words splitters(table.query_words);
  for (int core = 0; core * table.costs[0] <= room_of(level()); core++) {
    if (core == cores.count()) {
      std::vector<Protocol::Outcome> outcomes;
      if (!add_hard_cell(members_of(splitters.data(), table.query_words), 0, outcomes)) {
        return;
      }
      list_new_cores(core);
    }
    if (is_subset(cores.splitters(core), splitters.data(), table.query_words)) {
      return;  // it has no splitter, or was not found in this way
    }
    unite(splitters.data(), cores.splitters(core), table.query_words);
  }
}

// Adds a core within some cell of these queries that is too hard for the later rounds, shrunk from `first_query` on. If
// there is none it returns false, with all the outcomes. The largest cells are the likeliest, so they are decided
// first.
bool BatchSearch::add_hard_cell(std::span<const int> queries, int first_query,
                                std::vector<Protocol::Outcome>& outcomes) {
  const Level& at = level();
  std::vector<std::pair<int, Words>> cells;  // each after its size
  MemoryReservation for_cells(worker.run);
  const auto collect = [&](const Words& cell, int size) {
    cells.emplace_back(size, cell);
    for_cells.grow_to(cells.size() * (64 + sizeof(Word) * table.words));
    return true;
  };
  CellWalk(here, collect).run(set_below(table.size), queries);
  std::sort(cells.rbegin(), cells.rend());

  const Question later = {at.unpaid, one_fewer(question.rounds), left_for_later(at)};
  for (auto& [size, cell] : cells) {
    Answer answer = decide(shared, here, cell, later);
    if (answer.protocol) {
      outcomes.push_back({table.origins_of(cell.data()), std::move(answer.protocol)});
      continue;
    }
    const auto is_too_hard = [&](const Words& part) {
      Answer about_part = decide(shared, here, part, later);
      if (about_part.protocol) {
        return false;
      }
      answer = std::move(about_part);
      return true;
    };
    shrink(here, cell, at.allowed.data(), first_query, is_too_hard);
    if (answer.step) {
      cores.add_core(here, members_of(cell.data(), table.words), answer.step->bound, answer.step);
    } else {
      cores.add_core(here, members_of(answer.counted.data(), table.words), later.budget + 1, nullptr);
    }
    return true;
  }
  return false;
}
}  // namespace gicsolve::rounds

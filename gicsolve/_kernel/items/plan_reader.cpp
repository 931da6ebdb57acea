#include "plan_reader.hpp"

namespace gicsolve::items {
std::optional<ItemPlan> PlanReader::read(const State& state, Cost budget) {
  try {
    follow(state, budget);
  } catch (NoStandIn) {
    return std::nullopt;
  }
  return std::move(found);
}

// Returns the number of the state's step. With errors, an answer that is true of no survivor can be given too.
int PlanReader::follow(const State& state, Cost budget) {
  const bool states_recur = game.errors > 0 && game.repeat;
  const bool asks_once = game.errors > 0 && !game.repeat;
  if (states_recur) {
    const auto known = built.find(state);
    if (known != built.end() && found.plan.steps[known->second].worst_cost <= budget) {
      return known->second;
    }
  }
  nodes.worker.spend(Technique::moves, 1000 + 20 * Work(state.size()));
  nodes.worker.poll();
  const std::int64_t survivor_bytes = game.errors > 0 ? tuning::ITEM_REPLAY_BYTES_PER_SURVIVOR : 0;
  take_memory(tuning::EXPORTED_STEP_BYTES + survivor_bytes * std::int64_t(state.size()));

  Plan::Step step{.query = -1, .worst_cost = 0, .branches = {}, .concepts = {}};
  if (!nodes.counting.is_finished(state)) {
    policy(state, budget);
    PricedQuery query = query_for(nodes.at(0));
    const Cost left = budget_after(budget, query.price);
    if (is_closed(query.roles)) {
      query = stand_in(nodes.at(0).position, query);
    }
    step.query = number_of(query.roles);
    std::vector<int> answers;
    for (const Survivor& survivor : state) {
      answers.push_back(game.answer_of(survivor.number, query.roles));
    }
    if (asks_once) {
      closed.push_back(query.roles);
    }
    State after;
    for (int answer = 0; answer < game.answer_count; answer++) {
      apply_answer(state, [&](int place) { return answers[place] == answer; }, after);
      if (!after.empty()) {
        found.plan.add_branch(step, answer, query.price, follow(after, left));
      }
    }
    if (asks_once) {
      closed.pop_back();
    }
  }
  found.plan.steps.push_back(std::move(step));
  const int number = int(found.plan.steps.size()) - 1;
  if (states_recur) {
    built[state] = number;
  }
  return number;
}

// The items that the move leaves without a role fill up its offer.
PlanReader::PricedQuery PlanReader::query_for(const Frame& frame) const {
  const Offer& offer = game.offers[frame.best.offer];
  Query query(game.item_count, Move::SPARE);
  std::vector<int> missing = offer.counts;
  for (std::size_t i = 0; i < frame.position.items.size(); i++) {
    const Role role = frame.best.roles()[i];
    if (role != Move::SPARE) {
      query[frame.position.items[i].number] = role;
      missing[role]--;
    }
  }
  Role next = 0;
  for (Role& role : query) {
    if (role == Move::SPARE) {
      while (missing[next] == 0) {
        next++;
      }
      role = next;
      missing[next]--;
    }
  }
  make_standard(query);
  return {query, offer.price};
}

// A query that is not closed, and has the same answers as the wanted one up to the names of the survivors.
PlanReader::PricedQuery PlanReader::stand_in(const Position& position, const PricedQuery& wanted) {
  if (std::optional<Query> swapped = swap_within_a_block(position, wanted.roles)) {
    return {std::move(*swapped), wanted.price};
  }
  return change_other_items(position, wanted);
}

// The first query that is not closed in which two items of a block have swapped their roles.
std::optional<Query> PlanReader::swap_within_a_block(const Position& position, const Query& wanted) const {
  for (const std::vector<int>& block : position.blocks()) {
    for (std::size_t i = 0; i < block.size(); i++) {
      for (std::size_t j = 0; j < i; j++) {
        if (wanted[block[i]] == wanted[block[j]]) {
          continue;
        }
        Query swapped = wanted;
        std::swap(swapped[block[i]], swapped[block[j]]);
        make_standard(swapped);
        if (!is_closed(swapped)) {
          return swapped;
        }
      }
    }
  }
  return std::nullopt;
}

// Gives other roles to one or two items that are not live. Of the queries that are then allowed and not closed, it
// returns the first that is no costlier, or else the cheapest. Throws NoStandIn if there is none.
PlanReader::PricedQuery PlanReader::change_other_items(const Position& position, const PricedQuery& wanted) {
  std::vector<bool> is_live(game.item_count);
  for (const Position::Item& item : position.items) {
    is_live[item.number] = true;
  }
  // Items of one role that are not live serve alike, and each closed query rules out one change at most.
  std::vector<std::pair<int, Role>> changes;  // each is an item and its new role
  std::vector<std::size_t> taken(game.role_count());
  for (int item = 0; item < game.item_count; item++) {
    if (!is_live[item] && taken[wanted.roles[item]] <= closed.size() + 1) {
      taken[wanted.roles[item]]++;
      for (Role role = 0; role < game.role_count(); role++) {
        changes.emplace_back(item, role);
      }
    }
  }
  if (prices.empty()) {
    for (const Offer& offer : game.offers) {
      prices.emplace(offer.counts, offer.price);
    }
  }
  PricedQuery best{{}, UNLIMITED};
  for (std::size_t i = 0; i < changes.size() && best.price > wanted.price; i++) {
    for (std::size_t j = 0; j <= i && best.price > wanted.price; j++) {
      Query changed = wanted.roles;
      changed[changes[j].first] = changes[j].second;
      changed[changes[i].first] = changes[i].second;
      make_standard(changed);
      std::vector<int> counts(game.role_count());
      for (const Role role : changed) {
        counts[role]++;
      }
      const auto offer = prices.find(counts);
      if (offer != prices.end() && offer->second < best.price && !is_closed(changed)) {
        best = {changed, offer->second};
      }
    }
  }
  if (best.roles.empty()) {
    throw NoStandIn{};
  }
  return best;
}

// Of a query and its negative, a mirrored game has only the one whose first item in use has a positive role.
void PlanReader::make_standard(Query& query) const {
  const auto first_used =
      std::find_if(query.begin(), query.end(), [&](Role role) { return game.coefficients[role] != 0; });
  if (!game.is_mirrored || first_used == query.end() || game.coefficients[*first_used] > 0) {
    return;
  }
  for (Role& role : query) {
    const auto negative = std::find(game.coefficients.begin(), game.coefficients.end(), -game.coefficients[role]);
    role = Role(negative - game.coefficients.begin());
  }
}

// Python keeps an answer for each concept to each query of the plan.
int PlanReader::number_of(const Query& query) {
  const auto [entry, is_new] = query_numbers.emplace(query, int(found.queries.size()));
  if (is_new) {
    take_memory(3 * std::int64_t(query.size()) + game.size());
    found.queries.push_back(query);
  }
  return entry->second;
}

void PlanReader::take_memory(std::int64_t bytes) {
  free_bytes -= bytes;
  if (free_bytes < 0) {
    nodes.worker.run.out_of_memory = true;
    throw Stopped{};
  }
}
}  // namespace gicsolve::items

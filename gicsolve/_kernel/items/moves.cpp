#include "moves.hpp"

namespace gicsolve::items {
// A survivor weighs the volume that a true answer saves it, if the state is finished as soon as counting allows.
void Moves::prepare(const Position& given) {
  position = &given;
  const State& state = given.state;
  least_queries = counting.least_queries(state);
  const Counting::Row* row = counting.row_for_queries(std::max<Cost>(least_queries - 1, 0));
  weight_by_lives.clear();
  for (int lives = 0; lives < layers; lives++) {
    weight_by_lives.push_back(std::max(1.0, double(VolumeTable::term_for_score(row, lives))));
  }
  total_weight = 0;
  filter = {};
  sums.assign(state.size(), Sum{});
  for (std::size_t place = 0; place < state.size(); place++) {
    sums[place].lives = state[place].lives;
    total_weight += weight_by_lives[state[place].lives];
  }
  counted_by_lives.assign(layers, 0);
  counting.for_each_counted(state, [&](int place) {
    sums[place].is_counted = true;
    counted_by_lives[state[place].lives]++;
  });
  list_blocks();
  start_sums();
}

void Moves::list_blocks() {
  block_of.clear();
  const int items = int(position->items.size());
  int first = 0;
  for (int end = 1; end <= items; end++) {
    if (end == items || position->starts_block(end)) {
      block_of.resize(end, {first, end});
      first = end;
    }
  }
}

void Moves::start_sums() {
  chosen.clear();
  role_counts.assign(game.role_count(), 0);
  sizes.assign(game.answer_count, 0);
  weights.assign(game.answer_count, 0);
  counted.assign(std::size_t(game.answer_count) * layers, 0);
  for (const auto [place, value] : position->holders) {
    sums[place].low += least_term(value);
    sums[place].high += greatest_term(value);
  }
  unsettled = int(sums.size());
  for (Sum& sum : sums) {
    sum.settled_at = NEVER;
    settle_if_fixed(sum);
  }
  spend(200 + 5 * Work(position->holders.size() + sums.size()));
}

double Moves::useful_weight(Cost given) {
  if (game.has_classes() || given / game.cheapest_price() != least_queries) {
    return total_weight;
  }
  budget = given;
  set_room(game.cheapest_price());
  return room.row ? double(room.free) : total_weight;
}

void Moves::for_each(Cost given, Work effort, const std::function<void()>& visitor) {
  assert(chosen.empty());
  budget = given;
  effort_left = effort;
  visit = &visitor;
  abandoned = NEVER;
  room = {};
  if (!game.offers.empty()) {
    extend(0, 0);
  }
}

// Goes on from this place in the position. An item that is in the block of the one before gets at least that role.
void Moves::extend(int item, Role least_role) {
  if (unsettled == 0) {
    const bool splits = sizes[sums[0].answer] < int(sums.size());
    if (splits) {
      (*visit)();
    }
    return;
  }
  // Spare items get no turn. Some survivor is unsettled, so some item is not spare.
  for (;; item++) {
    if (position->starts_block(item)) {
      least_role = 0;
    }
    if (!is_spare(item)) {
      break;
    }
  }
  worker.poll();
  if (effort_left < 0) {
    stop();
  }
  const int depth = int(chosen.size());
  const int step = int(filter.grain * position->items.size());
  for (Role role = least_role; role < game.role_count() && abandoned > depth; role++) {
    abandoned = NEVER;
    if (filter.shares_blocks && position->items[item].lives > 0 && !is_in_share(item, role)) {
      continue;
    }
    const int left = block_of[item].end - item;
    const int count = role == game.role_count() - 1 ? left : std::clamp(step, 1, left);
    const int offer = next_offer(role, count);
    if (offer < 0) {
      continue;
    }
    choose({item, count, role, offer});
    if (fits()) {
      extend(item + count, role);
    }
    take_back();
  }
}

bool Moves::is_spare(int item) const {
  const auto is_settled = [&](const Position::Holder& holder) { return sums[holder.place].settled_at != NEVER; };
  const auto holders = position->holders_of(position->items[item]);
  return std::all_of(holders.begin(), holders.end(), is_settled);
}

// Whether the item lies at least partly in the role's share, if its block is cut into equal ones.
bool Moves::is_in_share(int item, Role role) const {
  const auto [first, end] = block_of[item];
  const int roles = game.role_count();
  return (item - first) * roles < (role + 1) * (end - first) && (item - first + 1) * roles > role * (end - first);
}

// The cheapest offer within the budget that has room for more items in this role, or -1. The items that have no role
// yet can take any, so no query that starts like this is cheaper. An offer that had no room before has none now.
int Moves::next_offer(Role role, int count) {
  const int first = offer_after(int(chosen.size()));
  const auto has_room = [&](const Offer& offer) {
    return offer.counts[role] >= role_counts[role] + count &&
           std::equal(offer.counts.begin(), offer.counts.end(), role_counts.begin(), std::greater_equal());
  };
  int offer = first;
  const int end = int(game.offers.size());
  while (offer < end && game.offers[offer].price <= budget && !has_room(game.offers[offer])) {
    offer++;
  }
  spend(10 + 3 * (offer - first));
  return offer < end && game.offers[offer].price <= budget ? offer : -1;
}

// Calls `visit(sum, to_low, to_high)` on each holder of the choice's items, with what the role adds to its range.
void Moves::for_each_holder(const Choice& choice, auto visit) {
  const int coefficient = game.coefficients[choice.role];
  for (int item = choice.item; item < choice.item + choice.count; item++) {
    for (const auto [place, value] : position->holders_of(position->items[item])) {
      visit(sums[place], value * coefficient - least_term(value), value * coefficient - greatest_term(value));
    }
  }
}

void Moves::choose(const Choice& choice) {
  chosen.push_back(choice);
  role_counts[choice.role] += choice.count;
  for_each_holder(choice, [&](Sum& sum, int to_low, int to_high) {
    sum.low += to_low;
    sum.high += to_high;
    if (sum.settled_at == NEVER) {
      settle_if_fixed(sum);
    }
  });
  spend(20 + 2 * game.answer_count * layers + 8 * Work(choice.count) * position->items[choice.item].holder_count);
}

void Moves::take_back() {
  const Choice choice = chosen.back();
  for_each_holder(choice, [&](Sum& sum, int to_low, int to_high) {
    sum.low -= to_low;
    sum.high -= to_high;
    if (sum.settled_at == int(chosen.size())) {
      tally(sum, -1);
      sum.settled_at = NEVER;
    }
  });
  role_counts[choice.role] -= choice.count;
  chosen.pop_back();
}

void Moves::settle_if_fixed(Sum& sum) {
  if (game.have_one_answer(sum.low, sum.high)) {
    sum.settled_at = int(chosen.size());
    sum.answer = game.answer_to(sum.low);
    tally(sum, 1);
  }
}

// Counts a survivor that has been settled, with a `change` of 1, or takes that back, with -1.
void Moves::tally(const Sum& sum, int change) {
  unsettled -= change;
  sizes[sum.answer] += change;
  weights[sum.answer] += change * weight_by_lives[sum.lives];
  if (sum.is_counted) {
    counted[sum.answer * layers + sum.lives] += change;
  }
}

// Whatever the answer, a survivor keeps the volume that it has with one life less.
void Moves::set_room(Cost price) {
  room.price = price;
  room.row = counting.row_for_budget(budget - price);
  if (room.row) {
    room.free = room.row->room - Counting::volume(*room.row, counted_by_lives, 1);
  }
}

// Later choices only add to an answer's survivors and to the price. So if some answer is too much already, it is so for
// every query that starts like this.
bool Moves::fits() {
  if (heaviest_weight() > filter.most_weight) {
    return false;
  }
  if (price() != room.price) {
    set_room(price());
  }
  if (!room.row) {
    return true;
  }
  for (int answer = 0; answer < game.answer_count; answer++) {
    Wide added = 0;
    for (int lives = 0; lives < layers; lives++) {
      added += room.row->terms[lives] * counted[answer * layers + lives];
    }
    if (added > room.free) {
      worker.prune(Technique::counting);
      return false;
    }
  }
  return true;
}

void Moves::spend(Work ticks) {
  worker.spend(Technique::moves, ticks);
  effort_left -= ticks;
}

void Moves::write_move(Move& move) const {
  move.offer = offer_after(int(chosen.size()));
  move.reset(position->items.size());
  for (const Choice& choice : chosen) {
    std::fill_n(move.roles() + choice.item, choice.count, choice.role);
  }
}

// A survivor that is not yet settled may lose a life, and is taken to.
void Moves::write_state(int answer, int choice_count, State& after) const {
  const auto is_true = [&](int place) {
    return sums[place].settled_at <= choice_count && sums[place].answer == answer;
  };
  apply_answer(position->state, is_true, after);
  worker.spend(Technique::moves, 30 + 4 * Work(sums.size()));
}

int Moves::choices_needed(int answer, int choice_count) const {
  int needed = 0;
  for (const Sum& sum : sums) {
    if (sum.settled_at <= choice_count && sum.answer == answer) {
      needed = std::max(needed, sum.settled_at);
    }
  }
  return needed;
}
}  // namespace gicsolve::items

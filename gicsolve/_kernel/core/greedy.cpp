#include "greedy.hpp"

namespace gicsolve {
namespace {
// Progress for a price. Ratios are compared by multiplying out, which is exact and allows a price of 0.
struct Ratio {
  Wide gain;
  Wide price;

  // Positive if this is the better one, and 0 if they are equal.
  Wide lead_over(const Ratio& other) const { return gain * other.price - other.gain * price; }
};

// The query with the best ratio so far. A tie goes to the one that the caller lists first.
class BestQuery {
 public:
  int query = -1;

  explicit BestQuery(const Table& table) : table(table) {}

  bool is_beaten_by(int candidate, const Ratio& its_ratio) const {
    const Wide lead = query < 0 ? 1 : its_ratio.lead_over(ratio);
    return lead > 0 || (lead == 0 && table.queries[candidate].origin < table.queries[query].origin);
  }

  void offer(int candidate, const Ratio& its_ratio) {
    if (is_beaten_by(candidate, its_ratio)) {
      query = candidate;
      ratio = its_ratio;
    }
  }

 private:
  const Table& table;
  Ratio ratio{};
};

// The most that a survivor would owe for a query beyond its base cost.
Cost greatest_extra_for(const Table& table, const Word* state, int query) {
  Cost greatest = 0;
  if (table.prices.has_target_extras(table.queries[query].origin)) {
    for_each_member(state, table.words, [&](int h) { greatest = std::max(greatest, table.target_extra(query, h)); });
  }
  return greatest;
}

// Whether a move finishes the state at the lowest base cost, whatever the answer. Every move has an answer that costs
// that much, so none has a better ratio, and a later one loses the tie.
bool is_unbeatable(const Table& table, const Move& move) {
  if (move.largest_size > table.goal.survivors || table.costs[move.query] > table.costs[0] || table.costs[0] == 0) {
    return false;
  }
  return table.prices.states_are_sets() && !table.has_costlier_answer(move.query);
}
}  // namespace

std::optional<Plan> RatioLearner::run(Subproblem& root, const Word* state, int first_query) {
  const auto policy_on = [this](Subproblem& here) -> Policy {
    return [this, &here](const Word* reached, Cost) { return choose(here, reached); };
  };
  try {
    return PlanBuilder(policy_on).build(root, state, first_query, UNLIMITED);
  } catch (Stopped) {
    exact = !unsplittable.empty();
    return std::nullopt;
  }
}

// Returns the caller's number of the query to ask.
int RatioLearner::choose(Subproblem& here, const Word* state) {
  const Table& table = here.table;
  const int size = size_of(state, table.words);
  const bool in_haste = must_hurry(here.worker.run);
  const bool may_be_large = table.states_recur() || table.root_words > tuning::GREEDY_SMALL_WORDS;
  if (in_haste && may_be_large && Run::Clock::now() > *late_since + tuning::GREEDY_GIVE_UP_AFTER) {
    throw Stopped{};
  }

  list_moves(here, state, size, in_haste);
  if (moves.empty()) {
    unsplittable = table.origins_of(state);
    throw Stopped{};
  }
  const int query = table.prices.is_plain() || in_haste ? best_at_base_costs(here, state, size, in_haste)
                                                        : best_at_true_prices(here, state, size);
  return table.queries[query].origin;
}

// It looks at the first few queries, and at more only if they may hold a better move. In haste any move will do.
void RatioLearner::list_moves(Subproblem& here, const Word* state, int size, bool in_haste) {
  const Table& table = here.table;
  const auto is_good_enough = [&](const Move& move) { return in_haste || is_unbeatable(table, move); };
  const bool may_stop_early = in_haste || size <= std::int64_t(table.max_answers) * table.goal.survivors;
  int limit = may_stop_early ? tuning::GREEDY_FIRST_QUERIES : table.query_count;
  while (true) {
    here.list_moves(state, size, std::min(limit, table.query_count), moves);
    if (limit >= table.query_count || std::any_of(moves.begin(), moves.end(), is_good_enough)) {
      return;
    }
    limit *= tuning::GREEDY_QUERY_GROWTH;
  }
}

// All answers of a query cost the same here, so its worst is the one that leaves most.
int RatioLearner::best_at_base_costs(Subproblem& here, const Word* set, int size, bool in_haste) {
  const Table& table = here.table;
  BestQuery best(table);
  const auto offer = [&](const Move& move, std::int64_t left, std::int64_t before) {
    best.offer(move.query, {before - left, table.costs[move.query]});
  };
  if (table.goal.counts_concepts() || in_haste) {
    for (const Move& move : moves) {
      offer(move, std::max(move.largest_size, table.goal.survivors), size);
    }
  } else if (here.scanner.counts_pairs()) {
    here.scanner.count_pairs(set, size, moves, offer);
  } else {
    const std::int64_t pairs = table.goal.potential(set, tally);
    for (const Move& move : moves) {
      offer(move, most_pairs_left(here, set, size, move.query), pairs);
      if (size > tuning::GREEDY_POLL_SIZE && must_hurry(here.worker.run)) {
        break;
      }
    }
  }
  return best.query;
}

// A query's worst answer is the one with the lowest ratio. Extras by target count at their greatest.
int RatioLearner::best_at_true_prices(Subproblem& here, const Word* state, int size) {
  const Table& table = here.table;
  const Wide before = potential(here, state);
  part.resize(here.states.words);
  BestQuery best(table);
  for (const Move& move : moves) {
    const int q = move.query;
    const Cost target_extra = greatest_extra_for(table, state, q);
    Ratio worst{1, 0};  // infinite
    const auto consider = [&](int answer, Wide left) {
      // No progress is the worst there is, even for free.
      const Ratio ratio =
          left == before ? Ratio{0, 1} : Ratio{before - left, here.states.price(state, q, answer) + target_extra};
      if (ratio.lead_over(worst) < 0) {
        worst = ratio;
      }
    };
    if (table.goal.counts_concepts() && table.prices.errors == 0) {
      // An answer that leaves something to do costs at least the base cost. That alone rules most moves out.
      const int most_left = move.largest_size - table.goal.survivors;
      if (most_left > 0 && !best.is_beaten_by(q, {before - most_left, table.costs[q]})) {
        continue;
      }
      here.scanner.for_each_part(size, q, [&](int answer, int answer_size) {
        consider(answer, std::max(answer_size - table.goal.survivors, 0));
      });
    } else {
      for (int a = 0; a < table.queries[q].answers; a++) {
        here.states.apply_answer(state, q, a, part.data());
        if (!is_empty(part.data(), table.words)) {
          consider(a, potential(here, part.data()));
        }
      }
    }
    best.offer(q, worst);
    if (size > tuning::GREEDY_POLL_SIZE && must_hurry(here.worker.run)) {
      break;
    }
  }
  return best.query;
}

// The goal's potential, summed over the layers. Each error that a concept can still bear makes it weigh four times as
// much, roughly as in the volume bound, for as long as the sum is sure to fit.
Wide RatioLearner::potential(const Subproblem& here, const Word* state) {
  constexpr int MOST_WEIGHED_ERRORS = 8;
  const Table& table = here.table;
  Wide sum = table.goal.potential(state, tally);
  for (int errors = 1; errors <= table.prices.errors; errors++) {
    const Word* layer = here.states.layer(state, errors);
    const Wide weight = Wide(1) << (2 * std::min(errors, MOST_WEIGHED_ERRORS));
    sum += weight * (table.goal.potential(layer, tally) + size_of(layer, table.words));
  }
  return sum;
}

// The most conflicting pairs in one answer.
std::int64_t RatioLearner::most_pairs_left(Subproblem& here, const Word* set, int size, int query) {
  const Table& table = here.table;
  part.resize(table.words);
  sizes.resize(table.queries[query].answers);
  table.count_answers(set, query, sizes.data());
  std::int64_t most = 0;
  for (int a = 0; a < int(sizes.size()); a++) {
    const std::int64_t all_pairs = std::int64_t(sizes[a]) * (sizes[a] - 1) / 2;
    if (all_pairs > most) {
      table.restrict_to_answer(set, query, a, part.data());
      most = std::max(most, table.goal.potential(part.data(), tally));
    }
  }
  here.worker.spend(Technique::moves, 8 * size);
  return most;
}

// Whether time has been up for a while. From then on the plan is not the ratio learner's.
bool RatioLearner::must_hurry(const Run& run) {
  if (!run.out_of_time()) {
    return false;
  }
  const auto now = Run::Clock::now();
  if (!late_since) {
    late_since = now;
  }
  if (now > *late_since + tuning::GREEDY_HASTE_AFTER) {
    exact = false;
  }
  return !exact;
}
}  // namespace gicsolve

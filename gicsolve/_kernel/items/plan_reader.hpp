// Makes a plan for a game on items, by following the moves of a search down every branch. Only here does a move become
// a whole query, with a role for every item.
#pragma once
#include <map>
#include <optional>

#include "../core/plan.hpp"
#include "nodes.hpp"

namespace gicsolve::items {
// The steps of the plan give each query by its place among the `queries`.
struct ItemPlan {
  Plan plan;
  std::vector<Query> queries;
};

class PlanReader {
 public:
  // Leaves the position of an unfinished state in frame 0, with a move that starts a way to finish within the budget.
  using Policy = std::function<void(const State& state, Cost budget)>;

  // The plan asks none of the `closed` queries.
  PlanReader(Nodes& nodes, Policy policy, std::vector<Query> closed)
      : nodes(nodes), policy(std::move(policy)), closed(std::move(closed)) {}

  // Gives nothing if some move has only closed queries, and throws Stopped at a limit. Where a closed query has only
  // costlier stand-ins, the plan may be above the budget. A reader serves once.
  std::optional<ItemPlan> read(const State& state, Cost budget);

 private:
  struct PricedQuery {
    Query roles;
    Cost price;
  };
  struct NoStandIn {};
  Nodes& nodes;
  const Game& game = nodes.game;
  const Policy policy;
  std::vector<Query> closed;  // without repeats, also those on the path
  ItemPlan found;
  std::map<Query, int> query_numbers;
  std::map<State, int> built;               // the steps of states that several paths may lead to
  std::map<std::vector<int>, Cost> prices;  // by the counts of the roles; filled on first use
  std::int64_t free_bytes = nodes.worker.run.memory_bytes;

  int follow(const State& state, Cost budget);
  PricedQuery query_for(const Frame& frame) const;
  PricedQuery stand_in(const Position& position, const PricedQuery& wanted);
  std::optional<Query> swap_within_a_block(const Position& position, const Query& wanted) const;
  PricedQuery change_other_items(const Position& position, const PricedQuery& wanted);
  void make_standard(Query& query) const;
  bool is_closed(const Query& query) const { return std::find(closed.begin(), closed.end(), query) != closed.end(); }
  int number_of(const Query& query);
  void take_memory(std::int64_t bytes);
};
}  // namespace gicsolve::items

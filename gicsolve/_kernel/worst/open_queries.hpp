// The oracle bound is weak on a query with many answers, because an answer that is fixed in advance is easily
// contradicted by others. So a few such queries are left *open*, and the teacher answers the first one that is asked as
// hard as it can.
//
// Take a strategy that asks an open query after spending s on fixed ones. A set is *hard* if it lies in one answer of
// the open query, and cannot be finished with what is then left. The strategy must first have *cut* every hard set, by
// removing a member, and the order in which it did so does not matter. So for each s, this is again a search over sets
// of queries: find a hard set, and branch on the moves that cut it. Checker rule: oracle, with exits.
#pragma once
#include <optional>

#include "decision.hpp"

namespace gicsolve {
class OpenQueries {
 public:
  std::vector<OpenQuery> arguments;  // for the proof

  // The `fixed` moves must be in order of base cost. `used` grows by the concepts that a refutation rests on.
  OpenQueries(Subproblem& here, const SideSearch& side, const std::vector<Move>& fixed, Word* used)
      : table(here.table),
        worker(here.worker),
        side(side),
        fixed(fixed),
        used(used),
        excluded(fixed.size()),
        part(here.states.words),
        core(table.words),
        sizes(table.max_answers) {}

  // Whether every strategy within the budget fails that asks one of these queries.
  bool refute(const Word* set, const std::vector<Move>& open, Cost budget) {
    const Words everything(set, set + table.words);
    for (const Move& move : open) {
      query = move.query;
      arguments.push_back({table.queries[query].origin, {}});
      const Cost available = budget - table.costs[query];
      for (Cost spent = 0; spent <= available; spent++) {
        left_after_query = available - spent;
        ProofTree& tree = arguments.back().trees.emplace_back();
        if (!hard_set_survives(everything, spent, tree)) {
          return false;
        }
      }
    }
    worker.prune(Technique::open_queries);
    return true;
  }

 private:
  using Places = std::vector<std::size_t>;  // in `fixed`
  const Table& table;
  Worker& worker;
  const SideSearch& side;
  const std::vector<Move>& fixed;
  Word* const used;
  std::vector<bool> excluded;  // the fixed moves that this branch has asked, or has ruled out in an earlier branch
  Words part;
  Words core;
  std::vector<int> sizes;
  int query = 0;  // the open one that is asked first
  Cost left_after_query = 0;

  const Word* kept_by(std::size_t j) const { return table.mask(fixed[j].query, fixed[j].adversary_answer); }
  Cost cost_of(std::size_t j) const { return table.costs[fixed[j].query]; }

  // Whether it can show that some hard set stays whole, whichever fixed moves are asked for `to_spend` more.
  bool hard_set_survives(const Words& alive, Cost to_spend, ProofTree& tree) {
    worker.count_node();
    if (side.is_over(worker)) {
      return false;
    }

    // Hard sets that share no cutter each need a move of their own. So it finds one after another, each among the
    // concepts that no cutter of an earlier one removes.
    Words untouched = alive;
    std::vector<ProofId> steps;
    Places branches;  // the cutters of the first
    Cost needed = 0;
    while (needed <= to_spend) {
      const std::optional<Decision> hard = find_hard_set(untouched, to_spend);
      if (!hard) {
        break;
      }
      unite(used, core.data(), table.words);
      const Places cutters = cutters_of(core, to_spend);
      needed += cutters.empty() ? to_spend + 1 : cost_of(cutters.front());
      for (const std::size_t j : cutters) {
        intersect(untouched.data(), kept_by(j), table.words);
      }
      if (steps.empty()) {
        branches = cutters;
      }
      steps.push_back(hard->proof);
    }
    if (steps.empty()) {
      return false;
    }
    if (needed > to_spend) {
      if (worker.run.proof) {
        tree.hard_sets(steps, nullptr);
      }
      return true;
    }

    if (worker.run.proof) {
      Numbers origins;
      for (const std::size_t j : branches) {
        origins.push_back(table.queries[fixed[j].query].origin);
      }
      tree.hard_sets(steps, &origins);
    }
    Words next_alive;
    for (const std::size_t j : branches) {
      excluded[j] = true;
      next_alive = alive;
      intersect(next_alive.data(), kept_by(j), table.words);
      if (!hard_set_survives(next_alive, to_spend - cost_of(j), tree)) {
        return false;
      }
    }
    for (const std::size_t j : branches) {
      excluded[j] = false;
    }
    return true;
  }

  // The affordable moves that remove a member of the set, the cheapest first.
  Places cutters_of(const Words& set, Cost to_spend) {
    Places cutters;
    for (std::size_t j = 0; j < fixed.size() && cost_of(j) <= to_spend; j++) {
      if (!excluded[j] && !is_subset(set.data(), kept_by(j), table.words)) {
        cutters.push_back(j);
      }
    }
    worker.spend(Technique::open_queries, Work(fixed.size()) * (4 + table.words));
    return cutters;
  }

  // Looks for a hard set in each answer, the largest first. If there is one, it is left in `core`.
  std::optional<Decision> find_hard_set(const Words& alive, Cost to_spend) {
    const int answers = table.queries[query].answers;
    table.count_answers(alive.data(), query, sizes.data());
    worker.spend(Technique::open_queries, 100 + answers * (10 + table.words));
    while (true) {
      const int largest = int(std::max_element(sizes.begin(), sizes.begin() + answers) - sizes.begin());
      if (sizes[largest] <= table.goal.survivors) {
        return std::nullopt;
      }
      table.restrict_to_answer(alive.data(), query, largest, part.data());
      const Decision decision = side.decide(part.data(), left_after_query, core.data());
      if (!decision.solved) {
        return narrow(decision, to_spend);
      }
      sizes[largest] = 0;
    }
  }

  // The fewer moves cut a hard set, the fewer are the branches. So this gives up the concepts that a cutter removes,
  // starting with the cutter that removes fewest, for as long as `part` stays hard.
  Decision narrow(Decision decision, Cost to_spend) {
    std::vector<std::pair<int, std::size_t>> order;
    for (const std::size_t j : cutters_of(part, to_spend)) {
      order.emplace_back(-intersection_size(part.data(), kept_by(j), table.words), j);
    }
    std::sort(order.begin(), order.end());

    Words smaller(part.size());
    Words smaller_core(table.words);
    int failures = 0;
    for (const auto& [minus_kept, j] : order) {
      table.restrict_to_answer(part.data(), fixed[j].query, fixed[j].adversary_answer, smaller.data());
      if (!is_subset(core.data(), smaller.data(), table.words)) {
        const Decision on_smaller = side.decide(smaller.data(), left_after_query, smaller_core.data());
        if (on_smaller.solved) {
          failures++;
          if (failures == tuning::NARROWING_FAILURES) {
            break;
          }
          continue;
        }
        decision = on_smaller;
        core = smaller_core;
      }
      part.swap(smaller);
    }
    return decision;
  }
};
}  // namespace gicsolve

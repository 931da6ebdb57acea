// The least total where answers overlap.
//
// A concept then lies in several subtrees, and is charged only for the costliest. So a subtree has no one best
// strategy: it may as well be costly for a concept that pays more elsewhere. This search therefore keeps, for each
// subtree, every *option* that no other dominates. An option has the charges of the concepts that the subtree *shares*
// with others, and the total of the rest. It is a dynamic program over Pareto fronts with no bounds, so only small
// tables finish.
#pragma once
#include <map>
#include <tuple>

#include "../core/plan.hpp"
#include "objective.hpp"

namespace gicsolve {
// It works on the whole problem's table, on one thread, and has a memo of its own.
template <class Total>
class OverlapSearch {
 public:
  bool is_out_of_memory = false;

  OverlapSearch(Subproblem& root, const Objective<Total>& objective) : here(root), weights(objective.weights) {}

  // The least total, and a plan that has it. The state must be able to finish within the cap. `first_query` is the
  // caller's number of a query that must be asked first, or -1. If it throws Stopped, it keeps what it has done.
  std::pair<Total, Plan> solve(const Words& state, int first_query, Cost cap) {
    const Words nothing_shared(table.words);
    const Options options = first_query < 0 ? options_of(state, nothing_shared, cap)
                                            : find_options(state, nothing_shared, cap, first_query);
    assert(options.size() == 1);  // with nothing shared, the least total dominates
    Plan plan;
    std::map<int, int> copies;
    copy_steps(options.front().step, plan, copies);
    return {options.front().settled, std::move(plan)};
  }

 private:
  struct Option {
    std::vector<Cost> charges;        // by concept; 0 for one that is not shared
    Total settled = 0;                // the total of the concepts that are not shared
    Total total = 0;                  // of all concepts
    Plan::Step draft{-1, 0, {}, {}};  // its first step, until that has a place in `all_steps`
    int step = -1;                    // that place
  };
  using Options = std::vector<Option>;

  Subproblem& here;
  const Table& table = here.table;
  const std::vector<Total>& weights;
  std::map<std::tuple<Words, Words, Cost>, Options> memo;  // by the state, its shared concepts, and the cap
  Plan all_steps;                                          // of all options in the memo
  std::size_t bytes = 0;                                   // of those two

  const Options& options_of(const Words& state, const Words& shared, Cost cap) {
    const auto key = std::tuple{state, shared, cap};
    here.worker.spend(Technique::memo, 300);
    const auto known = memo.find(key);
    if (known != memo.end()) {
      return known->second;
    }
    here.worker.count_node();
    return memo.emplace(key, find_options(state, shared, cap, -1)).first->second;
  }

  // There are none if the state cannot finish within the cap.
  Options find_options(const Words& state, const Words& shared, Cost cap, int first_query) {
    Options options;
    const int size = size_of(state.data(), table.words);
    if (first_query >= 0) {
      add_move(state, shared, cap, table.local_query(first_query), options);
    } else if (table.goal.finished(state.data(), size)) {
      add_leaf(state, shared, cap, options);
    } else {
      std::vector<Move> moves;
      here.list_moves(state.data(), size, table.affordable(cap), moves);
      for (const Move& move : moves) {
        add_move(state, shared, cap, move.query, options);
      }
    }
    for (Option& option : options) {
      option.step = int(all_steps.steps.size());
      all_steps.steps.push_back(std::move(option.draft));
    }
    bytes += 200 + 16 * state.size() + options.size() * bytes_per_option();
    check_memory(bytes);
    return options;
  }

  // At a leaf, each concept pays the extras by target that it owes.
  void add_leaf(const Words& state, const Words& shared, Cost cap, Options& options) const {
    Option leaf{.charges = std::vector<Cost>(table.size), .draft = leaf_of(here, state.data())};
    if (leaf.draft.worst_cost > cap) {
      return;
    }
    for (const auto& [h, extra] : leaf.draft.concepts) {
      leaf.charges[h] = extra;
    }
    settle(leaf, shared);
    options.push_back(std::move(leaf));
  }

  // Adds the options that start with this query. They are put together one answer at a time, and the dominated ones
  // are dropped after each.
  void add_move(const Words& state, const Words& shared, Cost cap, int query, Options& options) {
    Parts parts(here);
    parts.split(state.data(), query);
    parts.find_hosts(/*prices_matter=*/true);
    Option no_answers{std::vector<Cost>(table.size)};
    no_answers.draft.query = table.queries[query].origin;
    Options partial{no_answers};
    for (std::size_t place = 0; place < parts.all.size(); place++) {
      const Parts::Part& part = parts.all[place];
      if (part.price > cap) {
        return;
      }
      const int answer = table.answer_origin(query, part.answer);
      if (part.host < 0) {
        partial = add_part(partial, parts, place, answer, shared, cap);
        continue;
      }
      // The part lies in an earlier one that costs as much. So with that one's subtree, it raises no charge.
      for (Option& option : partial) {
        assert(option.draft.branches.size() == place);
        all_steps.add_branch(option.draft, answer, part.price, option.draft.branches[part.host].step);
      }
    }
    for (Option& option : partial) {
      offer(std::move(option), options);
    }
  }

  // Combines each option for the earlier parts with each for the part at this place.
  Options add_part(const Options& partial, Parts& parts, std::size_t place, int answer, const Words& shared, Cost cap) {
    const Parts::Part& part = parts.all[place];
    const Words child(parts.state(part), parts.state(part) + here.states.words);
    Words still_shared = shared;  // the concepts whose charges can rise after this part
    add_members(parts, place + 1, parts.all.size(), still_shared);
    Words child_shared = still_shared;
    add_members(parts, 0, place, child_shared);
    intersect(child_shared.data(), child.data(), table.words);

    Options combined;
    for (const Option& subtree : options_of(child, child_shared, budget_after(cap, part.price))) {
      // The subtree's own total lacks this answer's price, which every member of the part gets as a charge.
      for (Option option : partial) {
        option.settled += subtree.settled;
        all_steps.add_branch(option.draft, answer, part.price, subtree.step);
        for_each_member(child.data(), table.words, [&](int h) {
          option.charges[h] = std::max(option.charges[h], subtree.charges[h] + part.price);
        });
        settle(option, still_shared);
        offer(std::move(option), combined);
      }
    }
    return combined;
  }

  // Adds the members of the parts from `begin` to `end` that have subtrees of their own.
  void add_members(Parts& parts, std::size_t begin, std::size_t end, Words& set) const {
    for (std::size_t place = begin; place < end; place++) {
      if (parts.all[place].host < 0) {
        unite(set.data(), parts.state(parts.all[place]), table.words);
      }
    }
  }

  // Moves the charges that can rise no more into the settled total.
  void settle(Option& option, const Words& shared) const {
    Total of_shared = 0;
    for (int h = 0; h < table.size; h++) {
      const Total weighted = weights[h] * option.charges[h];
      if (has(shared.data(), h)) {
        of_shared += weighted;
      } else {
        option.settled += weighted;
        option.charges[h] = 0;
      }
    }
    option.total = option.settled + of_shared;
  }

  // Whatever a concept pays elsewhere, a higher charge here adds no more than the difference. So one option is never
  // worse than another if its settled total is lower by all that its higher charges can add.
  bool dominates(const Option& one, const Option& other) const {
    if (one.total > other.total) {
      return false;  // the test below would fail too
    }
    Total at_worst = one.settled;
    for (int h = 0; h < table.size; h++) {
      at_worst += weights[h] * std::max<Cost>(one.charges[h] - other.charges[h], 0);
    }
    return at_worst <= other.settled;
  }

  // Adds an option to a Pareto front.
  void offer(Option option, Options& front) {
    here.worker.spend(Technique::moves, 150 + Work(front.size() + 2) * table.size);
    here.worker.poll();
    if (std::any_of(front.begin(), front.end(), [&](const Option& other) { return dominates(other, option); })) {
      return;
    }
    std::erase_if(front, [&](const Option& other) { return dominates(option, other); });
    front.push_back(std::move(option));
    check_memory(bytes + front.size() * bytes_per_option());
  }

  std::size_t bytes_per_option() const {
    return 2 * sizeof(Option) + sizeof(Cost) * table.size + 24 * table.max_answers + 64;
  }

  void check_memory(std::size_t needed) {
    if (std::int64_t(needed) > here.worker.run.memory_bytes / tuning::OVERLAP_MEMORY_SHARE) {
      is_out_of_memory = true;
      throw Stopped{};
    }
  }

  // Copies a step of `all_steps` into the plan, after those below it, and returns its place there. `copies` has the
  // places of the steps that are copied already.
  int copy_steps(int place, Plan& plan, std::map<int, int>& copies) const {
    if (!copies.contains(place)) {
      Plan::Step step = all_steps.steps[place];
      for (Plan::Branch& branch : step.branches) {
        branch.step = copy_steps(branch.step, plan, copies);
      }
      copies[place] = int(plan.steps.size());
      plan.steps.push_back(std::move(step));
    }
    return copies[place];
  }
};
}  // namespace gicsolve

#include "plan.hpp"

namespace gicsolve {
namespace {
bool is_worth_compacting(const Subproblem& here, int size) {
  const Table& table = here.table;
  // A plan has about one step for each concept, and each takes a scan.
  const Work expected = Work(size) * table.words * (table.column_count(table.query_count) / 8 + 20);
  return tuning::PLAN_COMPACTION_RATIO * size <= table.size &&
         Compacted::is_worth(here, size, table.query_count, expected);
}
}  // namespace

Plan::Step leaf_of(const Subproblem& here, const Word* state) {
  Plan::Step leaf{-1, here.states.greatest_target_extra(state).first, {}, {}};
  for_each_member(state, here.table.words, [&](int h) {
    leaf.concepts.emplace_back(here.table.concept_origin(h), here.states.target_extra(state, h));
  });
  return leaf;
}

std::vector<Cost> Plan::charges(int size) const {
  std::vector<Cost> costliest_path(steps.size());  // from the root to each step
  std::vector<Cost> charges(size);
  for (int i = int(steps.size()) - 1; i >= 0; i--) {
    for (const Branch& branch : steps[i].branches) {
      costliest_path[branch.step] = std::max(costliest_path[branch.step], costliest_path[i] + branch.price);
    }
    for (const auto& [h, extra] : steps[i].concepts) {
      charges[h] = std::max(charges[h], costliest_path[i] + extra);
    }
  }
  return charges;
}

Cost Plan::size() const {
  std::vector<Cost> sizes(steps.size());
  std::vector<int> last_counted_by(steps.size(), -1);
  for (int i = 0; i < int(steps.size()); i++) {
    sizes[i] = steps[i].query >= 0 ? 1 : 0;
    for (const Branch& branch : steps[i].branches) {
      if (last_counted_by[branch.step] != i) {
        last_counted_by[branch.step] = i;
        sizes[i] = std::min(sizes[i] + sizes[branch.step], MAX_SIZE);
      }
    }
  }
  return sizes.back();
}

Plan PlanBuilder::build(Subproblem& root, const Word* state, int first_query, Cost budget) {
  assert(plan.steps.empty());
  states_recur = root.table.states_recur();
  const std::int64_t memory = root.worker.run.memory_bytes;
  if (states_recur) {
    free_bytes = memory + tuning::MIN_STEPS_PER_CONCEPT * tuning::EXPORTED_STEP_BYTES * root.table.size;
  } else {
    free_bytes = std::max(tuning::PLAN_MEMORY_FACTOR * memory, tuning::MIN_PLAN_BYTES);
  }

  const Policy policy = policy_on(root);
  if (first_query < 0) {
    follow(root, policy, state, budget);
  } else {
    Plan::Step step = ask(root, policy, state, budget, first_query);
    plan.steps.push_back(std::move(step));
  }
  return std::move(plan);
}

// Returns the number of a step that finishes the state within the budget.
int PlanBuilder::follow(Subproblem& here, const Policy& policy, const Word* state, Cost budget) {
  const Table& table = here.table;
  const int size = size_of(state, table.words);
  const bool is_leaf = table.goal.finished(state, size);
  if (!is_leaf && is_worth_compacting(here, size)) {
    std::vector<Move> moves;
    here.list_moves(state, size, table.query_count, moves);
    Compacted compacted(here, state, moves);
    return follow(compacted.inner, policy_on(compacted.inner), compacted.state.data(), budget);
  }
  if (states_recur) {
    const int known = find_built(here, state, budget);
    if (known >= 0) {
      return known;
    }
  }

  free_bytes -=
      states_recur ? tuning::EXPORTED_STEP_BYTES + tuning::EXPORTED_SURVIVOR_BYTES * size : tuning::PLAN_STEP_BYTES;
  if (free_bytes < 0) {
    here.worker.run.out_of_memory = true;  // it does not set `stop`, as the caller may do without this plan
    throw Stopped{};
  }
  Plan::Step step = is_leaf ? leaf_of(here, state) : ask(here, policy, state, budget, policy(state, budget));
  assert(step.worst_cost <= budget);
  plan.steps.push_back(std::move(step));
  remember_last_step(here, state, size, budget);
  return int(plan.steps.size()) - 1;
}

// The number of a step that was built for this state and serves for this budget, or -1.
int PlanBuilder::find_built(const Subproblem& here, const Word* state, Cost budget) {
  here.states.write_key(state, key);
  const auto [begin, end] = built.equal_range(key.words);
  for (auto entry = begin; entry != end; ++entry) {
    const Built& known = entry->second;
    // Where questions are counted, a step for a tighter budget may be larger than it need be.
    const bool serves = shares_subtrees ? known.budget == budget : plan.steps[known.step].worst_cost <= budget;
    if (serves) {
      return known.step;
    }
  }
  return -1;
}

// A step's cost is an upper bound for its state, which spares a later search the easy parts of the tree.
void PlanBuilder::remember_last_step(const Subproblem& here, const Word* state, int size, Cost budget) {
  const Plan::Step& step = plan.steps.back();
  const bool is_for_memo = step.query >= 0 && size >= tuning::MIN_PLAN_STEP_TO_STORE;
  if (!states_recur && !is_for_memo) {
    return;
  }
  here.states.write_key(state, key);
  key.seal();
  if (states_recur) {
    built.emplace(key.words, Built{int(plan.steps.size()) - 1, budget});
  }
  if (is_for_memo) {
    const Entry entry{.upper_bound = step.worst_cost, .query = step.query};
    const Words no_core(words_for(size));
    here.worker.run.memo.store(key, entry, no_core, tuning::PLAN_STEP_WORTH * size);
  }
}

// The step that asks the caller's query `origin`. Those below it are added to the plan.
Plan::Step PlanBuilder::ask(Subproblem& here, const Policy& policy, const Word* state, Cost budget, int origin) {
  const Table& table = here.table;
  const int q = table.local_query(origin);
  assert(q >= 0);
  Plan::Step step{table.queries[q].origin, 0, {}, {}};
  if (shares_subtrees) {
    Parts parts(here);
    parts.split(state, q);
    parts.find_hosts(/*prices_matter=*/budget < UNLIMITED);
    for (const Parts::Part& part : parts.all) {
      const int next = part.host >= 0 ? step.branches[part.host].step
                                      : follow(here, policy, parts.state(part), budget_after(budget, part.price));
      plan.add_branch(step, table.answer_origin(q, part.answer), part.price, next);
    }
    return step;
  }

  Words child(here.states.words);
  for (int a = 0; a < table.queries[q].answers; a++) {
    const Cost price = here.states.apply_answer(state, q, a, child.data());
    if (is_empty(child.data(), table.words)) {
      continue;
    }
    const int next = follow(here, policy, child.data(), budget_after(budget, price));
    plan.add_branch(step, table.answer_origin(q, a), price, next);
  }
  return step;
}
}  // namespace gicsolve

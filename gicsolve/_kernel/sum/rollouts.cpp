// Nested rollouts. rollouts.hpp has the overview.
#include "rollouts.hpp"

#include "greedy_ranking.hpp"

namespace gicsolve {
namespace {
std::vector<double> roughen(const std::vector<Wide>& weights) {
  std::vector<double> rough;
  for (const Wide weight : weights) {
    rough.push_back(double(weight) + tuning::ROLLOUT_LEAST_WEIGHT);
  }
  return rough;
}
}  // namespace

// A strategy for one state. It is in the caller's numbers, so it may come from any compacted table.
struct Rollouts::Subtree {
  Plan::Step step;             // each branch's `step` is a place in `children`
  std::vector<Tree> children;  // those of the parts that have no host
  std::vector<Cost> charges;   // for a total: those of the survivors, in rising order of the survivors
  Wide value = 0;              // its size or its total
};

// Makes the rollouts within one subproblem.
class Rollouts::Grower {
 public:
  Grower(Rollouts& rollouts, Subproblem& here)
      : rollouts(rollouts), here(here), cap_test(here, rollouts.worst_case_statistics) {}

  // The best tree that is known for a state, once a rollout of this strength has been made. The state must be able to
  // finish within the cap. If `record` is given, it always holds the best tree so far.
  Tree roll_out(const Word* state, Cost cap, Strength strength, Tree* record = nullptr) {
    const int size = size_of(state, table.words);
    if (table.goal.finished(state, size)) {
      return make_leaf(state);
    }
    here.states.write_key(state, key);
    key.words.push_back(Word(cap));
    worker.spend(Technique::rollouts, 300);
    const auto entry = rollouts.memo.find(key.words);
    Known known = entry == rollouts.memo.end() ? Known{nullptr, {-1, 0}} : entry->second;
    const bool is_one_question = rollouts.by_size && known.best && known.best->value == 1;
    if (known.done >= strength || is_one_question) {
      return known.best;
    }
    const Words own_key = key.words;

    worker.poll();
    here.list_moves(state, size, table.affordable(cap), moves);
    if (is_worth_compacting(size, strength)) {
      Compacted compacted(here, state, moves);
      return Grower(rollouts, compacted.inner).roll_out(compacted.state.data(), cap, strength, record);
    }
    const auto offer = [&](Tree tree) {
      if (tree) {
        known.best = std::move(tree);
        rollouts.memo[own_key] = known;
      }
      if (record) {
        *record = known.best;
      }
    };
    const Work started = worker.work;
    for (const int query : best_moves(state, size, cap, strength.width)) {
      offer(grow(state, query, cap, strength.weaker(), known.best));
    }
    const SumEntry<Cost> of_search = recall_size(state, cap);
    if (of_search.query >= 0 && of_search.upper_bound < known.best->value) {
      offer(grow(state, table.local_query(of_search.query), cap, strength.weaker(), known.best));
    }
    if (strength.level > 0) {
      offer(grow(state, table.local_query(known.best->step.query), cap, strength, known.best));
    }
    if (rollouts.by_size && strength.level > 0) {
      remember_size(state, cap, *known.best, worker.work - started);
    }
    known.done = strength;
    rollouts.memo[own_key] = known;
    return known.best;
  }

  // The tree that asks this query and makes a rollout in each part; or null if it is no better than the rival tree.
  Tree grow(const Word* state, int query, Cost cap, Strength strength, const Tree& rival) {
    Parts parts(here);
    ranking.split(state, query, cap, parts);
    Subtree tree{{table.queries[query].origin, 0, {}, {}}, {}, {}, rollouts.by_size ? 1 : 0};
    if (!rollouts.by_size) {
      tree.charges.resize(size_of(state, table.words));
    }
    for (const Parts::Part& part : parts.all) {
      const int answer = table.answer_origin(query, part.answer);
      const int place = part.host < 0 ? int(tree.children.size()) : tree.step.branches[part.host].step;
      tree.step.branches.push_back({answer, place, part.price});
      if (part.host < 0) {
        tree.children.push_back(roll_out(parts.state(part), budget_after(cap, part.price), strength));
        const Subtree& child = *tree.children.back();
        if (rollouts.by_size) {
          tree.value = std::min<Wide>(tree.value + child.value, Plan::MAX_SIZE);
        } else {
          tree.value += raise_charges(tree.charges, state, parts.state(part), part.price, child);
        }
      }
      if (rival && tree.value >= rival->value) {
        return nullptr;
      }
    }
    return share(std::move(tree));
  }

  // A rollout makes each subtree as cheap as it can for all its concepts. But a concept is charged only for its
  // costliest path, so up to what it pays elsewhere, its *floor*, a subtree may as well be costly for it. This goes
  // down a tree for a total, and changes a subtree for another rollout wherever that is better, given the floors.
  Tree adapt(const Word* state, Cost cap, Tree tree, const std::vector<Cost>& floors, Strength strength) {
    if (tree->step.query < 0) {
      return tree;
    }
    const int size = size_of(state, table.words);
    worker.poll();
    here.list_moves(state, size, table.affordable(cap), moves);
    if (is_worth_compacting(size, strength)) {
      Compacted compacted(here, state, moves);
      return Grower(rollouts, compacted.inner).adapt(compacted.state.data(), cap, tree, floors, strength);
    }
    const std::vector<int> members = members_of(state, table.words);
    const auto total_above_floors = [&](const Tree& option) {
      Wide total = 0;
      for (std::size_t i = 0; i < members.size(); i++) {
        total += weight_of(members[i]) * std::max<Cost>(option->charges[i] - floors[i], 0);
      }
      return total;
    };
    if (total_above_floors(tree) == 0) {
      return tree;
    }
    for (const int query : best_moves(state, size, cap, strength.width)) {
      const Tree option = grow(state, query, cap, strength.weaker(), nullptr);
      if (total_above_floors(option) < total_above_floors(tree)) {
        tree = option;
      }
    }
    return adapt_children(state, cap, *tree, floors, strength);
  }

  // Adapts a tree's children in turn. What a concept pays in one child is a floor in the others.
  Tree adapt_children(const Word* state, Cost cap, const Subtree& given, const std::vector<Cost>& floors,
                      Strength strength) {
    Subtree tree = given;
    const int query = table.local_query(tree.step.query);
    std::vector<Words> parts(tree.children.size());
    std::vector<Cost> prices(tree.children.size());
    for (int a = 0; a < table.queries[query].answers; a++) {
      const int place = child_of_own_answer(tree, table.answer_origin(query, a));
      if (place >= 0) {
        parts[place].resize(here.states.words);
        prices[place] = here.states.apply_answer(state, query, a, parts[place].data());
      }
    }
    for (std::size_t place = 0; place < parts.size(); place++) {
      std::vector<Cost> elsewhere = floors;
      for (std::size_t other = 0; other < parts.size(); other++) {
        if (other != place) {
          raise_charges(elsewhere, state, parts[other].data(), prices[other], *tree.children[other]);
        }
      }
      std::vector<Cost> child_floors;
      const Cost* floor = elsewhere.data();
      for_each_member(state, table.words, [&](int h) {
        if (has(parts[place].data(), h)) {
          child_floors.push_back(*floor - prices[place]);
        }
        floor++;
      });
      const Cost cap_left = budget_after(cap, prices[place]);
      tree.children[place] = adapt(parts[place].data(), cap_left, tree.children[place], child_floors, strength);
    }

    std::fill(tree.charges.begin(), tree.charges.end(), 0);
    tree.value = 0;
    for (std::size_t place = 0; place < parts.size(); place++) {
      tree.value += raise_charges(tree.charges, state, parts[place].data(), prices[place], *tree.children[place]);
    }
    return share(std::move(tree));
  }

 private:
  Rollouts& rollouts;
  Subproblem& here;
  const Table& table = here.table;
  Worker& worker = here.worker;
  CapTest cap_test;
  GreedyRanking ranking{here, rollouts.by_size, rollouts.rough_weights};

  // Scratch, which any deeper call overwrites.
  Key key;
  Words key_state;
  std::vector<Move> moves;
  Parts parts_to_fit{here};

  Wide weight_of(int h) const { return rollouts.weights[table.concept_origin(h)]; }

  // A rollout scores every move at about one state for each concept.
  bool is_worth_compacting(int size, Strength strength) const {
    const Work expected = Work(size) * strength.width * scan_work(table, moves.size());
    return tuning::PLAN_COMPACTION_RATIO * size <= table.size &&
           Compacted::is_worth(here, size, moves.size(), expected);
  }

  // ---- Trees

  Tree make_leaf(const Word* state) {
    Subtree leaf{leaf_of(here, state), {}, {}, 0};
    if (!rollouts.by_size) {
      for (const auto& [origin, extra] : leaf.step.concepts) {
        leaf.charges.push_back(extra);
        leaf.value += rollouts.weights[origin] * extra;
      }
    }
    return share(std::move(leaf));
  }

  // Raises the charges of a state's survivors to what they pay in a part's subtree. Returns what that adds to the
  // total.
  Wide raise_charges(std::vector<Cost>& charges, const Word* state, const Word* part, Cost price,
                     const Subtree& child) {
    Wide added = 0;
    Cost* charge = charges.data();
    const Cost* child_charge = child.charges.data();
    for_each_member(state, table.words, [&](int h) {
      if (has(part, h)) {
        const Cost raised = std::max(*charge, price + *child_charge);
        added += weight_of(h) * (raised - *charge);
        *charge = raised;
        child_charge++;
      }
      charge++;
    });
    worker.spend(Technique::rollouts, 4 * Work(charges.size()));
    return added;
  }

  // The place of the child that was made for this answer, or -1 if the answer has none or uses a host's. Each child's
  // own answer is the first branch that leads to it.
  static int child_of_own_answer(const Subtree& tree, int answer) {
    int next_place = 0;
    for (const Plan::Branch& branch : tree.step.branches) {
      if (branch.step < next_place) {
        continue;
      }
      if (branch.answer == answer) {
        return next_place;
      }
      next_place++;
    }
    return -1;
  }

  // Moves a subtree to the heap, and counts its memory for as long as it is there.
  Tree share(Subtree tree) {
    const std::int64_t bytes = 2 * sizeof tree + 40 * tree.step.branches.size() + 16 * tree.step.concepts.size() +
                               sizeof(Cost) * (tree.charges.size() + here.states.words) + 100;
    worker.spend(Technique::rollouts, 500);
    rollouts.make_room();
    rollouts.bytes += bytes;
    return Tree(new Subtree(std::move(tree)), [&all_bytes = rollouts.bytes, bytes](const Subtree* gone) {
      all_bytes -= bytes;
      delete gone;
    });
  }

  // ---- Sizes also go into the searches' memo. So both sides gain by them, and a checkpoint keeps the best tree.

  void write_size_key(const Word* state, Cost cap) {
    key_state.assign(state, state + here.states.words);
    if (cap == UNLIMITED) {
      here.states.forget(key_state.data(), /*setups_too=*/true);
    }
    here.states.write_key(key_state.data(), key);
    key.add_cap(Key::Kind::sum, cap);
    key.seal();
    worker.spend(Technique::memo, 100);
  }

  SumEntry<Cost> recall_size(const Word* state, Cost cap) {
    SumEntry<Cost> entry;
    if (rollouts.by_size) {
      write_size_key(state, cap);
      worker.run.memo.look_up(key, entry);
    }
    return entry;
  }

  void remember_size(const Word* state, Cost cap, const Subtree& tree, Work work) {
    write_size_key(state, cap);
    worker.run.memo.store(key, SumEntry<Cost>{.upper_bound = Cost(tree.value), .query = tree.step.query}, {}, work);
  }

  // ---- The moves to try

  // The best of the listed moves that keep within the cap: at least one, and no two with the same parts.
  std::vector<int> best_moves(const Word* state, int size, Cost cap, int width) {
    const std::size_t most_ranked = tuning::BEAM_RANKED_FACTOR * width + tuning::BEAM_RANKED_EXTRA;
    std::vector<int> queries;
    for (const GreedyRanking::RankedMove& move : ranking.best(state, size, moves, cap, most_ranked)) {
      if (int(queries.size()) < width && (cap == UNLIMITED || seems_to_fit(state, move.query, cap))) {
        queries.push_back(move.query);
      }
    }
    if (queries.empty()) {
      const Decision decision = cap_test.decide(state, cap);
      assert(decision.solved);
      queries.push_back(table.local_query(decision.query));
    }
    return queries;
  }

  // False also where that is hard to tell.
  bool seems_to_fit(const Word* state, int query, Cost cap) {
    ranking.split(state, query, cap, parts_to_fit);
    const Work effort = tuning::ROLLOUT_CAP_EFFORT + tuning::BEAM_CAP_SCANS * scan_work(table, moves.size());
    bool fits = false;
    return worker.run_until(worker.work + effort, [&] { fits = cap_test.all_fit(parts_to_fit, cap); }) && fits;
  }
};

Rollouts::Rollouts(Solver& solver, DepthStatistics& worst_case_statistics, bool by_size,
                   std::vector<Wide> given_weights, Cost cap)
    : root(solver.roots[0]),
      worst_case_statistics(worst_case_statistics),
      by_size(by_size),
      weights(std::move(given_weights)),
      rough_weights(roughen(weights)),
      start(solver.start),
      first_query(solver.first_query),
      cap(cap) {}

void Rollouts::run(Wide lower_bound) {
  Grower grower(*this, root);
  while (!is_exhausted() && (!best || best->value > lower_bound)) {
    Tree tree;
    const AtExit keep_best([&] {
      if (tree && (!best || tree->value < best->value)) {
        best = tree;
      }
    });
    if (first_query < 0) {
      tree = grower.roll_out(start.data(), cap, strength, &tree);
    } else {
      tree = grower.grow(start.data(), root.table.local_query(first_query), cap, strength, nullptr);
    }
    if (!by_size && strength.level > 0) {
      adapt_while_it_pays(grower, tree);
      adapt_while_it_pays(grower, best);
    }
    root.worker.prune(Technique::rollouts);

    if (strength.level == 0 || strength.width >= tuning::ROLLOUT_LAST_WIDTH) {
      strength = {strength.level + 1, tuning::ROLLOUT_FIRST_WIDTH};
    } else {
      strength.width *= tuning::ROLLOUT_WIDTH_GROWTH;
    }
  }
}

void Rollouts::adapt_while_it_pays(Grower& grower, Tree& tree) const {
  const std::vector<Cost> no_floors(tree->charges.size());
  Wide total_before = 0;
  do {
    total_before = tree->value;
    if (first_query < 0) {
      tree = grower.adapt(start.data(), cap, tree, no_floors, strength);
    } else {
      tree = grower.adapt_children(start.data(), cap, *tree, no_floors, strength);
    }
  } while (tree->value < total_before);
}

// When the memory is full, the memo starts afresh. Only the subtrees that are in use outlast that.
void Rollouts::make_room() {
  const std::int64_t limit = root.worker.run.memory_bytes / tuning::ROLLOUT_MEMORY_SHARE;
  if (bytes <= limit) {
    return;
  }
  memo.clear();
  if (2 * bytes > limit) {
    is_out_of_memory = true;
    throw Stopped{};
  }
}

std::optional<Plan> Rollouts::plan_below(Wide limit) const {
  if (!best || best->value >= limit) {
    return std::nullopt;
  }
  Plan plan;
  std::unordered_map<const Subtree*, int> copies;
  copy_steps(*best, plan, copies);
  return plan;
}

// Adds a subtree's steps to the plan, and returns the place of its first. `copies` has those that are there already.
int Rollouts::copy_steps(const Subtree& tree, Plan& plan, std::unordered_map<const Subtree*, int>& copies) {
  if (!copies.contains(&tree)) {
    Plan::Step step{tree.step.query, tree.step.worst_cost, {}, tree.step.concepts};
    for (const Plan::Branch& branch : tree.step.branches) {
      plan.add_branch(step, branch.answer, branch.price, copy_steps(*tree.children[branch.step], plan, copies));
    }
    copies[&tree] = int(plan.steps.size());
    plan.steps.push_back(std::move(step));
  }
  return copies[&tree];
}
}  // namespace gicsolve

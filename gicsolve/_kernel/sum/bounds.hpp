// An additive objective on one subproblem: what a move adds to it, what its parts must add at least, and which moves
// look best. The search itself does not know whether it minimises a total or a size.
#pragma once
#include <cmath>
#include <numeric>

#include "coding_bound.hpp"
#include "objective.hpp"

namespace gicsolve {
// What is worked out once for a node's set, and serves all its moves.
template <class Total>
struct NodeSummary {
  const Word* state;
  int size;
  std::vector<int> members;  // heaviest first
  Total weight;
  double entropy;                     // of its groups, times its weight; set by `appraise_moves`
  CodingBound coding;                 // for the set and its subsets
  std::vector<Total> bound_by_count;  // if `counts_suffice`: the coding bound for each number of concepts
};

template <class Total>
class SumBounds {
 public:
  // Whether each concept is a group of its own, and pays what the others in its answer pay. A move can then be
  // appraised from the weights of its parts alone.
  const bool weights_suffice;
  const bool counts_suffice;   // the same from their sizes, as all weights are 1
  std::vector<Total> weights;  // by this table's concepts
  std::vector<int> heaviest_first;

  SumBounds(Subproblem& here, const Objective<Total>& objective)
      : weights_suffice(must_separate_all(here.table) && !here.table.prices.by_target() && !objective.by_size),
        counts_suffice(weights_suffice && objective.unit_weights),
        here(here),
        table(here.table),
        objective(objective) {
    for (int h = 0; h < table.size; h++) {
      weights.push_back(objective.weights[table.concept_origin(h)]);
      heaviest_first.push_back(h);
    }
    std::stable_sort(heaviest_first.begin(), heaviest_first.end(),
                     [&](int g, int h) { return weights[g] > weights[h]; });
  }

  Total weigh(const Word* set, int size) const {
    if (objective.unit_weights) {
      return size;
    }
    Total weight = 0;
    for_each_member(set, table.words, [&](int h) { weight += weights[h]; });
    return weight;
  }

  // Starts a summary. `superset` lists the set's members and perhaps others, heaviest first, which saves a sort.
  void summarise(NodeSummary<Total>& summary, const Word* state, int size, const std::vector<int>& superset) const {
    summary.state = state;
    summary.size = size;
    summary.weight = weigh(state, size);
    filter(state, size, superset, summary.members);
  }

  // Sets the summary's coding bound, from the moves of its set.
  void set_coding_bound(NodeSummary<Total>& summary, const std::vector<Move>& moves) {
    summary.coding.reset(table, moves);
    if (!objective.discounts.empty()) {
      discount_by_query.assign(table.query_count, 0);
      for_each_discount(summary, [&](int q, Cost amount) { discount_by_query[q] = amount; });
      for (const Move& move : moves) {
        summary.coding.note_discount(discount_by_query[move.query], move.answer_count);
      }
    }
    tabulate(summary);
  }

  // Sets a weaker one, which holds for any set of the table and so needs no list of moves.
  void set_rough_coding_bound(NodeSummary<Total>& summary) const {
    summary.coding.reset(table.costs[0], table.max_answers);
    // The widest query may have no discount. `note_discount` takes one answer off, so it is told of one more.
    summary.coding.note_discount(objective.max_discount, table.max_answers + 1);
    tabulate(summary);
  }

  // Calls `visit(query, amount)` on each discount that a member of the set can get from a query of this table.
  void for_each_discount(const NodeSummary<Total>& summary, auto visit) const {
    if (objective.discounts.empty()) {
      return;
    }
    for (int h : summary.members) {
      for (const Discount& discount : objective.discounts[table.concept_origin(h)]) {
        const int query = table.local_query(discount.query);
        if (query >= 0) {
          visit(query, discount.amount);
        }
      }
    }
  }

  // Whether each concept gets the greatest discount from one of the cheapest queries.
  bool can_guess_each_concept() const {
    if (objective.discounts.empty() || table.prices.has_setups() || table.has_overlap()) {
      return false;
    }
    const auto is_guess = [&](const Discount& discount) {
      const int query = table.local_query(discount.query);
      return query >= 0 && discount.amount == objective.max_discount && !table.has_costlier_answer(query) &&
             table.costs[query] == table.costs[0];
    };
    for (int h = 0; h < table.size; h++) {
      const std::vector<Discount>& discounts = objective.discounts[table.concept_origin(h)];
      if (std::none_of(discounts.begin(), discounts.end(), is_guess)) {
        return false;
      }
    }
    return objective.max_discount == table.costs[0];
  }

  // Where counts suffice: what a query pays at its base cost, plus the coding bounds of its parts. It needs no scan.
  Total bound_by_sizes(const NodeSummary<Total>& summary, int query) {
    assert(counts_suffice && !table.prices.has_setups());
    const int answers = table.queries[query].answers;
    const int work_by_members = summary.size * table.answer_work();
    const int work_by_answers = answers * (2 + table.words);
    Total bound = summary.weight * table.costs[query];
    if (!table.queries[query].wide && work_by_answers < work_by_members) {
      for_each_answer_weight(summary, query, [&](int, Total count) { bound += summary.bound_by_count[int(count)]; });
      here.worker.spend(Technique::moves, 20 + work_by_answers);
      return bound;
    }
    for (const int h : summary.members) {
      Total& count = weight_by_answer[table.answer_of(query, h)];
      bound += summary.bound_by_count[int(count) + 1] - summary.bound_by_count[int(count)];
      count++;
    }
    std::fill_n(weight_by_answer.begin(), answers, 0);
    here.worker.spend(Technique::moves, 20 + work_by_members);
    return bound;
  }

  // In a table that `has_rows`: whether some query separates the two subtrees at each merge of Huffman's algorithm.
  bool can_play_best_code(const Word* set) {
    assert(weights_suffice && table.has_rows() && size_of(set, table.words) <= tuning::MAX_PLAYED_CODE);
    struct Subtree {
      Total weight;
      std::array<Word, tuning::PLAYED_CODE_WORDS> all_yes;  // the queries to which all its concepts answer 1
      std::array<Word, tuning::PLAYED_CODE_WORDS> all_no;
    };
    std::array<Subtree, tuning::MAX_PLAYED_CODE> subtrees;  // heaviest first
    int count = 0;
    const auto insert = [&](const Subtree& subtree) {
      int place = count;
      for (; place > 0 && subtrees[place - 1].weight < subtree.weight; place--) {
        subtrees[place] = subtrees[place - 1];
      }
      subtrees[place] = subtree;
      count++;
    };
    for_each_member(set, table.words, [&](int h) {
      Subtree leaf{weights[h], {}, {}};
      for (int w = 0; w < std::min(table.query_words, tuning::PLAYED_CODE_WORDS); w++) {
        leaf.all_yes[w] = table.row_of(h)[w];
        leaf.all_no[w] = ~table.row_of(h)[w];
      }
      insert(leaf);
    });
    here.worker.spend(Technique::coding_bound, 15 * count);

    while (count > 1) {
      count -= 2;
      Subtree merged = subtrees[count];
      const Subtree& other = subtrees[count + 1];
      Word parting = 0;
      for (int w = 0; w < tuning::PLAYED_CODE_WORDS; w++) {
        parting |= (merged.all_yes[w] & other.all_no[w]) | (merged.all_no[w] & other.all_yes[w]);
        merged.all_yes[w] &= other.all_yes[w];
        merged.all_no[w] &= other.all_no[w];
      }
      if (parting == 0) {
        return false;
      }
      merged.weight += other.weight;
      insert(merged);
    }
    return true;
  }

  // Writes the parts whose subtrees count, and returns what the query itself adds.
  Total split(const NodeSummary<Total>& summary, int query, bool capped, Parts& parts) const {
    parts.split(summary.state, query);
    if (table.queries[query].overlap) {
      resolve_overlap(parts, capped);
    }
    if (is_plain) {
      return objective.by_size ? 1 : summary.weight * table.costs[query];
    }
    // Only a cap can make it matter later which queries were asked. Without one, more states meet in the memo.
    if (!capped) {
      for (const Parts::Part& part : parts.all) {
        here.states.forget(parts.state(part), objective.by_size);
      }
    }
    return objective.by_size ? 1 : payment(summary, query, parts);
  }

  // A lower bound for an unfinished subset of the summary's set. `coding` is the summary's, or that for a move's parts.
  Total lower_bound(const NodeSummary<Total>& summary, const Word* set, int size, const CodingBound& coding) {
    assert(is_subset(set, summary.state, table.words));
    if (!use_coding_bound) {
      return 0;
    }
    if (counts_suffice && coding.is_uniform()) {
      return summary.bound_by_count[size];
    }
    weigh_groups(summary, set, size);
    here.worker.spend(Technique::coding_bound, 20 + Work(groups.size()) * (coding.is_uniform() ? 6 : 18));
    if (objective.by_size) {
      return std::max<Cost>(1, questions_for_leaves(std::ssize(groups), coding.max_width()));
    }
    Total ungrouped = 0;
    if (!weights_suffice) {
      ungrouped = weigh(set, size) - std::accumulate(groups.begin(), groups.end(), Total(0));
    }
    return coding.least_total(groups, ungrouped, scratch);
  }

  // Calls `visit(move, bound)` on each move, with its score set, and with a first and cheap lower bound on what it can
  // reach. The summary's set must be the one that was scanned last. `parts` is only written.
  void appraise_moves(NodeSummary<Total>& summary, const std::vector<Move>& moves, bool capped, Parts& parts,
                      auto visit) {
    summary.entropy =
        counts_suffice ? summary.size * log_of(summary.size) : entropy_of(summary, summary.state, summary.size);
    const CodingBound& coding = summary.coding;
    // Shannon's bound: no answer tells more than the logarithm of the widest move, nor costs less than the cheapest.
    const double cost_per_entropy = weights_suffice ? double(coding.min_cost()) / std::log(coding.max_width()) : 0;
    const double rounding_margin = 1e-5 * (summary.entropy + double(summary.weight));  // logarithms are floats
    const Surprisal surprisal(summary.weight);
    for (Move move : moves) {
      Appraisal appraisal;
      if (!weights_suffice || table.queries[move.query].overlap) {
        appraisal = appraise_by_parts(summary, move.query, capped, parts);
      } else if (counts_suffice) {
        appraisal = appraise_by_counts(summary, move.query);
      } else {
        appraisal = appraise_by_weights(summary, move.query, surprisal);
      }
      if (!counts_suffice) {
        const Total by_entropy = Total(cost_per_entropy * (appraisal.entropy - rounding_margin));
        appraisal.parts_bound = std::max<Total>(0, by_entropy - summary.weight * coding.max_discount());
      }
      // For a size, the best move is taken to be the one that leaves least to find out. For a total, it is the one that
      // pays least for what it tells.
      if (objective.by_size) {
        move.score = float(appraisal.entropy);
      } else {
        const double information = std::max(summary.entropy - appraisal.entropy, 0.0);
        move.score = float(price_per_gain(double(appraisal.paid), information + rounding_margin));
      }
      visit(move, appraisal.paid + (use_coding_bound ? appraisal.parts_bound : 0));
    }
    const int per_move = 10 + 2 * coding.max_width() + (counts_suffice ? 0 : summary.size);
    here.worker.spend(Technique::moves, Work(moves.size()) * per_move);
  }

 private:
  struct Appraisal {
    Total paid = 0;         // what the move itself adds
    Total parts_bound = 0;  // what its parts add at least
    double entropy = 0;     // what is left in its parts, each times its weight
  };

  // What a part adds to the entropy of a whole: its weight times log(whole / part). Small weights are the common case,
  // and have their logarithms in a table.
  class Surprisal {
   public:
    explicit Surprisal(Total whole)
        : is_tabulated(whole < tuning::TABULATED_LOGS),
          log_of_whole(is_tabulated ? log_of(int(whole)) : 0),
          inverse_of_whole(is_tabulated ? 0 : 1 / float(whole)) {}

    double of(Total part) const {
      if (is_tabulated) {
        return double(part) * (log_of_whole - log_of(int(part)));
      }
      return part > 0 ? double(part) * -std::log(float(part) * inverse_of_whole) : 0;
    }

   private:
    const bool is_tabulated;
    const float log_of_whole;
    const float inverse_of_whole;
  };

  Subproblem& here;
  const Table& table;
  const Objective<Total>& objective;
  const bool use_coding_bound = here.worker.run.use(Technique::coding_bound);
  const bool is_plain = table.prices.is_plain();

  std::vector<Total> groups;                                                    // the result of `weigh_groups`
  std::vector<Total> weight_by_answer = std::vector<Total>(table.max_answers);  // all 0 between calls
  // The rest means nothing between calls.
  std::vector<int> subset_members;
  std::vector<int> group_of;
  Words grouped;
  std::vector<Total> scratch;
  std::vector<Cost> discount_by_query;

  // Whether no two of the table's concepts may share a leaf. A goal on classes or conflicts can come to that too.
  static bool must_separate_all(const Table& table) {
    const Goal& goal = table.goal;
    if (goal.counts_concepts()) {
      return goal.separates_every_pair();
    }
    const Words all = set_below(table.size);
    Words clique(table.words);
    Words spare;
    return !goal.finished(all.data(), table.size) &&
           goal.needs_more_leaves(all.data(), table.size, table.size - 1, clique.data(), spare);
  }

  // Writes the members of a set in the order that they have in `superset`. It takes no branch, which could not be
  // predicted: it writes every concept, and moves on only after a member.
  static void filter(const Word* set, int size, const std::vector<int>& superset, std::vector<int>& members) {
    members.resize(size + 1);
    int* next = members.data();
    for (int h : superset) {
      *next = h;
      next += int(has(set, h));
    }
    assert(next == members.data() + size);
    members.pop_back();
  }

  void tabulate(NodeSummary<Total>& summary) const {
    if (counts_suffice) {
      summary.coding.tabulate(summary.size, summary.bound_by_count);
    }
  }

  void resolve_overlap(Parts& parts, bool capped) const {
    if (objective.by_size) {
      // A part that lies in another can use that one's subtree, and adds no question.
      parts.find_hosts(/*prices_matter=*/capped);
      parts.drop_guests();
    } else {
      // A concept is charged for the costliest of its answers. Leaving it only the one with the largest part can only
      // lower the total, so the search then finds a lower bound. overlap.hpp finds the total itself.
      parts.make_disjoint();
    }
  }

  // What the members pay for the query, each times its weight. Extras by target are paid at once, with the rest.
  Total payment(const NodeSummary<Total>& summary, int query, Parts& parts) const {
    Total paid = 0;
    for (const Parts::Part& part : parts.all) {
      paid += part.price * weigh(parts.state(part), part.size);
    }
    if (table.prices.by_target()) {
      for (int h : summary.members) {
        paid += weights[h] * table.target_extra(query, h);
      }
    }
    return paid;
  }

  // Writes `groups`: the weights of groups of the subset's concepts that need a leaf each, heaviest first.
  void weigh_groups(const NodeSummary<Total>& summary, const Word* set, int size) {
    here.worker.spend(Technique::coding_bound, 10 + summary.size + 2 * size);
    if (!weights_suffice) {
      filter(set, size, summary.members, subset_members);
      table.goal.weigh_groups(subset_members, weights, groups, group_of, grouped);
      return;
    }
    // Each concept is a group. As in `filter`, every weight is written, and only a member's is kept.
    groups.resize(size + 1);
    Total* next = groups.data();
    for (int h : summary.members) {
      *next = weights[h];
      next += int(has(set, h));
    }
    groups.pop_back();
  }

  // The entropy of a subset's groups, times their weight.
  double entropy_of(const NodeSummary<Total>& summary, const Word* set, int size) {
    weigh_groups(summary, set, size);
    here.worker.spend(Technique::moves, 10 + 6 * Work(groups.size()));
    const Surprisal surprisal(std::accumulate(groups.begin(), groups.end(), Total(0)));
    double entropy = 0;
    for (const Total group : groups) {
      entropy += surprisal.of(group);
    }
    return entropy;
  }

  // ---- Three ways to appraise a move, from the most general to the quickest

  Appraisal appraise_by_parts(const NodeSummary<Total>& summary, int query, bool capped, Parts& parts) {
    Appraisal appraisal;
    appraisal.paid = split(summary, query, capped, parts);
    for (const Parts::Part& part : parts.all) {
      appraisal.entropy += entropy_of(summary, parts.state(part), part.size);
    }
    return appraisal;
  }

  // By the chain rule, the entropy that is left is that of the set, less that of the answer.
  Appraisal appraise_by_weights(const NodeSummary<Total>& summary, int query, const Surprisal& surprisal) {
    Appraisal appraisal;
    appraisal.paid = here.states.price(summary.state, query) * summary.weight;
    appraisal.entropy = summary.entropy;
    for_each_answer_weight(summary, query, [&](int answer, Total weight) {
      appraisal.entropy -= surprisal.of(weight);
      appraisal.paid += table.answer_extra(query, answer) * weight;
    });
    return appraisal;
  }

  Appraisal appraise_by_counts(const NodeSummary<Total>& summary, int query) {
    Total paid = here.states.price(summary.state, query) * summary.weight;
    Total parts_bound = 0;
    float entropy = 0;
    here.scanner.for_each_part(summary.size, query, [&](int answer, int count) {
      parts_bound += summary.bound_by_count[count];
      entropy += float(count) * log_of(count);
      if (table.prices.by_answer()) {
        paid += table.answer_extra(query, answer) * count;
      }
    });
    return {paid, parts_bound, entropy};
  }

  // Calls `visit(answer, weight)` so that each answer's weights sum to that of its part. Some may be 0.
  void for_each_answer_weight(const NodeSummary<Total>& summary, int query, auto visit) {
    assert(!table.queries[query].overlap);
    if (table.queries[query].wide) {
      // Each answer gets its whole weight at its first member, and 0 at the others.
      const std::uint16_t* const codes = table.codes_of(query);
      for (int h : summary.members) {
        weight_by_answer[codes[h]] += weights[h];
      }
      for (int h : summary.members) {
        visit(codes[h], weight_by_answer[codes[h]]);
        weight_by_answer[codes[h]] = 0;
      }
      return;
    }
    Total rest = summary.weight;
    for (int a = 1; a < table.queries[query].answers; a++) {
      const Total weight = weigh_within(summary, table.mask(query, a));
      visit(a, weight);
      rest -= weight;
    }
    visit(0, rest);
  }

  // The weight of the summary's members that lie in the mask.
  Total weigh_within(const NodeSummary<Total>& summary, const Word* mask) const {
    if (objective.unit_weights) {
      return intersection_size(summary.state, mask, table.words);
    }
    Total weight = 0;
    if (table.binary && summary.size <= tuning::MAX_BRANCHLESS_WEIGHING) {
      // They are few enough to look at each, which takes no branch: the negated flag is all ones or all zeros.
      for (int h : summary.members) {
        weight += weights[h] & -Total(has(mask, h));
      }
    } else {
      const auto in_both = [&](int w) { return summary.state[w] & mask[w]; };
      for_each_bit(table.words, in_both, [&](int h) { weight += weights[h]; });
    }
    return weight;
  }
};
}  // namespace gicsolve

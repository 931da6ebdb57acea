// The search for an additive objective: what is the least total, or size, of this state, if that is below this limit?
// Only strategies whose worst case is within a *cap* count. Checker rule: sum.
//
// It is a branch and bound, on the scaffold of node/node.hpp. Each move gets a cheap lower bound, and the promising
// ones are tried first. A move reaches what it pays itself, plus the least sums of its parts. So each part is searched
// with the limit that is left after the lower bounds of the others, and each strategy found lowers the node's limit.
//
// The same code runs as a *beam* search, which tries only the best few moves of each node, and so finds a good strategy
// soon. Its upper bounds are true, but its lower bounds hold only for beams that are no wider.
//
// This file has the class, and a node's use of the memo. expand.hpp goes through a node's moves, and small_sets.hpp
// settles small sets of guessing games without a list of their moves.
#pragma once
#include <array>

#include "../node/node.hpp"
#include "bounds.hpp"
#include "cap.hpp"
#include "patterns.hpp"

namespace gicsolve {
// What one thread's searches have in common, across all compacted tables.
class SumContext {
 public:
  DepthStatistics& worst_case_statistics;  // for the searches that test the cap
  Group& group;                            // of the symmetries that keep the weights
  int beam_width = 0;                      // 0 for the exact search
  // How often a beam has left something untried, or relied on a bound that did. A lower bound is proved if this has
  // not risen while it was found.
  std::int64_t beam_cuts = 0;

  SumContext(DepthStatistics& worst_case_statistics, Group& group)
      : worst_case_statistics(worst_case_statistics), group(group) {}

  // Nodes count as alike if their sizes are.
  NodeStatistics& statistics_for(int size) {
    return statistics[std::min(tuning::SIZE_CLASSES - 1, int(tuning::SIZE_CLASSES_PER_LOG * log_of(size)))];
  }

 private:
  std::array<NodeStatistics, tuning::SIZE_CLASSES> statistics;
};

template <class Total>
struct SumResult {
  bool solved;    // whether some strategy is below the limit
  Total bound;    // if solved, the least sum that this search can reach; else a lower bound, of at least the limit
  int query;      // if solved, the caller's number of the query to ask first; -1 at a leaf, or if it is not known
  ProofId proof;  // if recording, the step that proves the bound

  // For a move that cannot get below the limit.
  static SumResult at_least(Total bound) { return {false, std::min(bound, Objective<Total>::NEVER), -1, 0}; }
};

template <class Total>
class SumSearch : private NodeSearch {
 public:
  static constexpr Total NEVER = Objective<Total>::NEVER;

  SumSearch(Subproblem& here, const Objective<Total>& objective, SumContext& context)
      : NodeSearch(here), objective(objective), context(context) {}

  // The state must be able to finish within the cap, which is UNLIMITED for none. `first_query` is the caller's number
  // of a query that must be asked first, or -1.
  SumResult<Total> search(const Word* given, Cost cap, Total limit, int first_query = -1) {
    return search_from(given, cap, limit, first_query, {&context.group});
  }

  // The state's coding bound. That takes no search, so no limit stops it.
  SumResult<Total> bound_without_search(const Word* state) {
    const SumNode node{{state, size_of(state, words), 0}, frames.at(0), UNLIMITED, NEVER};
    summarise(node);
    scan(node);
    const Total bound = goal.finished(state, node.size) ? 0 : coding_bound_of(node);
    return {false, bound, -1, prove(node, bound)};
  }

 private:
  using Known = SumEntry<Total>;

  struct Candidate : Move {
    Total bound;  // on what the move can reach
  };

  // A part that has to be searched.
  struct PendingPart {
    std::size_t place;  // in the frame's `parts`
    Total bound;        // what the move's bound counts for it
  };

  struct Frame : NodeFrame {
    NodeSummary<Total> summary;
    std::vector<Candidate> queue;
    Key pattern_key;
    Words by_collisions;  // for small_sets.hpp

    // These are about the move that is being tried.
    Parts parts;
    CodingBound parts_coding;
    std::vector<PendingPart> pending;
    Key part_key;

    explicit Frame(Subproblem& here) : NodeFrame(here), parts(here) {}
  };

  struct SumNode : Node {
    Frame& frame;
    Cost cap;
    Total limit;                     // only a sum below this is of use; it falls to that of each strategy found
    int query = -1;                  // the first query of the last such strategy, by the caller's number
    Total lower_bound = 0;           // on the node as a whole
    ProofId proof = 0;               // of that bound
    Total least_move_bound = NEVER;  // over the moves that have been tried or ruled out
    std::size_t moves_in_cap = 0;    // the moves tried, but for those that turned out to break the cap

    bool is_capped() const { return cap < UNLIMITED; }
    bool is_settled() const { return lower_bound >= limit; }
    void note_move_bound(Total bound) { least_move_bound = std::min(least_move_bound, bound); }
  };

  const Objective<Total>& objective;
  SumContext& context;
  SumBounds<Total> bounds{here, objective};
  FrameStack<Frame> frames{here};
  const int max_trivial_size = find_max_trivial_size();
  const bool is_plain_and_binary = has_one_price() && table.has_rows() && bounds.weights_suffice;
  const bool drops_repeats = table.binary && table.prices.is_plain() && use(Technique::compaction);

  CapTest cap_test{here, context.worst_case_statistics};
  Parts whole_parts{here};  // those of a move that must fit the cap, before anything is done about their overlap

  // Whether every query has the same price, whatever the answer.
  bool has_one_price() const {
    return !table.costs.empty() && table.prices.is_plain() && table.costs.front() == table.costs.back();
  }

  // The size up to which a part's lower bound is its value, so that it needs no search. If all queries have one price,
  // an unfinished pair takes one query. If they also have two answers, three concepts of equal weight take two. And in
  // a guessing game, a pair takes the guess of one of its concepts.
  int find_max_trivial_size() const {
    if (!use(Technique::coding_bound)) {
      return 0;
    }
    if (has_one_price()) {
      return table.binary && bounds.counts_suffice ? 3 : 2;
    }
    return bounds.counts_suffice && use(Technique::discounts) && bounds.can_guess_each_concept() ? 2 : 0;
  }

  // Every move removes a concept, so no path has more than size - 1. A cap that allows as many at the costliest price
  // is no cap, and dropping it lets more nodes meet in the memo. That fails where a state may already owe extras by
  // target, or where a part can use the subtree of a larger one.
  Cost effective_cap(Cost cap, int size) const {
    if (table.prices.by_target() || objective.by_size) {
      return cap;
    }
    return Wide(objective.max_price) * (size - 1) <= cap ? UNLIMITED : cap;
  }

  SumResult<Total> search_from(const Word* given, Cost cap, Total limit, int first_query, const Descent& descent) {
    Words state(given, given + states.words);
    if (cap == UNLIMITED) {
      states.forget(state.data(), objective.by_size);
    }
    SumNode node{{state.data(), size_of(given, words), 0, descent}, frames.at(0), cap, limit};
    if (first_query < 0) {
      return search_node(node);
    }
    // The result is not the state's own, so it stays out of the memo. Its other moves need not be listed.
    summarise(node);
    bounds.set_rough_coding_bound(node.frame.summary);
    const SumResult<Total> result =
        search_move(node, table.local_query(first_query), UNKNOWN_WIDTH, {&context.group, nullptr, first_query});
    return {result.solved, result.bound, first_query, prove(node, result.bound, nullptr, first_query)};
  }

  // ---- The memo

  SumResult<Total> search_node(SumNode& node) {
    if (goal.finished(node.state, node.size)) {
      return {true, 0, -1, 0};
    }
    Frame& frame = node.frame;
    const Total given_limit = node.limit;
    const std::int64_t cuts_before = context.beam_cuts;
    node.cap = effective_cap(node.cap, node.size);
    const Known known = recall(node.state, node.size, node.cap, frame.key);
    node.limit = std::min(given_limit, known.upper_bound);
    node.query = known.query;
    node.lower_bound = usable_lower_bound(known);
    node.proof = known.proof;
    if (node.is_settled()) {
      worker.prune(Technique::memo);
      return {node.limit < given_limit, node.lower_bound, node.query, node.proof};
    }

    // A proof has no rule that takes a sum from a pattern or an image to its set.
    NodeStatistics& alike = context.statistics_for(node.size);
    const bool has_pattern = !proof && find_pattern(node, alike);
    if (has_pattern && is_settled_by_alias(node, frame.pattern_key)) {
      alike.patterns.note_hit(worker, Technique::patterns);
      return result_from_alias(node, given_limit, cuts_before);
    }
    const bool has_image = !proof && find_image(node, frame, alike, context.group);
    if (has_image && is_settled_by_alias(node, frame.image.key)) {
      alike.images.note_hit(worker);
      return result_from_alias(node, given_limit, cuts_before);
    }

    const Work started = worker.work;
    worker.count_node();
    expand(node);
    assert(node.is_settled() || context.beam_cuts > cuts_before);
    const Work work = worker.work - started;
    const bool solved = node.limit < given_limit;
    const Known learned = entry_for(node, solved, context.beam_cuts == cuts_before);
    store(frame.key, learned, work);
    if (has_image) {
      store(frame.image.key, learned, work);
    }
    if (has_pattern) {
      store(frame.pattern_key, learned, work);
    }
    if (node.depth > 0) {
      alike.images.note_search(work);
      alike.patterns.note_search(work);
    }
    return {solved, node.lower_bound, node.query, node.proof};
  }

  // Starts the key of the node's pattern, if it has one and that pays. As with images, the first node gets none.
  bool find_pattern(const SumNode& node, NodeStatistics& alike) {
    const bool applies =
        is_plain_and_binary && bounds.counts_suffice && node.size <= MAX_PATTERN_SIZE && node.depth > 0;
    if (!applies || !use(Technique::patterns) ||
        !alike.patterns.try_pay(worker, Technique::patterns, pattern_work(table))) {
      return false;
    }
    write_pattern(table, node.state, node.size, node.frame.pattern_key);
    return true;
  }

  // An *alias* is the key of a pattern or an image. Its upper bound comes without a query of this set, so it is used
  // only if it settles the node.
  bool is_settled_by_alias(SumNode& node, Key& alias) {
    const Known known = look_up_under_cap(alias, node.cap);
    node.lower_bound = std::max(node.lower_bound, usable_lower_bound(known));
    if (node.lower_bound >= known.upper_bound) {
      node.limit = std::min(node.limit, known.upper_bound);
    }
    return node.is_settled();
  }

  // The lower bound also goes under the state's own key, where the moves that lead to it look first.
  SumResult<Total> result_from_alias(const SumNode& node, Total given_limit, std::int64_t cuts_before) {
    if (context.beam_cuts == cuts_before) {
      store(node.frame.key, Known{.lower_bound = node.lower_bound}, 0);
    }
    const bool solved = node.limit < given_limit;
    return {solved, solved ? node.limit : node.lower_bound, -1, 0};
  }

  // Writes the state's key, and returns what the memo knows.
  Known recall(const Word* state, int size, Cost cap, Key& key) {
    states.write_key(state, key);
    worker.spend(Technique::memo, 50 + size / 4);
    return look_up_under_cap(key, cap);
  }

  // Ends a key that has been started with a state or an image. Each cap has an entry of its own.
  Known look_up_under_cap(Key& key, Cost cap) {
    key.add_cap(Key::Kind::sum, cap);
    Known known;
    look_up(key, known);
    return known;
  }

  // A beam may also rely on what a beam at least as wide has found, which then counts as a cut of its own.
  Total usable_lower_bound(const Known& known) {
    const bool beam_knows_more =
        context.beam_width > 0 && known.width >= context.beam_width && known.beam_bound > known.lower_bound;
    if (!beam_knows_more) {
      return known.lower_bound;
    }
    context.beam_cuts++;
    return std::min(known.beam_bound, known.upper_bound);
  }

  Known entry_for(const SumNode& node, bool solved, bool is_proved) const {
    Known entry;
    entry.upper_bound = solved ? node.limit : NEVER;
    entry.query = node.query;
    entry.proof = node.proof;
    if (is_proved) {
      entry.lower_bound = node.lower_bound;
    } else {
      entry.beam_bound = node.lower_bound;
      entry.width = context.beam_width;
    }
    return entry;
  }

  // ---- What every way of opening a node needs

  void summarise(const SumNode& node) {
    const std::vector<int>& superset =
        node.depth > 0 ? frames.at(node.depth - 1).summary.members : bounds.heaviest_first;
    bounds.summarise(node.frame.summary, node.state, node.size, superset);
    node.frame.children.clear();
  }

  // Lists the node's moves, and sets its coding bound from them.
  void scan(const SumNode& node) {
    Frame& frame = node.frame;
    list_moves(node, frame, node.cap);
    if (drops_repeats && node.size > 0) {
      scanner.drop_repeats(node.state, frame.moves);
    }
    bounds.set_coding_bound(frame.summary, frame.moves);
    const std::size_t move_bytes = frame.moves.capacity() * (sizeof(Move) + sizeof(Candidate));
    const std::size_t part_bytes = sizeof(Word) * table.max_answers * words;
    const std::size_t member_bytes = frame.summary.members.capacity() * (sizeof(int) + sizeof(Total));
    frame.reservation.grow_to(move_bytes + part_bytes + member_bytes);
  }

  Total coding_bound_of(const SumNode& node) {
    const NodeSummary<Total>& summary = node.frame.summary;
    return bounds.lower_bound(summary, node.state, node.size, summary.coding);
  }

  // If recording, adds the step that the node's sum is at least the bound, which rests on the frame's children.
  ProofId prove(const SumNode& node, Total bound, const Symmetry* symmetry = nullptr, int first_query = -1) {
    if (!proof || bound == 0) {
      return 0;
    }
    const std::vector<Numbers> symmetries = symmetry ? symmetry->images_of(node.state) : std::vector<Numbers>();
    const Proof::Claim claim = states.claim(node.state, node.state, bound);
    return proof->sum(claim, node.cap, first_query, node.frame.children, symmetries);
  }

  // ---- expand.hpp

  static constexpr int UNKNOWN_WIDTH = 0;
  void expand(SumNode& node);
  void raise_lower_bound(SumNode& node, Total bound, bool is_proved, const Symmetry* symmetry = nullptr);
  void queue_moves(SumNode& node);
  void search_queue(SumNode& node, NodeStatistics& alike, std::int64_t cuts_before);
  void search_compacted(SumNode& node);
  void try_move(SumNode& node, int query, int width = UNKNOWN_WIDTH, const Descent& descent = {});
  SumResult<Total> search_move(const SumNode& node, int query, int width, const Descent& descent);
  Total bound_parts(const SumNode& node, int query, int width);
  void drop_playable_parts(const SumNode& node);
  Total raise_by_memo(const SumNode& node, Total total);
  SumResult<Total> search_parts(const SumNode& node, int query, Total total, const Descent& descent);
  Cost cap_after(const SumNode& node, const Parts::Part& part) const;
  bool fits_cap(const SumNode& node, int query);
  int move_within_cap(const SumNode& node);
  Decision decide_worst_case(const Word* state, Cost budget, Work effort);

  // ---- small_sets.hpp

  bool is_small_set(const SumNode& node) const;
  Total bound_small_set(SumNode& node);
  void try_on_small_set(SumNode& node, int query, Cost discount);
  Total try_discounted_moves(SumNode& node, Total undiscounted_bound);
  Total try_by_collisions(SumNode& node, Total undiscounted_bound);
};
}  // namespace gicsolve

#include "expand.hpp"
#include "small_sets.hpp"

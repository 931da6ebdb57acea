// The certificate search: has this oracle a certificate within this budget? It serves the oracle bound, GIC and the
// measures, and can record why there is none. Checker rule: oracle.
//
// It is the usual branch and bound for a hitting set. A certificate must remove a member of every unfinished set. So a
// node picks an unfinished set with few cutters, and has a branch for each. A branch may not use the cutters of the
// branches before it, so that no set of queries is met twice.
//
// Most trees are small, and are walked with no memo. One that turns out large is walked again with its upper branches
// in the memo. Threads can then divide it, and a search that ran out of effort goes on where it stopped.
#pragma once
#include <deque>
#include <functional>

#include "../core/run.hpp"
#include "bounds.hpp"

namespace gicsolve {
class CertificateSearch {
 public:
  enum class Result { none, found, gave_up };

  // ---- What the caller may set
  Work give_up_at = UNLIMITED;            // the worker's work at which it gives up
  std::size_t most_branches = UNLIMITED;  // it also gives up at a node with more
  // Is called on each certificate, with the budget that is left and whether another query would fit. It may reject the
  // certificate, and must then say why in `tree`. If it accepts, it may take queries out of `found`.
  std::function<bool(const std::vector<int>& certificate, Cost left, bool has_room)> accept;

  // ---- What a search leaves behind
  Words found;               // the queries of a certificate
  bool backtracked = false;  // whether the first descent failed, which shows that certificates are scarce
  Words used;                // if there is no certificate: the concepts that the argument needs
  ProofTree tree;            // and the argument itself, if a proof is being recorded

  explicit CertificateSearch(Worker& worker) : worker(worker), run(worker.run) {}

  // `start_key` writes a key that names the oracle, with all else that decides the tree but the budget. It is called
  // only if the tree is large.
  Result search(const Oracle& given, Cost budget, const std::function<void(Key&)>& start_key) {
    oracle = &given;
    bounds.reset(given);
    backtracked = false;
    uses_memo = false;
    const Work large_at = run.use(Technique::rationing) ? worker.work + tuning::LARGE_TREE : -1;
    const Result first_result = walk(budget, std::min(give_up_at, large_at));
    const bool is_large = first_result == Result::gave_up && worker.work > large_at;
    if (!is_large || worker.work > give_up_at) {
      return first_result;
    }

    start_key(tree_key);
    tree_key.words.push_back(Word(budget));
    tree_key.seal();
    uses_memo = true;
    typical_work.clear();
    const Result result = walk(budget, give_up_at);
    if (result == Result::found) {
      // Under the tree's own key, the other threads find the certificate, and end their walks.
      run.memo.store(tree_key, Entry(), found, /*work=*/UNLIMITED);
    }
    return result;
  }

 private:
  struct Frame {
    Words alive;                                  // the concepts that no query of the path removes
    Words allowed;                                // the queries that may be added to the path
    std::vector<std::pair<float, int>> branches;  // the cutters, each after its cost per concept removed
  };
  Worker& worker;
  Run& run;
  const Oracle* oracle = nullptr;
  CertificateBounds bounds{worker, tree, used};
  std::deque<Frame> frames;      // by depth; a deque, so that a reference to one outlasts deeper calls
  std::vector<int> path;         // the queries chosen so far
  std::vector<int> setup_users;  // by set-up: how many of those need it
  Work walk_ends_at = 0;
  Result unrefuted = Result::gave_up;  // the result of a walk that ends without a refutation

  bool uses_memo = false;
  Key tree_key;                    // a branch's key is this one, followed by its path
  std::vector<Work> typical_work;  // of a branch, by depth

  Frame& frame_at(std::size_t depth) {
    assert(depth <= frames.size());
    if (depth == frames.size()) {
      frames.emplace_back();
    }
    Frame& frame = frames[depth];
    frame.alive.resize(oracle->words);
    frame.allowed.resize(oracle->query_words);
    return frame;
  }

  Result walk(Cost budget, Work until) {
    path.clear();
    setup_users.assign(oracle->setup_costs.size(), 0);
    tree.text.clear();
    tree.children.clear();
    used.assign(oracle->words, 0);
    found.assign(oracle->query_words, 0);
    unrefuted = Result::gave_up;
    walk_ends_at = until;
    Frame& root = frame_at(0);
    fill_below(root.alive.data(), oracle->goal.size, oracle->words);
    fill_below(root.allowed.data(), oracle->query_count(), oracle->query_words);
    const bool refuted = oracle->query_words == 1 ? refutes<1>(root, budget) : refutes<0>(root, budget);
    assert(!refuted || path.empty());
    return refuted ? Result::none : unrefuted;
  }

  // True if no certificate extends the path. False ends the whole walk, and `unrefuted` says why.
  // WORDS is the oracle's `query_words` if that is known when compiling, and else 0.
  template <int WORDS>
  bool refutes(Frame& frame, Cost budget) {
    worker.count_node();
    if (worker.work > walk_ends_at) {
      return false;
    }
    if (run.proof && !run.proof->has_room(tree.text.size())) {
      run.stop_for_memory();
      throw Stopped{};
    }
    const Word* const alive = frame.alive.data();
    const Examination node = bounds.examine<WORDS>(alive, frame.allowed.data(), budget);
    if (node.refuted) {
      return true;
    }
    if (!node.cutters) {
      return rejects_certificate(frame, budget);
    }

    frame.branches.clear();
    for_each_member(node.cutters, oracle->query_words, [&](int j) {
      frame.branches.emplace_back(float(oracle->costs[j]) / float(oracle->gain(alive, j)), j);
    });
    if (frame.branches.size() > most_branches) {
      return false;
    }
    std::sort(frame.branches.begin(), frame.branches.end());
    record_branching(frame);

    Frame& child = frame_at(path.size() + 1);
    if (uses_memo && expects_large_branches()) {
      return refutes_through_memo<WORDS>(frame, child, node, budget);
    }
    for (const auto& [score, j] : frame.branches) {
      drop(frame.allowed.data(), j);
      if (bounds.refutes_branch(node, alive, j)) {
        continue;
      }
      copy(child.allowed.data(), frame.allowed.data(), WORDS ? WORDS : oracle->query_words);
      if (!refutes_child<WORDS>(frame, child, j, budget)) {
        return false;
      }
    }
    return true;
  }

  // Searches the branch on query j. The caller has set `child.allowed`.
  template <int WORDS>
  bool refutes_child(const Frame& frame, Frame& child, int j, Cost budget) {
    assert(!has(child.allowed.data(), j));
    for (int w = 0; w < oracle->words; w++) {
      child.alive[w] = frame.alive[w] & ~oracle->removed(j)[w];
    }
    const Cost price = extend_path(j);
    if (price > budget) {
      assert(!oracle->setups.empty());  // the query's own cost is within the budget
      if (run.proof) {
        tree.over_budget();
      }
    } else if (!refutes<WORDS>(child, budget - price)) {
      return false;
    }
    shorten_path();
    backtracked = true;
    return true;
  }

  // Adds a query to the path. Returns its cost, with that of the set-ups which it is the first to need.
  Cost extend_path(int j) {
    path.push_back(j);
    Cost price = oracle->costs[j];
    if (!oracle->setups.empty()) {
      for (int setup : oracle->setups[j]) {
        if (setup_users[setup] == 0) {
          price += oracle->setup_costs[setup];
        }
        setup_users[setup]++;
      }
    }
    return price;
  }

  void shorten_path() {
    if (!oracle->setups.empty()) {
      for (int setup : oracle->setups[path.back()]) {
        assert(setup_users[setup] > 0);
        setup_users[setup]--;
      }
    }
    path.pop_back();
  }

  // The path is a certificate. Returns whether `accept` rejects it.
  bool rejects_certificate(const Frame& frame, Cost left) {
    assert(oracle->goal.finished(frame.alive.data()));
    for (int j : path) {
      add(found.data(), j);
    }
    const bool has_room = !is_empty(frame.allowed.data(), oracle->query_words);
    if (!accept || accept(path, left, has_room)) {
      unrefuted = Result::found;
      return false;
    }
    clear(found.data(), oracle->query_words);
    fill_below(used.data(), oracle->goal.size, oracle->words);  // the reason may rest on any concept
    return true;
  }

  void record_branching(const Frame& frame) {
    for (int h : bounds.unfinished) {
      add(used.data(), h);
    }
    if (!run.proof) {
      return;
    }
    Numbers unfinished;
    for (int h : bounds.unfinished) {
      unfinished.push_back(oracle->concept_origins[h]);
    }
    Numbers cutters;
    for (const auto& [score, j] : frame.branches) {
      cutters.push_back(oracle->query_origins[j]);
    }
    tree.branch(unfinished, cutters);
  }

  // ---- Large trees

  // Whether the branches at the path's depth are worth their entries in the memo. Only those that go through the memo
  // are measured, so the estimate drifts upwards, and a depth whose branches were small is measured again now and then.
  bool expects_large_branches() {
    const std::size_t depth = path.size();
    if (!run.use(Technique::rationing)) {
      return depth < tuning::UNRATIONED_SHARED_DEPTHS;
    }
    if (depth >= typical_work.size()) {
      typical_work.resize(depth + 1, tuning::FIRST_BRANCH_GUESS);
    }
    typical_work[depth] += tuning::BRANCH_GUESS_DRIFT;
    return typical_work[depth] > tuning::LARGE_BRANCH;
  }

  // The loop over a node's branches, with each looked up in the memo. A branch that another thread is busy with is put
  // off, so they are refuted in any order. Each therefore gets a `tree` and a `used` of its own, and those are joined
  // in the right order at the end.
  template <int WORDS>
  bool refutes_through_memo(const Frame& frame, Frame& child, const Examination& node, Cost budget) {
    const std::size_t count = frame.branches.size();
    ProofTree whole_tree = std::move(tree);
    Words whole_used = used;
    std::vector<ProofId> subtrees(count);
    std::vector<int> queue = numbers_below(count);  // places in `frame.branches`; those that are put off come twice
    Key key = tree_key;
    key.words.insert(key.words.end(), path.begin(), path.end());
    key.words.push_back(0);  // for the branch's own query

    for (std::size_t turn = 0; turn < queue.size(); turn++) {
      const int place = queue[turn];
      const int j = frame.branches[place].second;
      key.words.back() = j;
      key.seal();
      tree = {};
      clear(used.data(), oracle->words);
      Entry entry;
      if (bounds.refutes_branch(node, frame.alive.data(), j)) {
        entry.proof = keep_tree();
      } else if (!run.memo.look_up(key, entry, used.data())) {
        if (run.memo.look_up(tree_key, entry, found.data())) {  // some thread has found a certificate
          unrefuted = Result::found;
          backtracked = true;
          return false;
        }
        if (turn < count && worker.should_defer(key.hash, /*expected=*/0)) {
          queue.push_back(place);
          continue;
        }
        if (!refutes_and_stores<WORDS>(frame, child, place, budget, key, entry)) {
          return false;
        }
      }
      assert(entry.proof || !run.proof);
      subtrees[place] = entry.proof;
      unite(whole_used.data(), used.data(), oracle->words);
      worker.spend(Technique::memo, 100 + Work(key.words.size()));
    }

    tree = std::move(whole_tree);
    used = whole_used;
    if (run.proof) {
      for (ProofId subtree : subtrees) {
        run.proof->graft(subtree, tree);
      }
    }
    return true;
  }

  // Searches the branch at one place. If that is refuted, it writes the entry, and stores it if it was worth the work.
  template <int WORDS>
  bool refutes_and_stores(const Frame& frame, Frame& child, int place, Cost budget, const Key& key, Entry& entry) {
    BusyMark busy;
    worker.mark_busy(busy, key.hash, /*expected=*/0);
    child.allowed = frame.allowed;
    for (int earlier = 0; earlier <= place; earlier++) {
      drop(child.allowed.data(), frame.branches[earlier].second);
    }
    const Work started = worker.work;
    if (!refutes_child<WORDS>(frame, child, frame.branches[place].second, budget)) {
      return false;
    }
    const Work spent = worker.work - started;
    const bool rationed = run.use(Technique::rationing);
    if (rationed) {
      Work& typical = typical_work[path.size()];
      typical = running_mean(typical, spent, tuning::BRANCH_WORK_WINDOW);
    }
    entry.proof = keep_tree();
    if (spent > tuning::MIN_BRANCH_TO_STORE || !rationed) {
      run.memo.store(key, entry, used, spent);
    }
    return true;
  }

  // Hands the tree to the proof, from where any thread can graft it into its own.
  ProofId keep_tree() { return run.proof ? run.proof->keep(tree) : 0; }
};
}  // namespace gicsolve

// The rules of a proof, one call each. The manual has the rules and the format, which only proof.cpp knows.
// Concepts, queries and answers are given by the caller's numbers.
#pragma once
#include <atomic>
#include <deque>
#include <string>

#include "memo.hpp"

namespace gicsolve {
using Numbers = std::vector<std::int64_t>;

// A set as a proof writes it: the digits of a hexadecimal number with a bit for each member. These must be rising.
std::string hex_set(const std::vector<int>& members);

// The cases of a certificate search, in pre-order. Each call adds one node.
struct ProofTree {
  std::string text;
  std::vector<ProofId> children;  // the steps that its nodes rest on

  // A certificate must hold one of the `cutters`, which remove a member of an unfinished set. A subtree for each
  // follows.
  void branch(const Numbers& unfinished, const Numbers& cutters);
  // The queries so far cost more than the budget.
  void over_budget();
  // The queries that the budget still buys remove too few concepts: at best, or at a rate of `gain` for `cost`.
  void gains_bound();
  void rate_bound(std::int64_t gain, Cost cost);
  // The concepts that must be removed weigh more than the budget, and no query removes more weight than it costs.
  void packing_bound(const Numbers& weights);
  // The queries so far are a certificate, but by these steps a strategy can ask them in no order.
  void no_order(const std::vector<ProofId>& steps);
  // The sets of these steps are too hard, so each must be cut. A subtree follows for each of the `cutters` of the
  // first. Without them, cutting all the sets costs too much.
  void hard_sets(const std::vector<ProofId>& steps, const Numbers* cutters);

  void rest_on(const std::vector<ProofId>& steps) { children.insert(children.end(), steps.begin(), steps.end()); }
};

// The argument that a query which the oracle has left open does not help.
struct OpenQuery {
  int query;
  std::vector<ProofTree> trees;  // for each amount that can be spent before it
};

// In a game on items: every query that starts with these roles has an answer that is too hard, by an earlier step.
struct ItemCut {
  std::vector<int> roles;
  int answer;
  ProofId child;
  std::vector<int> images;  // of the items of the child's blocks, in their order
};

// The steps that all threads have recorded. Many turn out to be needless, and are left out when the proof is written.
class Proof {
 public:
  // That a state costs at least `bound`.
  struct Claim {
    std::vector<int> concepts;  // rising
    Wide bound;
    std::vector<std::vector<int>> lives;  // the concepts that can bear 1, 2, ... more errors
    std::vector<int> unpaid;              // set-ups
    std::vector<int> asked;               // queries
  };

  explicit Proof(std::size_t bytes) : free_bytes(std::int64_t(bytes)) {}
  bool has_room(std::size_t more = 0) const { return free_bytes.load(std::memory_order_relaxed) > std::int64_t(more); }

  // The state has more concepts than a smaller budget can finish.
  ProofId count(const Claim& claim);

  // Every query has an answer that is too hard, by one of the children or by counting; or else one of the symmetries
  // takes it to such a query. Each symmetry lists the images of the claim's concepts.
  ProofId split(const Claim& claim, std::vector<ProofId> children, const std::vector<Numbers>& symmetries = {});

  // A symmetry takes the claim's concepts to `images`, which hold the child's set.
  ProofId relabel(const Claim& claim, ProofId child, const std::vector<int>& images);

  // The state's total, or size, is at least the claim's bound under a cap. `first` is a forced query, or -1.
  ProofId sum(const Claim& claim, Cost cap, int first, std::vector<ProofId> children,
              const std::vector<Numbers>& symmetries);

  // An oracle has no cheaper certificate. In `oracle`, queries and their answers alternate.
  ProofId oracle_bound(const Claim& claim, const Numbers& oracle, const ProofTree& tree,
                       const std::vector<OpenQuery>& open);

  // In a game on items: each way to give roles to these blocks of interchangeable items fails by counting or by a cut.
  ProofId items(const Claim& claim, const std::vector<std::vector<int>>& blocks, const std::vector<ItemCut>& cuts);

  // A subtree is kept apart, under a number like a step's, so that any thread can graft it into a tree.
  ProofId keep(const ProofTree& subtree);
  void graft(ProofId subtree, ProofTree& tree);

  // The next two must not be called while a search is running.

  // A tree's nodes as a JSON list.
  std::string nodes_of(const ProofTree& tree) const;

  // Hands the lines of the steps that `root` rests on to `write`, children first.
  void write_steps(ProofId root, const std::function<void(const std::string&)>& write) const;

 private:
  struct Step {
    std::string text;
    std::vector<ProofId> children;  // all lower than the step's own number
  };
  std::atomic<std::int64_t> free_bytes;
  std::mutex mutex;
  std::deque<Step> steps;  // step i has the number i + 1

  ProofId add_step(std::string text, std::vector<ProofId> children);
  ProofId add(std::string text, std::vector<ProofId> children);
  void append_finished(std::string& to, const std::string& text) const;
};
}  // namespace gicsolve

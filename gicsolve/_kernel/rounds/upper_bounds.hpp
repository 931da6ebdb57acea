// Two ways to find a good protocol without proving anything: a greedy one, and a local search for a fixed set.
#pragma once
#include "decide.hpp"

namespace gicsolve::rounds {
// Builds batches by adding the query that does most for its price. It may throw Stopped.
class GreedyRounds {
 public:
  GreedyRounds(Shared& shared, Subproblem& here) : shared(shared), here(here), table(here.table) {}

  // An unfinished set that no query splits, if `queries_for` has met one.
  Words unsplittable;

  // Returns queries that finish an unfinished set together, in the order of their choice; or none, if no queries do.
  std::vector<int> queries_for(const Words& set, Words unpaid);

  // One round of those queries, less any that the others make needless.
  ProtocolPtr in_one_round(const Words& set, const Words& unpaid, std::vector<int> queries);

  // Each round shrinks the largest cell by about the same factor.
  ProtocolPtr in_rounds(const Words& set, const Words& unpaid, int rounds);

  // This batch first, and then `in_rounds` in each of its cells.
  ProtocolPtr starting_with(std::span<const int> batch, const Words& set, const Words& unpaid, int rounds);

 private:
  Shared& shared;
  Subproblem& here;
  const Table& table;
  std::vector<int> sizes;  // by answer
  std::vector<int> tally;  // scratch for the goal

  double weight_of(const Words& set, int size);
  double gain_of(int query, const Words& cell, int size, double weight);
  void add_gains(const Words& cell, int sign, std::vector<double>& gains);
  int best_for_its_price(const std::vector<double>& gains, const Words& unpaid);
};

// Looks for a fixed set within a limit by swapping queries in and out. Each core has a weight, which grows for as long
// as the core stays unsplit, so that the search leaves a local optimum. It goes on from one call to the next.
class SwapSearch {
 public:
  SwapSearch(Subproblem& here, Cores cores, Words unpaid, Word seed);

  // Returns a batch that finishes all the concepts for at most `limit`, or none if it meets none within the effort.
  std::vector<int> run(Cost limit, Work effort);

 private:
  Subproblem& here;
  const Table& table;
  Cores cores;
  const Words unpaid;
  Word random;
  MemoryReservation reservation;

  std::vector<int> batch;
  std::vector<Words> split_by;        // for each query, the set of the cores that it splits
  std::vector<std::int64_t> weights;  // by core
  Words split_once;                   // the cores that at least one query of the batch splits
  Words split_twice;                  // and those that at least two do
  int last_added = -1;
  int last_removed = -1;

  Word next_random(Word count);
  void take_in_new_cores();
  std::vector<int> unsplit_cores();
  void remove_least_missed();
  void add_best_splitter(int core, Cost limit);
};
}  // namespace gicsolve::rounds

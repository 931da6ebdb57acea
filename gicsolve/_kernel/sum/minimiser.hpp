// Closes the gap between the bounds on a total or a size. This is all that the rest of the kernel sees of sum/.
#pragma once
#include "../worst/minimiser.hpp"

namespace gicsolve {
// It hides the integer type of the totals. The results go into the solver: its bounds, its plan and its proof.
struct AnySumMinimiser {
  virtual ~AnySumMinimiser() = default;

  // Searches until the bounds meet, or a limit is met.
  virtual void minimise() = 0;

  // Only tries to lower the plan's total, on one thread and for a short while. A size is never polished.
  virtual void polish() {}

  // Does a task that another machine has delegated, and returns whether it has ended. The memo has the result.
  virtual bool works_out(Task task) = 0;
};

// `weights` has one for each concept. Only strategies whose worst case is within the cap count, and there must be one.
// A cap of UNLIMITED is none.
std::unique_ptr<AnySumMinimiser> make_sum_minimiser(Solver& solver, WorstCaseMinimiser& worst, bool by_size,
                                                    const std::vector<Wide>& weights, Cost cap);
}  // namespace gicsolve

// The techniques by name, the work and the pruning of each, and the means by which the costly ones are rationed.
#pragma once
#include <array>
#include <bitset>

#include "tuning.hpp"

namespace gicsolve {
// `moves` is the plain search. Each of the others can be switched off, which changes the time but never the value.
// With `rationing` off, the costly ones run wherever they apply, so that small tests reach them too. Without `avx512`
// the inner loops use at most AVX2, and without `vectors` neither. The architecture page has the others.
#define GICSOLVE_TECHNIQUES(...)               \
  enum class Technique { __VA_ARGS__, count }; \
  constexpr const char* TECHNIQUE_NAMES = #__VA_ARGS__
GICSOLVE_TECHNIQUES(moves, counting, kraft, siblings, core_index, last_query, close_pairs, two_classes, oracle, gains,
                    packing, ordering, open_queries, own_prices, symmetry, stabilisers, swaps, images, patterns, memo,
                    compaction, greedy_cover, coding_bound, discounts, collisions, size_cores, rollouts, rivals,
                    confirmation, vectors, avx512, rationing);
constexpr std::size_t TECHNIQUE_COUNT = std::size_t(Technique::count);

// The techniques that are switched on. It reads as `if (use(Technique::symmetry))`.
class Techniques {
 public:
  bool operator()(Technique technique) const { return !off[std::size_t(technique)]; }
  void switch_off(Technique technique) { off[std::size_t(technique)] = true; }

 private:
  std::bitset<TECHNIQUE_COUNT> off;
};

// The ticks that a costly technique may still spend. It pays for its own work, and earns the work that it has saved,
// with a small share of the plain search's work besides (`tuning::TRIAL_SHARE`). So where it is of no use it slows the
// search by only that share, and where it helps it runs freely.
class EffortBudget {
 public:
  EffortBudget() = default;
  explicit EffortBudget(Work first_credit) : balance(first_credit) {}

  bool has_credit() const { return balance >= 0; }
  Work credit() const { return std::max<Work>(balance, 0); }
  void earn(Work ticks) { balance = std::min(balance + ticks, MAX_EFFORT); }
  void pay(Work ticks) { earn(-ticks); }

 private:
  Work balance = 0;
};

// A mean in which the latest sample counts as one in `window`. It is 0 before the first, which then counts alone.
inline Work running_mean(Work mean, Work sample, Work window) {
  return mean == 0 ? sample : mean + (sample - mean) / window;
}

// What one thread has done, for `solve --stats` and for every decision on effort.
struct Stats {
  Work work = 0;  // the ticks of all techniques
  std::array<Work, TECHNIQUE_COUNT> ticks{};
  std::array<Work, TECHNIQUE_COUNT> prunes{};  // the nodes or moves that each has settled

  void spend(Technique technique, Work amount) {
    ticks[std::size_t(technique)] += amount;
    work += amount;
  }
  void prune(Technique technique, Work count = 1) { prunes[std::size_t(technique)] += count; }
};
}  // namespace gicsolve

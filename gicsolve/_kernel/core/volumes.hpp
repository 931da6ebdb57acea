// The numbers of Berlekamp's volume bound.
//
// Let the teacher answer at random. A concept that can bear j more errors then survives d queries of w answers with a
// chance of at least Σ C(d, i) (w − 1)^i / w^d, over i ≤ j. The numerator is its *volume*. Of concepts that conflict
// pairwise only so many may survive, which bounds the sum of their volumes. Without errors, this counts leaves.
#pragma once
#include <deque>

#include "platform.hpp"

namespace gicsolve {
class VolumeTable {
 public:
  // The numbers for d queries.
  struct Row {
    std::vector<Wide> terms;  // C(d, i) (w − 1)^i, by i
    Wide room;                // w^d, times the concepts that may survive
  };

  // There is a layer for each number of errors, from 0. `width` is w.
  VolumeTable(int layers, int width, int survivors) : layers(layers), width(width), survivors(survivors) {}

  // Null if there are so many queries that the bound would say nothing. A row never moves.
  const Row* row(Cost queries) {
    assert(queries >= 0);
    if (rows.empty()) {
      rows.push_back({std::vector<Wide>(layers), survivors});
      rows[0].terms[0] = 1;
    }
    while (Cost(rows.size()) <= queries) {
      const Row& last = rows.back();
      if ((last.room >> MOST_ROOM_BITS) != 0 || width < 2) {
        return nullptr;
      }
      Row next = last;
      for (int i = 1; i < layers; i++) {
        next.terms[i] += (width - 1) * last.terms[i - 1];  // Pascal's rule
      }
      next.room *= width;
      rows.push_back(std::move(next));
    }
    return &rows[queries];
  }

  // Term j of a row that may be null. The terms then only serve to rank moves, so any that grow fast will do.
  static Wide term_for_score(const Row* row, int j) {
    return row ? row->terms[j] : Wide(1) << std::min(4 * j, MOST_ROOM_BITS);
  }

 private:
  static constexpr int MOST_ROOM_BITS = 80;  // more could overflow a sum over concepts
  const int layers;
  const int width;
  const int survivors;
  std::deque<Row> rows;  // by d
};
}  // namespace gicsolve

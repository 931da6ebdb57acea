// The searches behind the star number and the VC dimension. Each looks for a given number of sets among many, where a
// set holds the elements that it *keeps*, and *removes* the others. _measures/point_sets.py has the same in Python.
//
// Both properties are hereditary: every subfamily of a good family is good. So a set that does not fit the sets chosen
// so far never will, and each depth hands only those that still fit down to the next.
#pragma once
#include <optional>

#include "../core/run.hpp"

namespace gicsolve {
// Finds a family of `size` sets with a property. A `Family` is `Irredundant` or `Shattered`, and holds what has to be
// known of the sets chosen so far. It has three functions:
//
//   start(alive)                        makes it the empty family, on these elements;
//   extend(parent, kept)                makes it the parent with one more set;
//   keep_fitting(candidates, ...)       drops the candidates that cannot be among the `missing` sets still to come.
template <class Family>
class FamilySearch {
 public:
  FamilySearch(std::vector<Words> given, std::size_t size, Worker& worker)
      : sets(std::move(given)), wanted(size), frames(size + 1), worker(worker) {}

  // Only the elements of `alive` count.
  std::optional<std::vector<int>> find(const Words& alive) {
    frames[0].family.start(alive);
    if (!search(numbers_below(sets.size()))) {
      return std::nullopt;
    }
    return chosen;
  }

 private:
  struct Frame {
    Family family;
    std::vector<int> candidates;  // the sets that could be chosen next
  };
  const std::vector<Words> sets;
  const std::size_t wanted;
  std::vector<Frame> frames;  // by the number of chosen sets
  std::vector<int> chosen;
  Worker& worker;

  bool search(const std::vector<int>& inherited) {
    const std::size_t depth = chosen.size();
    const std::size_t missing = wanted - depth;
    if (missing == 0) {
      return true;
    }
    Frame& frame = frames[depth];
    frame.candidates = inherited;
    frame.family.keep_fitting(frame.candidates, sets, missing, worker);
    while (frame.candidates.size() >= missing) {
      chosen.push_back(frame.candidates.back());
      frame.candidates.pop_back();
      frames[depth + 1].family.extend(frame.family, sets[chosen.back()].data());
      if (search(frame.candidates)) {
        return true;
      }
      chosen.pop_back();
    }
    return false;
  }
};

// Sets of which each has a *private* element: one that it removes, and that all the others keep.
class Irredundant {
 public:
  void start(const Words& elements) { alive = elements; }

  void extend(const Irredundant& parent, const Word* kept) {
    const int words = int(parent.alive.size());
    alive = parent.alive;
    intersect(alive.data(), kept, words);
    privates.resize(parent.privates.size() + 1);
    for (std::size_t i = 0; i < parent.privates.size(); i++) {
      privates[i] = parent.privates[i];
      intersect(privates[i].data(), kept, words);
    }
    privates.back() = parent.alive;
    subtract(privates.back().data(), kept, words);
  }

  // A set needs a private element, and must leave one for each other set, whether chosen or still to come.
  void keep_fitting(std::vector<int>& candidates, const std::vector<Words>& sets, std::size_t missing,
                    Worker& worker) const {
    const int words = int(alive.size());
    worker.spend(Technique::moves, Work(candidates.size() * (privates.size() + 1)) * (words + 1) + 16);
    worker.poll();
    const int alive_count = size_of(alive.data(), words);
    std::erase_if(candidates, [&](int index) {
      const Word* const kept = sets[index].data();
      const int kept_count = intersection_size(alive.data(), kept, words);
      const auto is_lost = [&](const Words& own) { return !intersects(own.data(), kept, words); };
      return kept_count == alive_count || kept_count + 1 < int(missing) ||
             std::any_of(privates.begin(), privates.end(), is_lost);
    });
  }

 private:
  Words alive;                  // the elements that every chosen set keeps
  std::vector<Words> privates;  // of each chosen set; none is empty
};

// Sets that cut the elements into all possible cells, 2^d of them for d sets, none of them empty.
class Shattered {
 public:
  void start(const Words& elements) {
    words = int(elements.size());
    rows = elements;
    cells = {{size_of(elements.data(), words), 0}};
  }

  // The small halves come first, as they reject most sets.
  void extend(const Shattered& parent, const Word* kept) {
    const std::size_t count = parent.cells.size();
    words = parent.words;
    rows.resize(2 * parent.rows.size());
    cells.resize(2 * count);
    for (std::size_t i = 0; i < count; i++) {
      const Cell cell = parent.cells[i];
      const Word* const row = &parent.rows[cell.start];
      const int kept_count = intersection_size(row, kept, words);
      const Cell inside{kept_count, 2 * cell.start};
      const Cell outside{cell.size - kept_count, 2 * cell.start + words};
      for (int w = 0; w < words; w++) {
        rows[inside.start + w] = row[w] & kept[w];
        rows[outside.start + w] = row[w] & ~kept[w];
      }
      const bool inside_is_smaller = inside.size < outside.size;
      cells[i] = inside_is_smaller ? inside : outside;
      cells[count + i] = inside_is_smaller ? outside : inside;
    }
  }

  // The other missing sets must cut each half of a cell into 2^(missing - 1) cells, so it needs as many elements.
  void keep_fitting(std::vector<int>& candidates, const std::vector<Words>& sets, std::size_t missing,
                    Worker& worker) const {
    const int min_half = 1 << (missing - 1);
    for (const Cell cell : cells) {
      if (candidates.size() < missing) {
        return;
      }
      worker.spend(Technique::moves, Work(candidates.size()) * words + 16);
      worker.poll();
      // This filter takes no branch, which could not be predicted: it writes every set, and counts those that fit.
      std::size_t fitting = 0;
      for (int index : candidates) {
        const int kept_count = intersection_size(&rows[cell.start], sets[index].data(), words);
        candidates[fitting] = index;
        fitting += std::size_t(kept_count >= min_half && cell.size - kept_count >= min_half);
      }
      candidates.resize(fitting);
    }
  }

 private:
  struct Cell {
    int size;
    std::size_t start;  // of its elements, in `rows`
  };
  int words = 0;  // in a set of elements
  std::vector<Cell> cells;
  Words rows;
};
}  // namespace gicsolve

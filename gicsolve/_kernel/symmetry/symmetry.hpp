// The symmetries of one set of concepts.
//
// A *symmetry* is a permutation of the set that keeps the goal, and takes every move to one that costs no more. It
// takes strategies to strategies, so the moves of one orbit are equally good, and a search need try only one of them.
// A symmetry that is missed only costs time. Checker rule: split or sum, with symmetries.
//
// They come from three sources, and orbits.hpp decides which a node draws on:
//
//   finder.hpp      guesses them by colour refinement, and checks them
//   stabiliser.hpp  takes them over from a larger set, which is far cheaper
//   swaps.hpp       tries to exchange two concepts at a time
#pragma once
#include <functional>

#include "../core/subproblem.hpp"

namespace gicsolve {
// What else a symmetry must keep of each concept, such as its weight.
using ConceptColour = std::function<Wide(int)>;

// Union-find. The least member of a set stands for it.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents(numbers_below(size)) {}

  int find(int member) {
    while (parents[member] != member) {
      parents[member] = parents[parents[member]];
      member = parents[member];
    }
    return member;
  }

  // Returns whether the two were in different sets.
  bool join(int a, int b) {
    const int root_a = find(a);
    const int root_b = find(b);
    parents[std::max(root_a, root_b)] = std::min(root_a, root_b);
    return root_a != root_b;
  }

 private:
  std::vector<int> parents;
};

// One symmetry. The *items* are the set's members, numbered by their places in it.
struct Generator {
  static constexpr int NO_IMAGE = -1;
  std::vector<int> items;    // each item's image
  std::vector<int> queries;  // for each of the table's queries, one that has its permuted parts, or NO_IMAGE
};

// Some symmetries of a set. All their products are symmetries too.
struct Symmetry {
  const Table& table;
  std::vector<int> members;  // rising
  std::vector<Generator> generators;
  std::vector<std::pair<int, int>> swaps;  // items that can be exchanged while all others stay

  Symmetry(const Table& table, const Word* set) : table(table), members(members_of(set, table.words)) {}

  static std::size_t bytes_per_generator(const Table& table, std::size_t size) {
    return sizeof(int) * (size + table.query_count);
  }

  int item_of(int h) const {
    assert(std::binary_search(members.begin(), members.end(), h));
    return int(std::lower_bound(members.begin(), members.end(), h) - members.begin());
  }

  // A move whose image is cheaper is no better than that, but may be worse. So the two are not in one orbit.
  bool is_in_orbit(int query, int image) const {
    return image != Generator::NO_IMAGE && table.costs[query] == table.costs[image];
  }

  void join_orbits(const Generator& generator, DisjointSets& orbits) const {
    for (int q = 0; q < table.query_count; q++) {
      if (is_in_orbit(q, generator.queries[q])) {
        orbits.join(q, generator.queries[q]);
      }
    }
  }

  // Extends a subset of the set until the symmetries keep it. A core must be so, as the argument for a skipped move is
  // the image of that for a tried one.
  void add_orbits(Word* subset) const {
    DisjointSets orbits(members.size());
    for (const Generator& generator : generators) {
      for (int item = 0; item < int(members.size()); item++) {
        orbits.join(item, generator.items[item]);
      }
    }
    for (const auto& [one, other] : swaps) {
      orbits.join(one, other);
    }
    std::vector<bool> is_met(members.size());
    for_each_member(subset, table.words, [&](int h) { is_met[orbits.find(item_of(h))] = true; });
    for (int item = 0; item < int(members.size()); item++) {
      if (is_met[orbits.find(item)]) {
        add(subset, members[item]);
      }
    }
  }

  // For a proof: the images of such a subset's members under each symmetry, in the caller's numbers.
  std::vector<Numbers> images_of(const Word* subset) const {
    std::vector<Numbers> all;
    const auto add_permutation = [&](auto image_of) {
      Numbers& images = all.emplace_back();
      for_each_member(subset, table.words, [&](int h) {
        const int image = members[image_of(item_of(h))];
        assert(has(subset, image));
        images.push_back(table.concept_origin(image));
      });
    };
    for (const Generator& generator : generators) {
      add_permutation([&](int item) { return generator.items[item]; });
    }
    for (const std::pair<int, int>& swap : swaps) {
      add_permutation([&](int item) { return swapped(item, swap); });
    }
    return all;
  }

  static int swapped(int item, std::pair<int, int> swap) {
    if (item == swap.first) {
      return swap.second;
    }
    return item == swap.second ? swap.first : item;
  }
};
}  // namespace gicsolve

// Hands a set's symmetries down to a subset.
//
// A symmetry of a set that takes a subset to itself is a symmetry of the subset: it keeps the goal there, and takes the
// subset's part of each answer to that of the image. So a product of the set's generators needs only a test on the
// concepts, and none on the moves. That test alone makes this sound.
//
// The subset is an answer to some query, so the likely products are those that fix that query: its *stabiliser*. Any
// product takes the query somewhere in its orbit, and becomes one of those when it is followed by a way back. These are
// Schreier's generators. A few random ones generate the whole stabiliser, as a rule.
#pragma once
#include "symmetry.hpp"

namespace gicsolve {
class Stabiliser {
 public:
  static constexpr int NO_QUERY = -1;
  Work work = 0;  // the caller must spend it

  // `lower` must be about a subset of the set of `upper`, in the same table or in one compacted from it. `asked` is the
  // caller's number of the query that led there, or NO_QUERY.
  Stabiliser(const Symmetry& upper, int asked, Symmetry& lower)
      : upper(upper), lower(lower), base(asked == NO_QUERY ? NO_QUERY : upper.table.local_query(asked)) {
    assert(!upper.generators.empty());
    find_upper_items();
    if (base != NO_QUERY) {
      find_ways_back();
    }
  }

  // The ticks that handing down takes.
  static Work likely_work(const Table& table, int size) {
    return 2000 + 150 * Work(size) + 60 * Work(table.query_count);
  }

  // Adds generators to `lower`. Each must also pass `keeps_state(items)`, which is given the items' images.
  void hand_down(auto keeps_state) {
    const std::size_t upper_count = upper.generators.size();
    const std::size_t tries = base == NO_QUERY ? upper_count : tuning::STABILISER_TRIES;
    std::vector<std::vector<int>> met{upper_items};  // what the products so far do to the subset; first the identity
    for (std::size_t turn = 0; turn < tries && lower.generators.size() < tuning::GENERATORS; turn++) {
      // The last generators come first, as those that `upper` has found for itself tell most.
      product.assign(1, &upper.generators[upper_count - 1 - turn % upper_count]);
      if (base != NO_QUERY && !complete_product(turn)) {
        continue;
      }
      std::vector<int> images = apply_to_subset();
      if (std::find(met.begin(), met.end(), images) != met.end()) {
        continue;
      }
      met.push_back(images);
      if (renumber(images) && keeps_state(images)) {
        lower.generators.push_back({std::move(images), apply_to_queries()});
      }
    }
  }

 private:
  static constexpr int OUTSIDE = -1;
  const Symmetry& upper;
  Symmetry& lower;
  const int base;                          // the query that was asked, in the upper table
  std::vector<int> upper_items;            // each lower item's number in the upper set; they rise
  std::vector<int> lower_items;            // the other way round, or OUTSIDE
  std::vector<const Generator*> way_back;  // by query: a generator that takes it nearer to the base, or null
  std::vector<const Generator*> product;   // its factors, in the order in which they are applied

  void find_upper_items() {
    lower_items.assign(upper.members.size(), OUTSIDE);
    int item = 0;
    for (const int h : lower.members) {
      while (upper.table.concept_origin(upper.members[item]) != lower.table.concept_origin(h)) {
        item++;
        assert(item < int(upper.members.size()));
      }
      lower_items[item] = int(upper_items.size());
      upper_items.push_back(item);
    }
    work += 500 + 2 * Work(upper.members.size());
  }

  // The group is finite, so the generators lead back without their inverses. Each round adds ways one step longer.
  void find_ways_back() {
    std::vector<int> lost = orbit_of_base();
    way_back.assign(upper.table.query_count, nullptr);
    std::vector<int> steps(upper.table.query_count, tuning::STABILISER_MAX_STEPS);
    steps[base] = 0;
    for (int round = 1; round < tuning::STABILISER_MAX_STEPS && !lost.empty(); round++) {
      work += 2 * Work(lost.size() * upper.generators.size());
      std::erase_if(lost, [&](int q) {
        for (const Generator& generator : upper.generators) {
          const int image = generator.queries[q];
          if (image != Generator::NO_IMAGE && steps[image] < round) {
            way_back[q] = &generator;
            steps[q] = round;
            return true;
          }
        }
        return false;
      });
    }
    work += upper.table.query_count / 2;
  }

  // It leaves out the base itself.
  std::vector<int> orbit_of_base() {
    std::vector<int> orbit{base};
    Words seen(upper.table.query_words);
    add(seen.data(), base);
    for (std::size_t i = 0; i < orbit.size(); i++) {
      for (const Generator& generator : upper.generators) {
        const int image = generator.queries[orbit[i]];
        if (image != Generator::NO_IMAGE && !has(seen.data(), image)) {
          add(seen.data(), image);
          orbit.push_back(image);
        }
      }
    }
    work += 3 * Work(orbit.size() * upper.generators.size());
    orbit.erase(orbit.begin());
    return orbit;
  }

  // Appends some random factors, and then the way back. Returns false if there is none.
  bool complete_product(std::size_t turn) {
    Word random = mix(turn + 1);
    for (Word count = random % (tuning::STABILISER_RANDOM_FACTORS + 1); count > 0; count--) {
      random = mix(random);
      product.push_back(&upper.generators[random % upper.generators.size()]);
    }
    int query = base;
    for (std::size_t i = 0; i < product.size() && query != Generator::NO_IMAGE; i++) {
      query = product[i]->queries[query];
    }
    while (query != base) {
      if (query == Generator::NO_IMAGE || !way_back[query]) {
        return false;
      }
      product.push_back(way_back[query]);
      query = way_back[query]->queries[query];
    }
    return true;
  }

  // The images of the subset's members, as upper items.
  std::vector<int> apply_to_subset() {
    std::vector<int> images = upper_items;
    for (const Generator* factor : product) {
      for (int& image : images) {
        image = factor->items[image];
      }
    }
    work += 100 + Work(images.size() * (product.size() + 1));
    return images;
  }

  // Turns upper items into lower ones. Returns false if one lies outside the subset.
  bool renumber(std::vector<int>& images) const {
    for (int& image : images) {
      image = lower_items[image];
      if (image == OUTSIDE) {
        return false;
      }
    }
    return true;
  }

  // A compacted table has one query for all that split its set alike, which stands in for the image.
  std::vector<int> apply_to_queries() {
    std::vector<int> images = numbers_below(lower.table.query_count);
    translate(images, lower.table, upper.table);
    for (const Generator* factor : product) {
      for (int& image : images) {
        if (image != Generator::NO_IMAGE) {
          image = factor->queries[image];
        }
      }
    }
    translate(images, upper.table, lower.table);
    work += Work(images.size() * (product.size() + 4));
    return images;
  }

  static void translate(std::vector<int>& queries, const Table& from, const Table& to) {
    static_assert(Generator::NO_IMAGE == -1);  // which `local_query` gives for a query that the table lacks
    if (&from == &to) {
      return;
    }
    for (int& query : queries) {
      if (query != Generator::NO_IMAGE) {
        query = to.local_query(from.queries[query].origin);
      }
    }
  }
};
}  // namespace gicsolve

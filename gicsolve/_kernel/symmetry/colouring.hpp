// Guesses automorphisms of a graph by colour refinement and individualisation, as programs for graph isomorphism do.
//
// The graph joins *items* to the *parts* that they lie in, and the parts come in *families*, such as the answers of one
// query. Each vertex has a colour, which is a hash. Refinement mixes into each colour those of its neighbours, until
// that tells no more parts apart. Then one of several equal parts, picked at random, gets a colour of its own, and so
// on until all differ. That is one *run*. If two runs end with the same colours, the map between their items is likely
// to be an automorphism. It is only a guess, as hashes can collide and the graph may not say all that matters.
#pragma once
#include <numeric>
#include <optional>

#include "../core/hashing.hpp"

namespace gicsolve {
class Colouring {
 public:
  struct Part {
    std::vector<int> items;
    Word colour;
  };
  enum class Guess {
    none_exists,  // refinement alone tells all parts apart
    missed,       // the run has met no earlier one, or was stopped
    made,
  };

  // The work that it does is added to `work`.
  Colouring(Words item_colours, Work& work)
      : first_item_colours(std::move(item_colours)), neighbourhoods(first_item_colours.size()), work(work) {}

  // In a partition, each item lies in exactly one of the parts. The largest then need not be listed, as it holds what
  // the others leave. So a query that parts off a few concepts adds only a few edges.
  void add_family(std::vector<Part> parts, Word colour, bool is_partition) {
    assert(!parts.empty());
    const auto is_smaller = [](const Part& a, const Part& b) { return a.items.size() < b.items.size(); };
    std::iter_swap(std::max_element(parts.begin(), parts.end(), is_smaller), parts.end() - 1);
    if (is_partition) {
      parts.back().items.clear();
    }
    const std::size_t first_part = part_count();
    for (const Part& part : parts) {
      const Word mark = next_random();
      for (int i : part.items) {
        edges.push_back(i);
        neighbourhoods[i] += mark;
      }
      edge_starts.push_back(int(edges.size()));
      first_part_colours.push_back(mix(part.colour + mix(colour)));
    }
    families.push_back({first_part, part_count(), is_partition});
    // The graph has changed, so the earlier runs are of no use.
    stable.reset();
    leaves.clear();
  }

  // Whether no two items lie in the same parts. Only then does a map of the parts decide the map of the items.
  bool separates_items() { return take_census(neighbourhoods).distinct == neighbourhoods.size(); }

  // Makes one run, for as long as `may_go_on()`. If it makes a guess, it writes each item's image.
  Guess guess(std::vector<int>& image, const auto& may_go_on) {
    if (!stable) {
      stable = Colours{first_item_colours, first_part_colours, {}};
      refine(*stable);
    }
    if (is_discrete(*stable)) {
      return Guess::none_exists;
    }
    Colours colours = *stable;
    while (!is_discrete(colours)) {
      if (!may_go_on()) {
        return Guess::missed;
      }
      individualise(colours);
      refine(colours);
    }
    recolour_items(colours);
    Leaf leaf = leaf_of(colours);
    const auto same_colour = [](const auto& a, const auto& b) { return a.first == b.first; };
    for (const Leaf& earlier : leaves) {
      if (std::equal(leaf.begin(), leaf.end(), earlier.begin(), same_colour)) {
        image.resize(leaf.size());
        for (std::size_t i = 0; i < leaf.size(); i++) {
          image[earlier[i].second] = leaf[i].second;
        }
        return Guess::made;
      }
    }
    leaves.push_back(std::move(leaf));
    return Guess::missed;
  }

 private:
  struct Family {
    std::size_t begin;  // its first part
    std::size_t end;
    bool is_partition;  // if so, its last part has no edges listed
  };
  struct Census {
    std::size_t distinct = 0;
    Word commonest = 0;
    int commonest_count = 0;
  };
  struct Colours {
    Words items;
    Words parts;
    Census census;  // of the parts
  };
  using Leaf = std::vector<std::pair<Word, int>>;  // the end of a run: each item after its colour, in order

  const Words first_item_colours;
  Words first_part_colours;
  Words neighbourhoods;  // by item: a hash of the parts that it lies in
  Work& work;
  std::vector<Family> families;
  std::vector<int> edges;           // the items of each part in turn
  std::vector<int> edge_starts{0};  // by part: its place in `edges`
  std::optional<Colours> stable;    // after the first refinement, where every run starts
  std::vector<Leaf> leaves;         // of the earlier runs
  HashIndex counts;
  Word random_count = 0;

  // The sequence is always the same, so that a search can be repeated.
  Word next_random() {
    random_count++;
    return mix(random_count);
  }

  std::size_t part_count() const { return first_part_colours.size(); }
  bool is_discrete(const Colours& colours) const { return colours.census.distinct == part_count(); }
  std::span<const int> items_of(std::size_t part) const {
    return {edges.data() + edge_starts[part], edges.data() + edge_starts[part + 1]};
  }

  Census take_census(const Words& colours) {
    Census census;
    counts.reset(colours.size());
    for (Word colour : colours) {
      int& count = counts.number(colour, 0);
      count++;
      if (count == 1) {
        census.distinct++;
      }
      // Ties go by colour and not by place, so that runs which are alike pick from the same colour.
      if (std::pair{count, colour} > std::pair{census.commonest_count, census.commonest}) {
        census.commonest = colour;
        census.commonest_count = count;
      }
    }
    work += 20 + 6 * Work(colours.size());
    return census;
  }

  // Gives a new colour to a random one of the parts that have the commonest.
  void individualise(Colours& colours) {
    assert(colours.census.commonest_count > 1);
    std::size_t to_skip = next_random() % colours.census.commonest_count;
    for (Word& colour : colours.parts) {
      if (colour != colours.census.commonest) {
        continue;
      }
      if (to_skip == 0) {
        colour++;
        return;
      }
      to_skip--;
    }
  }

  void refine(Colours& colours) {
    while (!is_discrete(colours)) {
      const std::size_t distinct_before = colours.census.distinct;
      recolour_items(colours);
      recolour_parts(colours);
      colours.census = take_census(colours.parts);
      if (colours.census.distinct == distinct_before) {
        return;
      }
    }
  }

  // Each item adds up the colours of its parts. All get that of a partition's unlisted part, and the items of its other
  // parts give it back.
  void recolour_items(Colours& colours) {
    Word for_all = 0;
    for (const Family& family : families) {
      const Word unlisted = family.is_partition ? mix(colours.parts[family.end - 1]) : 0;
      for_all += unlisted;
      for (std::size_t part = family.begin; part < family.end; part++) {
        const Word change = mix(colours.parts[part]) - unlisted;
        for (int i : items_of(part)) {
          colours.items[i] += change;
        }
      }
    }
    for (Word& colour : colours.items) {
      colour = mix(colour + for_all);
    }
    work += Work(edges.size() + 2 * colours.items.size() + 8 * part_count());
  }

  // Each part adds up the colours of its items, and then those of its family.
  void recolour_parts(Colours& colours) {
    const Word of_all_items = std::accumulate(colours.items.begin(), colours.items.end(), Word{0});
    for (const Family& family : families) {
      Word of_other_items = of_all_items;
      Word of_family = 0;
      for (std::size_t part = family.begin; part < family.end; part++) {
        const bool is_unlisted = family.is_partition && part + 1 == family.end;
        Word of_items = is_unlisted ? of_other_items : 0;
        for (int i : items_of(part)) {
          of_items += colours.items[i];
        }
        of_other_items -= of_items;
        colours.parts[part] = mix(colours.parts[part] + of_items);
        of_family += colours.parts[part];
      }
      for (std::size_t part = family.begin; part < family.end; part++) {
        colours.parts[part] += mix(of_family);
      }
    }
    work += Work(edges.size() / 2 + 8 * part_count());
  }

  Leaf leaf_of(const Colours& colours) {
    Leaf leaf;
    for (std::size_t i = 0; i < colours.items.size(); i++) {
      leaf.emplace_back(colours.items[i], int(i));
    }
    std::sort(leaf.begin(), leaf.end());
    work += 40 * Work(leaf.size());
    return leaf;
  }
};
}  // namespace gicsolve

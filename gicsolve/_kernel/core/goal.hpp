// Which sets of concepts are finished, so that no more queries are needed. No other file knows the kinds of goal:
//
//   size       at most `survivors` concepts are left;
//   classes    all that are left are of one class;
//   conflicts  no two that are left are joined in a graph;
//   outputs    some output is acceptable for all that are left.
//
// Two concepts *conflict* if they may not share a leaf. Under every goal, each subset of a finished set is finished.
//
// Under a goal on outputs, concepts conflict if they have no output in common. Every bound that counts conflicts then
// still holds. But a set without a conflict may be unfinished: three concepts can share an output two by two only.
#pragma once
#include "loops.hpp"
#include "platform.hpp"
#include "tuning.hpp"

namespace gicsolve {
class Goal {
 public:
  using Pair = std::pair<int, int>;
  static constexpr Pair NO_PAIR = {-1, -1};
  int size = 0;       // the number of concepts
  int words = 0;      // in a set of them
  int survivors = 1;  // every set of this size is finished; above 1 only for a goal on size

  Goal() = default;

  // The goal is on outputs if their rows are given, which needs the conflicts too. Else it is on conflicts if those are
  // given; else on classes if those are; and else on size. Both kinds of rows have a set for each concept.
  Goal(int size, int survivors, std::vector<int> classes, Words conflicts, Words outputs = {});

  // The goal on the members of a set, numbered afresh.
  Goal restricted_to(const Word* set, const Loops& loops) const;

  // About how many bits that takes, for a set of `count` concepts.
  std::int64_t cells_for(int count) const {
    return std::int64_t(count) * (has_graph() ? count + 64 * output_words : class_count);
  }

  // ---- Finished sets

  // `count` is the set's size.
  bool finished(const Word* set, int count) const {
    if (count <= survivors) {
      return true;
    }
    if (kind == Kind::outputs) {
      return share_an_output(set);
    }
    return kind != Kind::size && find_pair_in(set).first < 0;
  }
  bool finished(const Word* set) const { return finished(set, kind == Kind::size ? size_of(set, words) : size); }

  // Whether every larger set than `survivors` is unfinished, so that counting concepts bounds a cost.
  bool counts_concepts() const { return kind == Kind::size; }
  bool separates_every_pair() const { return kind == Kind::size && survivors == 1; }

  // Whether every unfinished set holds a conflicting pair.
  bool is_about_pairs() const { return survivors == 1 && kind != Kind::outputs; }

  // Adds to `core` as few members of an unfinished set as it takes to make that unfinished too.
  void add_unfinished(const Word* set, Word* core) const;

  // ---- Conflicts, for goals with one survivor

  bool conflict(int g, int h) const {
    if (has_graph()) {
      return has(rivals_of(g), h);
    }
    return kind == Kind::classes ? classes[g] != classes[h] : g != h;
  }

  // Whether two concepts that do not conflict with a third never conflict with each other.
  bool conflicts_are_transitive() const { return !has_graph(); }

  // A conflicting pair of the set whose words are `word(0)`, `word(1)`, ..., or NO_PAIR.
  Pair find_pair(auto word) const {
    for (int w = 0; w < words; w++) {
      for (Word bits = word(w); bits; bits &= bits - 1) {
        const int g = w * 64 + std::countr_zero(bits);
        for (int v = w; v < words; v++) {
          const Word rivals = rivals_among(g, v, word(v));
          if (rivals) {
            return {g, v * 64 + std::countr_zero(rivals)};
          }
        }
        if (conflicts_are_transitive()) {
          return NO_PAIR;  // all are of g's class
        }
      }
    }
    return NO_PAIR;
  }

  // The number of classes, if they are few enough to be handled one at a time; else 0.
  int few_classes() const { return class_count <= tuning::MAX_FEW_CLASSES && !rival_rows.empty() ? class_count : 0; }

  // Where the classes are few: the concepts that are not of class c.
  const Word* outside(int c) const {
    assert(c < few_classes());
    return &rival_rows[std::size_t(c) * words];
  }

  // ---- Counting leaves

  // Chooses up to `most` concepts of an unfinished set of which no more than `survivors` may share a leaf, and returns
  // how many. In a graph of conflicts they are a clique, found greedily, or none if no two conflict. `spare` is
  // scratch.
  std::int64_t choose_clique(const Word* set, std::int64_t most, Word* chosen, Words& spare) const;

  // Whether an unfinished set of `count` concepts needs more than so many leaves. If so, `core` is a subset that does.
  bool needs_more_leaves(const Word* set, int count, std::int64_t leaves, Word* core, Words& spare) const {
    const std::int64_t capacity = leaves * survivors;
    if (count <= capacity || (kind == Kind::classes && class_count <= leaves)) {
      return false;
    }
    if (kind == Kind::outputs && leaves == 1) {  // the set may be unfinished without holding a conflict
      clear(core, words);
      add_unfinished(set, core);
      return true;
    }
    return choose_clique(set, capacity + 1, core, spare) > capacity;
  }

  // What the greedy learner lowers: the concepts beyond the survivors, or else the conflicting pairs. Under a goal on
  // outputs it is the larger of the two. It is 0 exactly on the finished sets. `tally` is scratch.
  std::int64_t potential(const Word* set, std::vector<int>& tally) const;

  // Gathers the members, which come heaviest first, in groups that need a leaf each, as a code has a word for each
  // symbol. Writes the groups' weights, again heaviest first. `group_of` and `taken` are scratch.
  template <class Total>
  void weigh_groups(const std::vector<int>& members, const std::vector<Total>& weights, std::vector<Total>& groups,
                    std::vector<int>& group_of, Words& taken) const;

  // ---- For symmetry

  // A number that every symmetry of the set keeps.
  Word colour(int h, const Word* set) const { return has_graph() ? intersection_size(set, rivals_of(h), words) : 0; }

  // Each concept's class; empty under the other goals.
  std::span<const int> class_numbers() const { return classes; }

  // Whether taking `from[i]` to `image(i)` keeps the goal. It may exchange whole classes.
  bool is_preserved_by(const std::vector<int>& from, auto image) const {
    if (kind == Kind::classes) {
      std::vector<int> class_image(class_count, -1);
      for (std::size_t i = 0; i < from.size(); i++) {
        int& expected = class_image[classes[from[i]]];
        if (expected >= 0 && expected != classes[image(i)]) {
          return false;
        }
        expected = classes[image(i)];
      }
    } else if (kind == Kind::conflicts) {
      for (std::size_t i = 0; i < from.size(); i++) {
        for (std::size_t j = 0; j < i; j++) {
          if (conflict(from[i], from[j]) != conflict(image(i), image(j))) {
            return false;
          }
        }
      }
    } else if (kind == Kind::outputs) {
      std::vector<int> images(from.size());
      for (std::size_t i = 0; i < from.size(); i++) {
        images[i] = image(i);
      }
      return keeps_shared_outputs(from, images);
    }
    return true;
  }

  // ---- For the certificate search, in which each query has one answer and so only removes concepts

  // The concepts of `alive` that a certificate must remove, but for any `exempt_count()` of them. Under a goal on size
  // this is `alive` itself. Otherwise they are the rivals of the set `stuck()`, which no query removes, and are written
  // to `room`.
  const Word* must_remove(const Word* alive, auto stuck, Word* room) const {
    if (kind == Kind::size) {
      return alive;
    }
    clear(room, words);
    for_each_member(stuck(), words, [&](int g) {
      for (int w = 0; w < words; w++) {
        room[w] |= rivals_among(g, w, alive[w]);
      }
    });
    return room;
  }
  int exempt_count() const { return kind == Kind::size ? survivors : 0; }

  // Chooses an unfinished subset of `alive` that few queries cut, so that branching on those is cheap. Returns false if
  // `alive` is finished. `order` lists its members by rising `degree`, which is the number of queries that remove
  // them. `cutters(g, h)` counts the queries that remove either.
  bool choose_unfinished(const Word* alive, const std::vector<int>& order, const std::vector<int>& degree, auto cutters,
                         std::vector<int>& chosen) const {
    if (kind == Kind::size) {
      if (int(order.size()) <= survivors) {
        return false;
      }
      chosen.assign(order.begin(), order.begin() + survivors + 1);
      return true;
    }
    chosen.clear();
    if (kind == Kind::outputs) {
      // A conflicting pair is preferred to this set, unless no query cuts it.
      chosen = without_shared_output(order);
      if (chosen.empty() || degree[chosen.front()] == 0) {
        return !chosen.empty();
      }
    }
    int fewest = -1;
    for (const int g : order) {
      // Every concept that no query removes is tried, and the others only until a pair is found.
      if (degree[g] > 0 && fewest >= 0) {
        break;
      }
      const auto rivals = [&](int w) { return rivals_among(g, w, alive[w]); };
      for_each_bit(words, rivals, [&](int h) {
        const int count = cutters(g, h);
        if (fewest < 0 || count < fewest) {
          fewest = count;
          chosen = {g, h};
        }
      });
    }
    return !chosen.empty();
  }

  // An upper bound on the weight of `packed` that a finished set can hold, beside `stuck` other concepts. It may
  // reorder `packed`.
  Cost max_surviving_weight(std::vector<int>& packed, const std::vector<Cost>& weight, int stuck) const;

 private:
  enum class Kind { size, classes, conflicts, outputs };
  Kind kind = Kind::size;
  int class_count = 0;
  std::vector<int> classes;
  // A concept's *rivals* are those that it conflicts with. They are kept as a set for each concept under a goal on
  // conflicts or outputs, and as a set for each class unless those would take too much memory.
  Words rival_rows;
  Words output_rows;     // for each concept, the set of its acceptable outputs, which is not empty
  int output_words = 0;  // in such a set

  // Whether the conflicts may be any graph.
  bool has_graph() const { return kind == Kind::conflicts || kind == Kind::outputs; }

  const Word* outputs_of(int h) const { return &output_rows[std::size_t(h) * output_words]; }
  bool share_an_output(const Word* set) const;

  // Some of the candidates that share no output, and of which none can be spared; or none, if all of them share one.
  // Early candidates are preferred, and the latest that is taken comes first.
  std::vector<int> without_shared_output(std::span<const int> candidates) const;

  // Whether any concepts of `from` that share an output have images that share one too.
  bool keeps_shared_outputs(const std::vector<int>& from, const std::vector<int>& images) const;

  const Word* rivals_of(int h) const {
    return &rival_rows[std::size_t(kind == Kind::classes ? classes[h] : h) * words];
  }

  Pair find_pair_in(const Word* set) const {
    return find_pair([&](int w) { return set[w]; });
  }

  // The rivals of g among `bits`, which are word w of a set.
  Word rivals_among(int g, int w, Word bits) const {
    if (!rival_rows.empty()) {
      return bits & rivals_of(g)[w];
    }
    if (kind == Kind::size) {
      return w == g / 64 ? bits & ~(Word{1} << (g % 64)) : bits;
    }
    Word rivals = 0;
    for_each_member(&bits, 1, [&](int bit) { rivals |= Word(classes[w * 64 + bit] != classes[g]) << bit; });
    return rivals;
  }
};

template <class Total>
void Goal::weigh_groups(const std::vector<int>& members, const std::vector<Total>& weights, std::vector<Total>& groups,
                        std::vector<int>& group_of, Words& taken) const {
  groups.clear();
  if (kind == Kind::size) {
    // At best the heaviest concepts share the shallowest leaf, the next ones the next leaf, and so on.
    for (std::size_t i = 0; i < members.size(); i++) {
      if (survivors == 1 || i % survivors == 0) {
        groups.push_back(weights[members[i]]);
      } else {
        groups.back() += weights[members[i]];
      }
    }
    return;
  }

  // A group of -1 is a new one, and is given its number.
  const auto join = [&](int& group, int h) {
    if (group < 0) {
      group = int(groups.size());
      groups.push_back(0);
    }
    groups[group] += weights[h];
  };
  group_of.resize(std::max(size, class_count));
  if (kind == Kind::classes) {
    for (const int h : members) {
      group_of[classes[h]] = -1;
    }
    for (const int h : members) {
      join(group_of[classes[h]], h);
    }
  } else {
    // Concepts of different groups must conflict. One that could share a leaf with two groups is left out.
    taken.assign(words, 0);
    for (const int h : members) {
      int group = -1;
      int groups_met = 0;
      const auto compatible = [&](int w) { return taken[w] & ~rivals_of(h)[w]; };
      for_each_bit(words, compatible, [&](int g) {
        if (group_of[g] != group) {
          group = group_of[g];
          groups_met++;
        }
      });
      if (groups_met < 2) {
        group_of[h] = group;
        join(group_of[h], h);
        add(taken.data(), h);
      }
    }
  }
  std::sort(groups.rbegin(), groups.rend());
}
}  // namespace gicsolve

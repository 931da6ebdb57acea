// The symmetries of a table as permutations of its queries, and those of them that keep the queries of a batch.
//
// A symmetry that keeps each query chosen so far takes a batch that holds them to another that does, and is as good. So
// once no batch holds some further query, none holds any of its images. Checker rule: batch, with symmetries.
#pragma once
#include "../symmetry/whole_table.hpp"
#include "refutation.hpp"

namespace gicsolve::rounds {
// A few random symmetries, which as a rule generate the whole group. If they do not, that only costs time.
class QueryGroup {
 public:
  using Ptr = std::shared_ptr<const QueryGroup>;  // null if there is no symmetry

  // For a proof: the generators, in JSON. At a root each lists the images of the concepts, and further down each is a
  // product of the parent's.
  std::string json;

  // The symmetries of all the table's concepts, as far as they can be found within the effort.
  static Ptr of_table(Subproblem& here, Work effort) {
    if (!here.worker.run.use(Technique::symmetry)) {
      return nullptr;
    }
    const Symmetry symmetry = symmetries_of(here, [](int) { return 0; }, effort);
    const std::vector<int> queries = numbers_below(here.table.query_count);
    QueryGroup group;
    for (const Generator& generator : symmetry.generators) {
      // No image costs more than its query. So if each query is an image once, all keep their costs.
      Permutation sorted = generator.queries;
      std::sort(sorted.begin(), sorted.end());
      if (sorted != queries) {
        continue;
      }
      std::vector<int> in_proof;
      for (const int image : generator.items) {
        in_proof.push_back(here.table.concept_origin(image));
      }
      group.add(generator.queries, in_proof);
    }
    return group.finished();
  }

  // The symmetries that also keep this query. A random symmetry takes it somewhere in its orbit, and is followed by one
  // that takes it back (Schreier's lemma).
  Ptr stabiliser(int query, Worker& worker) const {
    const std::vector<int> way_back = ways_to(query);
    QueryGroup group;
    Word random = mix(Word(query) + hash_of_first());
    for (std::size_t i = 0; i < tuning::BATCH_GROUP_GENERATORS; i++) {
      std::vector<int> word;  // the generators whose product it is
      int image = query;
      random = mix(random + 1);
      // Words of one length could all lie in a subgroup, such as that of the even permutations.
      const int length = tuning::BATCH_GROUP_WORD_LENGTH + int(random % 2);
      while (int(word.size()) < length || image != query) {
        random = mix(random + 1);
        word.push_back(int(word.size()) < length ? int(random % generators.size()) : way_back[image]);
        image = generators[word.back()][image];
      }
      group.add(product(word), word);
      worker.spend(Technique::symmetry, 100 + Work(word.size() + 3) * query_count());
    }
    return group.finished();
  }

  // Takes the query and all its images out of a set, and returns how many of them were in it.
  int drop_orbit(int query, Word* set) const {
    assert(has(set, query));  // and so are its images, as the set is a union of orbits
    std::vector<int> orbit = {query};
    drop(set, query);
    for (std::size_t i = 0; i < orbit.size(); i++) {
      for (const Permutation& generator : generators) {
        const int image = generator[orbit[i]];
        if (has(set, image)) {
          drop(set, image);
          orbit.push_back(image);
        }
      }
    }
    return int(orbit.size());
  }

 private:
  using Permutation = std::vector<int>;
  std::vector<Permutation> generators;

  int query_count() const { return int(generators[0].size()); }
  Word hash_of_first() const { return mix(Word(generators[0].front()) * query_count() + generators[0].back()); }

  // The identity is left out, and so is a generator that is there already.
  void add(Permutation permutation, std::span<const int> in_proof) {
    const bool is_identity = std::is_sorted(permutation.begin(), permutation.end());
    if (!is_identity && std::find(generators.begin(), generators.end(), permutation) == generators.end()) {
      generators.push_back(std::move(permutation));
      json += (json.empty() ? "[" : ",") + json_list(in_proof);
    }
  }

  Ptr finished() {
    json += "]";
    return generators.empty() ? nullptr : std::make_shared<const QueryGroup>(std::move(*this));
  }

  // For each query of the target's orbit, a generator that takes it a step closer to the target.
  std::vector<int> ways_to(int target) const {
    std::vector<Permutation> inverses(generators.size(), Permutation(query_count()));
    for (std::size_t g = 0; g < generators.size(); g++) {
      for (int q = 0; q < query_count(); q++) {
        inverses[g][generators[g][q]] = q;
      }
    }
    std::vector<int> ways(query_count(), -1);
    std::vector<int> reached = {target};
    for (std::size_t i = 0; i < reached.size(); i++) {
      for (std::size_t g = 0; g < generators.size(); g++) {
        const int source = inverses[g][reached[i]];
        if (source != target && ways[source] < 0) {
          ways[source] = int(g);
          reached.push_back(source);
        }
      }
    }
    return ways;
  }

  // The word's first generator is applied first.
  Permutation product(std::span<const int> word) const {
    Permutation result = generators[word[0]];
    for (const int g : word.subspan(1)) {
      for (int& image : result) {
        image = generators[g][image];
      }
    }
    return result;
  }
};
}  // namespace gicsolve::rounds

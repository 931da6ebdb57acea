// The symmetries of the whole problem. They are found once, and serve in two ways. The nodes of a search hand them
// down (stabiliser.hpp), and the memo gains by them as follows.
//
// A symmetry takes a set to one that costs the same. A set's *image* is one of those, chosen so that sets which are
// alike mostly get the same: nearly a canonical form. The memo is also kept by image, so that what is proved of one set
// serves the others. Any choice is sound; a better one only finds more. Checker rule: relabel.
//
// The concepts can be very many, so the group does not act on them directly. Its *points* are the answers of a few
// queries that tell all concepts apart, and a concept is known by the points that it lies in.
#pragma once
#include <atomic>
#include <mutex>
#include <optional>

#include "stabiliser_chain.hpp"
#include "whole_table.hpp"

namespace gicsolve {
struct Image {
  Words set;            // in the caller's numbers
  std::vector<int> of;  // each member's image, in order
  Key key;
};

// All threads share one. It is found by whichever comes first, and never changes once it is ready.
class Group {
 public:
  Group(const Table& root, Run& run, ConceptColour colour)
      : root(root), colour(std::move(colour)), reservation(run), chain(run) {}

  // Whether a set of this size holds all the concepts.
  bool is_whole_problem(int size) const { return size == root.size; }

  // The generators, or null if there are none so far.
  const Symmetry* symmetry() const { return has_generators ? &*generators : nullptr; }

  // Symmetries are looked for once the search has cost more than that would, by one thread, for which the others do not
  // wait.
  void look_if_due(Worker& worker) {
    if (worker.work < look_at.load(std::memory_order_relaxed)) {
      return;
    }
    const std::unique_lock lock(mutex, std::try_to_lock);
    while (lock.owns_lock() && worker.work >= look_at && !worker.run.out_of_time()) {
      look(worker);
    }
  }

  // Looks for the generators without a pause, for about so long. Returns whether that has ended.
  bool look_now(Worker& worker, Work allowance) {
    const std::unique_lock lock(mutex, std::try_to_lock);
    const Work started = worker.work;
    while (lock.owns_lock() && is_seeking && worker.work - started < allowance && !worker.run.out_of_time()) {
      seek_generator(worker);
    }
    return !is_seeking;
  }

  // Whether there are images to use.
  bool is_ready(Worker& worker) {
    look_if_due(worker);
    return ready;
  }

  // The ticks that `find_image` takes on a set of this size.
  Work work_for(int size) const {
    return 300 + root.words / 2 + chain.work_to_canonise() + Work(size) * (12 + 3 * points_per_concept / 2);
  }

  // Writes the state's image, and starts its key.
  void find_image(const Subproblem& here, const Word* state, Image& image) const {
    assert(ready);
    image.of.clear();
    for_each_member(state, here.table.words, [&](int h) { image.of.push_back(here.table.concept_origin(h)); });
    // A point's colour says how many of the members lie in it.
    Words colours(point_count());
    for (int h : image.of) {
      for (Point point : points_of(h)) {
        colours[point]++;
      }
    }
    std::transform(colours.begin(), colours.end(), colours.begin(), mix);
    const Permutation source = chain.canonise(std::move(colours));

    Words image_hashes(point_count());  // by point: the hash of its image
    for (std::size_t p = 0; p < point_count(); p++) {
      image_hashes[source[p]] = point_hashes[p];
    }
    image.set.assign(root.words, 0);
    for (int& h : image.of) {
      h = by_signature.find(signature(h, image_hashes));
      assert(h >= 0 && !has(image.set.data(), h));  // every element of the group permutes the concepts
      add(image.set.data(), h);
    }
    root.write_key(image.set.data(), image.key);
    here.states.append_rest_to_key(state, image.key);
    image.key.add_kind(Key::Kind::image);
  }

 private:
  using Point = StabiliserChain::Point;
  using Permutation = StabiliserChain::Permutation;

  const Table& root;
  const ConceptColour colour;
  MemoryReservation reservation;
  std::atomic<bool> is_seeking{true};  // for generators
  std::atomic<bool> has_generators{false};
  std::atomic<bool> ready{false};  // for images

  std::mutex mutex;              // held while looking
  std::atomic<Work> look_at{0};  // a worker's work at which to look next
  std::optional<TableSymmetries> search;
  int retries_left = tuning::GROUP_RETRIES;
  std::optional<Symmetry> generators;
  std::vector<int> point_queries;  // those whose answers become the points

  std::size_t points_per_concept = 0;  // one for each query that has points
  std::vector<Point> concept_points;   // those of each concept in turn
  Words point_hashes;                  // a random word for each point
  HashIndex by_signature;              // the concepts, whose signatures all differ
  StabiliserChain chain;

  std::size_t point_count() const { return point_hashes.size(); }
  std::span<const Point> points_of(int h) const {
    return {&concept_points[h * points_per_concept], points_per_concept};
  }

  // With the points' own hashes, this names the concept. With those of their images, it names the concept's image.
  Word signature(int h, const Words& hashes) const {
    Word sum = 0;
    for (Point point : points_of(h)) {
      sum += hashes[point];
    }
    return sum;
  }

  // ---- Finding the group

  // Takes one step, and then lets the search go on for a while. After the last generator it builds the chain.
  void look(Worker& worker) {
    const Techniques use = worker.run.use;
    if (!use(Technique::symmetry) || (!use(Technique::images) && !use(Technique::stabilisers))) {
      look_at = UNLIMITED;
    } else if (use(Technique::rationing) && !search && is_seeking && worker.work < likely_work()) {
      look_at = likely_work();
    } else if (is_seeking) {
      seek_generator(worker);
    } else {
      if (has_generators && use(Technique::images) && add_points(point_queries)) {
        build_chain(worker);
      }
      ready = !chain.is_trivial();
      look_at = UNLIMITED;
    }
  }

  // What the first look takes, in ticks.
  Work likely_work() const {
    return 500'000 + 3'000 * Work(root.size) + Work(root.query_count) * (100 + root.size) +
           20 * Work(root.wide_count) * root.size;
  }

  // Looks for one more generator. Once there are enough, or no more are found, they become the group's.
  void seek_generator(Worker& worker) {
    const Work work_before = search ? search->finder.work : 0;
    if (!search) {
      Subproblem whole(root, worker);
      search.emplace(whole, colour, UNLIMITED);
    }
    SymmetryFinder& finder = search->finder;
    const std::size_t count = search->found.generators.size() + 1;  // if it finds one
    const bool found =
        reservation.try_grow_to(count * Symmetry::bytes_per_generator(root, root.size)) && finder.find_another();
    worker.spend(Technique::symmetry, finder.work - work_before);
    const auto pause_for = [&](Work work) { look_at = worker.run.use(Technique::rationing) ? worker.work + work : 0; };
    pause_for(tuning::GROUP_PAUSE_FACTOR * (finder.work - work_before));

    if (worker.run.out_of_time() || (found && count < tuning::GENERATORS)) {
      return;
    }
    if (!found && finder.was_unlucky() && retries_left > 0) {
      retries_left--;
      return;
    }
    pause_for(tuning::CHAIN_PAUSE_FACTOR * finder.work);
    point_queries = finder.graph_queries;
    generators.emplace(std::move(search->found));
    search.reset();
    has_generators = !generators->generators.empty();
    is_seeking = false;
  }

  // Makes the answers of these queries the points. Returns false if they overlap, are too many, or leave two concepts
  // with one signature.
  bool add_points(const std::vector<int>& queries) {
    std::size_t count = 0;
    for (int q : queries) {
      if (root.queries[q].overlap) {
        return false;
      }
      count += root.queries[q].answers;
    }
    const std::size_t concept_bytes = root.size * (sizeof(Point) * queries.size() + 64);  // with `by_signature`
    const std::size_t chain_bytes = 4 * count * count;
    const std::size_t generator_bytes = tuning::GENERATORS * Symmetry::bytes_per_generator(root, root.size);
    if (count > tuning::GROUP_MAX_POINTS || !reservation.try_grow_to(concept_bytes + chain_bytes + generator_bytes)) {
      return false;
    }
    points_per_concept = queries.size();
    concept_points.resize(root.size * points_per_concept);
    const Words all_concepts = set_below(root.size);
    Words part(root.words);
    for (std::size_t k = 0; k < queries.size(); k++) {
      for (int a = 0; a < root.queries[queries[k]].answers; a++) {
        const Point point = Point(point_count());
        point_hashes.push_back(mix(point + 1));
        root.restrict_to_answer(all_concepts.data(), queries[k], a, part.data());
        for_each_member(part.data(), root.words, [&](int h) { concept_points[h * points_per_concept + k] = point; });
      }
    }
    by_signature.reset(root.size);
    for (int h = 0; h < root.size; h++) {
      if (by_signature.number(signature(h, point_hashes), h) != h) {
        return false;
      }
    }
    return true;
  }

  void build_chain(Worker& worker) {
    std::vector<Permutation> on_points;
    for (const Generator& generator : generators->generators) {
      on_points.push_back(guess_action(generator.items));
      if (!is_action_of(generator.items, on_points.back())) {
        return;
      }
    }
    worker.spend(Technique::images, 8 * Work((on_points.size() + 1) * concept_points.size()));
    chain.build(std::move(on_points), point_hashes, worker);
  }

  // What a permutation of the concepts does to the points, going by hashes. A point that it takes to none gets the
  // image `point_count()`.
  Permutation guess_action(const std::vector<int>& generator) const {
    const Words hashes = hash_contents([](int h) { return h; });
    HashIndex points(point_count());
    for (std::size_t p = 0; p < point_count(); p++) {
      points.number(hashes[p], int(p));
    }
    Permutation action;
    for (Word permuted : hash_contents([&](int h) { return generator[h]; })) {
      const int image = points.find(permuted);
      action.push_back(Point(image >= 0 ? image : point_count()));
    }
    return action;
  }

  // For each point, a hash of the images of its concepts. Two queries can have an answer in common, so the hash also
  // takes in the other answers of the point's query.
  Words hash_contents(auto image_of) const {
    Words hashes(point_count());
    std::vector<std::size_t> query_of(point_count());
    for (int h = 0; h < root.size; h++) {
      const Word of_concept = mix(image_of(h) + 1);
      const std::span<const Point> points = points_of(h);
      for (std::size_t k = 0; k < points.size(); k++) {
        hashes[points[k]] += of_concept;
        query_of[points[k]] = k;
      }
    }
    Words query_hashes(points_per_concept);
    for (std::size_t p = 0; p < point_count(); p++) {
      query_hashes[query_of[p]] += mix(hashes[p]);
    }
    for (std::size_t p = 0; p < point_count(); p++) {
      hashes[p] += mix(query_hashes[query_of[p]]);
    }
    return hashes;
  }

  // The exact test: `action` is a permutation, and takes the points of each concept to those of its image.
  bool is_action_of(const std::vector<int>& generator, const Permutation& action) const {
    Permutation sorted = action;
    std::sort(sorted.begin(), sorted.end());
    if (sorted != StabiliserChain::identity(point_count())) {
      return false;
    }
    std::vector<int> marked_by(point_count(), -1);
    for (int h = 0; h < root.size; h++) {
      for (Point point : points_of(generator[h])) {
        marked_by[point] = h;
      }
      for (Point point : points_of(h)) {
        if (marked_by[action[point]] != h) {
          return false;
        }
      }
    }
    return true;
  }
};
}  // namespace gicsolve

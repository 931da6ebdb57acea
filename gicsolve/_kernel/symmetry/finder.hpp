// Finds the symmetries of a set from nothing. They are guessed by colour refinement on a few of the moves, and then
// checked exactly on all.
#pragma once
#include <optional>

#include "colouring.hpp"
#include "move_images.hpp"
#include "symmetry.hpp"

namespace gicsolve {
// A move's *profile* is its cost and the sizes of its parts. A symmetry keeps it, so no orbit spans two profiles.
class SymmetryFinder {
 public:
  Work work = 0;                   // the caller must spend it
  std::vector<int> graph_queries;  // those that guesses are made from; every symmetry permutes them

  // It gives up once its work passes `allowance`. Only the orbits of the `open` queries are wanted. `found` is about
  // the set, and gains the generators.
  SymmetryFinder(Subproblem& here, const Word* set, const std::vector<Move>& moves, const Word* open,
                 ConceptColour colour, Work allowance, Symmetry& found)
      : table(here.table),
        run(here.worker.run),
        set(set),
        found(found),
        members(found.members),
        colour(std::move(colour)),
        allowance(allowance),
        colouring(first_colours(), work) {
    sort_into_profiles(here.scanner, moves);
    list_queries(open);
  }

  // What one look takes, in ticks.
  static Work likely_work(const Table& table, int size, std::size_t moves) {
    const int per_move = 30 + size / 4 + (table.binary ? 0 : size / 2);
    return 20'000 + 1000 * Work(size) + Work(moves) * per_move;
  }

  // Looks for symmetries until each profile is one of the `orbits` of the table's queries, or they stop joining them.
  void find_orbits(DisjointSets& orbits) {
    std::size_t orbit_count = count_wanted(orbits);
    int idle_guesses = 0;
    while (idle_guesses < tuning::SYMMETRY_MAX_IDLE_GUESSES && orbit_count > wanted_profiles && guess()) {
      // The wanted moves are checked first, as the others do not matter unless the guess joins some orbits.
      const bool maps_wanted = keeps_concepts() && maps_moves(0, wanted_moves);
      if (maps_wanted && !joins_any(orbits)) {
        idle_guesses++;
      } else if (maps_wanted && maps_moves(wanted_moves, queries.size())) {
        keep_guess();
        found.join_orbits(found.generators.back(), orbits);
        orbit_count = count_wanted(orbits);
        idle_guesses = 0;
      } else if (!grow_graph_after_wrong_guess()) {
        idle_guesses++;
      }
    }
  }

  // Looks for one more symmetry, and returns whether it has found one. They are random, so a few generate the whole
  // group, as a rule.
  bool find_another() {
    misses = 0;
    while (wanted_moves > wanted_profiles && guess()) {
      if (keeps_concepts() && maps_moves(0, queries.size())) {
        keep_guess();
        return true;
      }
      if (!grow_graph_after_wrong_guess()) {
        break;
      }
    }
    return false;
  }

  // Whether the last search gave up only because its random runs did not meet, so that another may do better.
  bool was_unlucky() const { return misses == tuning::SYMMETRY_MAX_MISSES; }

 private:
  const Table& table;
  Run& run;
  const Word* const set;
  Symmetry& found;
  const std::vector<int>& members;
  const ConceptColour colour;
  const Work allowance;

  std::vector<std::vector<int>> profiles;  // the queries of each; those with fewest come first
  std::vector<int> queries;                // those of the moves
  std::size_t wanted_profiles = 0;         // those that have an open query
  std::size_t wanted_moves = 0;            // their queries, with which `queries` starts

  Colouring colouring;
  std::size_t profiles_in_graph = 0;
  int misses = 0;  // runs in a row that have made no guess

  std::optional<MoveImages> move_images;  // made at the first guess, as most sets have none
  MemoryReservation reservation{run};     // for those
  std::vector<int> item_image;            // under the last guess
  std::vector<int> move_image;            // likewise, for the moves that have been checked

  bool may_go_on() const { return work < allowance && !run.out_of_time(); }

  // ---- Before the first guess

  Words first_colours() {
    Words colours;
    for (int h : members) {
      colours.push_back(mix(mix(1 + table.goal.colour(h, set)) + Word(colour(h))));
    }
    work += 500 + 8 * Work(members.size());
    return colours;
  }

  void sort_into_profiles(Scanner& scanner, const std::vector<Move>& moves) {
    const int size = int(members.size());
    HashIndex numbers(moves.size());
    scanner.count(set, moves.empty() ? 0 : moves.back().query + 1);
    for (const Move& move : moves) {
      Word hash = mix(~Word(table.costs[move.query]));
      scanner.for_each_part(size, move.query, [&](int, int count) {
        hash += mix(count);
        work += 4;
      });
      const std::size_t number = numbers.number(hash, int(profiles.size()));
      if (number == profiles.size()) {
        profiles.emplace_back();
      }
      profiles[number].push_back(move.query);
      work += 10 + table.words / 2 + (table.queries[move.query].wide ? size : 0);
    }
    std::stable_sort(profiles.begin(), profiles.end(), [](auto& a, auto& b) { return a.size() < b.size(); });
    work += 100 * Work(profiles.size());
  }

  void list_queries(const Word* open) {
    std::vector<int> unwanted;
    for (const std::vector<int>& profile : profiles) {
      if (std::any_of(profile.begin(), profile.end(), [&](int q) { return has(open, q); })) {
        queries.insert(queries.end(), profile.begin(), profile.end());
        wanted_profiles++;
      } else {
        unwanted.insert(unwanted.end(), profile.begin(), profile.end());
      }
    }
    wanted_moves = queries.size();
    queries.insert(queries.end(), unwanted.begin(), unwanted.end());
  }

  // ---- The graph that is refined

  // Every symmetry permutes the queries of each profile. So a graph of a few whole profiles has every symmetry, and
  // once it tells the concepts apart, it seldom has more. This adds profiles until it does so, and has at least so many
  // queries. Returns whether it has added any.
  bool grow_graph(std::size_t min_queries) {
    const std::size_t profiles_before = profiles_in_graph;
    const std::span<const int> classes = table.goal.class_numbers();
    if (profiles_before == 0 && !classes.empty()) {
      // The classes are a family like a query's answers, and not colours, since a symmetry may exchange them.
      colouring.add_family(parts_by([&](int h) { return classes[h]; }, [](int) { return 0; }), /*colour=*/0,
                           /*is_partition=*/true);
    }
    while (profiles_in_graph < profiles.size() && may_go_on()) {
      if (profiles_in_graph > 0 && graph_queries.size() >= min_queries && colouring.separates_items()) {
        break;
      }
      if (!add_to_graph(profiles[profiles_in_graph])) {
        return false;
      }
      profiles_in_graph++;
    }
    return profiles_in_graph > profiles_before;
  }

  // A wrong guess shows that the graph has more symmetry than the set.
  bool grow_graph_after_wrong_guess() { return grow_graph(tuning::SYMMETRY_GRAPH_GROWTH * graph_queries.size()); }

  // Of queries that split the set alike it adds only one, as refinement could never tell them apart. Returns false if
  // it has run out of time.
  bool add_to_graph(const std::vector<int>& profile) {
    HashIndex seen(profile.size());
    for (int q : profile) {
      std::vector<Colouring::Part> parts = parts_of(q);
      const Word query_colour = mix(1 + Word(table.costs[q])) + table.prices.setup_tag(table.queries[q].origin);
      if (seen.number(query_colour + hash_of_parts(parts), q) == q) {
        graph_queries.push_back(q);
        colouring.add_family(std::move(parts), query_colour, /*is_partition=*/!table.queries[q].overlap);
      }
      work += 200 + 8 * Work(members.size());
      if (graph_queries.size() % tuning::SYMMETRY_QUERIES_PER_POLL == 0 && !may_go_on()) {
        return false;
      }
    }
    return true;
  }

  static Word hash_of_parts(const std::vector<Colouring::Part>& parts) {
    Word hash = 0;
    for (const Colouring::Part& part : parts) {
      Word of_part = part.colour;
      for (int i : part.items) {
        of_part += mix(i + 1);
      }
      hash += mix(of_part);
    }
    return hash;
  }

  // The partition of the items by `label_of(concept)`, in which a part's colour is `colour_of(label)`.
  std::vector<Colouring::Part> parts_by(auto label_of, auto colour_of) const {
    std::vector<Colouring::Part> parts;
    HashIndex places(members.size());
    for (int i = 0; i < int(members.size()); i++) {
      const int label = label_of(members[i]);
      const int place = places.number(mix(label), int(parts.size()));
      if (place == int(parts.size())) {
        parts.push_back({{}, Word(colour_of(label))});
      }
      parts[place].items.push_back(i);
    }
    return parts;
  }

  // The answers that can occur, each coloured by its extra.
  std::vector<Colouring::Part> parts_of(int query) const {
    const auto extra_of = [&](int answer) { return table.answer_extra(query, answer); };
    if (table.queries[query].wide) {
      const std::uint16_t* const codes = table.codes_of(query);
      return parts_by([&](int h) { return codes[h]; }, extra_of);
    }
    std::vector<Colouring::Part> parts;
    const int item_words = words_for(int(members.size()));
    Words part(item_words);
    for (int a = 0; a < table.queries[query].answers; a++) {
      table.loops.extract(table.mask(query, a), set, table.words, part.data());
      if (!is_empty(part.data(), item_words)) {
        parts.push_back({members_of(part.data(), item_words), Word(extra_of(a))});
      }
    }
    return parts;
  }

  // ---- Guessing and checking

  // Returns whether it has found a permutation that is likely to be a symmetry. If so, that is in `item_image`.
  bool guess() {
    if (profiles_in_graph == 0) {
      grow_graph(0);
    }
    for (; misses < tuning::SYMMETRY_MAX_MISSES && may_go_on(); misses++) {
      const Colouring::Guess result = colouring.guess(item_image, [&] { return may_go_on(); });
      if (result == Colouring::Guess::none_exists) {
        return false;
      }
      if (result == Colouring::Guess::made) {
        return start_checking();
      }
    }
    return false;
  }

  // Returns false if there is no memory for that.
  bool start_checking() {
    if (!move_images) {
      if (!reservation.try_grow_to(MoveImages::bytes_for(table, members.size(), queries.size()))) {
        return false;
      }
      move_images.emplace(table, set, members, queries, work);
    }
    move_images->set_permutation(item_image);
    move_image.clear();
    misses = 0;
    return true;
  }

  // Whether the guess keeps the concepts' colours and the goal.
  bool keeps_concepts() {
    const auto image_of = [&](std::size_t item) { return members[item_image[item]]; };
    for (std::size_t item = 0; item < members.size(); item++) {
      if (colour(members[item]) != colour(image_of(item))) {
        return false;
      }
    }
    work += 5 * Work(members.size()) + table.goal.cells_for(int(members.size()));
    return table.goal.is_preserved_by(members, image_of);
  }

  // Whether the guess takes the moves at these places to moves. It is also false if time runs out.
  bool maps_moves(std::size_t begin, std::size_t end) {
    assert(move_image.size() == begin);
    for (std::size_t j = begin; j < end; j++) {
      const int target = move_images->image_of(j);
      if (target < 0 || ((j + 1) % tuning::SYMMETRY_MOVES_PER_POLL == 0 && !may_go_on())) {
        return false;
      }
      move_image.push_back(target);
    }
    return true;
  }

  // The moves' images are those under the inverse of the guess.
  void keep_guess() {
    assert(move_image.size() == queries.size());  // it has been checked on every move
    Generator generator{std::vector<int>(members.size()), std::vector<int>(table.query_count, Generator::NO_IMAGE)};
    for (std::size_t item = 0; item < members.size(); item++) {
      generator.items[item_image[item]] = int(item);
    }
    for (std::size_t j = 0; j < queries.size(); j++) {
      generator.queries[queries[j]] = queries[move_image[j]];
    }
    found.generators.push_back(std::move(generator));
    work += 2 * Work(members.size()) + 6 * Work(table.query_count);
  }

  bool joins_any(DisjointSets& orbits) const {
    for (std::size_t j = 0; j < wanted_moves; j++) {
      const int image = queries[move_image[j]];
      if (found.is_in_orbit(queries[j], image) && orbits.find(queries[j]) != orbits.find(image)) {
        return true;
      }
    }
    return false;
  }

  // The number of orbits that the wanted moves lie in.
  std::size_t count_wanted(DisjointSets& orbits) const {
    Words met(table.query_words);
    for (std::size_t j = 0; j < wanted_moves; j++) {
      add(met.data(), orbits.find(queries[j]));
    }
    return size_of(met.data(), table.query_words);
  }
};
}  // namespace gicsolve

// Which concepts of a set can be *confirmed* within a few questions: those for which some strategy finishes the set
// that soon, whichever of their answers the teacher gives. No strategy does better for a concept than one that is made
// for it alone. So a concept that cannot be confirmed within d questions pays for at least d + 1.
//
// Counting the concepts cannot see this. Where answers overlap, a concept may have a few close rivals that no one
// question rules out.
#pragma once
#include <cmath>

#include "../core/subproblem.hpp"

namespace gicsolve {
// It works on one table and one thread. The work grows as the number of answers to the power of the depth, so the depth
// is small, and the results are kept in a cache in which each set has just one place.
class Confirmation {
 public:
  const int max_depth;  // 0 if the table has too many answers, or the technique is off

  explicit Confirmation(Subproblem& here)
      : max_depth(choose_depth(here)), table(here.table), worker(here.worker), reservation(worker.run) {
    levels.resize(max_depth + 1, Level{Words(words), Words(words), Words(words), Words(words), Words(words)});
  }

  // Takes those out of `concepts` that can be confirmed within `depth` questions. They lie in an unfinished set.
  void drop_confirmable(const Word* set, int depth, Word* concepts) {
    assert(depth >= 1 && depth <= max_depth && is_subset(concepts, set, words));
    Level& level = levels[depth];
    const Word* const entry = entry_of(set, depth);
    subtract(concepts, entry + CONFIRMABLE * words, words);
    if (is_subset(concepts, entry + DECIDED * words, words)) {
      return;
    }
    // At a depth of 1, deciding all concepts takes hardly longer than deciding one.
    copy(level.asked.data(), depth == 1 ? set : concepts, words);
    subtract(level.asked.data(), entry + DECIDED * words, words);
    search(set, depth);
    Word* const fresh_entry = entry_of(set, depth);  // the search may have evicted the old one
    unite(fresh_entry + DECIDED * words, level.asked.data(), words);
    subtract(level.asked.data(), level.open.data(), words);
    unite(fresh_entry + CONFIRMABLE * words, level.asked.data(), words);
    subtract(concepts, level.asked.data(), words);
  }

 private:
  // An entry is three sets, and a word for the depth.
  enum EntryPart { SET, DECIDED, CONFIRMABLE, DEPTH };

  // The working memory for one depth.
  struct Level {
    Words asked;
    Words open;       // those of them that no query has confirmed yet
    Words hopeful;    // those of these that the present query may confirm
    Words part;       // of the present answer
    Words too_close;  // the hopeful ones in it that cannot be confirmed there
  };

  const Table& table;
  Worker& worker;
  const int words = table.words;
  const std::size_t entry_words = DEPTH * words + 1;
  MemoryReservation reservation;
  std::vector<Level> levels;
  Words cache;
  std::size_t entry_count = 0;  // a power of 2
  std::size_t evictions = 0;    // since the cache last grew

  static int choose_depth(const Subproblem& here) {
    if (!here.worker.run.use(Technique::confirmation)) {
      return 0;
    }
    const double answers = double(here.table.answer_total());
    int depth = 0;
    while (depth < tuning::CONFIRMATION_MAX_DEPTH &&
           std::pow(answers, depth + 1) * here.table.words <= tuning::CONFIRMATION_MAX_PATHS) {
      depth++;
    }
    return depth;
  }

  // Leaves in the level's `open` those of its `asked` that cannot be confirmed.
  void search(const Word* set, int depth) {
    Level& level = levels[depth];
    level.open = level.asked;
    if (depth > 1) {
      drop_confirmable(set, depth - 1, level.open.data());
      worker.poll();
    }
    for (int q = 0; q < table.query_count && !is_empty(level.open.data(), words); q++) {
      level.hopeful = level.open;
      for (int a = 0; a < table.queries[q].answers && !is_empty(level.hopeful.data(), words); a++) {
        try_answer(set, q, a, depth);
      }
      subtract(level.open.data(), level.hopeful.data(), words);
    }
  }

  // Takes those out of the level's `hopeful` that may give this answer, and then cannot be confirmed in time.
  void try_answer(const Word* set, int query, int answer, int depth) {
    Level& level = levels[depth];
    Word* const part = level.part.data();
    table.restrict_to_answer(set, query, answer, part);
    worker.spend(Technique::confirmation, 8 + 3 * words);
    if (!intersects(level.hopeful.data(), part, words) || table.goal.finished(part)) {
      return;
    }
    if (depth == 1 || is_subset(set, part, words)) {
      subtract(level.hopeful.data(), part, words);
      return;
    }
    level.too_close = level.hopeful;
    intersect(level.too_close.data(), part, words);
    drop_confirmable(part, depth - 1, level.too_close.data());
    subtract(level.hopeful.data(), level.too_close.data(), words);
  }

  // The set's entry, which is emptied first if it was another's.
  Word* entry_of(const Word* set, int depth) {
    if (evictions >= entry_count) {
      grow();
    }
    worker.spend(Technique::confirmation, 40 + 3 * words);
    const Word hash = mix(hash_of({set, std::size_t(words)}) + depth);
    Word* const entry = &cache[(hash & (entry_count - 1)) * entry_words];
    if (entry[DEPTH * words] != Word(depth) || !std::equal(set, set + words, entry)) {
      evictions++;
      copy(entry, set, words);
      clear(entry + DECIDED * words, 2 * words);
      entry[DEPTH * words] = depth;
    }
    return entry;
  }

  // Starts a larger cache, if there is memory for one.
  void grow() {
    evictions = 0;
    const std::size_t larger = entry_count == 0 ? 1 : tuning::CONFIRMATION_GROWTH * entry_count;
    const std::size_t bytes = larger * entry_words * sizeof(Word);
    const bool fits = bytes <= tuning::CONFIRMATION_MAX_BYTES && reservation.try_grow_to(bytes);
    if (fits || entry_count == 0) {
      entry_count = larger;
      cache.assign(larger * entry_words, 0);
    }
  }
};
}  // namespace gicsolve

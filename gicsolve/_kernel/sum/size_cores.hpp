// The cores of the search for the least size, and an index that finds one inside a set.
//
// No set needs fewer questions than a subset does, as its tree serves the subset too. So a set that has been shown to
// need b questions, a *core*, gives that bound to every set that holds it. The search keeps its cores by bound, and
// asks for one with a given bound far more often than it does anything else.
//
// Every set that is searched is the start, cut down by the answers on a path. So it holds a core exactly if each of
// those answers does. The answers of all queries are numbered in one run, as *slots*, and a core comes with the set of
// the slots that hold it. The index has that matrix by slot, so a few ANDs test hundreds of cores.
#pragma once
#include <mutex>

#include "../core/subproblem.hpp"

namespace gicsolve {
struct SizeCore {
  Words concepts;
  Words holders;         // the slots whose answers hold all of them
  Cost bound = 0;        // they need so many questions,
  Cost cap = UNLIMITED;  // within this cap or any lower one
  ProofId proof = 0;     // if recording, the step that proves it; a bound of 1 needs none
};

// The slots of the whole problem's table.
class Slots {
 public:
  const int count;
  const int words;  // in a set of slots

  explicit Slots(const Table& table) : count(int(table.answer_total())), words(words_for(count)), table(table) {
    rows.resize(std::size_t(table.size) * words);
    const Words everyone = set_below(table.size);
    Words part(table.words);
    int slot = 0;
    for (int q = 0; q < table.query_count; q++) {
      first_slots.push_back(slot);
      for (int a = 0; a < table.queries[q].answers; a++) {
        table.restrict_to_answer(everyone.data(), q, a, part.data());
        for_each_member(part.data(), table.words, [&](int h) { add(&rows[std::size_t(h) * words], slot); });
        prices.push_back(table.costs[q] + table.answer_extra(q, a));
        slot++;
      }
    }
  }

  static std::int64_t bytes_for(const Table& table) {
    return std::int64_t(table.size) * (table.answer_total() / 8 + 8);
  }

  int of(int query, int answer) const { return first_slots[query] + answer; }
  Cost price(int slot) const { return prices[slot]; }  // without set-ups

  // Makes a core empty, so that every slot holds it.
  void reset(SizeCore& core) const {
    core.concepts.assign(table.words, 0);
    core.holders.resize(words);
    fill_below(core.holders.data(), count, words);
  }

  void add_concept(int h, SizeCore& core) const {
    add(core.concepts.data(), h);
    intersect(core.holders.data(), &rows[std::size_t(h) * words], words);
  }

  void add_concepts(const Word* set, SizeCore& core) const {
    const auto missing = [&](int w) { return set[w] & ~core.concepts[w]; };
    for_each_bit(table.words, missing, [&](int h) { add_concept(h, core); });
  }

  // Whether no answer of the query holds the whole core.
  bool splits(int query, const SizeCore& core) const {
    for (int a = 0; a < table.queries[query].answers; a++) {
      if (has(core.holders.data(), of(query, a))) {
        return false;
      }
    }
    return true;
  }

 private:
  const Table& table;
  std::vector<int> first_slots;  // by query
  std::vector<Cost> prices;
  Words rows;  // for each concept, the set of the slots that hold it
};

// One thread's cores. Each bound has room for a limited number, and then a new core takes the place of the oldest.
class SizeCoreIndex {
 public:
  SizeCoreIndex(const Slots& slots, Worker& worker) : slots(slots), worker(worker), reservation(worker.run) {}

  // A core of exactly this bound that lies in all slots of the path and holds under the cap, or null. The newest are
  // tried first. The result lasts until the next call to `insert`.
  const SizeCore* find(Cost bound, const std::vector<int>& path, Cost cap) {
    if (bound >= Cost(levels.size())) {
      return nullptr;
    }
    const Level& level = levels[bound];
    std::size_t block = level.newest / BLOCK_CORES;
    for (std::size_t tried = 0; tried < level.blocks.size(); tried++) {
      if (const SizeCore* core = find_in(level.blocks[block], path, cap)) {
        return core;
      }
      block = (block > 0 ? block : level.blocks.size()) - 1;
    }
    return nullptr;
  }

  void insert(const SizeCore& core) {
    if (core.bound > tuning::MAX_INDEXED_SIZE) {
      return;
    }
    levels.resize(std::max<std::size_t>(levels.size(), core.bound + 1));
    Level& level = levels[core.bound];
    if (!make_room(level, core)) {
      return;
    }
    Block& block = level.blocks[level.newest / BLOCK_CORES];
    const int place = int(level.newest % BLOCK_CORES);
    if (place == int(block.cores.size())) {
      block.cores.push_back(core);
    } else {
      for_each_member(block.cores[place].holders.data(), slots.words,
                      [&](int slot) { drop(block.held_by[slot].words, place); });
      block.cores[place] = core;
    }
    for_each_member(core.holders.data(), slots.words, [&](int slot) { add(block.held_by[slot].words, place); });
    worker.spend(Technique::size_cores, 150 + 2 * size_of(core.holders.data(), slots.words));
  }

 private:
  static constexpr int BLOCK_WORDS = 8;  // one cache line
  static constexpr std::size_t BLOCK_CORES = 64 * BLOCK_WORDS;
  struct alignas(64) Places {
    Word words[BLOCK_WORDS] = {};
  };
  struct Block {
    std::vector<SizeCore> cores;
    std::vector<Places> held_by;  // by slot, the places of the cores that it holds
  };
  struct Level {
    std::vector<Block> blocks;
    std::size_t newest = 0;  // the place of that core, counted through all blocks
  };

  const Slots& slots;
  Worker& worker;
  MemoryReservation reservation;
  std::int64_t bytes = 0;
  std::vector<Level> levels;  // by bound

  const SizeCore* find_in(const Block& block, const std::vector<int>& path, Cost cap) {
    worker.spend(Technique::size_cores, 6 + 2 * Work(path.size()));
    Places inside;
    if (path.empty()) {
      fill_below(inside.words, int(block.cores.size()), BLOCK_WORDS);
    } else {
      inside = block.held_by[path[0]];
    }
    for (std::size_t i = 1; i < path.size(); i++) {
      intersect(inside.words, block.held_by[path[i]].words, BLOCK_WORDS);
    }
    if (std::reduce(inside.words, inside.words + BLOCK_WORDS, Word{0}, std::bit_or()) == 0) {
      return nullptr;
    }
    for (int w = BLOCK_WORDS - 1; w >= 0; w--) {
      while (inside.words[w]) {
        const int place = 64 * w + std::bit_width(inside.words[w]) - 1;
        if (block.cores[place].cap >= cap) {
          return &block.cores[place];
        }
        drop(inside.words, place);
      }
    }
    return nullptr;
  }

  // Moves `newest` on to the place for one more core. Returns false if there is no memory for a first block.
  bool make_room(Level& level, const SizeCore& core) {
    const std::size_t capacity = level.blocks.size() * BLOCK_CORES;
    if (level.newest + 1 < capacity) {
      level.newest++;
      return true;
    }
    // The search can do without the index, so that leaves some of the scratch memory free.
    const std::size_t core_bytes = 2 * sizeof core + sizeof(Word) * (core.concepts.size() + core.holders.size());
    const std::int64_t block_bytes = BLOCK_CORES * core_bytes + slots.count * sizeof(Places);
    const Run& run = worker.run;
    const bool has_memory = run.free_scratch_bytes - block_bytes > run.memory_bytes / tuning::CORE_INDEX_SPARE_SHARE;
    if (!has_memory || level.blocks.size() == tuning::CORE_INDEX_BLOCKS) {
      level.newest = 0;
      return capacity > 0;
    }
    bytes += block_bytes;
    reservation.grow_to(bytes);
    level.blocks.push_back({{}, std::vector<Places>(slots.count)});
    level.newest = capacity;
    return true;
  }
};

// The latest cores of all threads, by which each learns those of the others.
class SizeCoreJournal {
 public:
  explicit SizeCoreJournal(std::size_t length) : entries(length) {}

  // Writes a thread's new core, and copies into its index those of the others that it has not seen. `read` is the
  // number of entries that it has seen, and is brought up to date.
  void exchange(const SizeCore& core, std::size_t& read, SizeCoreIndex& index) {
    const std::lock_guard lock(mutex);
    copy_news(read, index);
    entries[written % entries.size()] = core;
    written++;
    read++;
  }

  // Only copies those of the others.
  void catch_up(std::size_t& read, SizeCoreIndex& index) {
    if (read < written.load(std::memory_order_relaxed)) {
      const std::lock_guard lock(mutex);
      copy_news(read, index);
    }
  }

 private:
  std::mutex mutex;
  std::vector<SizeCore> entries;  // a ring
  std::atomic<std::size_t> written{0};

  void copy_news(std::size_t& read, SizeCoreIndex& index) const {
    if (written - read > entries.size()) {
      read = written - entries.size();  // the older ones are lost to this thread
    }
    for (; read < written; read++) {
      index.insert(entries[read % entries.size()]);
    }
  }
};
}  // namespace gicsolve

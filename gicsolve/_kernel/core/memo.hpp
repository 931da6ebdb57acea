// The memo: what is known about states, shared by all threads within a fixed amount of memory.
//
// A checkpoint holds the memo's records as they lie in memory. So a change to a key, an entry or a record's head needs
// a new version of that format.
#pragma once
#include <array>
#include <cstring>
#include <mutex>

#include "hashing.hpp"
#include "platform.hpp"
#include "tuning.hpp"

namespace gicsolve {
using ProofId = std::uint32_t;  // the number of a proof step; 0 is none

// Names a state by the caller's numbers, so that it is the same on every thread and in every compacted table. Keys are
// compared in full, never by their hashes alone.
//
// A key starts with a set, whose words that are 0 are left out: most sets are a small part of a large instance. Every
// block of 40 words that is not all 0 has a head, with the block's number above a bit for each word that follows.
class Key {
 public:
  // A key of no kind is that of a state in the worst case.
  enum class Kind { subtree = 1, sum, image, rivals, own_prices };
  Words words;
  Words spare;    // scratch for whoever writes the key
  Word hash = 0;  // valid after `seal`

  void reset() {
    words.clear();
    block = -1;
  }

  // Adds bits of word w of the set. No call may have a lower w than the one before.
  void add_word(int w, Word bits) {
    if (!bits) {
      return;
    }
    assert(w / BLOCK >= block);
    if (w / BLOCK != block) {
      block = w / BLOCK;
      head = words.size();
      words.push_back(Word(block) << BLOCK);
    }
    const Word is_present = Word{1} << (w % BLOCK);
    if (words[head] & is_present) {
      words.back() |= bits;
    } else {
      words[head] |= is_present;
      words.push_back(bits);
    }
  }

  // Ends the set. This looks like the head of a block without words, which no set has, so any words may follow.
  void add_kind(Kind kind) { words.push_back(Word(kind) << BLOCK); }

  // Ends the set, for a state that is searched under a cap on its worst case.
  void add_cap(Kind kind, Cost cap) {
    add_kind(kind);
    words.push_back(Word(cap));
  }

  void seal() { hash = hash_of(words); }

 private:
  static constexpr int BLOCK = 40;
  int block = -1;        // the last that has a head
  std::size_t head = 0;  // the place of that head
};

// What is proved about a state's worst case. Both bounds hold whatever budget was asked about.
struct Entry {
  static constexpr int TYPE = 0;
  Cost lower_bound = 0;
  Cost upper_bound = UNLIMITED;
  int query = -1;     // the first of a strategy that meets the upper bound, by the caller's number
  ProofId proof = 0;  // of the lower bound

  // Keeps the better of each bound. Returns whether the other's core must replace this one's.
  bool absorb(const Entry& other) {
    if (other.upper_bound < upper_bound) {
      upper_bound = other.upper_bound;
      query = other.query;
    }
    if (other.lower_bound <= lower_bound) {
      return false;
    }
    lower_bound = other.lower_bound;
    proof = other.proof;
    return true;
  }
};

// The same for a total or a size. It has no core.
template <class Total>
struct SumEntry {
  static constexpr int TYPE = sizeof(Total) / sizeof(Word);
  static constexpr Total NEVER = Total(1) << (8 * sizeof(Total) - 3);  // twice as much as any total
  Total lower_bound = 0;
  Total upper_bound = NEVER;
  Total beam_bound = 0;  // no beam search of this `width` finds less; that is no bound on the optimum
  int width = 0;
  int query = -1;
  ProofId proof = 0;

  bool absorb(const SumEntry& other) {
    if (other.upper_bound < upper_bound) {
      upper_bound = other.upper_bound;
      query = other.query;
    }
    if (other.lower_bound > lower_bound) {
      lower_bound = other.lower_bound;
      proof = other.proof;
    }
    if (std::pair{other.width, other.beam_bound} > std::pair{width, beam_bound}) {
      width = other.width;
      beam_bound = other.beam_bound;
    }
    return false;
  }
};

// Each *record* is a head, a key, an entry, and a core: a set that goes with the entry's lower bound. The key fixes the
// entry's type and the core's length. Any record may be evicted, those that took the least work first, so no search may
// rely on finding one again.
class Memo {
 public:
  bool keeps_news = false;  // whether it notes what is stored, for `save`

  explicit Memo(std::size_t bytes);

  // Returns whether the key is there. If not, `entry` and `core` stay as they are.
  template <class Known = Entry>
  bool look_up(const Key& key, Known& entry, Word* core = nullptr) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const Word* record = find_record(shard, key);
    if (!record) {
      return false;
    }
    assert(head_of(record).type() == Known::TYPE);
    const Word* body = record + HEAD_WORDS + key.words.size();
    entry = read<Known>(body);
    if (core) {
      copy(core, body + WORDS<Known>, int(head_of(record).body_words - WORDS<Known>));
    }
    return true;
  }

  // Merges the entry into what is known. `work` is what it took to find. It is no news if it was loaded.
  template <class Known = Entry>
  void store(const Key& key, const Known& entry, std::span<const Word> core, Work work, bool is_news = true) {
    Head head{0, tag_of(key), (std::uint32_t(key.words.size()) << 2) | Known::TYPE,
              std::uint32_t(WORDS<Known> + core.size())};
    if (4 * head.length() > shard_words) {
      return;  // an eviction might not make room for it
    }
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    Word* record = find_record(shard, key);
    Known merged = entry;
    bool has_new_core = true;
    if (record) {
      assert(head_of(record).key_and_type == head.key_and_type && head_of(record).body_words == head.body_words);
      head = head_of(record);
      merged = read<Known>(record + HEAD_WORDS + head.key_words());
      has_new_core = merged.absorb(entry);
    } else {
      record = add_record(shard, key, head.length());
    }
    // Loaded work may be this search's own, come back from a cluster, so it is not added.
    head.work = is_news ? head.work + float(work) : std::max(head.work, float(work));
    Word* body = record + HEAD_WORDS + head.key_words();
    std::memcpy(record, &head, sizeof head);
    std::memcpy(body, &merged, sizeof merged);
    if (has_new_core) {
      std::copy(core.begin(), core.end(), body + WORDS<Known>);
    }
    if (keeps_news && is_news && head.is_worth_saving()) {
      shard.news.insert(shard.news.end(), record, record + head.length());
    }
  }

  // Hands over the records that took some work, a shard at a time: all of them, or those stored since the last call.
  // The search may be running.
  void save(bool news_only, const std::function<void(const Words&)>& write);

  // Merges records that a search of the same problem has saved.
  void load(std::span<const Word> records);

  // Those of some saved records that know more than `save` would now hand over, as after an eviction. It stores
  // nothing, and the search may be running.
  Words lacking(std::span<const Word> records);

 private:
  template <class T>
  static constexpr std::size_t WORDS = sizeof(T) / sizeof(Word);
  static constexpr std::size_t HEAD_WORDS = 2;

  struct Head {
    float work;                  // in ticks
    std::uint32_t tag;           // the low half of the key's hash
    std::uint32_t key_and_type;  // the key's words, above two bits for the entry's TYPE
    std::uint32_t body_words;    // of the entry and the core

    std::size_t key_words() const { return key_and_type >> 2; }
    int type() const { return key_and_type & 3; }
    std::size_t length() const { return HEAD_WORDS + key_words() + body_words; }
    std::uint32_t work_exponent() const { return std::bit_cast<std::uint32_t>(work) >> 23; }  // below 256
    bool is_worth_saving() const { return work >= tuning::MIN_WORK_TO_SAVE; }
  };
  static_assert(WORDS<Head> == HEAD_WORDS);

  // Threads seldom want the same shard. And shards grow one at a time, so growing needs little spare memory.
  struct alignas(64) Shard {
    std::mutex mutex;
    Pages records;          // one after another, the oldest first
    Pages slots;            // a hash table, at most half full; a slot has a tag above a record's place plus 1
    std::size_t used = 0;   // words of `records`
    std::size_t count = 0;  // of records
    Words news;             // copies of the records that were stored since the last `save`
  };
  std::array<Shard, tuning::MEMO_SHARDS> shards;
  const std::size_t shard_count;  // those in use
  const std::size_t shard_words;  // the most that one may take, with its slots

  template <class T>
  static T read(const Word* words) {
    T value;
    std::memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
  }
  static Head head_of(const Word* record) { return read<Head>(record); }
  static std::uint32_t tag_of(const Key& key) { return std::uint32_t(key.hash); }
  Shard& shard_of(const Key& key) {
    assert(key.hash == hash_of(key.words));
    return shards[((key.hash >> 32) * shard_count) >> 32];
  }

  static Word* find_record(Shard& shard, const Key& key) {
    if (shard.count == 0) {
      return nullptr;
    }
    for (std::size_t probe = tag_of(key);; probe++) {
      const Word slot = shard.slots[probe & (shard.slots.size() - 1)];
      if (slot == 0) {
        return nullptr;
      }
      if ((slot >> 32) != tag_of(key)) {
        continue;
      }
      Word* record = &shard.records[std::uint32_t(slot) - 1];
      if (head_of(record).key_words() == key.words.size() &&
          std::equal(key.words.begin(), key.words.end(), record + HEAD_WORDS)) {
        return record;
      }
    }
  }

  Word* add_record(Shard& shard, const Key& key, std::size_t length);
  void make_room(Shard& shard, std::size_t length);
  static void link(Shard& shard, std::uint32_t tag, std::size_t place);
  static void evict_half(Shard& shard);
  static void for_each_record(const Shard& shard, auto visit);
  static void for_each_saved(std::span<const Word> records, auto visit);
};
}  // namespace gicsolve

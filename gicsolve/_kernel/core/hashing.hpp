// Hashes of words, and an index of them.
#pragma once
#include "bits.hpp"

namespace gicsolve {
constexpr Word HASH_MULTIPLIER = 0x9E3779B97F4A7C15ull;  // 2^64 over the golden ratio

// Scrambles a word, so that a sum of such values is a good hash of a multiset.
inline Word mix(Word x) {
  x = (x ^ (x >> 31)) * HASH_MULTIPLIER;
  x = (x ^ (x >> 29)) * 0xBF58476D1CE4E5B9ull;
  return x ^ (x >> 32);
}

// The terms do not depend on each other, so the processor works on several at once.
inline Word hash_of(std::span<const Word> words) {
  Word hash = 0;
  Word salt = 0;
  for (const Word word : words) {
    salt += 0xD6E8FEB86659FD93ull;
    hash += mix(word + salt);
  }
  return hash;
}

// For a standard container whose keys are `Words`.
struct WordsHash {
  std::size_t operator()(const Words& words) const { return hash_of(words); }
};

// A map from hashes to numbers that are not negative. It never grows, so it must be told the most that it will hold.
class HashIndex {
 public:
  explicit HashIndex(std::size_t most = 0) { reset(most); }
  void reset(std::size_t most) { slots.assign(std::bit_ceil(2 * most + 2), Slot()); }

  // The number of this hash, or -1.
  int find(Word hash) const { return slots[place_of(hash)].number; }

  // The number of this hash, which becomes `fresh` if it had none.
  int& number(Word hash, int fresh) {
    Slot& slot = slots[place_of(hash)];
    if (slot.number < 0) {
      slot = {hash, fresh};
    }
    return slot.number;
  }

 private:
  struct Slot {
    Word hash = 0;
    int number = -1;  // -1 in a free slot
  };
  std::vector<Slot> slots;

  std::size_t place_of(Word hash) const {
    const std::size_t mask = slots.size() - 1;
    std::size_t place = (hash ^ (hash >> 32)) & mask;
    while (slots[place].number >= 0 && slots[place].hash != hash) {
      place = (place + 1) & mask;
    }
    return place;
  }
};
}  // namespace gicsolve

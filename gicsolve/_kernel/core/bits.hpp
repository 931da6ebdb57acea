// The basic types, and sets of small integers as arrays of 64-bit words.
//
// A set is passed as a bare pointer with its length in words. All the sets of one table have the same length, and most
// of them lie inside larger arrays. The bits past the last possible member are always 0.
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace gicsolve {
using Word = std::uint64_t;
using Words = std::vector<Word>;
using Cost = std::int64_t;  // a whole number of units: the caller scales all prices to integers
using Work = std::int64_t;  // effort in ticks, which are counted, not timed; each takes about a nanosecond
constexpr Work UNLIMITED = Work{1} << 62;    // as a cost or an effort; it leaves room to add any real one
constexpr Work FULL_EFFORT = UNLIMITED / 2;  // an effort that never runs out, yet ends below UNLIMITED from any start
constexpr Work MAX_EFFORT = UNLIMITED / 4;   // where an effort that is multiplied round by round stops growing

// An unlimited budget stays so.
inline Cost budget_after(Cost budget, Cost price) { return budget < UNLIMITED ? budget - price : UNLIMITED; }

// For a dividend that is not negative, and a positive divisor.
constexpr auto divide_rounding_up(auto dividend, auto divisor) { return (dividend + divisor - 1) / divisor; }

// 0, 1, ..., count - 1
inline std::vector<int> numbers_below(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline int words_for(int bits) { return (bits + 63) / 64; }
inline bool has(const Word* set, int item) { return ((set[item >> 6] >> (item & 63)) & 1) != 0; }
inline void add(Word* set, int item) { set[item >> 6] |= Word{1} << (item & 63); }
inline void drop(Word* set, int item) { set[item >> 6] &= ~(Word{1} << (item & 63)); }
inline void clear(Word* set, int words) { std::fill_n(set, words, 0); }
inline void copy(Word* to, const Word* from, int words) { std::copy_n(from, words, to); }

inline void unite(Word* to, const Word* with, int words) {
  for (int w = 0; w < words; w++) {
    to[w] |= with[w];
  }
}

inline void intersect(Word* to, const Word* with, int words) {
  for (int w = 0; w < words; w++) {
    to[w] &= with[w];
  }
}

inline void subtract(Word* from, const Word* removed, int words) {
  for (int w = 0; w < words; w++) {
    from[w] &= ~removed[w];
  }
}

// A word whose lowest `count` bits are set. The count may be negative, or above 64.
inline Word low_bits(int count) {
  if (count >= 64) {
    return ~Word{0};
  }
  return count > 0 ? (Word{1} << count) - 1 : 0;
}

// Makes the set {0, ..., count - 1}.
inline void fill_below(Word* set, int count, int words) {
  for (int w = 0; w < words; w++) {
    set[w] = low_bits(count - 64 * w);
  }
}

// The same as a new set, of just the words that it needs.
inline Words set_below(int count) {
  Words set(words_for(count));
  fill_below(set.data(), count, words_for(count));
  return set;
}

inline int size_of(const Word* set, int words) {
  int size = 0;
  for (int w = 0; w < words; w++) {
    size += std::popcount(set[w]);
  }
  return size;
}

inline int intersection_size(const Word* a, const Word* b, int words) {
  int size = 0;
  for (int w = 0; w < words; w++) {
    size += std::popcount(a[w] & b[w]);
  }
  return size;
}

inline bool is_subset(const Word* set, const Word* superset, int words) {
  for (int w = 0; w < words; w++) {
    if (set[w] & ~superset[w]) {
      return false;
    }
  }
  return true;
}

// The least member of the set whose words are `word(0)`, `word(1)`, ..., or -1 if there is none. So an intersection
// need not be stored first.
int first_of(int words, auto word) {
  for (int w = 0; w < words; w++) {
    const Word bits = word(w);
    if (bits) {
      return w * 64 + std::countr_zero(bits);
    }
  }
  return -1;
}

inline int first_member(const Word* set, int words) {
  return first_of(words, [&](int w) { return set[w]; });
}

inline bool is_empty(const Word* set, int words) { return first_member(set, words) < 0; }

inline bool intersects(const Word* a, const Word* b, int words) {
  return first_of(words, [&](int w) { return a[w] & b[w]; }) >= 0;
}

// Visits the members of the set whose words are `word(0)`, `word(1)`, ..., in rising order.
void for_each_bit(int words, auto word, auto visit) {
  for (int w = 0; w < words; w++) {
    for (Word bits = word(w); bits; bits &= bits - 1) {
      visit(w * 64 + std::countr_zero(bits));
    }
  }
}

void for_each_member(const Word* set, int words, auto visit) {
  for_each_bit(words, [&](int w) { return set[w]; }, std::move(visit));
}

// Overwrites a list with the set's members, and so reuses its memory.
inline void list_members(const Word* set, int words, std::vector<int>& members) {
  members.clear();
  for_each_member(set, words, [&](int item) { members.push_back(item); });
}

inline std::vector<int> members_of(const Word* set, int words) {
  std::vector<int> members;
  list_members(set, words, members);
  return members;
}

// The least member that passes the test, or -1. No later member is tested.
int find_member(const Word* set, int words, auto test) {
  for (int w = 0; w < words; w++) {
    for (Word bits = set[w]; bits; bits &= bits - 1) {
      const int item = w * 64 + std::countr_zero(bits);
      if (test(item)) {
        return item;
      }
    }
  }
  return -1;
}

// Adds the lowest `count` members of `from` that `to` lacks, or all of them if they are fewer.
inline void add_lowest(Word* to, const Word* from, std::int64_t count, int words) {
  for (int w = 0; w < words && count > 0; w++) {
    Word missing = from[w] & ~to[w];
    if (std::popcount(missing) <= count) {
      to[w] |= missing;
      count -= std::popcount(missing);
      continue;
    }
    for (; count > 0; count--) {
      const Word lowest = missing & -missing;
      to[w] |= lowest;
      missing ^= lowest;
    }
  }
}
}  // namespace gicsolve

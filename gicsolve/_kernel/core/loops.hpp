// The innermost loops. They are compiled once for each kind of processor, and one kind is picked at run time.
#pragma once
#include "bits.hpp"

namespace gicsolve {
enum class VectorLevel { none, avx2, avx512 };

// The widest vector holds eight words, so rows that are padded to this length need no loop for a remainder.
inline int round_up_to_vectors(int count) { return (count + 7) & ~7; }

struct Loops {
  VectorLevel level;
  const char* name;  // of the level

  // counts[i] = |set ∩ column i| for each i below `count`, where word w of column i is columns[w * stride + i].
  // Returns the number of the set's words that are not 0, as the others take no time.
  int (*count)(const Word* set, int words, const Word* columns, std::size_t stride, int count, Word* counts);

  // differences |= a ^ b, for each of the `planes` rows of `words` words that a and b consist of.
  void (*differ)(const Word* a, const Word* b, int planes, int words, Word* differences);

  // Each of the `rows` consists of `planes` planes of `words` words, and has a value at each bit of a plane. There a
  // row *collides* if an earlier one has the same value. For each k up to `most`, this writes the places with at most k
  // collisions, one set after another.
  void (*collide)(std::span<const Word* const> rows, int planes, int words, int most, Word* sets);

  // Each pair is a row and a value. For each i below `bits`, which is a multiple of 8, bit i of the row names a side,
  // and the value joins the AND and the OR of that side. `sums` holds four lists of 64 words, indexed by i: the AND of
  // side 0, its OR, the AND of side 1, and its OR.
  void (*gather)(std::span<const std::pair<Word, Word>> pairs, int bits, Word* sums);

  // Numbers the members of `frame` 0, 1, ..., and writes those of them that are in `set` by these numbers.
  void (*extract)(const Word* set, const Word* frame, int words, Word* packed);

  // Undoes `extract`.
  void (*deposit)(const Word* packed, const Word* frame, int words, Word* set);

  // The widest loops that this processor runs, up to a level.
  static Loops up_to(VectorLevel level);
};
}  // namespace gicsolve

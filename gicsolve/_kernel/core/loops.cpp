// Each loop is written once, and inlined into a function for each level, where the compiler vectorises it for that.
#include "loops.hpp"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gicsolve {
namespace {
using Rows = std::span<const Word* const>;
using WordPairs = std::span<const std::pair<Word, Word>>;

// counts[i] += |bits ∩ row[i]|
[[gnu::always_inline]] inline void count_row(Word bits, const Word* __restrict row, int count,
                                             Word* __restrict counts) {
  for (int i = 0; i < count; i++) {
    counts[i] += std::popcount(bits & row[i]);
  }
}

template <auto add_row>
[[gnu::always_inline]] inline int count_columns(const Word* set, int words, const Word* columns, std::size_t stride,
                                                int count, Word* counts) {
  std::fill_n(counts, count, 0);
  int visited = 0;
  for (int w = 0; w < words; w++) {
    if (set[w]) {
      add_row(set[w], columns + w * stride, count, counts);
      visited++;
    }
  }
  return visited;
}

[[gnu::always_inline]] inline void add_differences(const Word* __restrict a, const Word* __restrict b, int planes,
                                                   int words, Word* __restrict differences) {
  for (int plane = 0; plane < planes; plane++) {
    for (int w = 0; w < words; w++) {
      differences[w] |= a[w] ^ b[w];
    }
    a += words;
    b += words;
  }
}

// `Loops::collide` for one vector's worth of words, from word `at` on.
template <class Lanes>
[[gnu::always_inline]] inline void collide_at(Rows rows, int planes, int words, int most, Word* sets, int at) {
  const Lanes all = ~Lanes{};
  for (int k = 0; k <= most; k++) {
    std::memcpy(sets + k * words + at, &all, sizeof all);
  }
  for (int i = 1; i < int(rows.size()); i++) {
    Lanes no_collision = all;
    for (int j = 0; j < i; j++) {
      Lanes differences = {};
      for (int place = at; place < planes * words; place += words) {
        Lanes own;
        Lanes other;
        std::memcpy(&own, rows[i] + place, sizeof own);
        std::memcpy(&other, rows[j] + place, sizeof other);
        differences |= own ^ other;
      }
      no_collision &= differences;
    }
    // A place has at most k collisions now if it had fewer before, or had at most k and gets no new one.
    Lanes had_fewer = {};
    for (int k = 0; k <= std::min(most, i - 1); k++) {
      Lanes had_at_most;
      std::memcpy(&had_at_most, sets + k * words + at, sizeof had_at_most);
      const Lanes has_at_most = (had_at_most & no_collision) | had_fewer;
      std::memcpy(sets + k * words + at, &has_at_most, sizeof has_at_most);
      had_fewer = had_at_most;
    }
  }
}

// The last vector ends with the last word, so it may repeat some of the one before.
template <class Lanes>
[[gnu::always_inline]] inline void collide_rows(Rows rows, int planes, int words, int most, Word* sets) {
  constexpr int WIDTH = sizeof(Lanes) / sizeof(Word);
  if (words < WIDTH) {
    for (int w = 0; w < words; w++) {
      collide_at<Word>(rows, planes, words, most, sets, w);
    }
    return;
  }
  for (int w = 0; w < words; w += WIDTH) {
    collide_at<Lanes>(rows, planes, words, most, sets, std::min(w, words - WIDTH));
  }
}

// `Lanes` must fit one register. The compiler keeps a wider vector in memory, which takes 14 times as long under AVX2.
template <class Lanes>
[[gnu::always_inline]] inline void gather_sides(WordPairs pairs, int bits, Word* sums) {
  constexpr int WIDTH = sizeof(Lanes) / sizeof(Word);
  assert(bits % WIDTH == 0);
  Lanes lane_numbers = {};
  for (int lane = 0; lane < WIDTH; lane++) {
    lane_numbers[lane] = lane;
  }
  for (int i = 0; i < bits; i += WIDTH) {
    const Lanes shifts = lane_numbers + Word(i);
    Lanes sum[4];
    for (int list = 0; list < 4; list++) {
      std::memcpy(&sum[list], sums + 64 * list + i, sizeof(Lanes));
    }
    for (const auto& [row, value] : pairs) {
      Lanes side;  // all ones in the lanes of side 1
      if constexpr (WIDTH == 2) {
        // Processors with such narrow vectors may be unable to shift each lane by its own amount.
        static constexpr Lanes SIDES[4] = {{0, 0}, {~Word{0}, 0}, {0, ~Word{0}}, {~Word{0}, ~Word{0}}};
        side = SIDES[(row >> i) & 3];
      } else {
        side = -((row >> shifts) & 1);
      }
      sum[0] &= value | side;
      sum[1] |= value & ~side;
      sum[2] &= value | ~side;
      sum[3] |= value & side;
    }
    for (int list = 0; list < 4; list++) {
      std::memcpy(sums + 64 * list + i, &sum[list], sizeof(Lanes));
    }
  }
}

template <auto extract_word>
[[gnu::always_inline]] inline void extract_words(const Word* set, const Word* frame, int words, Word* packed) {
  Word pending = 0;  // the word of `packed` that is being filled
  int filled = 0;    // its bits so far, always below 64
  for (int w = 0; w < words; w++) {
    const Word bits = extract_word(set[w], frame[w]);
    const int room = 64 - filled;
    pending |= bits << filled;
    filled += std::popcount(frame[w]);
    if (filled >= 64) {
      *packed = pending;
      packed++;
      filled -= 64;
      pending = filled > 0 ? bits >> room : 0;
    }
  }
  if (filled > 0) {
    *packed = pending;
  }
}

template <auto deposit_word>
[[gnu::always_inline]] inline void deposit_words(const Word* packed, const Word* frame, int words, Word* set) {
  int read = 0;  // bits of `packed`
  for (int w = 0; w < words; w++) {
    const int wanted = std::popcount(frame[w]);
    const int offset = read % 64;
    Word bits = wanted > 0 ? packed[read / 64] >> offset : 0;
    if (offset + wanted > 64) {
      bits |= packed[read / 64 + 1] << (64 - offset);
    }
    set[w] = deposit_word(bits, frame[w]);
    read += wanted;
  }
}

// Any processor. Vectors of two words are part of every x86-64 and every aarch64.
namespace portable {
using Lanes = Word __attribute__((vector_size(16)));

// One word at a time, the loop itself costs as much as the counting, so it takes four in each turn.
inline void count_row_by_fours(Word bits, const Word* row, int count, Word* counts) {
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    count_row(bits, row + i, 4, counts + i);
  }
  count_row(bits, row + i, count - i, counts + i);
}

Word extract_word(Word bits, Word frame) {
  Word packed = 0;
  for (bits &= frame; bits; bits &= bits - 1) {
    const Word below = (bits & -bits) - 1;
    packed |= Word{1} << std::popcount(frame & below);
  }
  return packed;
}

Word deposit_word(Word packed, Word frame) {
  Word bits = 0;
  for (; frame; frame &= frame - 1) {
    const Word lowest = frame & -frame;
    bits |= (packed & 1) ? lowest : 0;
    packed >>= 1;
  }
  return bits;
}

constexpr Loops LOOPS = {VectorLevel::none,
                         "none",
                         count_columns<count_row_by_fours>,
                         add_differences,
                         collide_rows<Lanes>,
                         gather_sides<Lanes>,
                         extract_words<extract_word>,
                         deposit_words<deposit_word>};
}  // namespace portable

#ifdef __x86_64__
#define GICSOLVE_AVX2 [[gnu::target("avx2,bmi2,popcnt")]]
#define GICSOLVE_AVX512 [[gnu::target("avx512f,avx512vl,avx512vpopcntdq,bmi2,popcnt")]]

namespace avx2 {
using Lanes = Word __attribute__((vector_size(32)));

GICSOLVE_AVX2 inline Word extract_word(Word bits, Word frame) { return _pext_u64(bits, frame); }
GICSOLVE_AVX2 inline Word deposit_word(Word packed, Word frame) { return _pdep_u64(packed, frame); }

// AVX2 cannot count bits. So each half of a byte is looked up in a table, and the bytes of each word are summed.
GICSOLVE_AVX2 inline void count_row_by_table(Word bits, const Word* row, int count, Word* counts) {
  const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low_halves = _mm256_set1_epi64x(bits & 0x0F0F0F0F0F0F0F0Full);
  const __m256i high_halves = _mm256_set1_epi64x((bits >> 4) & 0x0F0F0F0F0F0F0F0Full);
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    const __m256i cells = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row + i));
    const __m256i low = _mm256_shuffle_epi8(table, cells & low_halves);
    const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi64(cells, 4) & high_halves);
    const __m256i ones = _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
    __m256i* const total = reinterpret_cast<__m256i*>(counts + i);
    _mm256_storeu_si256(total, _mm256_add_epi64(_mm256_loadu_si256(total), ones));
  }
  count_row(bits, row + i, count - i, counts + i);
}

GICSOLVE_AVX2 int count(const Word* set, int words, const Word* columns, std::size_t stride, int count, Word* counts) {
  return count_columns<count_row_by_table>(set, words, columns, stride, count, counts);
}
GICSOLVE_AVX2 void differ(const Word* a, const Word* b, int planes, int words, Word* differences) {
  add_differences(a, b, planes, words, differences);
}
GICSOLVE_AVX2 void collide(Rows rows, int planes, int words, int most, Word* sets) {
  collide_rows<Lanes>(rows, planes, words, most, sets);
}
GICSOLVE_AVX2 void gather(WordPairs pairs, int bits, Word* sums) { gather_sides<Lanes>(pairs, bits, sums); }
GICSOLVE_AVX2 void extract(const Word* set, const Word* frame, int words, Word* packed) {
  extract_words<extract_word>(set, frame, words, packed);
}
GICSOLVE_AVX2 void deposit(const Word* packed, const Word* frame, int words, Word* set) {
  deposit_words<deposit_word>(packed, frame, words, set);
}

constexpr Loops LOOPS = {VectorLevel::avx2, "avx2", count, differ, collide, gather, extract, deposit};
bool is_supported() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
}  // namespace avx2

namespace avx512 {
using Lanes = Word __attribute__((vector_size(64)));

GICSOLVE_AVX512 int count(const Word* set, int words, const Word* columns, std::size_t stride, int count,
                          Word* counts) {
  return count_columns<count_row>(set, words, columns, stride, count, counts);
}
GICSOLVE_AVX512 void differ(const Word* a, const Word* b, int planes, int words, Word* differences) {
  add_differences(a, b, planes, words, differences);
}
GICSOLVE_AVX512 void collide(Rows rows, int planes, int words, int most, Word* sets) {
  collide_rows<Lanes>(rows, planes, words, most, sets);
}
GICSOLVE_AVX512 void gather(WordPairs pairs, int bits, Word* sums) { gather_sides<Lanes>(pairs, bits, sums); }

constexpr Loops LOOPS = {VectorLevel::avx512, "avx512", count, differ, collide, gather, avx2::extract, avx2::deposit};
bool is_supported() {
  return avx2::is_supported() && __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vl");
}
}  // namespace avx512
#endif
}  // namespace

Loops Loops::up_to([[maybe_unused]] VectorLevel level) {
#ifdef __x86_64__
  if (level >= VectorLevel::avx512 && avx512::is_supported()) {
    return avx512::LOOPS;
  }
  if (level >= VectorLevel::avx2 && avx2::is_supported()) {
    return avx2::LOOPS;
  }
#endif
  return portable::LOOPS;
}
}  // namespace gicsolve

// Transposes matrices of bits.
#pragma once
#include "bits.hpp"

namespace gicsolve {
// Transposes a matrix of 64 by 64 bits, by swapping its off-diagonal blocks of side 32, then 16, and so on. The side is
// a constant so that the compiler vectorises each round.
template <int SIDE = 32>
inline void transpose(Word* square) {
  constexpr Word LOW_COLUMNS = ~Word{0} / ((Word{1} << SIDE) + 1);  // the lower half of every 2 * SIDE columns
  for (int start = 0; start < 64; start += 2 * SIDE) {
    for (int row = start; row < start + SIDE; row++) {
      const Word difference = ((square[row] >> SIDE) ^ square[row + SIDE]) & LOW_COLUMNS;
      square[row] ^= difference << SIDE;
      square[row + SIDE] ^= difference;
    }
  }
  if constexpr (SIDE > 1) {
    transpose<SIDE / 2>(square);
  }
}

// Transposes eight matrices of 8 by 8 bits at once: bit b of byte k of word r becomes bit r of byte k of word b.
inline void transpose_bytes(std::array<Word, 8>& rows) {
  const auto swap_blocks = [&](int side, Word low_columns) {
    for (int row = 0; row < 8; row++) {
      if ((row & side) == 0) {
        const Word difference = ((rows[row] >> side) ^ rows[row + side]) & low_columns;
        rows[row] ^= difference << side;
        rows[row + side] ^= difference;
      }
    }
  };
  swap_blocks(4, 0x0F0F0F0F0F0F0F0Full);
  swap_blocks(2, 0x3333333333333333ull);
  swap_blocks(1, 0x5555555555555555ull);
}

// Transposes any matrix. Bit c of row r, which is in `word(r, c / 64)`, becomes bit r of the row at `to + c * stride`.
void transpose(int rows, int columns, auto word, Word* to, std::size_t stride) {
  for (int top = 0; top < rows; top += 64) {
    for (int left = 0; left < columns; left += 64) {
      Word square[64] = {};
      for (int r = 0; r < std::min(64, rows - top); r++) {
        square[r] = word(top + r, left / 64);
      }
      transpose(square);
      for (int c = 0; c < std::min(64, columns - left); c++) {
        to[(left + c) * stride + top / 64] = square[c];
      }
    }
  }
}
}  // namespace gicsolve

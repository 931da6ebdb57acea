#include "scanner.hpp"

namespace gicsolve {
Scanner::Scanner(const Table& table, Stats& stats)
    : table(table),
      stats(stats),
      column_counts(round_up_to_vectors(table.column_count(table.query_count))),
      is_counted(table.query_words),
      wide_sizes(table.wide_count > 0 ? table.answer_total() : 0),
      sizes(table.max_answers + 1),
      tally(table.max_answers),
      of_one_class(table.words) {}

void Scanner::count(const Word* set, int limit) {
  assert(limit <= table.query_count);
  const int words_visited = table.count_columns(set, limit, column_counts.data());
  const Work columns = table.column_count(limit);
  const bool fits_cache = columns * table.words < 200'000;
  const Work per_word = 2 + columns / (fits_cache ? 6 : 3);
  stats.spend(Technique::moves, 30 + table.words + 2 * (limit + columns) + words_visited * per_word);
  if (table.wide_count > 0) {
    list_members(set, table.words, members);
    clear(is_counted.data(), table.query_words);
    decoded_word = -1;
  }
}

// The codes of a few members lie far apart, and fetching them is most of a scan of Wordle. Their planes lie together.
void Scanner::decode(int word) {
  for (Words& by_member : decoded) {
    by_member.resize(members.size());
  }
  for (std::size_t place = 0; place < members.size(); place++) {
    const std::array<Word, 8> bytes = table.answers_of(members[place], word);
    for (int i = 0; i < 8; i++) {
      decoded[i][place] = bytes[i];
    }
  }
  decoded_word = word;
}

inline Move Scanner::measure_by_answers(int size, int query) {
  const int* answer_size = answer_sizes(size, query);
  const int answers = table.queries[query].answers;
  int largest_size = 0;
  int answer_count = 0;
  for (int a = 0; a < answers; a++) {
    largest_size = std::max(largest_size, answer_size[a]);
    answer_count += answer_size[a] > 0 ? 1 : 0;
  }
  const int largest = int(std::find(answer_size, answer_size + answers, largest_size) - answer_size);
  return {query, largest, largest_size, 0, answer_count};
}

inline Move Scanner::measure_by_members(int query) {
  int answer_count = 0;
  int best = 0;  // a size above a code of 16 bits, so that one maximum finds both without a branch
  for_each_code(query, [&](int answer) {
    const int answer_size = tally[answer] + 1;
    tally[answer] = answer_size;
    answer_count += answer_size == 1 ? 1 : 0;
    best = std::max(best, (answer_size << 16) | answer);
  });
  for_each_code(query, [&](int answer) { tally[answer] = 0; });
  stats.spend(Technique::moves, 3 * Work(members.size()));
  return {query, best & 0xFFFF, best >> 16, 0, answer_count};
}

void Scanner::scan(const Word* set, int size, int limit, std::vector<Move>& moves) {
  assert(size == size_of(set, table.words));
  count(set, limit);
  most_answers = 2;
  // Every query is written, and is overwritten by the next unless it is a move. A branch would be mispredicted.
  moves.resize(limit);
  Move* next = moves.data();
  if (table.binary) {
    for (int q = 0; q < limit; q++) {
      const int first_size = int(column_counts[q]);
      const int largest_size = std::max(first_size, size - first_size);
      *next = {q, first_size < largest_size ? 1 : 0, largest_size, 0};
      next += largest_size < size ? 1 : 0;
    }
  } else {
    const bool decodes = table.has_byte_codes() && table.wide_count >= tuning::MIN_WIDE_QUERIES_TO_DECODE &&
                         size * tuning::DECODE_SIZE_RATIO <= table.size;
    for (int q = 0; q < limit; q++) {
      if (decodes && q / 64 != decoded_word && table.queries[q].wide) {
        decode(q / 64);
      }
      *next = is_sparse(size, q) ? measure_by_members(q) : measure_by_answers(size, q);
      if (next->largest_size < size) {
        most_answers = std::max(most_answers, next->answer_count);
        next++;
      }
    }
  }
  moves.resize(next - moves.data());
}

Move Scanner::measure(const Word* set, int query) {
  const int answers = table.queries[query].answers;
  table.count_answers(set, query, sizes.data());
  const auto largest = std::max_element(sizes.begin(), sizes.begin() + answers);
  stats.spend(Technique::moves, 100 + answers + 4 * table.words);
  return {query, int(largest - sizes.begin()), *largest, 0};
}

void Scanner::drop_repeats(const Word* set, std::vector<Move>& moves) {
  assert(table.binary);
  const int words = table.words;
  const int anchor = first_member(set, words);
  const int hash_bits = std::bit_width(2 * moves.size() + 2);
  distinct_sides.assign(std::size_t{1} << hash_bits, nullptr);
  stats.spend(Technique::moves, Work(moves.size()) * (4 + words));

  // Two moves split the set alike if they agree on the side that lacks its first member. Returns whether the move's
  // side was known, and otherwise enters it.
  const auto is_repeat = [&](const Move& move) {
    const Word* side = table.mask(move.query, has(table.mask(move.query, 1), anchor) ? 0 : 1);
    Word hash = 0;
    for (int w = 0; w < words; w++) {
      hash = (std::rotl(hash, 23) ^ (set[w] & side[w])) * HASH_MULTIPLIER;
    }
    std::size_t place = hash >> (64 - hash_bits);
    while (distinct_sides[place]) {
      Word differences = 0;
      for (int w = 0; w < words; w++) {
        differences |= set[w] & (side[w] ^ distinct_sides[place][w]);
      }
      if (!differences) {
        return true;
      }
      place = (place + 1) & (distinct_sides.size() - 1);
    }
    distinct_sides[place] = side;
    return false;
  };
  std::erase_if(moves, is_repeat);
}

void Scanner::sort_by_collisions(const std::vector<int>& concepts, int most, Words& sets) {
  assert(!table.has_overlap());
  const int words = table.query_words;
  const int size = int(concepts.size());
  sets.resize((most + 1) * words);
  table.collide(concepts, most, rows, sets.data());
  stats.spend(Technique::collisions, size * (size * table.separation_work() / 4 + most * words / 8));
}

// Fills `class_squares` with one count of the columns for each class. Returns the same sum for the whole set.
std::int64_t Scanner::sum_class_squares(const Word* set, const std::vector<Move>& moves) {
  assert(counts_pairs());
  const int limit = moves.back().query + 1;
  class_squares.assign(moves.size(), {0, 0});
  std::int64_t of_set = 0;
  for (int c = 0; c < table.goal.few_classes(); c++) {
    const Word* outside = table.goal.outside(c);
    for (int w = 0; w < table.words; w++) {
      of_one_class[w] = set[w] & ~outside[w];
    }
    const std::int64_t class_size = size_of(of_one_class.data(), table.words);
    if (class_size == 0) {
      continue;
    }
    of_set += class_size * class_size;
    const int words_visited = table.count_columns(of_one_class.data(), limit, column_counts.data());
    stats.spend(Technique::moves, 3 * Work(moves.size()) + words_visited * (2 + limit / 6));
    for (std::size_t j = 0; j < moves.size(); j++) {
      const std::int64_t in_first = std::int64_t(column_counts[moves[j].query]);
      const std::int64_t in_second = class_size - in_first;
      class_squares[j][0] += in_first * in_first;
      class_squares[j][1] += in_second * in_second;
    }
  }
  return of_set;
}
}  // namespace gicsolve

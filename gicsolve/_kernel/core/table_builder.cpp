// Builds a table: from the caller's arrays, or by compacting another.
#include "table.hpp"

namespace gicsolve {
// Fills a table. Queries are added in order of cost, each between `begin_query` and `end_query`. Then `finish` derives
// the other layouts from their masks and codes.
class Table::Builder {
 public:
  explicit Builder(Table& table, std::function<void()> poll = {})
      : table(table), size(table.size), words(table.words), row(words * 64), poll(std::move(poll)) {}

  void add_from_caller(const std::vector<QueryInput>& input) {
    std::vector<int> by_cost = numbers_below(input.size());
    std::stable_sort(by_cost.begin(), by_cost.end(), [&](int a, int b) { return input[a].cost < input[b].cost; });
    // The codes can take most of the memory, so they must not be copied as they grow.
    const auto may_be_wide = [](const QueryInput& given) {
      return !given.flags && given.answers > MOST_NARROW_ANSWERS;
    };
    table.codes.reserve(std::count_if(input.begin(), input.end(), may_be_wide) * row.size());

    for (const int origin : by_cost) {
      const QueryInput& given = input[origin];
      Query query = begin_query(origin);
      if (given.flags) {
        add_flags(query, given);
      } else {
        if (given.bytes) {
          std::copy_n(given.bytes, size, row.begin());
        } else {
          std::copy_n(given.codes, size, row.begin());
        }
        add_row(query, given.answers, [](int a) { return a; });
      }
      table.local_queries[origin] = end_query(query, given.cost);
      count_cells(given.flags ? row.size() * given.answers : row.size());
    }
  }

  void add_from_parent(const Word* set, const std::vector<int>& kept) {
    const Table& parent = *table.parent;
    const std::vector<int> members = members_of(set, parent.words);
    note_origins(members);
    HashIndex by_fingerprint(kept.size());
    for (const int q : kept) {
      const Query& source = parent.queries[q];
      Query query = begin_query(source.origin);
      if (source.wide) {
        const std::uint16_t* code = parent.codes_of(q);
        for (int h = 0; h < size; h++) {
          row[h] = code[members[h]];
        }
        add_row(query, source.answers, [&](int a) { return parent.answer_origin(q, a); });
      } else {
        for (int a = 0; a < source.answers; a++) {
          table.loops.extract(parent.mask(q, a), set, parent.words, begin_mask());
          end_mask(query, parent.answer_origin(q, a));
        }
      }
      // An earlier query costs no more. The hash only finds it; the comparison is exact.
      const int twin = by_fingerprint.number(fingerprint(query), table.query_count);
      if (twin < table.query_count && have_same_answers(query, table.queries[twin])) {
        abandon(query);
        table.local_queries[q] = twin;
      } else {
        table.local_queries[q] = end_query(query, parent.costs[q]);
      }
    }
  }

  void finish() {
    assert(std::is_sorted(table.costs.begin(), table.costs.end()));
    table.queries.push_back(begin_query(-1));
    table.query_words = words_for(table.query_count);
    add_columns();
    add_planes();
    add_overlap_planes();
    add_leaves_by_cost();
    if (table.wide_count >= tuning::MIN_WIDE_QUERIES_TO_SAMPLE) {
      add_samples();
    }
  }

 private:
  Table& table;
  const int size;
  const int words;
  std::vector<std::uint16_t> row;          // each concept's answer to the query being added; 0 past the last
  std::vector<std::uint16_t> new_numbers;  // for each of the row's answers: its number in the table plus 1, or 0
  int column_count = 0;
  std::function<void()> poll;
  std::size_t cells_since_poll = 0;

  void count_cells(std::size_t cells) {
    cells_since_poll += cells;
    if (poll && cells_since_poll >= tuning::CELLS_PER_POLL) {
      cells_since_poll = 0;
      poll();
    }
  }

  void note_origins(const std::vector<int>& members) {
    for (const int h : members) {
      const int origin = table.parent->concept_origin(h);
      table.concept_origins.push_back(origin);
      if (table.origin_words.empty() || table.origin_word_places.back() != origin / 64) {
        table.origin_words.push_back(0);
        table.origin_word_places.push_back(origin / 64);
      }
      table.origin_words.back() |= Word{1} << (origin % 64);
    }
  }

  // ---- One query

  Query begin_query(int origin) const {
    return {.origin = origin,
            .answers = 0,
            .overlap = false,
            .wide = false,
            .first_column = column_count,
            .start = table.masks.size(),
            .first_answer = table.answer_origins.size()};
  }

  void add_answer(Query& query, int origin) {
    table.answer_origins.push_back(origin);
    query.answers++;
  }

  // Appends an empty mask, for the caller to fill.
  Word* begin_mask() {
    table.masks.resize(table.masks.size() + words);
    return &table.masks[table.masks.size() - words];
  }

  void end_mask(Query& query, int answer_origin) {
    const std::size_t start = table.masks.size() - words;
    if (is_empty(&table.masks[start], words) && table.prices.errors == 0) {
      table.masks.resize(start);
    } else {
      add_answer(query, answer_origin);
    }
  }

  void add_flags(Query& query, const QueryInput& given) {
    for (int a = 0; a < given.answers; a++) {
      const std::uint8_t* flags = given.flags + std::size_t(a) * size;
      Word* mask = begin_mask();
      for (int h = 0; h < size; h++) {
        mask[h >> 6] |= Word(flags[h] != 0) << (h & 63);
      }
      end_mask(query, a);
    }
  }

  // Adds the answers in `row`. They are numbered in the order of their first concepts, so that two queries which split
  // the concepts alike get the same codes.
  void add_row(Query& query, int answers, auto origin_of) {
    new_numbers.assign(answers, 0);
    for (int h = 0; h < size; h++) {
      assert(row[h] < answers);
      std::uint16_t& number = new_numbers[row[h]];
      if (number == 0) {
        add_answer(query, origin_of(row[h]));
        number = std::uint16_t(query.answers);
      }
      row[h] = number - 1;
    }
    if (table.prices.errors > 0) {
      for (int a = 0; a < answers; a++) {
        if (new_numbers[a] == 0) {
          add_answer(query, origin_of(a));
        }
      }
    }
    query.wide = query.answers > MOST_NARROW_ANSWERS;
    if (query.wide) {
      query.start = table.codes.size();
      table.codes.insert(table.codes.end(), row.begin(), row.end());
    } else {
      add_masks_of_row(query);
    }
  }

  // An answer's mask holds the concepts whose code agrees with the answer's number in every bit.
  void add_masks_of_row(const Query& query) {
    table.masks.resize(table.masks.size() + std::size_t(query.answers) * words);
    for (int w = 0; w < words; w++) {
      Word with_bit[NARROW_BITS] = {};
      for (int p = 0; (1 << p) < query.answers; p++) {
        with_bit[p] = gather_bit(&row[w * 64], p);
      }
      for (int a = 0; a < query.answers; a++) {
        Word agreeing = low_bits(size - w * 64);
        for (int p = 0; p < NARROW_BITS; p++) {
          agreeing &= ((a >> p) & 1) ? with_bit[p] : ~with_bit[p];
        }
        table.masks[query.start + std::size_t(a) * words + w] = agreeing;
      }
    }
  }

  // Bit p of each of 64 codes. One multiplication moves those of four codes into the top of a word.
  static Word gather_bit(const std::uint16_t* code, int p) {
    Word bits = 0;
    for (int i = 0; i < 64; i += 4) {
      const Word four = code[i] | (Word(code[i + 1]) << 16) | (Word(code[i + 2]) << 32) | (Word(code[i + 3]) << 48);
      const Word spread = (four >> p) & 0x0001000100010001ull;
      bits |= ((spread * 0x1000200040008000ull) >> 60) << i;
    }
    return bits;
  }

  std::span<const Word> mask_of(const Query& query, int answer) const {
    return {&table.masks[query.start + std::size_t(answer) * words], std::size_t(words)};
  }
  std::span<const std::uint16_t> codes_of(const Query& query) const {
    return {&table.codes[query.start], std::size_t(size)};
  }

  template <class T>
  static bool are_equal(std::span<T> a, std::span<T> b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

  // A hash that is equal for queries that `have_same_answers`. Masks may come in any order, so theirs are summed.
  Word fingerprint(const Query& query) const {
    Word hash = table.prices.setup_tag(query.origin);
    if (!query.wide) {
      for (int a = 0; a < query.answers; a++) {
        hash += mix(hash_of(mask_of(query, a)) + Word(table.answer_extra(query, a)));
      }
      return hash;
    }
    if (table.prices.by_answer()) {
      for (int a = 0; a < query.answers; a++) {
        hash = hash * 31 + Word(table.answer_extra(query, a));
      }
    }
    for (const std::uint16_t code : codes_of(query)) {
      hash = hash * HASH_MULTIPLIER + code;
    }
    return hash;
  }

  // Whether each answer of `other` is one of `query`, with the same extra.
  bool have_same_answers(const Query& query, const Query& other) const {
    if (query.answers != other.answers || query.wide != other.wide) {
      return false;
    }
    if (!table.prices.are_alike(query.origin, other.origin)) {
      return false;
    }
    if (query.wide && !are_equal(codes_of(query), codes_of(other))) {
      return false;
    }
    const auto has_answer = [&](int b) {
      const Cost extra = table.answer_extra(other, b);
      if (query.wide) {
        return table.answer_extra(query, b) == extra;
      }
      for (int a = 0; a < query.answers; a++) {
        if (table.answer_extra(query, a) == extra && are_equal(mask_of(query, a), mask_of(other, b))) {
          return true;
        }
      }
      return false;
    };
    for (int b = 0; b < other.answers; b++) {
      if (!has_answer(b)) {
        return false;
      }
    }
    return true;
  }

  void abandon(const Query& query) {
    if (query.wide) {
      table.codes.resize(query.start);
    } else {
      table.masks.resize(query.start);
    }
    table.answer_origins.resize(query.first_answer);
  }

  // Returns the query's number.
  int end_query(Query query, Cost cost) {
    assert(query.answers >= 1);
    const int number = table.query_count;
    // A partition that came as many masks is handled as if it had overlap, which needs only masks.
    query.overlap = !query.wide && (query.answers > MOST_NARROW_ANSWERS ||
                                    size_of(&table.masks[query.start], query.answers * words) > size);
    if (query.overlap) {
      table.overlapping.push_back(number);
      column_count += query.answers;
    } else {
      table.plane_count = std::max(table.plane_count, int(std::bit_width(unsigned(query.answers - 1))));
      if (query.wide) {
        table.wide_count++;
      } else {
        column_count += std::max(query.answers - 1, 1);
      }
    }
    if (query.overlap || query.answers > 2) {
      table.binary = false;
    }
    table.max_answers = std::max(table.max_answers, query.answers);
    table.queries.push_back(query);
    table.costs.push_back(cost);
    table.query_count++;
    return number;
  }

  // ---- The layouts of all queries

  void add_columns() {
    const std::size_t stride = round_up_to_vectors(column_count);
    table.column_stride = stride;
    table.columns.resize(stride * words);
    for (int q = 0; q < table.query_count; q++) {
      const int first = table.queries[q].first_column;
      for (int column = first; column < table.queries[q + 1].first_column; column++) {
        const Word* mask = table.mask(q, column - first);
        for (int w = 0; w < words; w++) {
          table.columns[w * stride + column] = mask[w];
        }
      }
      count_cells(words);
    }
  }

  // Word w of the set of the concepts whose answer to a narrow query has bit p. It is 0 for the other queries.
  Word answers_with_bit(int q, int p, int w) const {
    const Query& query = table.queries[q];
    if (query.overlap || query.wide) {
      return 0;
    }
    Word bits = 0;
    for (int a = 1; a < query.answers; a++) {
      if ((a >> p) & 1) {
        bits |= table.mask(q, a)[w];
      }
    }
    return bits;
  }

  void add_planes() {
    const std::size_t length = std::size_t(table.plane_count) * table.query_words;
    table.planes.resize(size * length);
    for (int p = 0; p < std::min(table.plane_count, NARROW_BITS); p++) {
      const auto word = [&](int q, int w) {
        count_cells(16);
        return answers_with_bit(q, p, w);
      };
      transpose(table.query_count, size, word, &table.planes[std::size_t(p) * table.query_words], length);
    }
    for (int w = 0; w < table.query_words; w++) {
      for (int first_plane = 0; first_plane < table.plane_count; first_plane += 8) {
        add_wide_planes(w, first_plane);
      }
    }
  }

  // Adds the wide queries of word w to eight planes. This is the inverse of `Table::answers_of`.
  void add_wide_planes(int w, int first_plane) {
    std::array<const std::uint16_t*, 64> codes;
    std::fill(row.begin(), row.end(), 0);  // it stands for the other queries
    bool has_wide = false;
    for (int place = 0; place < 64; place++) {
      const int q = 64 * w + place;
      const bool is_wide = q < table.query_count && table.queries[q].wide;
      codes[place] = is_wide ? table.codes_of(q) : row.data();
      has_wide = has_wide || is_wide;
    }
    if (!has_wide) {
      return;
    }
    for (int h = 0; h < size; h++) {
      std::array<Word, 8> bytes = {};
      for (int i = 0; i < 8; i++) {
        for (int k = 0; k < 8; k++) {
          bytes[i] |= Word((codes[8 * k + i][h] >> first_plane) & 0xFF) << (8 * k);
        }
      }
      transpose_bytes(bytes);
      for (int p = first_plane; p < std::min(first_plane + 8, table.plane_count); p++) {
        table.planes[(std::size_t(h) * table.plane_count + p) * table.query_words + w] |= bytes[p - first_plane];
      }
      count_cells(64);
    }
  }

  void add_overlap_planes() {
    table.in_overlap_planes.resize(table.query_words);
    for (const int q : table.overlapping) {
      if (table.queries[q].answers > MOST_NARROW_ANSWERS) {
        table.overlapping_unplaned.push_back(q);
      } else {
        add(table.in_overlap_planes.data(), q);
        table.overlap_plane_count = std::max(table.overlap_plane_count, table.queries[q].answers);
      }
    }
    const std::size_t length = std::size_t(table.overlap_plane_count) * table.query_words;
    table.overlap_planes.resize(size * length);
    for (int a = 0; a < table.overlap_plane_count; a++) {
      const auto word = [&](int q, int w) {
        return has(table.in_overlap_planes.data(), q) && a < table.queries[q].answers ? table.mask(q, a)[w] : 0;
      };
      transpose(table.query_count, size, word, &table.overlap_planes[std::size_t(a) * table.query_words], length);
    }
  }

  // Each sampled query is the first wide one from a random place on.
  void add_samples() {
    table.samples.resize(size);
    for (int i = 0; i < 64 * tuning::SAMPLE_WORDS; i++) {
      int q = int(mix(i + 1) % table.query_count);
      while (!table.queries[q].wide) {
        q = (q + 1) % table.query_count;
      }
      for (int h = 0; h < size; h++) {
        const Word hash = mix(table.codes_of(q)[h] + 1);
        for (int p = 0; p < SAMPLE_BITS; p++) {
          table.samples[h][p][i / 64] |= ((hash >> p) & 1) << (i % 64);
        }
      }
    }
  }

  // A knapsack: the largest product of numbers of answers that each cost buys. Only its undominated steps are kept.
  void add_leaves_by_cost() {
    auto& steps = table.leaves_by_cost;
    steps = {{0, 1}};
    std::vector<int> taken(table.max_answers + 1);  // by number of answers
    for (int q = 0; q < table.query_count; q++) {
      const int answers = table.queries[q].answers;
      // Once the cheaper queries with as many answers can give each concept a leaf, this one adds nothing.
      const int bits_bought = taken[answers] * (int(std::bit_width(unsigned(answers))) - 1);
      if (answers < 2 || bits_bought > int(std::bit_width(unsigned(size)))) {
        continue;
      }
      taken[answers]++;

      auto candidates = steps;
      for (const auto& [cost, leaves] : steps) {
        candidates.emplace_back(cost + table.costs[q], std::min<std::int64_t>(leaves * answers, size));
      }
      std::sort(candidates.begin(), candidates.end());
      steps.clear();
      for (const auto& candidate : candidates) {
        if (steps.empty() || candidate.second > steps.back().second) {
          steps.push_back(candidate);
        }
      }
    }
  }
};

Table::Table(const std::vector<QueryInput>& input, Goal whole, const Prices& prices, Loops loops,
             std::function<void()> poll)
    : loops(loops),
      prices(prices),
      goal(std::move(whole)),
      size(goal.size),
      words(goal.words),
      root_words(words),
      root_query_count(int(input.size())),
      local_queries(input.size()) {
  Builder builder(*this, std::move(poll));
  builder.add_from_caller(input);
  builder.finish();
}

Table::Table(const Table& parent, const Word* set, const std::vector<int>& kept)
    : loops(parent.loops),
      prices(parent.prices),
      goal(parent.goal.restricted_to(set, loops)),
      size(goal.size),
      words(goal.words),
      root_words(parent.root_words),
      root_query_count(parent.root_query_count),
      parent(&parent),
      local_queries(parent.query_count, -1) {
  assert(std::is_sorted(kept.begin(), kept.end()));
  Builder builder(*this);
  builder.add_from_parent(set, kept);
  builder.finish();
}
}  // namespace gicsolve

// The exact test behind a symmetry: where does a permutation of a set take each of its moves?
//
// The *image* of a move is one that has the permuted parts, with the same extras by answer, and that costs no more. A
// strategy can then ask the image wherever the permuted strategy would have asked the move. A hash, the move's
// *fingerprint*, only finds the candidate. The parts are then compared in full.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
// Items and moves are numbered by their places in the two lists that it is given, which must outlive it.
class MoveImages {
 public:
  // `members` are those of `set`, and `queries` those of its moves. The work that it does is added to `work`.
  MoveImages(const Table& table, const Word* set, const std::vector<int>& members, const std::vector<int>& queries,
             Work& work)
      : table(table), members(members), queries(queries), work(work), by_fingerprint(queries.size()) {
    for (int q : queries) {
      if (!table.queries[q].wide) {
        add_parts(set, q);
      }
      window = std::max(window, std::bit_ceil(part_count() - part_starts.back() + 64));
      part_starts.push_back(part_count());
    }
    permuted_parts.resize(window * words);
    draw_sample(table.wide_count > 0 ? tuning::FINGERPRINT_SAMPLE : 0);
    while (!index_moves()) {
      by_fingerprint.reset(queries.size());
      draw_sample(sample.size() * tuning::FINGERPRINT_SAMPLE_GROWTH);
    }
  }

  static std::size_t bytes_for(const Table& table, std::size_t size, std::size_t moves) {
    return moves * (64 + std::min(table.max_answers, Table::MOST_NARROW_ANSWERS) * (8 + 2 * size / 8));
  }

  // The permutation gives each item's image, and must stay as it is until the next call.
  void set_permutation(const std::vector<int>& given) {
    assert(given.size() == members.size());
    permutation = &given;
    permuted_count = 0;
    permuted_members.clear();
    for (int i : given) {
      permuted_members.push_back(members[i]);
    }
  }

  // The image of move j under the inverse of the permutation, or -1 if it has none. The inverse is quicker to apply,
  // and has the same orbits. The moves must come in order.
  int image_of(std::size_t j) {
    assert(permuted_count <= part_starts[j] + window);
    while (permuted_count < part_starts[j + 1]) {
      permute_next_parts();
    }
    const int target = by_fingerprint.find(fingerprint(j, permuted_parts, permuted_members));
    if (target < 0 || !is_image(j, target)) {
      return -1;
    }
    return target;
  }

 private:
  const Table& table;
  const std::vector<int>& members;
  const std::vector<int>& queries;
  Work& work;
  const int words = words_for(int(members.size()));  // in a set of items
  HashIndex by_fingerprint;                          // the cheapest move with each
  const std::vector<int>* permutation = nullptr;

  // A narrow query is kept as the sets of items in its answers.
  Words parts;
  std::vector<Cost> extras;                 // by part: its extra by answer
  std::vector<std::size_t> part_starts{0};  // by move: its first part
  Words parts_by_item;                      // the same bits, transposed in blocks of 64 parts; made on first use
  Words permuted_parts;                     // only the latest, in a ring
  std::size_t window = 64;                  // the parts in that ring: a power of 2, for one move and one more block
  std::size_t permuted_count = 0;           // the parts that have been permuted so far, as a wrong guess fails early

  // A wide query is read from the table's codes.
  std::vector<int> permuted_members;
  std::vector<std::pair<int, Word>> sample;  // the items that its fingerprint is taken from, each with a random mark
  Words marks_by_answer;
  std::vector<int> answer_map;
  std::vector<bool> is_mapped_to;

  std::size_t part_count() const { return extras.size(); }

  // A part's items. `rows` is `parts` or `permuted_parts`.
  const Word* row_of(const Words& rows, std::size_t part) const {
    return &rows[(&rows == &permuted_parts ? part & (window - 1) : part) * words];
  }

  void add_parts(const Word* set, int query) {
    for (int a = 0; a < table.queries[query].answers; a++) {
      parts.resize((part_count() + 1) * words);  // an empty part is overwritten by the next
      Word* const part = &parts[part_count() * words];
      table.loops.extract(table.mask(query, a), set, table.words, part);
      if (!is_empty(part, words)) {
        extras.push_back(table.answer_extra(query, a));
      }
      work += 10 + 2 * table.words;
    }
  }

  // Takes all the items if no fewer are wanted. Otherwise each is a random fraction of 32 bits, times their number.
  void draw_sample(std::size_t wanted) {
    const std::size_t size = members.size();
    sample.clear();
    for (std::size_t i = 0; i < std::min(wanted, size); i++) {
      const std::size_t item = wanted < size ? ((mix(i) >> 32) * size) >> 32 : i;
      sample.emplace_back(int(item), mix(~i));
    }
  }

  // Returns false if the sample is too small to tell two wide queries apart.
  bool index_moves() {
    for (std::size_t j = 0; j < queries.size(); j++) {
      int& cheapest = by_fingerprint.number(fingerprint(j, parts, members), int(j));
      if (cheapest != int(j) && table.queries[queries[j]].wide && sample.size() < members.size()) {
        return false;
      }
      if (queries[j] < queries[cheapest]) {  // a table's queries are in order of cost
        cheapest = int(j);
      }
    }
    return true;
  }

  // Permutes the items of 64 more parts. Transposed, those have one word for each item, so words move in place of bits.
  void permute_next_parts() {
    const int count = int(std::min<std::size_t>(64, part_count() - permuted_count));
    const int size = int(members.size());
    const std::size_t block = permuted_count / 64 * size;
    const std::size_t start = permuted_count * words;
    if (parts_by_item.size() == block) {
      parts_by_item.resize(block + size);
      const auto word_of_part = [&](int part, int w) { return parts[start + part * words + w]; };
      transpose(count, size, word_of_part, &parts_by_item[block], 1);
      work += 200 * words;
    }
    const auto word_of_image = [&](int i, int) { return parts_by_item[block + (*permutation)[i]]; };
    transpose(size, count, word_of_image, &permuted_parts[(permuted_count & (window - 1)) * words], words);
    permuted_count += 64;
    work += 200 * words;
  }

  // A hash of how move j splits the items, which does not depend on the order of its answers. Its parts are read from
  // `rows` if it is narrow. If it is wide, item i is taken to be the concept `concepts[i]`.
  Word fingerprint(std::size_t j, const Words& rows, const std::vector<int>& concepts) {
    const Table::Query& query = table.queries[queries[j]];
    Word hash = table.prices.setup_tag(query.origin);
    if (query.wide) {
      return hash + hash_codes(queries[j], concepts);
    }
    for (std::size_t part = part_starts[j]; part < part_starts[j + 1]; part++) {
      hash += mix(hash_of({row_of(rows, part), std::size_t(words)}) + Word(extras[part]));
    }
    work += 15 + Work(part_starts[j + 1] - part_starts[j]) * (6 + 2 * words);
    return hash;
  }

  // Each answer sums the marks of the sampled items that give it.
  Word hash_codes(int query, const std::vector<int>& concepts) {
    const std::uint16_t* const codes = table.codes_of(query);
    const int answers = table.queries[query].answers;
    marks_by_answer.assign(answers, 0);
    for (const auto& [item, mark] : sample) {
      marks_by_answer[codes[concepts[item]]] += mark;
    }
    Word hash = 0;
    for (int a = 0; a < answers; a++) {
      if (marks_by_answer[a] != 0) {
        hash += mix(marks_by_answer[a] + Word(table.answer_extra(query, a)));
      }
    }
    work += 20 + 2 * Work(sample.size() + answers);
    return hash;
  }

  bool is_image(std::size_t j, std::size_t target) {
    const Table::Query& from = table.queries[queries[j]];
    const Table::Query& to = table.queries[queries[target]];
    if (table.costs[queries[target]] > table.costs[queries[j]] || from.wide != to.wide ||
        !table.prices.are_alike(from.origin, to.origin)) {
      return false;
    }
    if (from.wide) {
      return codes_match(queries[j], queries[target]);
    }
    if (!has_parts_of(target, parts, j, permuted_parts)) {
      return false;
    }
    // A partition that has all the parts of another has no more. With overlap it could.
    return (!from.overlap && !to.overlap) || has_parts_of(j, permuted_parts, target, parts);
  }

  // Whether the wide query `to` splits the items as `from` splits their images: the answers must correspond one to one,
  // with the same extras.
  bool codes_match(int from, int to) {
    const std::uint16_t* const from_codes = table.codes_of(from);
    const std::uint16_t* const to_codes = table.codes_of(to);
    answer_map.assign(table.queries[to].answers, -1);
    is_mapped_to.assign(table.queries[from].answers, false);
    work += 20 + Work(members.size());
    for (std::size_t i = 0; i < members.size(); i++) {
      const int a = to_codes[members[i]];
      const int b = from_codes[permuted_members[i]];
      if (answer_map[a] == b) {
        continue;
      }
      if (answer_map[a] >= 0 || is_mapped_to[b] || table.answer_extra(to, a) != table.answer_extra(from, b)) {
        return false;
      }
      answer_map[a] = b;
      is_mapped_to[b] = true;
    }
    return true;
  }

  // Whether one narrow move has every part of another, with the same extra. Each is read from its own rows.
  bool has_parts_of(std::size_t move, const Words& rows, std::size_t other, const Words& other_rows) const {
    for (std::size_t wanted = part_starts[other]; wanted < part_starts[other + 1]; wanted++) {
      bool is_found = false;
      for (std::size_t part = part_starts[move]; part < part_starts[move + 1] && !is_found; part++) {
        const Word* const own = row_of(rows, part);
        const Word* const sought = row_of(other_rows, wanted);
        const auto difference = [&](int w) { return own[w] ^ sought[w]; };
        is_found = first_of(words, difference) < 0 && extras[part] == extras[wanted];
      }
      if (!is_found) {
        return false;
      }
    }
    return true;
  }
};
}  // namespace gicsolve

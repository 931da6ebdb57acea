// The last two queries, for two classes and queries of two answers, in one pass over the concepts (after Demirović and
// others, "MurTree").
//
// Write each concept as its row of answers, and flip the rows of one class. A query then separates the classes in a set
// exactly if all the set's rows agree at that query: their AND has a 1 there, or their OR has a 0. So one AND and one
// OR of rows tell which second queries finish a set, and they are kept for both answers of every first query. No
// checker rule: it is off while a proof is recorded.
#pragma once
#include "../core/subproblem.hpp"

namespace gicsolve {
class TwoClasses {
 public:
  const bool applies;

  explicit TwoClasses(Subproblem& here)
      : applies(here.worker.run.use(Technique::two_classes) && !here.worker.run.proof &&
                here.table.goal.few_classes() == 2 && here.table.has_rows() &&
                here.table.query_words <= tuning::TWO_CLASSES_MAX_WORDS),
        table(here.table),
        worker(here.worker) {}

  // Drops from `open` the queries with an answer that none of the first `second_limit` queries finishes. A few concepts
  // mostly rule out all queries. So it takes them in growing batches, until no query or no concept is left, and adds
  // those that it has taken to the core.
  void sift(const Word* set, int second_limit, Word* open, Word* core) {
    assert(applies);
    reset(second_limit);
    Cursor cursors[2] = {{set, table.goal.outside(0)}, {set, table.goal.outside(1)}};
    int batch_size = tuning::TWO_CLASSES_FIRST_BATCH;
    while (!is_empty(open, words)) {
      batch.clear();
      for (int i = 0; i < batch_size; i++) {
        for (int c = 0; c < 2; c++) {
          const int h = cursors[c].next(table.words);
          if (h >= 0) {
            add(core, h);
            batch.push_back({h, c});
          }
        }
      }
      if (batch.empty()) {
        return;
      }
      add_batch();
      worker.spend(Technique::two_classes, words * (20 + table.query_count) * (20 + Work(batch.size())) / 8);

      const int open_before = size_of(open, words);
      for_each_member(open, words, [&](int q) {
        // Without a branch, as the outcome cannot be predicted.
        const Word fails = Word(is_stuck(q, 0)) | Word(is_stuck(q, 1));
        open[q / 64] ^= fails << (q % 64);
      });
      worker.prune(Technique::two_classes, open_before - size_of(open, words));
      batch_size += batch_size / tuning::TWO_CLASSES_GROWTH_SHARE;
    }
  }

 private:
  // `Loops::gather` fills a block of four lists, each with a word for each of 64 first queries.
  static constexpr int LIST = 64;
  static constexpr int BLOCK = 4 * LIST;

  struct Taken {
    int h;
    int side;  // 0 for one class, and 1 for the other, whose rows are flipped
  };

  // Walks through the intersection of two sets.
  struct Cursor {
    const Word* set;
    const Word* filter;
    int w = -1;
    Word pending = 0;  // what is left of word w

    // The next member, or -1.
    int next(int set_words) {
      while (!pending && w + 1 < set_words) {
        w++;
        pending = set[w] & filter[w];
      }
      if (!pending) {
        return -1;
      }
      const int member = 64 * w + std::countr_zero(pending);
      pending &= pending - 1;
      return member;
    }
  };

  const Table& table;
  Worker& worker;
  const int words = table.query_words;
  Words blocks;    // by a word of first queries and a word of second ones
  Words occupied;  // by answer and side: the first queries whose answer holds a concept of that side
  Words seconds;   // the queries that may come second
  std::vector<Taken> batch;
  std::vector<std::pair<Word, Word>> rows;  // of the batch: a word of first answers, and one of flipped second ones

  Word* block(int first_word, int second_word) { return &blocks[BLOCK * (first_word * words + second_word)]; }
  Word* occupied_by(int answer, int side) { return &occupied[(2 * answer + side) * words]; }
  int queries_in_word(int w) const { return std::min(64, round_up_to_vectors(table.query_count - 64 * w)); }

  void reset(int second_limit) {
    blocks.resize(BLOCK * words * words);
    for (int w = 0; w < words; w++) {
      for (int v = 0; v < words; v++) {
        for (int answer = 0; answer < 2; answer++) {
          std::fill_n(block(w, v) + 2 * answer * LIST, queries_in_word(w), ~Word{0});
          std::fill_n(block(w, v) + (2 * answer + 1) * LIST, queries_in_word(w), 0);
        }
      }
    }
    occupied.assign(4 * words, 0);
    seconds.resize(words);
    fill_below(seconds.data(), second_limit, words);
  }

  void add_batch() {
    rows.resize(batch.size());
    for (int w = 0; w < words; w++) {
      for (const auto [h, side] : batch) {
        occupied_by(0, side)[w] |= ~table.row_of(h)[w];
        occupied_by(1, side)[w] |= table.row_of(h)[w];
      }
      for (int v = 0; v < words; v++) {
        for (std::size_t i = 0; i < batch.size(); i++) {
          const Word* row = table.row_of(batch[i].h);
          const Word flip = -Word(batch[i].side);
          rows[i] = {row[w], row[v] ^ flip};
        }
        table.loops.gather(rows, queries_in_word(w), block(w, v));
      }
    }
  }

  // Whether this answer of a first query holds both classes, and no second query separates them.
  bool is_stuck(unsigned q, int answer) {
    const Word is_mixed = Word(has(occupied_by(answer, 0), q)) & Word(has(occupied_by(answer, 1), q));
    Word ways_to_finish = is_mixed ^ 1;
    for (int v = 0; v < words; v++) {
      const Word* lists = block(q / 64, v) + 2 * answer * LIST + q % 64;
      const Word all_rows = lists[0];
      const Word any_row = lists[LIST];
      ways_to_finish |= (all_rows | ~any_row) & seconds[v];
    }
    return ways_to_finish == 0;
  }
};
}  // namespace gicsolve

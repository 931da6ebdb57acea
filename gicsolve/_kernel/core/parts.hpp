// The states that one query leads to, side by side. It does not handle wrong answers.
#pragma once
#include <tuple>

#include "subproblem.hpp"

namespace gicsolve {
class Parts {
 public:
  struct Part {
    int answer;
    int size;
    Cost price;
    std::size_t at;  // the place of its state in the store
    int host = -1;   // after `find_hosts`: the place in `all` of a part whose subtree can serve this one too, or -1
  };
  std::vector<Part> all;  // the answers that can occur

  explicit Parts(Subproblem& here) : here(here), table(here.table), words(here.states.words) {}

  // It lasts until the next `split`.
  Word* state(const Part& part) { return &states[part.at]; }

  void split(const Word* from, int query) {
    assert(table.prices.errors == 0);
    const int answers = table.queries[query].answers;
    all.clear();
    states.resize(std::max(states.size(), std::size_t(answers) * words));
    if (table.queries[query].wide) {
      split_by_codes(from, query);
      here.worker.spend(Technique::moves, 10 + 2 * Work(all.size()) * (4 + words));
    } else {
      split_by_masks(from, query);
      here.worker.spend(Technique::moves, 10 + Work(answers) * (4 + words));
    }
  }

  // Puts the largest part first, and finds hosts. Where answers overlap, a part may lie inside another, whose subtree
  // then finishes it too. Under a cap that holds only if the host's answer is no cheaper: then `prices_matter`.
  void find_hosts(bool prices_matter) {
    std::sort(all.begin(), all.end(), [](const Part& a, const Part& b) {
      return std::tuple{b.size, b.price, a.answer} < std::tuple{a.size, a.price, b.answer};
    });
    const auto can_host = [&](const Part& host, const Part& guest) {
      return host.host < 0 && (!prices_matter || host.price >= guest.price) &&
             is_subset(state(guest), state(host), table.words);
    };
    for (std::size_t i = 0; i < all.size(); i++) {
      for (std::size_t j = 0; j < i && all[i].host < 0; j++) {
        if (can_host(all[j], all[i])) {
          all[i].host = int(j);
        }
      }
    }
  }

  // After that: keeps only the parts that need a subtree of their own.
  void drop_guests() {
    std::erase_if(all, [](const Part& part) { return part.host >= 0; });
  }

  // Leaves each concept in only the largest of its parts.
  void make_disjoint() {
    find_hosts(/*prices_matter=*/false);
    for (std::size_t i = 0; i < all.size(); i++) {
      Word* set = state(all[i]);
      for (std::size_t j = 0; j < i; j++) {
        subtract(set, state(all[j]), table.words);
      }
      all[i].size = size_of(set, table.words);
    }
    std::erase_if(all, [](const Part& part) { return part.size == 0; });
  }

 private:
  Subproblem& here;
  const Table& table;
  const int words;  // in a state
  Words states;
  std::vector<int> part_of_answer;  // places in `all`; all -1 between calls

  void split_by_masks(const Word* from, int query) {
    for (int a = 0; a < table.queries[query].answers; a++) {
      const std::size_t at = all.size() * words;
      const Cost price = here.states.apply_answer(from, query, a, &states[at]);
      const int size = size_of(&states[at], table.words);
      if (size > 0) {
        all.push_back({a, size, price, at});
      }
    }
  }

  // One pass over the concepts, as most answers of a wide query hold none of them.
  void split_by_codes(const Word* from, int query) {
    const std::uint16_t* code = table.codes_of(query);
    part_of_answer.resize(table.max_answers, -1);
    for_each_member(from, table.words, [&](int h) {
      int& place = part_of_answer[code[h]];
      if (place < 0) {
        place = int(all.size());
        const std::size_t at = all.size() * words;
        clear(&states[at], words);
        const Cost price = here.states.pay(from, query, code[h], &states[at]);
        all.push_back({code[h], 0, price, at});
      }
      add(state(all[place]), h);
      all[place].size++;
    });
    for (const Part& part : all) {
      part_of_answer[part.answer] = -1;
    }
  }
};
}  // namespace gicsolve

// The oracle bound. Against a teacher who fixes one answer per query in advance, any strategy buys a certificate, so
// if that oracle has none within the budget, the budget fails (Hanneke's Theorem 2.1). Certificates have no order,
// which makes this search far smaller than the one over strategies. Checker rule: oracle.
#pragma once
#include <memory>

#include "moves.hpp"
#include "recorder.hpp"

namespace search {
class OracleBound {
 public:
  enum class Finding { none, certificate, unknown };
  static constexpr std::size_t MOST_CELLS = std::size_t{1} << 25;

  Work work = 0;
  std::vector<int> certificate;  // after Finding::certificate: its queries
  bool backtracked = false;      // whether the first descent failed, which shows that certificates are scarce
  std::string fields;            // after Finding::none, if recording: the oracle and the tree

  OracleBound(const Table& table, bool recording) : table(table), recording(recording), local(table.size), part(table.words) {}

  bool fits(int size, std::size_t moves) const {
    return size * moves <= MOST_CELLS && (table.by_size() || std::size_t(size) * size <= MOST_CELLS);
  }

  // The oracle answers `top` to each move. `keep_going` is asked now and then. Finding::none also writes a core.
  template <class F> Finding run(const Word* space, const std::vector<Move>& moves, Cost budget, Word* core, F keep_going) {
    prepare(space, moves);
    Level& root = level(0);
    fill(root.alive.data(), count, item_words), fill(root.allowed.data(), int(costs.size()), move_words);
    certificate.clear(), backtracked = false;
    next_poll = work;
    if (recording) {
      fields = R"(,"oracle":[)";
      for (const Move& move : moves)
        append_list(fields, std::array{table.queries[move.query].origin, table.answer_origin(move.query, move.top)}), fields += ',';
      close_list(fields), fields += R"(,"tree":[)";
    }
    const Finding finding = move_words == 1 ? explore<1>(0, budget, keep_going) : explore<0>(0, budget, keep_going);
    if (finding != Finding::none) return finding;
    if (recording) close_list(fields);
    clear(core, table.words);
    each(used.data(), item_words, [&](int i) { add(core, items[i]); });
    return finding;
  }

 private:
  // Items are the concepts of the space, and moves its queries, both numbered afresh.
  struct Level {
    Words alive, allowed;
    std::vector<std::pair<float, int>> branches;
  };
  const Table& table;
  const bool recording;
  int count = 0, item_words = 0, move_words = 0;
  Work next_poll = 0;
  std::vector<int> local, items, queries, groups;
  std::vector<Cost> costs, slack, weights;
  Words part, kills, killers, rivals, used, doomed, tight, chosen;
  std::vector<std::unique_ptr<Level>> levels;
  std::vector<int> degrees, order, starts, packed, unfinished, gains;
  std::vector<std::pair<float, int>> ranked;

  const Word* kills_of(int move) const { return &kills[std::size_t(move) * item_words]; }
  const Word* rivals_of(int item) const { return &rivals[std::size_t(groups[item]) * item_words]; }

  Level& level(std::size_t depth) {
    if (depth == levels.size()) levels.push_back(std::make_unique<Level>());
    levels[depth]->alive.resize(item_words), levels[depth]->allowed.resize(move_words);
    return *levels[depth];
  }

  void prepare(const Word* space, const std::vector<Move>& moves) {
    items.clear(), costs.clear(), queries.clear();
    each(space, table.words, [&](int h) { local[h] = int(items.size()), items.push_back(h); });
    count = int(items.size()), item_words = words_for(count), move_words = words_for(int(moves.size()));
    kills.assign(moves.size() * item_words, 0), killers.assign(std::size_t(count) * move_words, 0);
    for (const Move& move : moves) {
      const int j = int(costs.size());
      costs.push_back(table.costs[move.query]), queries.push_back(move.query);
      table.cut(space, move.query, move.top, part.data());
      each_of(table.words, [&](int w) { return space[w] & ~part[w]; }, [&](int h) {
        add(&kills[std::size_t(j) * item_words], local[h]), add(&killers[std::size_t(local[h]) * move_words], j), work += 2;
      });
      work += 5 + 2 * table.words;
    }
    used.assign(item_words, 0), doomed.resize(item_words), tight.resize(move_words), chosen.resize(move_words);
    degrees.resize(count), weights.resize(count), slack.resize(moves.size()), gains.resize(moves.size());
    if (table.by_size()) return;
    groups.resize(count), rivals.clear();
    std::vector<int> group_of_class(table.class_count, -1);
    for (int i = 0, fresh = 0; i < count; i++) {
      int unshared = -1;
      int& group = table.classes.empty() ? unshared : group_of_class[table.classes[items[i]]];
      if (group < 0) {
        group = fresh++, rivals.resize(rivals.size() + item_words), work += 2 * count;
        for (int other = 0; other < count; other++)
          if (table.conflict(items[i], items[other])) add(&rivals[rivals.size() - item_words], other);
      }
      groups[i] = group;
    }
  }

  // WORDS is `move_words` if that is known when compiling, else 0.
  template <int WORDS, class F> Finding explore(std::size_t depth, Cost budget, F& keep_going) {
    const int words = WORDS ? WORDS : move_words;
    if (work >= next_poll) {
      next_poll = work + 20'000;
      if (!keep_going()) return Finding::unknown;
    }
    Level& here = *levels[depth];
    const Word* alive = here.alive.data();
    Word* allowed = here.allowed.data();
    fill(chosen.data(), int(std::upper_bound(costs.begin(), costs.end(), budget) - costs.begin()), words);
    for (int w = 0; w < words; w++) allowed[w] &= chosen[w];

    sort_by_degree<WORDS>(alive, allowed);
    if (!choose_unfinished<WORDS>(alive, allowed)) return Finding::certificate;
    clear(chosen.data(), words);
    for (int i : unfinished)
      for (int w = 0; w < words; w++) chosen[w] |= killers[std::size_t(i) * words + w] & allowed[w];
    if (first(chosen.data(), words) >= 0 && (packing_refutes<WORDS>(alive, allowed, budget) || gains_refute(alive, allowed, budget)))
      return Finding::none;

    // A certificate must remove a member of the unfinished set. Branch on the first query that does.
    here.branches.clear();
    each(chosen.data(), words, [&](int j) {
      here.branches.emplace_back(float(costs[j]) / float(size_of_both(alive, kills_of(j), item_words)), j);
    });
    std::sort(here.branches.begin(), here.branches.end());
    for (int i : unfinished) add(used.data(), i);
    if (recording) record_branch(here);
    Level& next = level(depth + 1);
    for (auto [score, j] : here.branches) {
      drop(allowed, j);
      copy(next.allowed.data(), allowed, words);
      for (int w = 0; w < item_words; w++) next.alive[w] = alive[w] & ~kills_of(j)[w];
      const Finding finding = explore<WORDS>(depth + 1, budget - costs[j], keep_going);
      if (finding == Finding::certificate) certificate.push_back(queries[j]);
      if (finding != Finding::none) return finding;
      backtracked = true;
    }
    return Finding::none;
  }

  // `order` lists the live items by how many allowed moves remove them.
  template <int WORDS> void sort_by_degree(const Word* alive, const Word* allowed) {
    const int words = WORDS ? WORDS : move_words;
    starts.assign(size_of(allowed, words) + 2, 0);
    int live = 0;
    each(alive, item_words, [&](int i) {
      starts[(degrees[i] = size_of_both(&killers[std::size_t(i) * words], allowed, words)) + 1]++, live++;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    order.resize(live);
    each(alive, item_words, [&](int i) { order[starts[degrees[i]]++] = i; });
    work += 60 + live * (7 + words) + 2 * Work(starts.size());
  }

  // An unfinished set that few moves cut. For goals on pairs, also `doomed`: the rivals of items that must survive.
  template <int WORDS> bool choose_unfinished(const Word* alive, const Word* allowed) {
    const int words = WORDS ? WORDS : move_words;
    if (table.by_size()) {
      if (int(order.size()) <= table.survivors) return false;
      unfinished.assign(order.begin(), order.begin() + table.survivors + 1);
      return true;
    }
    clear(doomed.data(), item_words);
    int fewest = -1;
    for (int g : order) {
      if (degrees[g] && fewest >= 0) break;
      if (!degrees[g]) unite(doomed.data(), rivals_of(g), item_words);
      each_of(item_words, [&](int w) { return alive[w] & rivals_of(g)[w]; }, [&](int h) {
        int cutting = 0;
        for (int w = 0; w < words; w++)
          cutting += std::popcount((killers[std::size_t(g) * words + w] | killers[std::size_t(h) * words + w]) & allowed[w]);
        if (fewest < 0 || cutting < fewest) fewest = cutting, unfinished = {g, h};
        work += 2 * words;
      });
    }
    return fewest >= 0;
  }

  // Weights on items such that no move removes more weight than it costs. The cost of a certificate is then at least
  // the weight that cannot survive.
  template <int WORDS> bool packing_refutes(const Word* alive, const Word* allowed, Cost budget) {
    const int words = WORDS ? WORDS : move_words;
    const bool anchored = !table.by_size() && size_of_both(doomed.data(), alive, item_words) > 0;
    const bool even = costs.front() == costs.back();
    if (!even) slack = costs;
    clear(tight.data(), words);
    packed.clear();
    Cost total = 0;
    int immortal = 0;
    for (int i : order) {
      const Word* row = &killers[std::size_t(i) * words];
      immortal += !degrees[i];
      if (!degrees[i] || (anchored && !has(doomed.data(), i))) continue;
      if (first_of(words, [&](int w) { return row[w] & tight[w]; }) >= 0) continue;
      const auto usable = [&](int w) { return row[w] & allowed[w]; };
      Cost weight = costs.back();
      if (even) {
        for (int w = 0; w < words; w++) tight[w] |= usable(w);
      } else {
        each_of(words, usable, [&](int j) { weight = std::min(weight, slack[j]); });
        each_of(words, usable, [&](int j) { tight[j >> 6] |= Word((slack[j] -= weight) == 0) << (j & 63); });
        work += 4 * degrees[i];
      }
      packed.push_back(i), total += weights[i] = weight;
    }
    if (total <= budget || (!anchored && total - spared(immortal) <= budget)) return false;
    for (int i : packed) add(used.data(), i);
    for (int i : order)
      if (!degrees[i]) add(used.data(), i);
    if (recording) {
      fields += R"({"weights":[)";
      for (int i : packed) append_number(fields, items[i]), append_number(fields += ',', weights[i]), fields += ',';
      close_list(fields), fields += "},";
    }
    return true;
  }

  // The most weight that a finished set can hold, besides the items that no move removes.
  Cost spared(int immortal) {
    Cost most = 0;
    if (table.by_size()) {
      const int room = std::min(table.survivors - immortal, int(packed.size()));
      std::partial_sort(packed.begin(), packed.begin() + room, packed.end(), [&](int a, int b) { return weights[a] > weights[b]; });
      for (int i = 0; i < room; i++) most += weights[packed[i]];
      return most;
    }
    for (int g : packed) {
      Cost friends = 0;
      for (int h : packed) friends += has(rivals_of(g), h) ? 0 : weights[h];
      most = std::max(most, friends);
    }
    return most;
  }

  // Even the moves that remove most, taken as if they never overlapped, leave too many.
  bool gains_refute(const Word* alive, const Word* allowed, Cost budget) {
    if (!table.by_size() || costs.front() != costs.back()) return false;
    const int live = int(order.size());
    starts.assign(live + 1, 0);
    each(allowed, move_words, [&](int j) { starts[size_of_both(alive, kills_of(j), item_words)]++, work += 2 + item_words; });
    std::int64_t left = live, moves = budget / costs.front();
    for (int gain = live; gain > 0 && moves > 0 && left > 0; moves -= starts[gain--]) left -= gain * std::min<std::int64_t>(moves, starts[gain]);
    if (left <= table.survivors) return false;
    unite(used.data(), alive, item_words);
    if (recording) fields += "{},";
    return true;
  }

  void record_branch(const Level& here) {
    fields += R"({"cut":[)";
    for (int i : unfinished) append_number(fields, items[i]), fields += ',';
    close_list(fields), fields += R"(,"by":[)";
    for (auto [score, j] : here.branches) append_number(fields, table.queries[queries[j]].origin), fields += ',';
    close_list(fields), fields += "},";
  }
};
}  // namespace search

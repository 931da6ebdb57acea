// The certificate search as Python calls it, for GIC and the measures. It knows nothing of queries, only priced sets.
// A set holds the elements that it *keeps*, and a *cover* is a choice of sets whose intersection is finished. GIC tries
// many oracles that differ in a few answers, so the sets stay here between searches, and can be replaced one by one.
#pragma once
#include <deque>
#include <optional>
#include <string>

#include "search.hpp"

namespace gicsolve {
class Cover {
 public:
  Team team;
  std::string refutation;  // if recording: the nodes of the tree that showed the last search to have no cover

  // `set_setups` lists those that each set needs, or is empty. Until it is `put`, a set keeps every element.
  Cover(Goal whole, std::vector<Cost> set_costs, std::vector<std::vector<int>> set_setups,
        std::vector<Cost> setup_costs, const Settings& settings)
      : team(settings),
        goal(std::move(whole)),
        words(goal.words),
        costs(std::move(set_costs)),
        setups(std::move(set_setups)),
        sets(costs.size() * words, ~Word{0}) {
    assert(setups.empty() || setups.size() == costs.size());
    oracle.setup_costs = std::move(setup_costs);
    for (Worker& worker : team.workers) {
      searches.emplace_back(worker);
    }
  }

  void put(int index, const Words& kept, Cost cost) {
    assert(int(kept.size()) >= words);
    costs.at(index) = cost;
    std::copy_n(kept.begin(), words, sets.begin() + std::size_t(index) * words);
  }

  // Some of the offered sets whose intersection with `alive` is finished, at a cost within the limit, if there are any.
  // Throws Stopped if the proof outgrows its memory.
  std::optional<std::vector<int>> find(const Words& alive, Cost limit, std::vector<int> offered) {
    // A proof needs the search's tree even where the answer is plain.
    if (!team.run.proof) {
      if (limit < 0 || !is_cover(alive, offered)) {
        return std::nullopt;
      }
      // A greedy cover often fits, and spares the building of an oracle. Without it, the GIC of sorting 7 items takes
      // 1.4 times as long.
      if (team.run.use(Technique::greedy_cover)) {
        const std::vector<int> chosen = drop_redundant(alive, cover_greedily(alive, offered));
        if (price_of(chosen) <= limit) {
          return chosen;
        }
      }
    }
    const auto is_useless = [&](int index) {
      return costs[index] > limit || is_subset(alive.data(), kept_by(index), words);
    };
    std::erase_if(offered, is_useless);
    std::stable_sort(offered.begin(), offered.end(), [&](int a, int b) { return costs[a] < costs[b]; });
    build_oracle(alive, offered);
    return search_exactly(alive, limit);
  }

 private:
  const Goal goal;
  const int words;
  std::vector<Cost> costs;
  const std::vector<std::vector<int>> setups;
  Words sets;  // one after the other
  Oracle oracle;
  std::deque<CertificateSearch> searches;  // one for each thread
  Word search_count = 0;

  const Word* kept_by(int index) const { return sets.data() + std::size_t(index) * words; }

  bool is_cover(Words alive, const std::vector<int>& chosen) const {
    for (int index : chosen) {
      intersect(alive.data(), kept_by(index), words);
    }
    return goal.finished(alive.data());
  }

  Cost price_of(const std::vector<int>& chosen) const {
    Cost price = 0;
    std::vector<Cost> unpaid = oracle.setup_costs;
    for (int index : chosen) {
      price += costs[index];
      if (!setups.empty()) {
        for (int setup : setups[index]) {
          price += unpaid[setup];
          unpaid[setup] = 0;
        }
      }
    }
    return price;
  }

  void build_oracle(const Words& alive, const std::vector<int>& offered) {
    oracle.reset(goal, alive.data(), team.run.loops);
    for (int index : offered) {
      oracle.add_query(index, costs[index], kept_by(index));
      if (!setups.empty()) {
        oracle.setups.push_back(setups[index]);
      }
    }
    team.workers[0].spend(Technique::oracle, oracle.finish());
    if (team.run.proof) {
      oracle.concept_origins = members_of(alive.data(), words);
    }
  }

  std::optional<std::vector<int>> search_exactly(const Words& alive, Cost limit) {
    // The sets change between searches, so each search has keys of its own in the memo.
    search_count++;
    const auto start_key = [&](Key& key) {
      key.reset();
      key.add_kind(Key::Kind::subtree);
      key.words.push_back(search_count);
    };
    std::vector<CertificateSearch::Result> results(searches.size());
    const int winner =
        team.race(FULL_EFFORT, [&](int i) { results[i] = searches[i].search(oracle, limit, start_key); });
    if (winner < 0) {
      throw Stopped{};
    }
    if (results[winner] == CertificateSearch::Result::none) {
      if (team.run.proof) {
        refutation = team.run.proof->nodes_of(searches[winner].tree);
      }
      return std::nullopt;
    }
    assert(results[winner] == CertificateSearch::Result::found);  // it was given no reason to give up
    std::vector<int> chosen;
    for_each_member(searches[winner].found.data(), oracle.query_words,
                    [&](int j) { chosen.push_back(oracle.query_origins[j]); });
    assert(is_cover(alive, chosen));
    return drop_redundant(alive, chosen);
  }

  // Takes the set that removes most per unit of cost, until the rest is finished. The offered sets must be a cover.
  std::vector<int> cover_greedily(Words alive, const std::vector<int>& offered) {
    Worker& worker = team.workers[0];
    std::vector<int> chosen;
    while (!goal.finished(alive.data())) {
      const int size = size_of(alive.data(), words);
      int best = -1;
      int best_gain = 0;
      for (int index : offered) {
        const int gain = size - intersection_size(alive.data(), kept_by(index), words);
        if (gain > 0 && (best < 0 || Wide(gain) * costs[best] > Wide(best_gain) * costs[index])) {
          best = index;
          best_gain = gain;
        }
      }
      assert(best >= 0);
      chosen.push_back(best);
      intersect(alive.data(), kept_by(best), words);
      worker.spend(Technique::greedy_cover, Work(offered.size()) * (2 + words));
      worker.poll();
    }
    return chosen;
  }

  // Drops each set of a cover that the earlier sets that stay, with all the later ones, make needless.
  std::vector<int> drop_redundant(Words alive, const std::vector<int>& chosen) const {
    std::vector<Words> left_by_others(chosen.size(), alive);  // at first, by the later sets alone
    for (int i = int(chosen.size()) - 1; i > 0; i--) {
      left_by_others[i - 1] = left_by_others[i];
      intersect(left_by_others[i - 1].data(), kept_by(chosen[i]), words);
    }
    std::vector<int> needed;
    for (std::size_t i = 0; i < chosen.size(); i++) {
      intersect(left_by_others[i].data(), alive.data(), words);
      if (!goal.finished(left_by_others[i].data())) {
        needed.push_back(chosen[i]);
        intersect(alive.data(), kept_by(chosen[i]), words);
      }
    }
    return needed;
  }
};
}  // namespace gicsolve

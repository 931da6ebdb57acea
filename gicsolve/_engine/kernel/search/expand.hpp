// The part of Worker that opens a version space: it lists the moves, bounds them and searches them.
#pragma once
#include <optional>

#include "worker.hpp"

namespace search {
inline Verdict Worker::expand(const Question& question, Frame& frame) {
  const auto [space, size, hash, budget, core, depth] = question;
  if (!list_moves(question, frame)) return refuted("count", core, budget);
  if (!frame.queue.empty() && oracle_refutes(question, frame, nullptr)) return refuted("oracle", core, budget, {}, oracle.fields);

  const Work started = work();
  const auto by_score = [](const Move& a, const Move& b) { return std::pair{a.score, a.query} < std::pair{b.score, b.query}; };
  std::vector<Move>& queue = frame.queue;
  const std::size_t fresh = queue.size();  // the moves after these were put off once
  std::optional<Symmetry> symmetry;
  Work symmetry_due = !use.thrift ? 0 : frame.symmetry_patience * K3 * size * Work(frame.moves.size());
  bool symmetric = false;
  clear(core, words);
  frame.children.clear();
  if (fresh) std::iter_swap(queue.begin(), std::min_element(queue.begin(), queue.end(), by_score));
  for (std::size_t turn = 0; turn < queue.size(); turn++) {
    if (turn == 1) std::sort(queue.begin() + 1, queue.begin() + fresh, by_score), scanner.work += 20 * fresh;
    const Move move = queue[turn];
    if (!has(frame.open.data(), move.query)) continue;
    const Word key = mix(hash + mix(Word(budget)) + move.query);
    const bool shares = in_team && frame.refutation_work > 20'000;
    if (shares && turn > 0 && turn < fresh && shared.claims.taken(key)) {
      queue.push_back(move);
      continue;
    }
    const Claims::Claim claim(shares ? &shared.claims : nullptr, key);
    const Verdict child = try_move(question, frame, move);
    if (child.solved) return child;
    if (child.bound > budget) return copy(core, frame.child_core.data(), words), child;
    if (turn == 0 && fresh > 1 && oracle_refutes(question, frame, &move)) return refuted("oracle", core, budget, {}, oracle.fields);
    unite(core, frame.child_core.data(), words);
    if (recorder) frame.children.push_back(child.proof);
    drop(frame.open.data(), move.query);
    if (use.siblings) close_holders(question, frame, child.bound);
    frame.refutation_work = std::max(frame.refutation_work, (work() - started) / 4);

    // Symmetry is looked for once the search here has cost as much as looking would.
    if (use.symmetry && !symmetric && work() - started >= symmetry_due && size_of(frame.open.data(), table.query_words) > 1) {
      const Work allowance = !use.thrift ? UNLIMITED : 8 * (work() - started);
      symmetry.emplace(table, space, frame.moves);
      symmetric = symmetry->find_orbits([&] { return symmetry->work < allowance && !shared.out_of_time(); });
      symmetry_due = symmetry->work >= allowance ? allowance : UNLIMITED;
      frame.symmetry_patience = symmetric ? 1 : std::min<Work>(frame.symmetry_patience * 2, 256);
      scanner.work += symmetry->work;
    }
    if (symmetric) {
      std::vector<bool> fallen(frame.moves.size());
      for (std::size_t j = 0; j < fallen.size(); j++)
        if (!has(frame.open.data(), frame.moves[j].query)) fallen[symmetry->orbit[j]] = true;
      for (std::size_t j = 0; j < fallen.size(); j++)
        if (fallen[symmetry->orbit[j]]) drop(frame.open.data(), frame.moves[j].query);
    }
  }

  const Work spent = work() - started;
  frame.refutation_work += (spent - frame.refutation_work) / 8;
  for (Account& account : frame.oracle_accounts) account.earn(spent / K2);
  std::string fields;
  if (symmetric) {
    copy(core, space, words);
    if (recorder) {
      fields = R"(,"symmetries":[)";
      for (const auto& permutation : symmetry->permutations) append_list(fields, permutation), fields += ',';
      close_list(fields);
    }
  } else {
    add_counted_to_core(question, frame);
  }
  return refuted("split", core, budget, frame.children, fields);
}

// Fills the frame's lists of moves. Returns false, with a core, if counting refutes the whole space.
inline bool Worker::list_moves(const Question& question, Frame& frame) {
  const auto [space, size, hash, budget, core, depth] = question;
  scanner.scan(space, size, table.affordable(budget), frame.moves);
  const std::size_t bytes = (frame.moves.capacity() + frame.queue.capacity()) * sizeof(Move) + (frame.cores.size() + 2) * words * sizeof(Word);
  if (bytes > frame.bytes) shared.scratch_room -= std::int64_t(bytes - std::exchange(frame.bytes, bytes));
  const std::vector<Move>& moves = frame.moves;
  const bool counts = use.counting && table.by_size() && !moves.empty();
  std::int64_t child_reach = UNLIMITED;
  if (counts) {
    std::int64_t most = scanner.capacity(moves, budget);
    if (const Cost cost = table.costs[moves.front().query]; size <= most && cost == table.costs[moves.back().query]) {
      const int queries = int(std::min<Cost>(budget / cost, size));
      scanner.rank_gains(moves, size, queries);
      most = std::min(most, scanner.reach(queries)), child_reach = scanner.reach(queries - 1);
    }
    if (size > most) return clear(core, words), add_lowest(core, space, most + 1, words), false;
  }
  clear(frame.open.data(), table.query_words), clear(frame.counted.data(), table.query_words);
  frame.queue.clear(), frame.counted_moves.clear();
  std::int64_t most = UNLIMITED;
  Cost cost = 0;
  for (Move move : moves) {
    // Moves of equal cost leave the same budget and, once asked, equally priced other moves.
    if (std::exchange(cost, table.costs[move.query]) != table.costs[move.query] && counts) {
      most = std::min(child_reach, scanner.capacity(moves, budget - cost, move.query));
      frame.counted_moves.emplace_back(cost, most);
    }
    add((move.largest > most ? frame.counted : frame.open).data(), move.query);
    if (move.largest > most) continue;
    move.score = float(cost) / (table.logs[size] - table.logs[move.largest] + 1e-7f);
    frame.queue.push_back(move);
  }
  return true;
}

// Solves every answer of a move, or returns the verdict on one that fails, with its core in the frame.
inline Verdict Worker::try_move(const Question& question, Frame& frame, const Move& move) {
  const Cost cost = table.costs[move.query];
  Verdict verdict;
  Cost worst = 0;
  const auto solves = [&](int answer) {
    table.cut(question.space, move.query, answer, frame.child.data());
    verdict = search(frame.child.data(), question.budget - cost, frame.child_core.data(), question.depth + 1);
    worst = std::max(worst, verdict.bound);
    return verdict.solved;
  };
  if (!may_go_on()) throw Stopped{};
  if (!solves(move.top)) return verdict;
  const int answers = table.queries[move.query].answers;
  if (answers == 2) return solves(1 - move.top) ? Verdict{true, cost + worst, move.query, 0} : verdict;
  std::vector<int> sizes(answers);
  table.count_answers(question.space, move.query, sizes.data());
  frame.answers.clear();
  for (int a = 0; a < answers; a++)
    if (a != move.top && sizes[a] > table.survivors) frame.answers.emplace_back(-sizes[a], a);
  std::sort(frame.answers.begin(), frame.answers.end());
  for (auto [size, answer] : frame.answers)
    if (!solves(answer)) return verdict;
  return {true, cost + worst, move.query, 0};
}

// Tries the oracle of largest answers; or, once the move `lost` has failed, the one that keeps most of its core.
inline bool Worker::oracle_refutes(const Question& question, Frame& frame, const Move* lost) {
  Account& account = frame.oracle_accounts[lost != nullptr];
  if (!use.oracle || (account.balance < 0 && use.thrift) || !oracle.fits(question.size, frame.moves.size())) return false;
  const Work started = work();
  if (lost) {
    other_oracle = frame.moves;
    bool differs = false;
    std::vector<int> sizes(table.widest);
    for (Move& move : other_oracle) {
      table.count_answers(frame.child_core.data(), move.query, sizes.data());
      for (int a = 0; a < table.queries[move.query].answers; a++)
        if (sizes[a] > sizes[move.top]) move.top = a, differs = true;
      scanner.work += table.queries[move.query].answers * words;
    }
    if (!differs) return account.earn(started - work()), false;
  }
  const auto finding = oracle.run(question.space, lost ? other_oracle : frame.moves, question.budget, question.core, [&] { return may_go_on(); });
  if (finding == OracleBound::Finding::unknown) throw Stopped{};
  if (finding == OracleBound::Finding::none) return account.earn(K4 * std::max(frame.refutation_work, work() - started)), true;
  // A certificate that only just fits is a good guess at the queries that a strategy must ask.
  if (!lost && K5) {
    Cost price = 0;
    for (int query : oracle.certificate) price += table.costs[query];
    if (oracle.work - started > 0 || price)
    for (Move& move : frame.queue)
      if (std::count(oracle.certificate.begin(), oracle.certificate.end(), move.query) && oracle.backtracked) move.score /= 16;
  }
  if (!oracle.backtracked) account.earn(started - work());
  return false;
}

// A move that leaves the child's core in one answer fails too, if it leaves less than the core's bound.
inline void Worker::close_holders(const Question& question, Frame& frame, Cost child_bound) {
  const int query_words = table.query_words;
  fill(candidates.data(), table.affordable(question.budget - child_bound), query_words);
  for (int w = 0; w < query_words; w++) candidates[w] = (frame.open[w] | frame.counted[w]) & ~candidates[w];
  const Word* holders = scanner.holders(frame.child_core.data(), candidates.data());
  for (int w = 0; w < query_words; w++) frame.open[w] &= ~holders[w], frame.counted[w] &= ~holders[w];
}

// The core must be unfinished, and keep enough of the largest answer of each move that only counting refuted.
inline void Worker::add_counted_to_core(const Question& question, Frame& frame) {
  if (frame.children.empty() && first(question.core, words) < 0) table.add_unfinished(question.space, question.core);
  auto limit = frame.counted_moves.begin();
  const int counted = size_of(frame.counted.data(), table.query_words);
  if (counted > 64) return copy(question.core, question.space, words);
  for (auto move = frame.moves.begin(); counted && move != frame.moves.end(); ++move) {
    if (!has(frame.counted.data(), move->query)) continue;
    while (limit->first != table.costs[move->query]) ++limit;
    table.cut(question.space, move->query, move->top, spare.data());
    add_lowest(question.core, spare.data(), limit->second + 1 - size_of_both(question.core, spare.data(), words), words);
    scanner.work += 4 * words;
  }
}
}  // namespace search

#include "oracle_bound.hpp"

#include "open_queries.hpp"
#include "ordering.hpp"

namespace gicsolve {
OracleBound::OracleBound(Subproblem& here)
    : here(here),
      table(here.table),
      worker(here.worker),
      reservation(worker.run),
      certificates(worker),
      part(table.words) {
  certificates.most_branches = tuning::ORACLE_MAX_BRANCHES;
  certificates.accept = [this](const std::vector<int>& certificate, Cost left, bool has_room) {
    return may_have_order(certificate, left, has_room);
  };
}

// An oracle keeps each cell as three bits, in three layouts, and has a goal of its own.
bool OracleBound::reserve_memory(int size, std::size_t moves) {
  const std::int64_t cells = std::int64_t(size * moves);
  const std::int64_t goal_cells = table.goal.cells_for(size);
  if (std::max(cells, goal_cells) > tuning::ORACLE_MAX_CELLS) {
    return false;
  }
  return reservation.try_grow_to((3 * cells + goal_cells) / 8);
}

std::optional<ProofId> OracleBound::refute(const Word* given, const std::vector<Move>& moves, Cost budget, Word* core) {
  state = given;
  const std::optional<ProofId> step = refute_at_least_prices(moves, budget, core);
  const bool has_own_prices = table.prices.by_target() && worker.run.use(Technique::own_prices) && !worker.run.proof;
  if (step || !has_own_prices || side.is_over(worker)) {
    return step;
  }
  if (own_prices.refute(state, moves, budget, side.give_up_at, core)) {
    return 0;
  }
  return std::nullopt;
}

// It first fixes every answer, and only if that fails leaves some open. Without rationing it starts with the latter, so
// that small tests reach it.
std::optional<ProofId> OracleBound::refute_at_least_prices(const std::vector<Move>& moves, Cost budget, Word* core) {
  refining_work = 0;
  const bool may_open = may_leave_open(moves, budget);
  if (!may_open || !worker.run.use(Technique::rationing)) {
    return argue_in_time(moves, may_open, budget, core);
  }

  std::optional<ProofId> step = argue_in_time(moves, /*leave_open=*/false, budget, core);
  if (step || side.is_over(worker)) {
    return step;
  }

  const std::vector<int> first_hints = hints;
  const Work first_refining_work = refining_work;
  const Work started = worker.work;
  step = argue_in_time(moves, /*leave_open=*/true, budget, core);
  refining_work = first_refining_work + (worker.work - started);
  if (!first_hints.empty()) {
    hints = first_hints;
  }
  return step;
}

bool OracleBound::may_leave_open(const std::vector<Move>& moves, Cost budget) const {
  if (!may_refine || !worker.run.use(Technique::open_queries) || budget > tuning::MAX_OPEN_QUERY_BUDGET) {
    return false;
  }
  const std::size_t count =
      std::count_if(moves.begin(), moves.end(), [&](const Move& move) { return has_many_answers(move); });
  return count > 0 && count <= tuning::MAX_OPEN_QUERIES && count < moves.size();
}

// A side search does not look at `give_up_at`, so it is stopped from here.
std::optional<ProofId> OracleBound::argue_in_time(const std::vector<Move>& moves, bool leave_open, Cost budget,
                                                  Word* core) {
  std::optional<ProofId> step;
  worker.run_until(side.give_up_at + tuning::ORACLE_OVERRUN, [&] { step = argue(moves, leave_open, budget, core); });
  return step;
}

// A strategy either asks only moves with fixed answers, and so a certificate, or else it asks an open one.
std::optional<ProofId> OracleBound::argue(const std::vector<Move>& moves, bool leave_open, Cost budget, Word* core) {
  hints.clear();
  fixed.clear();
  open.clear();
  for (const Move& move : moves) {
    if (leave_open && has_many_answers(move)) {
      open.push_back(move);
    } else {
      fixed.push_back(move);
    }
  }
  const std::vector<Move> fixed_by_base_cost = leave_open ? fixed : std::vector<Move>();
  build_oracle();
  if (!has_no_certificate(budget)) {
    return std::nullopt;
  }

  // The caller's core may be half built, so it is only written once the whole argument stands.
  Words used(table.words);
  table.loops.deposit(certificates.used.data(), state, table.words, used.data());
  OpenQueries open_queries(here, side, fixed_by_base_cost, used.data());
  if (leave_open && !open_queries.refute(state, open, budget)) {
    return std::nullopt;
  }
  copy(core, used.data(), table.words);
  worker.prune(Technique::oracle);

  Proof* const proof = worker.run.proof.get();
  if (!proof) {
    return 0;
  }
  return proof->oracle_bound(here.states.claim(state, core, budget + 1), fixed_answers(), certificates.tree,
                             open_queries.arguments);
}

// It sorts `fixed`, as an oracle's queries must come in order of cost.
void OracleBound::build_oracle() {
  const Prices& prices = table.prices;
  const auto cost_of = [&](const Move& move) { return table.oracle_cost(move.query, move.adversary_answer); };
  if (prices.by_answer()) {
    std::stable_sort(fixed.begin(), fixed.end(), [&](const Move& a, const Move& b) { return cost_of(a) < cost_of(b); });
  }

  oracle.reset(table.goal, state, table.loops);
  for (const Move& move : fixed) {
    const int origin = table.queries[move.query].origin;
    table.restrict_to_answer(state, move.query, move.adversary_answer, part.data());
    oracle.add_query(origin, cost_of(move), part.data());
    if (prices.has_setups()) {
      oracle.setups.push_back(prices.setups[origin]);
    }
  }
  oracle.setup_costs = prices.setup_costs;
  for (int setup = 0; setup < int(prices.setup_costs.size()); setup++) {
    if (!here.states.is_unpaid(state, setup)) {
      oracle.setup_costs[setup] = 0;
    }
  }
  worker.spend(Technique::oracle, oracle.finish());
  if (worker.run.proof) {
    oracle.concept_origins = table.origins_of(state);
  }
}

bool OracleBound::has_no_certificate(Cost budget) {
  // The state and the fixed answers decide the tree, whose large parts go through the memo.
  const auto write_key = [&](Key& key) {
    here.states.write_key(state, key);
    key.add_kind(Key::Kind::subtree);
    key.words.push_back(fixed.size());
    for (const Move& move : fixed) {
      key.words.push_back(fixed_answer_key(table, move));
    }
  };
  certificates.give_up_at = side.give_up_at;
  const CertificateSearch::Result result = certificates.search(oracle, budget, write_key);
  if (result == CertificateSearch::Result::found && certificates.backtracked) {
    for_each_member(certificates.found.data(), oracle.query_words, [&](int j) { hints.push_back(fixed[j].query); });
  }
  return result == CertificateSearch::Result::none;
}

// The certificate search calls this on each certificate, with the budget that it leaves. If no other move fits beside
// it, a strategy asks exactly its moves, so it does not count if they have no order. Returns false only if that has
// been shown.
bool OracleBound::may_have_order(const std::vector<int>& certificate, Cost left, bool has_room) {
  if (!may_refine || !worker.run.use(Technique::ordering)) {
    return true;
  }
  if (has_room || certificate.size() > Ordering::MOST_MOVES) {
    return true;
  }
  std::vector<Move> moves;
  for (const int j : certificate) {
    moves.push_back(fixed[j]);
  }

  Ordering ordering(here, side, state, std::move(moves));
  const Work started = worker.work;
  const Work limit =
      worker.run.use(Technique::rationing) ? std::min(started + tuning::ORDERING_EFFORT, side.give_up_at) : UNLIMITED;
  bool may_exist = true;
  worker.run_until(limit, [&] { may_exist = ordering.may_exist(left); });
  refining_work += worker.work - started;
  if (!may_exist) {
    if (worker.run.proof) {
      certificates.tree.no_order(ordering.refutations);
    }
    worker.prune(Technique::ordering);
    return false;
  }

  const Word late_moves = ordering.late_moves();
  for_each_member(&late_moves, 1, [&](int i) { drop(certificates.found.data(), certificate[i]); });
  return true;
}

// Each fixed query and its answer, by the caller's numbers.
Numbers OracleBound::fixed_answers() const {
  Numbers answers;
  for (const Move& move : fixed) {
    answers.push_back(table.queries[move.query].origin);
    answers.push_back(table.answer_origin(move.query, move.adversary_answer));
  }
  return answers;
}
}  // namespace gicsolve

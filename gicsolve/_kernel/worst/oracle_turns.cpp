// When the worst-case search tries the oracle bound, and for how long. The bound can refute in a moment what would take
// hours move by move, but on other instances it never succeeds. So each try is paid for in one of three ways:
//
//   rationed  from the `EffortBudget` of nodes with a similar budget, which its successes fill;
//   own       by a node that has dragged on, with a share of the work that it has done;
//   free      where no node like this one has been refuted yet, so that there is nothing to compare the bound with. It
//             then takes ever longer turns, and after each the search over strategies takes a shorter one.
//
// Nothing here can change a value.
#include "oracle_bound.hpp"
#include "search.hpp"

namespace gicsolve {
using Oracles = DepthStatistics::Oracles;

// Gives a decision if the bound refutes the state, or if a turn of the search has settled it. With an `own_effort`
// above 0, the node pays. Otherwise such a turn may write to the core even if no decision comes of it.
std::optional<Decision> WorstCase::try_oracle(const Question& question, Frame& frame, OracleKind kind,
                                              Work own_effort) {
  if (!use(Technique::oracle) || statistics.oracles == Oracles::none) {
    return std::nullopt;
  }
  DepthStatistics::Level& alike = statistics.at(question.budget);
  EffortBudget& effort_budget = alike.oracles[kind];
  const bool is_own = own_effort > 0;
  const bool needs_no_credit = !use(Technique::rationing) || question.size == statistics.start_size;
  if (!is_own && !needs_no_credit && !effort_budget.has_credit()) {
    return std::nullopt;
  }
  const bool is_free = !is_own && (needs_no_credit || (alike.typical_work == 0 && alike.free_oracle_runs > 0));

  if (!oracle) {
    oracle = std::make_unique<OracleBound>(here);
  }
  if (!oracle->reserve_memory(question.size, frame.moves.size())) {
    return std::nullopt;
  }
  const Work started = worker.work;
  Work uncharged = 0;  // work since then that is not held against the bound
  const auto charge = [&] { return worker.work - started - uncharged; };

  std::vector<Move> moves = frame.moves;
  for (Move& move : moves) {
    move.adversary_answer = move.hardest_answer();
  }
  if (kind == AFTER_FAILURE && !answer_to_keep(frame.child_core.data(), moves)) {
    effort_budget.pay(charge());  // it would be the same oracle as before
    return std::nullopt;
  }

  if (is_free) {
    if (const std::optional<Decision> decision = take_free_turns(question, frame, moves, uncharged)) {
      return decision;
    }
  } else {
    const Work rationed_effort =
        effort_budget.credit() + tuning::ORACLE_TYPICAL_NODES * alike.typical_work + tuning::ORACLE_MIN_EFFORT;
    if (const std::optional<Decision> refuted = run_oracle(question, moves, is_own ? own_effort : rationed_effort)) {
      // It refutes the easier states, so it saves less than the mean. Crediting half of the mean makes priced tables
      // 1.6 times slower.
      const Work saved =
          is_own ? tuning::ORACLE_RETRY_SHARE * own_effort : alike.typical_work / tuning::ORACLE_SAVING_SHARE;
      effort_budget.earn(saved - charge());
      return refuted;
    }
  }

  // A failure can still be of use. If the oracle has hardly any certificates, a strategy probably asks the one found.
  frame.oracle_has_failed[kind] = !oracle->side.is_over(worker);
  const bool has_hint = frame.oracle_has_failed[kind] && !oracle->hints.empty();
  if (has_hint && kind == LARGEST_ANSWERS) {
    favour_hints(frame.queue);
  }
  const bool was_useful = has_hint && goal.counts_concepts();
  if (!is_own && !was_useful) {
    effort_budget.pay(charge());
  }
  return std::nullopt;
}

// The bound and the search take turns, until one of them settles the state, or the bound fails with effort to spare.
// `uncharged` grows by the work that is not the unrefined bound's own: the turns keep that in check.
std::optional<Decision> WorstCase::take_free_turns(const Question& question, const Frame& frame,
                                                   const std::vector<Move>& moves, Work& uncharged) {
  Work effort = table.binary ? tuning::ORACLE_EFFORT_BINARY : tuning::ORACLE_EFFORT_MULTIWAY;
  while (true) {
    if (const std::optional<Decision> refuted = run_oracle(question, moves, effort)) {
      statistics.at(question.budget).free_oracle_runs--;
      return refuted;
    }
    uncharged += oracle->refining_work;
    if (!oracle->side.is_over(worker)) {
      return std::nullopt;
    }
    const Work paused = worker.work;
    if (const std::optional<Decision> decision = expand_for_a_while(question, frame, effort)) {
      return decision;
    }
    uncharged += worker.work - paused;
    effort *= tuning::ORACLE_EFFORT_GROWTH;
  }
}

void WorstCase::favour_hints(std::vector<Move>& queue) const {
  for (Move& move : queue) {
    if (std::count(oracle->hints.begin(), oracle->hints.end(), move.query) > 0) {
      move.score /= tuning::ORACLE_HINT_BONUS;
    }
  }
}

// An effort budget learns only from nodes that have ended. So one that drags on tries again at its own expense.
std::optional<Decision> WorstCase::retry_oracles(const Question& question, Frame& frame, Work work_so_far) {
  for (const OracleKind kind : {AFTER_FAILURE, LARGEST_ANSWERS}) {
    if (frame.oracle_has_failed[kind]) {
      continue;
    }
    const Work effort = work_so_far / tuning::ORACLE_RETRY_SHARE;
    if (const std::optional<Decision> decision = try_oracle(question, frame, kind, effort)) {
      return decision;
    }
  }
  return std::nullopt;
}

// Makes each move's `adversary_answer` the one that keeps most of a core. Returns whether any has changed.
bool WorstCase::answer_to_keep(const Word* core, std::vector<Move>& moves) {
  bool has_changed = false;
  for (Move& move : moves) {
    const int answers = table.queries[move.query].answers;
    table.count_answers(core, move.query, answer_sizes.data());
    for (int a = 0; a < answers; a++) {
      if (answer_sizes[a] > answer_sizes[move.adversary_answer]) {
        move.adversary_answer = a;
        has_changed = true;
      }
    }
    worker.spend(Technique::oracle, answers * (5 + words));
  }
  return has_changed;
}

// One run of the bound, against the teacher who gives each move's `adversary_answer`.
std::optional<Decision> WorstCase::run_oracle(const Question& question, const std::vector<Move>& moves, Work effort) {
  const Oracles allowed = statistics.oracles;
  const AtExit restore([&] { statistics.oracles = allowed; });
  statistics.oracles = Oracles::none;  // for its side searches, as `oracle` is in use

  const std::size_t depth = question.depth + 1;
  oracle->may_refine = allowed == Oracles::all;
  oracle->side.give_up_at = worker.work + effort;
  oracle->side.decide = [this, depth](const Word* state, Cost budget, Word* core) {
    return decide(state, budget, core, depth);
  };
  const std::optional<ProofId> step = oracle->refute(question.state, moves, question.budget, question.core);
  if (!step) {
    return std::nullopt;
  }
  return Decision::no(question.budget + 1, *step);
}

// The search's turn after the bound has run out of effort. It uses the next frame, as this node's is half filled. If
// the bound has spent most of its turn on refinements, the search may use it without them.
std::optional<Decision> WorstCase::expand_for_a_while(const Question& question, const Frame& frame,
                                                      Work oracle_effort) {
  const Oracles allowed = statistics.oracles;
  const AtExit restore([&] { statistics.oracles = allowed; });
  statistics.oracles = oracle->refining_work > oracle_effort / 2 ? Oracles::unrefined : Oracles::none;

  Question again = question;
  again.depth++;
  Frame& next_frame = frames.at(again.depth);
  next_frame.key = frame.key;
  std::optional<Decision> decision;
  const Work limit = worker.work + oracle_effort / tuning::ORACLE_SEARCH_SHARE;
  worker.run_until(limit, [&] { decision = expand(again, next_frame); });
  return decision;
}
}  // namespace gicsolve

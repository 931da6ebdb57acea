// Every constant that steers a search. None of them can change a value: only the time and the memory that it takes,
// and which of several best strategies is found.
//
// Effort is counted in ticks (`Work`). A tick takes about a nanosecond, but is counted and not timed, so that a search
// on one thread does the same on every machine. The number of ticks that a loop takes is not a choice, and so it is
// written beside that loop, in its call to `spend`.
#pragma once
#include <chrono>
#include <cstddef>

#include "bits.hpp"

namespace gicsolve::tuning {
// ---- Limits and threads

constexpr Work POLL_INTERVAL = 100'000;          // ticks between two looks at the clock and the stop flags
constexpr int POLLS_PER_CALLBACK = 10;           // such looks between two calls to Python
constexpr std::size_t CELLS_PER_POLL = 1 << 22;  // cells of a table that are built between two calls to Python
constexpr std::size_t STEPS_PER_POLL = 4096;     // steps of a plan that are handed over between two calls to Python
constexpr std::chrono::milliseconds PROGRESS_INTERVAL{40};  // between two reports of the bounds
constexpr std::size_t STACK_BYTES = 256 << 20;              // of a thread, as a strategy can be 10^5 queries deep
constexpr Work SOLO_EFFORT = 2'000'000;             // ticks for which one thread tries a task before the others start
constexpr Work MIN_THREAD_TASK = 20'000;            // ticks from which threads keep out of each other's subtrees
constexpr Work MIN_CLUSTER_TASK = 1'000'000;        // ticks from which a subtree is assigned to one machine
constexpr Work MIN_DELEGATED_EFFORT = 100'000'000;  // ticks from which a task goes to the cluster
constexpr Work EFFORT_BEFORE_DELEGATING = 25'000'000;  // ticks for which such a task is first tried here
constexpr std::size_t BUSY_MARK_SLOTS = 4096;          // slots in the table of subtrees that some thread is searching

// ---- Memory

constexpr int SCRATCH_EIGHTHS = 2;                // eighths of the memory limit for frames and compacted tables
constexpr int MEMO_EIGHTHS = 6;                   // eighths for the memo
constexpr int MEMO_EIGHTHS_WITH_PROOF = 2;        // the same while a proof is recorded
constexpr int PROOF_EIGHTHS = 5;                  // eighths for that proof
constexpr std::size_t MEMO_SHARDS = 64;           // most parts of the memo, each with its own lock
constexpr std::size_t MIN_SHARD_BYTES = 1 << 20;  // a smaller memo has fewer shards
constexpr std::size_t MEMO_GROWTH = 16;           // factor by which a shard grows; its untouched pages take no memory
constexpr float MIN_WORK_TO_SAVE = 10'000;  // ticks from which a memo entry goes into a checkpoint or to the cluster
constexpr std::size_t MIN_MAPPED_WORDS = 2048;         // words from which a block comes straight from the system
constexpr std::size_t MAX_CLASS_MASK_WORDS = 1 << 20;  // words for one mask a class; more classes go without masks
constexpr std::size_t PROOF_CHUNK_BYTES = 1 << 20;     // bytes of a proof that are handed to Python at a time

// ---- Costly techniques in general

constexpr Work TRIAL_SHARE = 32;         // each may waste one tick in so many of the plain search
constexpr Work TYPICAL_WORK_WINDOW = 8;  // nodes over which the mean work of a node is taken

// ---- Compaction

constexpr double MAX_COMPACTED_SHARE = 0.4;      // of the old table's cells that the new one may have
constexpr Work COMPACTION_PAYOFF = 8;            // times its own work that must be expected below it
constexpr Work LATE_COMPACTION_AFTER = 100'000;  // ticks after which a node that was not compacted thinks again
constexpr Work LATE_COMPACTION_FORECAST = 4;     // times its work so far that such a node then expects

// ---- Scanning the queries

constexpr int TABULATED_LOGS = 4096;            // counts below which a logarithm is looked up
constexpr int MAX_FEW_CLASSES = 32;             // classes up to which conflicting pairs are counted a class at a time
constexpr int SPARSE_ANSWER_RATIO = 4;          // answers per concept from which a scan visits concepts, not answers
constexpr int MIN_WIDE_QUERIES_TO_DECODE = 64;  // wide queries from which a scan reads their answers from the planes
constexpr int DECODE_SIZE_RATIO = 4;        // and the table's concepts for each member of the set, from which it does
constexpr int SPARSE_KEY_RATIO = 4;         // words per concept from which a key is made a concept at a time
constexpr int CONCEPTS_PER_EARLY_EXIT = 8;  // concepts between two tests of whether all queries have split a set

// ---- Plans, and the greedy start

constexpr std::int64_t PLAN_STEP_BYTES = 300;         // bytes of a step in the kernel
constexpr std::int64_t EXPORTED_STEP_BYTES = 2000;    // bytes of a step, with its copy in Python
constexpr std::int64_t EXPORTED_SURVIVOR_BYTES = 12;  // more bytes for each of its survivors
constexpr std::int64_t MIN_STEPS_PER_CONCEPT = 4;     // such steps that a plan may have under any limit
constexpr std::int64_t PLAN_MEMORY_FACTOR = 3;        // times the search's memory that the caller keeps for plans
constexpr std::int64_t MIN_PLAN_BYTES = 1 << 20;      // bytes that a plan may take under any limit
constexpr int PLAN_COMPACTION_RATIO = 8;              // factor by which a set shrinks before a plan compacts it
constexpr int MIN_PLAN_STEP_TO_STORE = 5;             // concepts from which a step of a plan goes into the memo
constexpr Work PLAN_STEP_WORTH = 1000;                // ticks per concept that such an entry counts as, for eviction
constexpr std::chrono::milliseconds GREEDY_HASTE_AFTER{100};    // past the time limit, it looks at fewer queries
constexpr std::chrono::milliseconds GREEDY_GIVE_UP_AFTER{300};  // past the time limit, it gives up a large plan
constexpr int GREEDY_FIRST_QUERIES = 64;  // queries that it looks at first, in haste or on a small set
constexpr int GREEDY_QUERY_GROWTH = 6;    // factor by which they grow
constexpr int GREEDY_SMALL_WORDS = 16;    // words of concepts up to which it never gives up a plan without overlap
constexpr int GREEDY_POLL_SIZE = 256;     // concepts above which it looks at the clock after every move

// ---- The worst case: which budgets are tried

constexpr Work WORST_FIRST_EFFORT = 100'000'000;  // ticks for the first try of a budget
constexpr Work WORST_RESUME_EFFORT = 10'000'000;  // ticks for asking a loaded memo what it knows
constexpr Work WORST_EFFORT_GROWTH = 4;           // factor from one round of tries to the next
constexpr int WORST_FAILURES_PER_ROUND = 4;       // budgets left undecided before the effort grows
constexpr Cost WORST_FINE_GAP = 8;                // budgets in a gap above which it is halved, not closed from above
constexpr int BUDGET_CLASS_BITS = 5;              // leading bits in which budgets with shared statistics agree

// ---- The worst case: a node

constexpr Work MIN_WORK_TO_STORE = 600;          // ticks below which searching again is cheaper than a memo entry
constexpr Work MIN_WORK_TO_STORE_PER_WORD = 16;  // more ticks for each word of its key
constexpr int MAX_COUNTED_MOVES_IN_CORE = 64;    // moves refuted by counting, above which the whole set is the core
constexpr int MAX_INSERTED_GAINS = 16;           // best gains up to which insertion beats sorting them all
constexpr int WORST_LATE_COMPACTION_RATIO = 2;   // moves to try per move tried, above which a node thinks again
constexpr int KRAFT_RATES = 8;                   // rates at which Kraft's inequality is tried
constexpr int KRAFT_MAX_ANSWERS = 6;             // answers of a query, above which it is not tried

// ---- The worst case: the last two queries

constexpr int MIN_WIDE_QUERIES_TO_SKIP_SCAN = 257;  // wide queries from which a scan costs more than it tells
constexpr int MIN_PAIR_WORK_TO_INDEX = 41;          // ticks to compare two concepts, from which cores are indexed
constexpr int MAX_INDEXED_CORE = 15;                // concepts in such a core
constexpr std::size_t FREE_BYTES_PER_INDEXED = 4;   // bytes of scratch that must be free for each of that index
constexpr int SAMPLE_WORDS = 2;                     // words of sampled queries, by which close pairs are found
constexpr int MIN_WIDE_QUERIES_TO_SAMPLE = 512;     // wide queries from which a table has that sample
constexpr std::size_t CLOSE_PAIR_CONCEPTS = 40;     // concepts among which close pairs are sought
constexpr std::size_t CLOSE_PAIRS = 16;             // pairs that are kept of those
constexpr int MIN_QUERIES_FOR_CLOSE_PAIRS = 8;      // open queries below which each is simply tried
constexpr int TWO_CLASSES_MAX_WORDS = 4;            // words of queries; the pass takes time in their square
constexpr int TWO_CLASSES_FIRST_BATCH = 10;         // concepts of each class that are taken before the first test
constexpr int TWO_CLASSES_GROWTH_SHARE = 4;         // each batch is larger by one part in so many

// ---- The worst case: the oracle bound

constexpr Work ORACLE_FIRST_CREDIT = 100'000;      // ticks that it may waste before it has saved any
constexpr int ORACLE_FREE_RUNS = 8;                // refutations that go unrationed while nothing compares with them
constexpr Work ORACLE_EFFORT_BINARY = 20'000'000;  // ticks for the first try of such a run
constexpr Work ORACLE_EFFORT_MULTIWAY = 300'000;   // lower, as open queries fail more often, at a higher cost
constexpr Work ORACLE_EFFORT_GROWTH = 4;           // factor from one try to the next
constexpr Work ORACLE_SEARCH_SHARE = 2;         // after each, the plain search gets one part in so many of that effort
constexpr Work ORACLE_MIN_EFFORT = 10'000;      // ticks that a rationed run gets beyond its credit
constexpr Work ORACLE_TYPICAL_NODES = 2;        // and the work of so many typical nodes
constexpr Work ORACLE_SAVING_SHARE = 8;         // a success is credited with one part in so many of a typical node
constexpr Work ORACLE_RETRY_AFTER = 1'000'000;  // ticks after which a long node tries it at its own expense
constexpr Work ORACLE_RETRY_SHARE = 6;          // with one part in so many of its work so far
constexpr Work ORACLE_OVERRUN = 200'000;        // ticks by which a side search may pass the effort
constexpr float ORACLE_HINT_BONUS = 16;         // factor by which a hard-won certificate's queries score better
constexpr std::int64_t ORACLE_MAX_CELLS = 1 << 25;    // concepts times queries
constexpr std::size_t ORACLE_MAX_BRANCHES = 40;       // branches of a node, past which strategies are the fewer
constexpr Work ORDERING_EFFORT = 4'000'000;           // ticks for putting one certificate in order
constexpr std::size_t ORDERING_MAX_DEAD_ENDS = 4096;  // endings that fail before it gives up
constexpr std::size_t MAX_OPEN_QUERIES = 4;           // queries of many answers that may stay open
constexpr Cost MAX_OPEN_QUERY_BUDGET = 256;           // units of cost, as each amount that can be spent gets a tree
constexpr int NARROWING_FAILURES = 3;                 // failures after which a hard set is made no smaller

// ---- The certificate search

constexpr Work LARGE_TREE = 2'000'000;        // ticks after which a tree is walked again, with its branches in the memo
constexpr Work LARGE_BRANCH = 50'000;         // typical ticks above which the branches of a depth go through the memo
constexpr Work MIN_BRANCH_TO_STORE = 6'250;   // ticks above which one of those branches gets an entry
constexpr Work FIRST_BRANCH_GUESS = 200'000;  // ticks that a branch is taken to cost before any has been measured
constexpr Work BRANCH_GUESS_DRIFT = 16;       // ticks added to that guess at each node, so that it is measured again
constexpr Work BRANCH_WORK_WINDOW = 16;       // branches over which their mean work is taken
constexpr std::size_t UNRATIONED_SHARED_DEPTHS = 2;  // depths that go through the memo while rationing is off

// ---- The symmetries of a node

constexpr std::size_t GENERATORS = 6;         // random symmetries that are taken to generate a group; four often do not
constexpr std::size_t STABILISER_TRIES = 16;  // products that are tried for those of a subset
constexpr Word STABILISER_RANDOM_FACTORS = 3;  // most factors that such a product gets at random
constexpr int STABILISER_MAX_STEPS = 12;       // factors from which a way back is too long
constexpr std::size_t SWAP_MAX_KINDS = 4;      // concepts that each other is tried with, among those that look alike
constexpr Work SYMMETRY_DELAY_WITH_GROUP = 8;  // times later that a node looks for itself, once the group is known
constexpr int SYMMETRY_MAX_FAILURES = 15;  // fruitless tries in a row, up to which the share that may be wasted shrinks
constexpr Work SYMMETRY_EFFORT_FACTOR = 4;  // times the node's work so far that a search for them may take
constexpr Work SYMMETRY_SAVING_SHARE = 4;   // a skipped move is credited with one part in so many of a tried one
constexpr Work SYMMETRY_SAVING_SHARE_WITH_IMAGES = 32;  // less, as the memo would have known the move's parts
constexpr int SYMMETRY_MAX_MISSES = 5;                 // runs of colour refinement in a row that suggest no permutation
constexpr int SYMMETRY_MAX_IDLE_GUESSES = 3;           // permutations in a row that join no orbits
constexpr std::size_t SYMMETRY_GRAPH_GROWTH = 2;       // factor by which the graph's queries grow after a wrong guess
constexpr std::size_t SYMMETRY_QUERIES_PER_POLL = 64;  // queries added to the graph between two looks at the clock
constexpr std::size_t SYMMETRY_MOVES_PER_POLL = 256;   // moves checked between two looks at the clock
constexpr std::size_t FINGERPRINT_SAMPLE = 128;        // concepts from which a wide query's hash is taken at first
constexpr std::size_t FINGERPRINT_SAMPLE_GROWTH = 8;   // factor by which they grow while two hashes are equal

// ---- The symmetries of the whole problem, and images

constexpr int GROUP_RETRIES = 10;       // searches for one that may fail by bad luck
constexpr Work GROUP_PAUSE_FACTOR = 1;  // times the work of such a search that the main search does before the next
constexpr Work CHAIN_PAUSE_FACTOR = 1;  // times the work of them all that it does before the chain is built
constexpr std::size_t GROUP_MAX_POINTS = 2048;    // answers that the group may act on
constexpr std::size_t CHAIN_MAX_CELLS = 1 << 19;  // permutations times points, above which an image costs too much
constexpr std::size_t CHAIN_QUIET_ROUNDS = 20;    // random elements in a row that add nothing, before the chain is done
constexpr std::size_t CHAIN_QUIET_ROUNDS_PER_POINT = 6;  // more of them for each point of its largest orbit
constexpr Work IMAGE_TRIAL_SHARE = 16;                   // images may waste one tick in so many of the search
constexpr int IMAGE_MISSES_PER_FAILURE = 32;             // searches without a hit that count as one fruitless try
constexpr Work IMAGE_SAVING_SHARE = 2;                   // a hit is credited with one part in so many of a typical node
constexpr Work IMAGE_WORK_WINDOW = 16;                   // nodes over which that typical work is taken

// ---- Rounds and fixed sets

constexpr int ROUNDS_MEMO_EIGHTHS = 3;              // eighths of the memory limit for what is known of the cells
constexpr Cost MAX_BATCH_RANGES = 16;               // ranges into which the costs of a batch are cut
constexpr std::size_t PAIRS_PER_CONCEPT = 16;       // close pairs with which a list of cores starts, for each concept
constexpr Work ROOT_PAIRS_EFFORT = 400'000'000;     // ticks for finding those of the whole problem
constexpr Work CELL_PAIRS_EFFORT = 100'000;         // and those of a cell
constexpr int NEW_CORES_AT_ONCE = 8;                // cores that are taken from a batch that does not finish
constexpr std::size_t MAX_COUNTED_CELLS = 64;       // cells of a batch that are followed for the counting bound
constexpr std::size_t CORES_FOR_ORDERING = 256;     // cores by which the queries of a branching are ranked
constexpr std::size_t BATCH_GROUP_GENERATORS = 7;   // random symmetries that stand for a group
constexpr int BATCH_GROUP_WORD_LENGTH = 8;          // least number of generators that make a random symmetry
constexpr Work BATCH_GROUP_EFFORT = 400'000'000;    // ticks for finding the symmetries of the whole problem
constexpr Work BATCH_GROUP_PAYOFF = 20;             // times the work of finding them that a cell is tried without
constexpr std::size_t GREEDY_BATCH_CELLS = 256;     // cells by which a greedy batch picks its next query
constexpr Work GREEDY_ROUNDS_EFFORT = 300'000'000;  // ticks for greedy strategies of several rounds
constexpr double GREEDY_ROUNDS_DECAY = 0.75;        // factor by which the rounds fall from one of those to the next
constexpr Cost ROUNDS_STRIDE_CUT = 4;        // factor by which the lower bound's stride shrinks after a hard budget
constexpr Work ROUNDS_FIRST_TURN = 200'000;  // ticks for each method's first turn; turns then double
constexpr Work ROUNDS_LONGEST_TURN = 40'000'000;  // up to this
constexpr Work ROUNDS_PATIENCE = 8;               // turns for which a task that cannot be divided may first run
constexpr Work SWAP_SHARE = 2;                    // the local search gets one part in so many of a turn

// ---- The total and the size: how the effort is divided

constexpr Work SUM_FIRST_EFFORT = 20'000'000;  // ticks for the exact search in the first round
constexpr Work SUM_EFFORT_GROWTH = 2;          // factor from one round to the next
constexpr Work SUM_BEAM_SHARE = 8;             // the beams get one part in so many of a round's effort
constexpr Work SUM_PROBE_SHARE = 16;           // likewise the probes, which raise the lower bound
constexpr Work SUM_OVERLAP_SHARE = 2;          // likewise the exact search for a total under overlap
constexpr int PROBE_FIRST_HALVINGS = 2;        // times that the gap is halved to give a probe's step
constexpr int PROBE_MAX_HALVINGS = 20;         // what that may grow to, by one for each probe that runs out of effort
constexpr int BEAM_GROWTH_SHARE = 2;           // a beam widens by 1, and by one part in so many of its width
constexpr Work POLISH_EFFORT = 40'000'000;     // ticks for lowering the average of a strategy for the worst case
constexpr Work POLISH_PLAN_EFFORT = 160'000'000;  // ticks for then reading the better plan
constexpr Work POLISH_GREEDY_FACTOR = 8;          // times the work of the greedy start that each of those two also gets
constexpr std::int64_t OVERLAP_MEMORY_SHARE = 5;  // the search under overlap gets one part in so many of the memory

// ---- The total and the size: a node

constexpr int SIZE_CLASSES = 64;               // classes of sizes, each with its own statistics
constexpr float SIZE_CLASSES_PER_LOG = 4;      // such classes for each unit of the size's natural logarithm
constexpr std::size_t BEAM_RANKED_FACTOR = 2;  // times its width that a beam ranks moves, as some may break the cap
constexpr std::size_t BEAM_RANKED_EXTRA = 6;   // moves that it ranks beyond those
constexpr Work BEAM_CAP_EFFORT = 20'000;  // ticks per unit of width that a beam spends on whether a part fits the cap
constexpr Work BEAM_CAP_SCANS = 100;      // and the work of so many scans of the moves
constexpr std::size_t SUM_LATE_COMPACTION_RATIO = 3;  // moves to try per move tried, above which a node thinks again
constexpr int MIN_UNMEASURED_PART_TO_SHARE = 32;      // concepts from which a part of unknown work counts as large
constexpr int MAX_BRANCHLESS_WEIGHING = 16;           // concepts up to which an answer is weighed by a look at each
constexpr int MAX_PLAYED_CODE = 7;    // concepts up to which it is tested whether the best code can be played
constexpr int PLAYED_CODE_WORDS = 2;  // words of queries that are tried for that
constexpr int CODING_DEPTHS = 12;     // depths with their own cost and width; deeper ones are taken to be like the last
constexpr int CODING_KRAFT_ROUNDS = 3;           // multipliers that are tried in the bound by Kraft's inequality
constexpr double CODING_KRAFT_FIRST_RATE = 1.4;  // the first of them over weight times cost; about 1 / ln 2
constexpr double DISCOUNT_MAX_SIZE_RATIO = 1.5;  // concepts per answer up to which a set is tried without a scan
constexpr int DISCOUNT_FEW_SIZE_RATIO = 4;       // the same among few concepts, whose pairs are soon compared
constexpr int DISCOUNT_FEW_CONCEPTS = 56;        // concepts up to which they count as few
constexpr int DISCOUNT_MIN_QUERY_RATIO = 4;      // queries per concept from which that is worth it
constexpr Cost DISCOUNT_SLACK =
    2;  // units of cost above the bound on other moves, below which discounted ones are solved
constexpr int COLLISION_MIN_TRIES = 8;    // moves that are tried in order of their collisions, before a scan takes over
constexpr int COLLISION_TRIES_SHARE = 8;  // and one in so many of all queries

// ---- The size, by cores

constexpr int SIZE_MAX_SLOTS = 4096;                // answers of all queries; a larger table is searched without cores
constexpr int SIZE_BUDGET_CLASSES = 64;             // budgets with statistics of their own; larger ones share the last
constexpr Cost MAX_INDEXED_SIZE = 4096;             // questions; a core with a higher bound stays out of the index
constexpr std::size_t CORE_INDEX_BLOCKS = 32;       // blocks of 512 cores that a thread keeps for each bound
constexpr std::int64_t CORE_INDEX_SPARE_SHARE = 8;  // the index leaves one part in so many of the memory as scratch
constexpr std::size_t CORE_JOURNAL_LENGTH = 2048;   // cores by which a thread may lag behind the others

// ---- Rollouts

constexpr int ROLLOUT_FIRST_WIDTH = 4;   // moves that the first rollout of each level tries in a state
constexpr int ROLLOUT_WIDTH_GROWTH = 4;  // factor from one rollout to the next
constexpr int ROLLOUT_LAST_WIDTH = 64;   // moves after which the next level begins
constexpr int ROLLOUT_MAX_LEVEL = 8;     // levels of nesting
constexpr Work ROLLOUT_SHARE = 3;        // they get one part in so many of a round's effort
constexpr int ROLLOUT_PATIENCE = 4;      // rounds without a better plan, after which they get the next share
constexpr Work IDLE_SEARCH_SHARE = 10;   // for them, and for the exact search under overlap while a bound rises
constexpr std::int64_t ROLLOUT_MEMORY_SHARE = 8;  // they get one part in so many of the memory
constexpr Work ROLLOUT_CAP_EFFORT = 100'000;      // ticks that they spend on whether a move fits the cap
constexpr double ROLLOUT_PAIR_EXPONENT = 0.6;     // a set's size is guessed to grow as this power of its conflicts
constexpr double ROLLOUT_LEAST_WEIGHT = 1e-3;     // added to each concept's weight in the greedy choice

// ---- The total under overlap

constexpr int RIVALS_FIRST_HALVINGS = 6;        // times that the gap is halved to give the first probe's step
constexpr double CONFIRMATION_MAX_PATHS = 1e6;  // sequences of answers times words, which limits how deep it looks
constexpr int CONFIRMATION_MAX_DEPTH = 3;       // questions
constexpr std::size_t CONFIRMATION_MAX_BYTES = 32 << 20;  // of a thread's cache
constexpr std::size_t CONFIRMATION_GROWTH = 4;            // factor by which that grows

// ---- The search under chances

constexpr int CHANCE_MAX_VOLUME_TESTS = 64;  // tests left, up to which the volume bound is computed
constexpr int CHANCE_MAX_LANE_ANSWERS = 4;   // answers of a test, up to which the last tests are tried in vectors
constexpr std::size_t CHANCE_LANES_MEMORY_SHARE = 16;  // their table may take one part in so many of the memory
constexpr int CHANCE_MIN_SHARED_TESTS = 4;             // tests left, from which threads keep out of each other's moves
constexpr int CHANCE_MIN_PAIR_TESTS = 5;        // tests left, from which the bound by pairs saves more than it takes
constexpr int CHANCE_MAX_PAIR_WORLDS = 256;     // worlds, up to which that bound compares every pair
constexpr double CHANCE_CLEAR_MARGIN = 1e-9;    // a difference that rounding cannot have made
constexpr double CHANCE_LEAST_WEIGHT = 1e-280;  // a search stops at a lighter world, as floating point would lose it

// ---- Games on items

constexpr int ITEM_COLOUR_ROUNDS = 2;     // rounds of colour refinement, by which the items are put in order
constexpr int ITEM_EVEN_TRIES = 4;        // even moves that are tried before all moves are
constexpr Work ITEM_EVEN_EFFORT = 1000;   // ticks of a pass for even moves, for each live item and each of its holders
constexpr double ITEM_FIRST_SLACK = 256;  // the first pass with slack allows one part in so many of the weight
constexpr double ITEM_LAST_SHARED_SLACK = 16;  // and the last pass that shares out the blocks, one in so many
constexpr double ITEM_GRAINS_PER_SLACK = 2;    // steps in the counts of roles that the slack of a pass spans
constexpr Work ITEM_SHRINK_EFFORT = 4;  // times the work of a refutation that may go into refuting a smaller answer
constexpr Work ITEM_MIN_SHRINK_EFFORT = 1'000'000;           // and ticks besides
constexpr Work ITEM_WORK_PER_SURVIVOR = 1000;                // ticks that a node is expected to take
constexpr std::int64_t ITEM_REPLAY_BYTES_PER_SURVIVOR = 32;  // with errors: bytes for each survivor of a step
constexpr std::size_t ITEM_BYTES_PER_CALL = 256;             // bytes of the stack for one choice of a role
constexpr std::size_t ITEM_CALLS_PER_NODE = 16;              // as much as so many choices is taken by a node itself
}  // namespace gicsolve::tuning

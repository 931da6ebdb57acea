// The source of moves in a game on items. It makes the queries of a position one item at a time, and drops each start
// of a query that counting rules out. Checker rule: items.
//
// Queries with the same count of each role in each block are alike, so roles never fall within a block. A survivor is
// *settled* once the roles so far fix its answer. An item whose holders are all settled is *spare*: like one that is
// not live, its role changes only the price. It gets no turn, and fills up the cheapest offer that has room for the
// roles that were chosen.
#pragma once
#include <limits>

#include "counting.hpp"
#include "position.hpp"

namespace gicsolve::items {
// A move as the memo keeps it: an offer, and a role for each of a position's items.
struct Move {
  static constexpr Role SPARE = 255;
  int offer = -1;
  Words packed;  // a byte for each role

  // Makes all of so many items spare.
  void reset(std::size_t items) { packed.assign(divide_rounding_up(items, sizeof(Word)), ~Word{0}); }
  Role* roles() { return reinterpret_cast<Role*>(packed.data()); }
  const Role* roles() const { return reinterpret_cast<const Role*>(packed.data()); }
};

class Moves {
 public:
  // One choice of a role. A start of a query is a list of them. The last role goes to the whole rest of a block.
  struct Choice {
    int item;   // the place of the first that gets the role
    int count;  // of those that do
    Role role;
    int offer;  // the cheapest that has room for the choices up to this one
  };

  // Leaves out moves, to find the promising ones quickly. The survivors have weights for this, on which no bound rests.
  struct Filter {
    double most_weight = std::numeric_limits<double>::infinity();  // of an answer
    double grain = 0;            // the roles in a block change only at steps of this share of all the items
    bool shares_blocks = false;  // a block whose holders can bear an error goes to the roles in equal shares
  };
  Filter filter;  // `prepare` resets it, and a visitor may tighten it
  double total_weight = 0;

  Moves(const Game& game, Counting& counting, Worker& worker) : game(game), counting(counting), worker(worker) {}

  // The position must stay as it is while its moves are made.
  void prepare(const Position& position);

  // Calls `visit` at each move that counting leaves within the budget, until it has spent the effort on making them.
  void for_each(Cost budget, Work effort, const std::function<void()>& visit);

  // A weight above which counting rules every answer out, at the cheapest price.
  double useful_weight(Cost budget);

  std::size_t bytes() const { return sums.capacity() * (sizeof(Sum) + sizeof(int)); }

  // ---- For the visitor

  const std::vector<Choice>& choices() const { return chosen; }
  Cost price_after(int choice_count) const { return game.offers[offer_after(choice_count)].price; }
  Cost price() const { return price_after(int(chosen.size())); }
  int size_of(int answer) const { return sizes[answer]; }
  double weight_of(int answer) const { return weights[answer]; }
  double heaviest_weight() const { return *std::max_element(weights.begin(), weights.end()); }
  void write_move(Move& move) const;

  // Writes a state that the answer leaves at least, to every query that starts with so many of the choices.
  void write_state(int answer, int choice_count, State& after) const;

  // The fewest choices that give the same state as so many do.
  int choices_needed(int answer, int choice_count) const;

  // Leaves out the other queries that start with so many of the choices.
  void abandon(int choice_count) { abandoned = choice_count; }
  void stop() { abandon(0); }

 private:
  static constexpr int NEVER = std::numeric_limits<int>::max();

  // The range that a survivor's sum can still take.
  struct Sum {
    int low;
    int high;
    int settled_at;  // the number of choices that have settled it, or NEVER
    int answer;      // once it is settled
    int lives;
    bool is_counted;
  };
  // The places of a block's first item, and of the first after it.
  struct Block {
    int first;
    int end;
  };
  // What counting allows after a query of some price.
  struct Room {
    Cost price = -1;
    const Counting::Row* row = nullptr;  // null if counting says nothing
    Wide free = 0;                       // the volume that the survivors for which an answer is true may add
  };
  const Game& game;
  Counting& counting;
  Worker& worker;
  const int layers = game.errors + 1;
  const int least_coefficient = *std::min_element(game.coefficients.begin(), game.coefficients.end());
  const int greatest_coefficient = *std::max_element(game.coefficients.begin(), game.coefficients.end());
  const Position* position = nullptr;
  Cost least_queries = 0;
  std::vector<double> weight_by_lives;
  std::vector<int> counted_by_lives;
  std::vector<Block> block_of;  // by an item's place

  // The state of `for_each`.
  Cost budget = 0;
  Work effort_left = 0;
  const std::function<void()>* visit = nullptr;
  int abandoned = NEVER;  // the queries that start with so many of the choices are left out
  Room room;
  std::vector<Choice> chosen;
  std::vector<int> role_counts;
  std::vector<Sum> sums;  // of each survivor
  int unsettled = 0;
  std::vector<int> sizes;       // by answer: the survivors that are settled on it
  std::vector<double> weights;  // likewise
  std::vector<int> counted;     // likewise, those that count, by answer and lives

  int offer_after(int choice_count) const { return choice_count == 0 ? 0 : chosen[choice_count - 1].offer; }
  // The least and the most that an item adds to a sum, over all roles, if the survivor gives it this value.
  int least_term(int value) const { return std::min(value * least_coefficient, value * greatest_coefficient); }
  int greatest_term(int value) const { return std::max(value * least_coefficient, value * greatest_coefficient); }

  void list_blocks();
  void start_sums();
  void extend(int item, Role least_role);
  bool is_spare(int item) const;
  bool is_in_share(int item, Role role) const;
  int next_offer(Role role, int count);
  void for_each_holder(const Choice& choice, auto visit);
  void choose(const Choice& choice);
  void take_back();
  void settle_if_fixed(Sum& sum);
  void tally(const Sum& sum, int change);
  void set_room(Cost price);
  bool fits();
  void spend(Work ticks);
};
}  // namespace gicsolve::items

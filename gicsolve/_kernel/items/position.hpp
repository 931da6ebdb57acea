// A state with its items in blocks, and in a standard order.
//
// An item is *live* if some survivor gives it a value; the others only fill a query up. Two live items are
// *interchangeable* if swapping them takes the state to itself. That is an equivalence, whose classes are the *blocks*.
// States that differ only in the names of their items cost the same. In the standard order they mostly get one key.
#pragma once
#include "../core/run.hpp"
#include "game.hpp"

namespace gicsolve::items {
struct Position {
  // A survivor, by its place in the state, with the value that it gives some item.
  struct Holder {
    int place;
    int value;
  };
  struct Item {
    int number;
    int first_holder;  // its holders are those from here on in `holders`
    int holder_count;
    int lives;    // the most that a holder has
    Word colour;  // a hash of its part in the state, which interchangeable items share
    int block;    // the number of its block's first item
  };

  State state;
  std::vector<Item> items;  // the live ones, in the standard order, in which each block stands together
  std::vector<Holder> holders;
  Key key;  // two positions have one key only if matching their items in order takes one state to the other

  std::span<const Holder> holders_of(const Item& item) const {
    return std::span(holders).subspan(item.first_holder, item.holder_count);
  }
  bool starts_block(std::size_t i) const { return i == 0 || items[i].block != items[i - 1].block; }
  std::vector<std::vector<int>> blocks() const;
};

// Finds a concept by its values. All threads share it.
class ConceptIndex {
 public:
  explicit ConceptIndex(const Game& game);

  // The concept that h becomes when two items are swapped, or -1 if there is none.
  int swapped(int h, int one, int other) const;

 private:
  const Game& game;
  std::vector<Word> hashes;  // of each concept: the sum of value times the item's hash
  HashIndex by_hash;

  static Word hash_of_item(int item) { return mix(Word(item) + 1); }
};

// Makes positions, on one thread.
class Arranger {
 public:
  Arranger(const Game& game, const ConceptIndex& index, Worker& worker);

  // Fills in a position from its state. The key is not yet sealed.
  void arrange(Position& position);

 private:
  using Token = std::uint32_t;  // a part of a key
  struct Row {
    int place;  // of the survivor
    int first_token;
    int token_count;
  };
  struct ClassNotes {
    int size = 0;  // of its survivors
    Word colour = 0;
    int image = -1;   // the class that a swap takes it to
    int touched = 0;  // its survivors that give a value to one of the swapped items
    int label = -1;   // in the key
  };
  const Game& game;
  const ConceptIndex& index;
  Worker& worker;
  // Between two calls, these three hold only -1, or blank notes.
  std::vector<int> place_of_item;
  std::vector<int> lives_of_concept;
  std::vector<ClassNotes> class_notes;

  std::vector<Word> colours;  // of the survivors
  std::vector<int> touched_classes;
  std::vector<Token> row_tokens;
  std::vector<Token> tokens;
  std::vector<Row> rows;

  void list_holders(Position& position);
  void refine_colours(Position& position);
  void find_blocks(Position& position);
  bool are_interchangeable(const Position& position, const Position::Item& one, const Position::Item& other);
  bool swap_keeps_classes(const Position& position, const Position::Item& one, const Position::Item& other);
  void list_rows(const Position& position);
  void write_key(Position& position);
};
}  // namespace gicsolve::items

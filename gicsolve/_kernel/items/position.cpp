#include "position.hpp"

#include <tuple>

namespace gicsolve::items {
namespace {
using Item = Position::Item;

int value_at(const std::vector<Cell>& cells, int item) {
  const auto cell =
      std::partition_point(cells.begin(), cells.end(), [&](const Cell& each) { return each.item < item; });
  return cell != cells.end() && cell->item == item ? cell->value : 0;
}

// Whether two concepts have the same values on all but two items.
bool agree_elsewhere(const std::vector<Cell>& left, const std::vector<Cell>& right, int one, int other) {
  const auto is_elsewhere = [&](const Cell& cell) { return cell.item != one && cell.item != other; };
  auto in_left = left.begin();
  auto in_right = right.begin();
  while (true) {
    in_left = std::find_if(in_left, left.end(), is_elsewhere);
    in_right = std::find_if(in_right, right.end(), is_elsewhere);
    if (in_left == left.end() || in_right == right.end()) {
      return in_left == left.end() && in_right == right.end();
    }
    if (*in_left != *in_right) {
      return false;
    }
    ++in_left;
    ++in_right;
  }
}

// The items of the heaviest and the most survivors come first, as their roles decide the most.
void sort_items(Position& position) {
  const auto rank = [](const Item& item) {
    return std::tuple(-item.lives, -item.holder_count, item.colour, item.block, item.number);
  };
  const auto is_before = [&](const Item& one, const Item& other) { return rank(one) < rank(other); };
  std::sort(position.items.begin(), position.items.end(), is_before);
}

bool look_alike(const Item& one, const Item& other) {
  return one.colour == other.colour && one.lives == other.lives && one.holder_count == other.holder_count;
}
}  // namespace

std::vector<std::vector<int>> Position::blocks() const {
  std::vector<std::vector<int>> found;
  for (std::size_t i = 0; i < items.size(); i++) {
    if (starts_block(i)) {
      found.emplace_back();
    }
    found.back().push_back(items[i].number);
  }
  return found;
}

ConceptIndex::ConceptIndex(const Game& game) : game(game), hashes(game.size()), by_hash(game.size()) {
  for (int h = 0; h < game.size(); h++) {
    for (const Cell& cell : game.concepts[h]) {
      hashes[h] += Word(cell.value) * hash_of_item(cell.item);
    }
    by_hash.number(hashes[h], h);
  }
}

// The values are compared in full, so a collision of hashes can only hide a symmetry.
int ConceptIndex::swapped(int h, int one, int other) const {
  const std::vector<Cell>& cells = game.concepts[h];
  const int at_one = value_at(cells, one);
  const int at_other = value_at(cells, other);
  if (at_one == at_other) {
    return h;
  }
  const int image = by_hash.find(hashes[h] + Word(at_one - at_other) * (hash_of_item(other) - hash_of_item(one)));
  if (image < 0) {
    return -1;
  }
  const std::vector<Cell>& found = game.concepts[image];
  const bool is_swapped = value_at(found, one) == at_other && value_at(found, other) == at_one;
  return is_swapped && agree_elsewhere(cells, found, one, other) ? image : -1;
}

Arranger::Arranger(const Game& game, const ConceptIndex& index, Worker& worker)
    : game(game),
      index(index),
      worker(worker),
      place_of_item(game.item_count, -1),
      lives_of_concept(game.size(), -1),
      class_notes(game.classes.size()) {}

void Arranger::arrange(Position& position) {
  colours.clear();
  for (const Survivor& survivor : position.state) {
    lives_of_concept[survivor.number] = survivor.lives;
    colours.push_back(mix(Word(survivor.lives) + 1));
    if (game.has_classes()) {
      class_notes[game.classes[survivor.number]].size++;
    }
  }
  list_holders(position);
  for (int round = 0; round < tuning::ITEM_COLOUR_ROUNDS; round++) {
    refine_colours(position);
  }
  sort_items(position);
  if (worker.run.use(Technique::symmetry)) {
    find_blocks(position);
  }
  write_key(position);

  for (const Survivor& survivor : position.state) {
    lives_of_concept[survivor.number] = -1;
    if (game.has_classes()) {
      class_notes[game.classes[survivor.number]] = {};
    }
  }
  for (const Item& item : position.items) {
    place_of_item[item.number] = -1;
  }
  worker.spend(Technique::symmetry, 300 + 40 * Work(position.holders.size() + position.items.size()));
}

// Lists the live items, each as a block of its own.
void Arranger::list_holders(Position& position) {
  std::vector<Item>& items = position.items;
  items.clear();
  for (const Survivor& survivor : position.state) {
    for (const Cell& cell : game.concepts[survivor.number]) {
      if (place_of_item[cell.item] < 0) {
        place_of_item[cell.item] = int(items.size());
        items.push_back(
            {.number = cell.item, .first_holder = 0, .holder_count = 0, .lives = 0, .colour = 0, .block = cell.item});
      }
      items[place_of_item[cell.item]].holder_count++;
    }
  }
  int total = 0;
  for (Item& item : items) {
    item.first_holder = total;
    total += item.holder_count;
    item.holder_count = 0;
  }
  position.holders.resize(total);
  for (int place = 0; place < int(position.state.size()); place++) {
    for (const Cell& cell : game.concepts[position.state[place].number]) {
      Item& item = items[place_of_item[cell.item]];
      position.holders[item.first_holder + item.holder_count] = {place, cell.value};
      item.holder_count++;
      item.lives = std::max(item.lives, position.state[place].lives);
    }
  }
}

// One round of colour refinement: each survivor takes in the colours of its items and its class, and each item then
// those of its survivors.
void Arranger::refine_colours(Position& position) {
  for (const Item& item : position.items) {
    for (const auto [place, value] : position.holders_of(item)) {
      colours[place] += mix(item.colour + Word(value));
    }
  }
  for (Word& colour : colours) {
    colour = mix(colour);
  }
  if (game.has_classes()) {
    const auto notes_on = [&](std::size_t place) { return &class_notes[game.classes[position.state[place].number]]; };
    for (std::size_t place = 0; place < colours.size(); place++) {
      notes_on(place)->colour += colours[place];
    }
    for (std::size_t place = 0; place < colours.size(); place++) {
      colours[place] += mix(notes_on(place)->colour);
    }
  }
  for (Item& item : position.items) {
    for (const auto [place, value] : position.holders_of(item)) {
      item.colour += mix(colours[place] + Word(value));
    }
  }
}

// Only items that look alike can be interchangeable, and those stand together. As the relation is an equivalence, it is
// enough to compare an item with the first of each block.
void Arranger::find_blocks(Position& position) {
  std::vector<Item>& items = position.items;
  std::size_t first_alike = 0;
  for (std::size_t i = 1; i < items.size(); i++) {
    if (!look_alike(items[i], items[first_alike])) {
      first_alike = i;
    }
    for (std::size_t j = first_alike; j < i; j++) {
      if (items[j].block == items[j].number && are_interchangeable(position, items[j], items[i])) {
        items[i].block = items[j].number;
        break;
      }
    }
  }
  sort_items(position);
}

// The two have equally many holders. So if those of one all become survivors, these are all those of the other.
bool Arranger::are_interchangeable(const Position& position, const Item& one, const Item& other) {
  assert(one.holder_count == other.holder_count);
  worker.spend(Technique::symmetry, 30);
  for (const Position::Holder& holder : position.holders_of(one)) {
    const Survivor& survivor = position.state[holder.place];
    const int image = index.swapped(survivor.number, one.number, other.number);
    if (image < 0 || lives_of_concept[image] != survivor.lives) {
      return false;
    }
  }
  return !game.has_classes() || swap_keeps_classes(position, one, other);
}

// A swap may exchange whole classes, as when the class is the false coin and it does not matter whether that is heavy.
// A survivor that holds neither item stays, so its class must stay too.
bool Arranger::swap_keeps_classes(const Position& position, const Item& one, const Item& other) {
  bool keeps = true;
  touched_classes.clear();
  const auto follow = [&](int h) {
    const int image = game.classes[index.swapped(h, one.number, other.number)];
    ClassNotes& notes = class_notes[game.classes[h]];
    if (notes.touched == 0) {
      notes.image = image;
      touched_classes.push_back(game.classes[h]);
    }
    notes.touched++;
    keeps = keeps && notes.image == image;
  };
  for (const Position::Holder& holder : position.holders_of(one)) {
    follow(position.state[holder.place].number);
  }
  for (const Position::Holder& holder : position.holders_of(other)) {
    const int h = position.state[holder.place].number;
    if (value_at(game.concepts[h], one.number) == 0) {
      follow(h);
    }
  }
  for (const int c : touched_classes) {
    ClassNotes& notes = class_notes[c];
    keeps = keeps && (notes.image == c || notes.touched == notes.size);
    notes.touched = 0;
  }
  return keeps;
}

// Lists survivors as rows of tokens. A token holds an item's place, counted from 1, above the value that it is given.
// Swaps within the blocks take a survivor to others, so one row stands for all those: the one whose values are at the
// start of each block, and do not rise. Under the class goal all are listed, as their classes would not follow.
void Arranger::list_rows(const Position& position) {
  constexpr Token NEXT_ITEM = Token{1} << Game::VALUE_BITS;
  constexpr int ZERO = NEXT_ITEM / 2;
  for (std::size_t i = 0; i < position.items.size(); i++) {
    place_of_item[position.items[i].number] = int(i);
  }
  rows.clear();
  row_tokens.clear();
  for (int place = 0; place < int(position.state.size()); place++) {
    const std::size_t first = row_tokens.size();
    for (const Cell& cell : game.concepts[position.state[place].number]) {
      row_tokens.push_back(Token(place_of_item[cell.item] + 1) * NEXT_ITEM + Token(ZERO + cell.value));
    }
    std::sort(row_tokens.begin() + first, row_tokens.end());
    bool is_listed = true;
    for (std::size_t t = first; t < row_tokens.size() && is_listed; t++) {
      const bool continues_run = t > first && row_tokens[t - 1] + NEXT_ITEM >= row_tokens[t];
      is_listed = continues_run || position.starts_block(row_tokens[t] / NEXT_ITEM - 1);
    }
    if (is_listed || game.has_classes()) {
      row_tokens.push_back(Token(position.state[place].lives));  // it has no item, and so ends the row
      rows.push_back({place, int(first), int(row_tokens.size() - first)});
    } else {
      row_tokens.resize(first);
    }
  }
}

// The key has the sizes of the blocks, a 0, and the rows in order. Classes are numbered as they appear.
void Arranger::write_key(Position& position) {
  tokens.clear();
  for (std::size_t i = 0; i < position.items.size(); i++) {
    if (position.starts_block(i)) {
      tokens.push_back(0);
    }
    tokens.back()++;
  }
  tokens.push_back(0);

  list_rows(position);
  const auto tokens_of = [&](const Row& row) {
    return std::span(row_tokens).subspan(row.first_token, row.token_count);
  };
  std::sort(rows.begin(), rows.end(), [&](const Row& one, const Row& other) {
    const std::span<const Token> left = tokens_of(one);
    const std::span<const Token> right = tokens_of(other);
    return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end());
  });
  int labels = 0;
  for (const Row& row : rows) {
    const std::span<const Token> own = tokens_of(row);
    tokens.insert(tokens.end(), own.begin(), own.end());
    if (game.has_classes()) {
      int& label = class_notes[game.classes[position.state[row.place].number]].label;
      if (label < 0) {
        label = labels;
        labels++;
      }
      tokens.push_back(Token(label));
    }
  }

  position.key.reset();
  position.key.words.assign(divide_rounding_up(tokens.size(), 2), ~Word{0});
  std::memcpy(position.key.words.data(), tokens.data(), tokens.size() * sizeof(Token));
}
}  // namespace gicsolve::items

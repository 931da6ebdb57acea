#include "goal.hpp"

namespace gicsolve {
Goal::Goal(int size, int survivors, std::vector<int> given_classes, Words conflicts, Words outputs)
    : size(size),
      words(words_for(size)),
      survivors(survivors),
      classes(std::move(given_classes)),
      rival_rows(std::move(conflicts)),
      output_rows(std::move(outputs)) {
  if (!rival_rows.empty()) {
    assert(rival_rows.size() == std::size_t(size) * words);
    kind = output_rows.empty() ? Kind::conflicts : Kind::outputs;
    output_words = int(output_rows.size() / size);
    return;
  }
  if (classes.empty()) {
    return;
  }
  assert(int(classes.size()) == size);
  kind = Kind::classes;
  class_count = *std::max_element(classes.begin(), classes.end()) + 1;
  if (std::size_t(class_count) * words > tuning::MAX_CLASS_MASK_WORDS) {
    return;
  }
  rival_rows.resize(std::size_t(class_count) * words);
  for (int c = 0; c < class_count; c++) {
    fill_below(&rival_rows[std::size_t(c) * words], size, words);
  }
  for (int h = 0; h < size; h++) {
    drop(&rival_rows[std::size_t(classes[h]) * words], h);
  }
}

Goal Goal::restricted_to(const Word* set, const Loops& loops) const {
  const int count = size_of(set, words);
  std::vector<int> new_classes;
  Words new_rows;
  if (has_graph()) {
    new_rows.resize(std::size_t(count) * words_for(count));
    Word* row = new_rows.data();
    for_each_member(set, words, [&](int h) {
      loops.extract(rivals_of(h), set, words, row);
      row += words_for(count);
    });
  } else if (kind == Kind::classes) {
    std::vector<int> new_numbers(class_count, -1);
    int classes_seen = 0;
    for_each_member(set, words, [&](int h) {
      int& number = new_numbers[classes[h]];
      if (number < 0) {
        number = classes_seen;
        classes_seen++;
      }
      new_classes.push_back(number);
    });
  }

  Words new_outputs;
  if (kind == Kind::outputs) {
    Words kept(output_words);  // the outputs that some member accepts
    for_each_member(set, words, [&](int h) { unite(kept.data(), outputs_of(h), output_words); });
    const int new_output_words = words_for(size_of(kept.data(), output_words));
    new_outputs.resize(std::size_t(count) * new_output_words);
    Word* row = new_outputs.data();
    for_each_member(set, words, [&](int h) {
      loops.extract(outputs_of(h), kept.data(), output_words, row);
      row += new_output_words;
    });
  }
  return Goal(count, survivors, std::move(new_classes), std::move(new_rows), std::move(new_outputs));
}

// It takes 64 outputs at a time, which the first few members mostly rule out.
bool Goal::share_an_output(const Word* set) const {
  for (int w = 0; w < output_words; w++) {
    Word shared = ~Word{0};
    find_member(set, words, [&](int h) {
      shared &= outputs_of(h)[w];
      return shared == 0;
    });
    if (shared != 0) {
      return true;
    }
  }
  return false;
}

std::vector<int> Goal::without_shared_output(std::span<const int> candidates) const {
  std::vector<int> chosen;
  Words shared_by_chosen(output_words, ~Word{0});
  Words shared;
  while (!is_empty(shared_by_chosen.data(), output_words)) {
    // The first candidate that leaves no output is needed, and those after it are not.
    shared = shared_by_chosen;
    const auto needed = std::find_if(candidates.begin(), candidates.end(), [&](int h) {
      intersect(shared.data(), outputs_of(h), output_words);
      return is_empty(shared.data(), output_words);
    });
    if (needed == candidates.end()) {
      assert(chosen.empty());
      break;
    }
    chosen.push_back(*needed);
    intersect(shared_by_chosen.data(), outputs_of(*needed), output_words);
    candidates = candidates.first(needed - candidates.begin());
  }
  return chosen;
}

// Each finished set lies within the concepts that accept one output, so it is enough to test those sets.
bool Goal::keeps_shared_outputs(const std::vector<int>& from, const std::vector<int>& images) const {
  Words outputs(output_words);
  for (const int h : from) {
    unite(outputs.data(), outputs_of(h), output_words);
  }
  Words image(words);
  const auto loses_its_output = [&](int output) {
    clear(image.data(), words);
    for (std::size_t i = 0; i < from.size(); i++) {
      if (has(outputs_of(from[i]), output)) {
        add(image.data(), images[i]);
      }
    }
    return !share_an_output(image.data());
  };
  return find_member(outputs.data(), output_words, loses_its_output) < 0;
}

void Goal::add_unfinished(const Word* set, Word* core) const {
  assert(!finished(set));
  if (kind == Kind::size) {
    add_lowest(core, set, survivors + 1 - intersection_size(core, set, words), words);
    return;
  }
  const auto [g, h] = find_pair_in(set);
  if (g >= 0) {
    add(core, g);
    add(core, h);
    return;
  }
  assert(kind == Kind::outputs);
  for (const int member : without_shared_output(members_of(set, words))) {
    add(core, member);
  }
}

std::int64_t Goal::choose_clique(const Word* set, std::int64_t most, Word* chosen, Words& spare) const {
  clear(chosen, words);
  if (kind == Kind::size) {
    add_lowest(chosen, set, most, words);
    return size_of(chosen, words);
  }

  std::int64_t count = 0;
  if (kind == Kind::classes) {
    Words& classes_met = spare;
    classes_met.assign(words_for(class_count), 0);
    find_member(set, words, [&](int h) {
      if (!has(classes_met.data(), classes[h])) {
        add(classes_met.data(), classes[h]);
        add(chosen, h);
        count++;
      }
      return count == most;
    });
    return count;
  }

  // Starting from a concept that has a rival makes the clique at least a pair.
  Words& candidates = spare;
  candidates.assign(set, set + words);
  int h = find_pair_in(set).first;
  while (h >= 0 && count < most) {
    add(chosen, h);
    count++;
    intersect(candidates.data(), rivals_of(h), words);
    h = first_member(candidates.data(), words);
  }
  return count;
}

std::int64_t Goal::potential(const Word* set, std::vector<int>& tally) const {
  if (kind == Kind::size) {
    return std::max(size_of(set, words) - survivors, 0);
  }
  std::int64_t pairs = 0;
  if (has_graph()) {
    for_each_member(set, words, [&](int h) { pairs += intersection_size(set, rivals_of(h), words); });
    if (kind == Kind::outputs && !share_an_output(set)) {
      return std::max<std::int64_t>(pairs / 2, size_of(set, words) - 1);
    }
    return pairs / 2;
  }
  // Each concept conflicts with all the earlier ones that are not of its class.
  std::int64_t earlier = 0;
  tally.assign(class_count, 0);
  for_each_member(set, words, [&](int h) {
    pairs += earlier - tally[classes[h]];
    earlier++;
    tally[classes[h]]++;
  });
  return pairs;
}

Cost Goal::max_surviving_weight(std::vector<int>& packed, const std::vector<Cost>& weight, int stuck) const {
  Cost most = 0;
  if (kind == Kind::size) {
    const int room = std::min(survivors - stuck, int(packed.size()));
    assert(room >= 0);
    const auto is_heavier = [&](int g, int h) { return weight[g] > weight[h]; };
    std::partial_sort(packed.begin(), packed.begin() + room, packed.end(), is_heavier);
    for (int i = 0; i < room; i++) {
      most += weight[packed[i]];
    }
    return most;
  }
  // If g survives, then at best so does every concept that does not conflict with it.
  for (const int g : packed) {
    Cost compatible = 0;
    for (const int h : packed) {
      compatible += conflict(g, h) ? 0 : weight[h];
    }
    most = std::max(most, compatible);
  }
  return most;
}
}  // namespace gicsolve

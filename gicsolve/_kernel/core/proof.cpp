// Steps are kept as pieces of JSON text. Every item of a list and every member of an object is written with a comma
// before it, so that pieces can simply be joined. `append_finished` drops the commas that follow a bracket.
#include "proof.hpp"

#include <charconv>

namespace gicsolve {
namespace {
constexpr char GRAFT = '@';  // followed by the number of a subtree, it stands for that subtree's text

void put_number(std::string& text, const char* before, Wide number) {
  text += before;
  // No standard function prints 128 bits, so a large number is printed in two parts.
  constexpr std::int64_t BASE = 1'000'000'000'000'000'000;
  char digits[24];
  if (number < BASE) {
    text.append(digits, std::to_chars(digits, std::end(digits), std::int64_t(number)).ptr);
    return;
  }
  put_number(text, "", number / BASE);
  // The 1 that is put in front keeps the leading zeros, and is skipped.
  text.append(digits + 1, std::to_chars(digits, std::end(digits), BASE + std::int64_t(number % BASE)).ptr);
}

void put_list(std::string& text, const char* before, const auto& numbers) {
  text += before;
  text += '[';
  for (const auto number : numbers) {
    put_number(text, ",", number);
  }
  text += ']';
}

void put_set(std::string& text, const char* before, const std::vector<int>& members) {
  text += before;
  text += '"';
  text += hex_set(members);
  text += '"';
}

void put_symmetries(std::string& text, const std::vector<Numbers>& symmetries) {
  if (symmetries.empty()) {
    return;
  }
  text += R"(,"symmetries":[)";
  for (const Numbers& images : symmetries) {
    put_list(text, ",", images);
  }
  text += ']';
}

// The members that every step has.
std::string begin_step(const char* rule, const Proof::Claim& claim) {
  std::string text = R"(,"rule":")" + std::string(rule) + '"';
  put_set(text, R"(,"set":)", claim.concepts);
  put_number(text, R"(,"bound":)", claim.bound);
  if (!claim.unpaid.empty()) {
    put_list(text, R"(,"unpaid":)", claim.unpaid);
  }
  if (!claim.asked.empty()) {
    put_list(text, R"(,"asked":)", claim.asked);
  }
  if (!claim.lives.empty()) {
    text += R"(,"lives":[)";
    for (const std::vector<int>& layer : claim.lives) {
      put_set(text, ",", layer);
    }
    text += ']';
  }
  return text;
}

// Sorts the steps, and drops repeats and the 0 that stands for a fact which needs no step.
void tidy(std::vector<ProofId>& steps) {
  std::erase(steps, 0);
  std::sort(steps.begin(), steps.end());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
}
}  // namespace

std::string hex_set(const std::vector<int>& members) {
  assert(std::is_sorted(members.begin(), members.end()));
  std::string digits(members.empty() ? 1 : members.back() / 4 + 1, 0);
  for (const int h : members) {
    digits[digits.size() - 1 - h / 4] |= char(1 << (h % 4));
  }
  for (char& digit : digits) {
    digit = "0123456789abcdef"[int(digit)];
  }
  return digits;
}

void ProofTree::branch(const Numbers& unfinished, const Numbers& cutters) {
  put_list(text, R"(,{"cut":)", unfinished);
  put_list(text, R"(,"by":)", cutters);
  text += '}';
}

// The checker sees these two for itself.
void ProofTree::over_budget() { text += ",{}"; }
void ProofTree::gains_bound() { text += ",{}"; }

void ProofTree::rate_bound(std::int64_t gain, Cost cost) {
  put_list(text, R"(,{"rate":)", Numbers{gain, cost});
  text += '}';
}

void ProofTree::packing_bound(const Numbers& weights) {
  put_list(text, R"(,{"weights":)", weights);
  text += '}';
}

void ProofTree::no_order(const std::vector<ProofId>& steps) {
  text += R"(,{"ending":true})";
  rest_on(steps);
}

void ProofTree::hard_sets(const std::vector<ProofId>& steps, const Numbers* cutters) {
  put_list(text, R"(,{"hard":)", steps);
  if (cutters) {
    put_list(text, R"(,"by":)", *cutters);
  }
  text += '}';
  rest_on(steps);
}

ProofId Proof::count(const Claim& claim) { return add_step(begin_step("count", claim), {}); }

ProofId Proof::split(const Claim& claim, std::vector<ProofId> children, const std::vector<Numbers>& symmetries) {
  std::string text = begin_step("split", claim);
  put_symmetries(text, symmetries);
  return add_step(std::move(text), std::move(children));
}

ProofId Proof::relabel(const Claim& claim, ProofId child, const std::vector<int>& images) {
  assert(images.size() == claim.concepts.size());
  std::string text = begin_step("relabel", claim);
  put_list(text, R"(,"images":)", images);
  return add_step(std::move(text), {child});
}

ProofId Proof::sum(const Claim& claim, Cost cap, int first, std::vector<ProofId> children,
                   const std::vector<Numbers>& symmetries) {
  std::string text = begin_step("sum", claim);
  if (cap < UNLIMITED) {
    put_number(text, R"(,"cap":)", cap);
  }
  if (first >= 0) {
    put_number(text, R"(,"first":)", first);
  }
  put_symmetries(text, symmetries);
  return add_step(std::move(text), std::move(children));
}

ProofId Proof::oracle_bound(const Claim& claim, const Numbers& oracle, const ProofTree& tree,
                            const std::vector<OpenQuery>& open) {
  std::string text = begin_step("oracle", claim);
  std::vector<ProofId> children = tree.children;
  put_list(text, R"(,"oracle":)", oracle);
  text += R"(,"tree":[)" + tree.text + R"(],"exits":[)";
  for (const OpenQuery& argument : open) {
    put_number(text, R"(,{"query":)", argument.query);
    text += R"(,"trees":[)";
    for (const ProofTree& part : argument.trees) {
      text += ",[" + part.text + ']';
      children.insert(children.end(), part.children.begin(), part.children.end());
    }
    text += "]}";
  }
  text += ']';
  return add_step(std::move(text), std::move(children));
}

ProofId Proof::items(const Claim& claim, const std::vector<std::vector<int>>& blocks,
                     const std::vector<ItemCut>& cuts) {
  std::string text = begin_step("items", claim);
  std::vector<ProofId> children;
  text += R"(,"blocks":[)";
  for (const std::vector<int>& block : blocks) {
    put_list(text, ",", block);
  }
  text += R"(],"cuts":[)";
  for (const ItemCut& cut : cuts) {
    put_list(text, R"(,{"roles":)", cut.roles);
    put_number(text, R"(,"answer":)", cut.answer);
    put_number(text, R"(,"child":)", cut.child);
    put_list(text, R"(,"images":)", cut.images);
    text += '}';
    children.push_back(cut.child);
  }
  text += ']';
  return add_step(std::move(text), std::move(children));
}

ProofId Proof::keep(const ProofTree& subtree) {
  std::vector<ProofId> children = subtree.children;
  tidy(children);
  return add(subtree.text, std::move(children));
}

void Proof::graft(ProofId subtree, ProofTree& tree) {
  tree.text += GRAFT;
  put_number(tree.text, "", subtree);
  const std::lock_guard lock(mutex);
  assert(subtree > 0 && subtree <= steps.size());
  tree.rest_on(steps[subtree - 1].children);
}

std::string Proof::nodes_of(const ProofTree& tree) const {
  std::string text = "[";
  append_finished(text, tree.text);
  text += ']';
  return text;
}

void Proof::write_steps(ProofId root, const std::function<void(const std::string&)>& write) const {
  // Children have lower numbers than their parents, so one pass downwards finds all that are needed.
  std::vector<bool> is_needed(root + 1);
  is_needed[root] = true;
  for (ProofId id = root; id > 0; id--) {
    if (!is_needed[id]) {
      continue;
    }
    for (const ProofId child : steps[id - 1].children) {
      is_needed[child] = true;
    }
  }

  std::string lines;
  for (ProofId id = 1; id <= root; id++) {
    if (!is_needed[id]) {
      continue;
    }
    put_number(lines, R"({"step":)", id);
    append_finished(lines, steps[id - 1].text);
    lines += "}\n";
    if (lines.size() > tuning::PROOF_CHUNK_BYTES || id == root) {
      write(lines);
      lines.clear();
    }
  }
}

ProofId Proof::add_step(std::string text, std::vector<ProofId> children) {
  tidy(children);
  if (!children.empty()) {
    put_list(text, R"(,"children":)", children);
  }
  return add(std::move(text), std::move(children));
}

ProofId Proof::add(std::string text, std::vector<ProofId> children) {
  constexpr std::size_t ALLOCATOR_OVERHEAD = 48;  // bytes, for the two blocks
  text.shrink_to_fit();
  children.shrink_to_fit();
  free_bytes -= std::int64_t(text.size() + children.size() * sizeof(ProofId) + sizeof(Step) + ALLOCATOR_OVERHEAD);
  const std::lock_guard lock(mutex);
  assert(children.empty() || children.back() <= steps.size());
  steps.push_back({std::move(text), std::move(children)});
  return ProofId(steps.size());
}

// Appends a piece of text as valid JSON: with its grafts filled in, and without a comma after a bracket.
void Proof::append_finished(std::string& to, const std::string& text) const {
  const char* next = text.data();
  const char* const end = next + text.size();
  while (next < end) {
    if (*next == GRAFT) {
      ProofId subtree = 0;
      next = std::from_chars(next + 1, end, subtree).ptr;
      append_finished(to, steps[subtree - 1].text);
      continue;
    }
    if (*next != ',' || to.back() != '[') {
      to += *next;
    }
    next++;
  }
}
}  // namespace gicsolve

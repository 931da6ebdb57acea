#include "memo.hpp"

#include <stdexcept>

namespace gicsolve {
// A slot has 32 bits for a record's place, which limits a shard's size.
Memo::Memo(std::size_t bytes)
    : shard_count(std::clamp<std::size_t>(bytes / tuning::MIN_SHARD_BYTES, 1, shards.size())),
      shard_words(std::min<std::size_t>(bytes / sizeof(Word) / shard_count, 1u << 31)) {}

// Calls `visit(place, head)`, which may overwrite that record and the earlier ones.
void Memo::for_each_record(const Shard& shard, auto visit) {
  std::size_t place = 0;
  while (place < shard.used) {
    const Head head = head_of(&shard.records[place]);
    visit(place, head);
    place += head.length();
  }
  assert(place == shard.used);
}

void Memo::save(bool news_only, const std::function<void(const Words&)>& write) {
  for (Shard& shard : shards) {
    Words records;
    std::unique_lock lock(shard.mutex);
    if (news_only) {
      records.swap(shard.news);
    } else {
      for_each_record(shard, [&](std::size_t place, const Head& head) {
        const Word* record = &shard.records[place];
        if (head.is_worth_saving()) {
          records.insert(records.end(), record, record + head.length());
        }
      });
    }
    lock.unlock();  // writing is slow, and the search goes on meanwhile
    if (!records.empty()) {
      write(records);
    }
  }
}

// Calls `visit(record, key, entry, core)` on each saved record, with an entry of the record's own type.
void Memo::for_each_saved(std::span<const Word> records, auto visit) {
  Key key;
  while (!records.empty()) {
    if (records.size() < HEAD_WORDS || records.size() < head_of(records.data()).length()) {
      throw std::length_error("a record is cut short");
    }
    const Head head = head_of(records.data());
    const std::span<const Word> body = records.subspan(HEAD_WORDS + head.key_words(), head.body_words);
    key.words.assign(records.data() + HEAD_WORDS, body.data());
    key.seal();
    const auto visit_if_of_type = [&]<class Known>(Known) {
      if (head.type() == Known::TYPE && body.size() >= WORDS<Known>) {
        visit(records.first(head.length()), key, read<Known>(body.data()), body.subspan(WORDS<Known>));
      }
    };
    visit_if_of_type(Entry());
    visit_if_of_type(SumEntry<Cost>());
    visit_if_of_type(SumEntry<Wide>());
    records = records.subspan(head.length());
  }
}

void Memo::load(std::span<const Word> records) {
  for_each_saved(records, [&](std::span<const Word> record, const Key& key, const auto& entry, auto core) {
    store(key, entry, core, Work(head_of(record.data()).work), /*is_news=*/false);
  });
}

Words Memo::lacking(std::span<const Word> records) {
  Words lacking;
  const auto would_save = [&]<class Known>(const Key& key, const Known& saved) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const Word* own = find_record(shard, key);
    if (!own || !head_of(own).is_worth_saving() || head_of(own).type() != Known::TYPE) {
      return false;
    }
    const Known known = read<Known>(own + HEAD_WORDS + key.words.size());
    return known.lower_bound >= saved.lower_bound && known.upper_bound <= saved.upper_bound;
  };
  for_each_saved(records, [&](std::span<const Word> record, const Key& key, const auto& entry, auto) {
    if (!would_save(key, entry)) {
      lacking.insert(lacking.end(), record.begin(), record.end());
    }
  });
  return lacking;
}

// Appends a record with this key. The caller writes its head and its body.
Word* Memo::add_record(Shard& shard, const Key& key, std::size_t length) {
  make_room(shard, length);
  assert(shard.used + length <= shard.records.size() && 2 * shard.count < shard.slots.size());
  Word* record = &shard.records[shard.used];
  std::copy(key.words.begin(), key.words.end(), record + HEAD_WORDS);
  link(shard, tag_of(key), shard.used);
  shard.used += length;
  shard.count++;
  return record;
}

void Memo::link(Shard& shard, std::uint32_t tag, std::size_t place) {
  const std::size_t mask = shard.slots.size() - 1;
  std::size_t probe = tag & mask;
  while (shard.slots[probe] != 0) {
    probe = (probe + 1) & mask;
  }
  shard.slots[probe] = (Word(tag) << 32) | (place + 1);
}

void Memo::make_room(Shard& shard, std::size_t length) {
  constexpr std::size_t MIN_SLOTS = 32;
  const auto slots_needed = [&] { return std::max(shard.slots.size(), std::bit_ceil(2 * shard.count + MIN_SLOTS)); };
  const bool is_full = shard.used + length + slots_needed() > shard_words;
  if (is_full) {
    evict_half(shard);
  }
  if (shard.used + length > shard.records.size()) {
    Pages larger(std::min(shard_words, tuning::MEMO_GROWTH * (shard.used + length)));
    std::copy_n(shard.records.data(), shard.used, larger.data());
    shard.records.swap(larger);
  }
  // An eviction moves the records, so their slots are made anew, as they are when there are too few.
  if (is_full || slots_needed() > shard.slots.size()) {
    Pages(slots_needed()).swap(shard.slots);
    for_each_record(shard, [&](std::size_t place, const Head& head) { link(shard, head.tag, place); });
  }
}

// Frees half of the records' words. The records that took the least work go first, and among those whose work is the
// same to a factor of two, the oldest.
void Memo::evict_half(Shard& shard) {
  std::array<std::int64_t, 256> words_by_exponent{};
  for_each_record(shard, [&](std::size_t, const Head& head) {
    words_by_exponent[head.work_exponent()] += std::int64_t(head.length());
  });

  // All records below the borderline go, and `to_free` words of those on it.
  std::int64_t to_free = std::int64_t(shard.used / 2);
  std::uint32_t borderline = 0;
  while (words_by_exponent[borderline] < to_free) {
    to_free -= words_by_exponent[borderline];
    borderline++;
  }

  std::size_t kept_words = 0;
  std::size_t kept_count = 0;
  for_each_record(shard, [&](std::size_t place, const Head& head) {
    if (head.work_exponent() < borderline) {
      return;
    }
    if (head.work_exponent() == borderline && to_free > 0) {
      to_free -= std::int64_t(head.length());
      return;
    }
    std::memmove(&shard.records[kept_words], &shard.records[place], head.length() * sizeof(Word));
    kept_words += head.length();
    kept_count++;
  });
  shard.used = kept_words;
  shard.count = kept_count;
}
}  // namespace gicsolve

// What depends on the compiler or the operating system. What depends on the processor is in loops.hpp.
#pragma once
#include <pthread.h>

#include <exception>
#include <functional>

#include "bits.hpp"

namespace gicsolve {
using Wide = __int128;  // holds the product of two costs

// An array of words that start as 0, and that go straight back to the system when it is freed. Left to malloc, the
// memo's outgrown tables would stay resident, and the process would pass its memory limit.
class Pages {
 public:
  explicit Pages(std::size_t count = 0);
  Pages(const Pages&) = delete;
  ~Pages();

  void swap(Pages& other) {
    std::swap(words, other.words);
    std::swap(count, other.count);
  }
  std::size_t size() const { return count; }
  Word* data() const { return words; }
  Word& operator[](std::size_t place) const {
    assert(place < count);
    return words[place];
  }

 private:
  Word* words = nullptr;
  std::size_t count;
};

// A thread with a large stack, which std::thread cannot ask for. The searches recurse once for each query of a path.
// Only the pages that are touched take memory.
class DeepThread {
 public:
  explicit DeepThread(std::function<void()> task);
  DeepThread(const DeepThread&) = delete;
  ~DeepThread();

  // Waits for the task, and throws what it has thrown.
  void join();

 private:
  std::function<void()> task;
  std::exception_ptr failure;
  pthread_t thread;
  bool joined = false;

  static void* run(void* self);
};

// Calls a function when it goes out of scope, also if that is by an exception.
template <class Action>
class AtExit {
 public:
  explicit AtExit(Action action) : action(std::move(action)) {}
  AtExit(const AtExit&) = delete;
  ~AtExit() { action(); }

 private:
  Action action;
};
}  // namespace gicsolve

// A lower bound on the error from pairs of worlds, for games without repeats.
//
// Take worlds with different outputs, and a forest on them. At a leaf at most one of them is right. Direct the edges
// away from that one: each edge then has its own wrong world, which weighs at least as much as the lighter end. So
// the error is at least the sum, over the edges, of the least error between the two ends alone, with all the tests that
// are left. This is the bound that matters where the budget is ample, and a few worlds are much alike.
#pragma once
#include <unordered_map>

#include "game.hpp"

namespace gicsolve::chance {
class PairBound {
 public:
  PairBound(const Game& game, Worker& worker) : game(game), worker(worker), memory(worker.run) {}

  bool applies() const {
    const bool is_small = game.tests.size() <= MOST_TESTS && game.world_count <= tuning::CHANCE_MAX_PAIR_WORLDS;
    return is_small && !game.repeat && game.has_one_output && !game.is_sure && worker.run.use(Technique::close_pairs);
  }

  // Each world is joined to a heavier one: the heaviest of all, or the one that is most like it.
  double least_error(const State& state) {
    if (pairs.empty()) {
      compare_worlds();
    }
    // The curves can be made again, so they leave half of the scratch memory to what the search cannot do without.
    const std::int64_t scratch_bytes = worker.run.memory_bytes / 8 * tuning::SCRATCH_EIGHTHS;
    if (worker.run.free_scratch_bytes < scratch_bytes / 2 ||
        !memory.try_grow_to(std::int64_t(curve_count * sizeof(Curve)))) {
      forget_curves();
    }
    list_heaviest(state);
    double error = 0;
    for (std::size_t i = 1; i < heaviest.size(); i++) {
      std::size_t nearest = 0;
      double nearest_overlap = 0;
      for (std::size_t j = 1; j < i; j++) {
        const double overlap = heaviest[j].weight * pair_of(heaviest[j].world, heaviest[i].world).likeness;
        if (overlap > nearest_overlap) {
          nearest = j;
          nearest_overlap = overlap;
        }
      }
      double between = error_between(heaviest[0], heaviest[i], state.made);
      if (nearest > 0) {
        between = std::max(between, error_between(heaviest[nearest], heaviest[i], state.made));
      }
      error += between;
    }
    worker.spend(Technique::close_pairs, Work(heaviest.size() * (60 + heaviest.size())));
    return error * (1 - tuning::CHANCE_CLEAR_MARGIN);
  }

 private:
  static constexpr std::size_t MOST_TESTS = 64;  // so that a set of them is one word

  // The least error between two worlds of weights 1 and r is concave in r, so a chord lies below it. It is kept at
  // 2^FINENESS values of r in each octave, which are the floats whose other bits are 0.
  class Curve {
   public:
    static constexpr int FINENESS = 3;
    static constexpr int OCTAVES = 20;  // on each side of 1
    static constexpr int POINTS = (2 * OCTAVES << FINENESS) + 1;
    std::array<double, POINTS> errors;

    static double ratio_at(int point) { return std::bit_cast<double>((FIRST + Word(point)) << CUT); }

    double at(double ratio) const {
      if (ratio <= ratio_at(0)) {
        return errors[0] * ratio / ratio_at(0);
      }
      const Word bits = std::bit_cast<Word>(ratio);
      const Word point = (bits >> CUT) - FIRST;
      if (point >= POINTS - 1) {
        return errors.back();
      }
      const double share = double(std::int64_t(bits & low_bits(CUT))) / double(Word{1} << CUT);
      return errors[point] + share * (errors[point + 1] - errors[point]);
    }

   private:
    // A double has 52 bits of mantissa, below an exponent with the bias 1023.
    static constexpr int CUT = 52 - FINENESS;  // its low bits, which say where it lies between two points
    static constexpr Word FIRST = Word(1023 - OCTAVES) << FINENESS;  // the other bits of the first point
  };

  struct Pair {
    Word differing = 0;                      // the tests in which the two have other chances
    double likeness = 1;                     // the square of Bhattacharyya's coefficient, over all tests
    std::unordered_map<Word, Curve> curves;  // by the differing tests that are left
  };

  const Game& game;
  Worker& worker;
  MemoryReservation memory;
  std::vector<Pair> pairs;
  std::size_t curve_count = 0;
  std::vector<Weighted> heaviest;  // the heaviest world of each output, by falling weight

  Pair& pair_of(int one, int other) {
    return pairs[std::size_t(std::min(one, other)) * game.world_count + std::max(one, other)];
  }

  // Calls `visit` with the two chances of each answer that both worlds may give.
  static void for_each_shared_answer(const Test& test, int one, int other, auto visit) {
    test.for_each_answer(one, [&](int answer, double chance) {
      test.for_each_answer(other, [&](int other_answer, double other_chance) {
        if (answer == other_answer) {
          visit(chance, other_chance);
        }
      });
    });
  }

  void compare_worlds() {
    pairs.resize(std::size_t(game.world_count) * game.world_count);
    for (int other = 0; other < game.world_count; other++) {
      for (int one = 0; one < other; one++) {
        Pair& pair = pair_of(one, other);
        for (int number = 0; number < int(game.tests.size()); number++) {
          const Test& test = game.tests[number];
          if (test.kind_of[one] != test.kind_of[other]) {
            add(&pair.differing, number);
            double overlap = 0;
            for_each_shared_answer(test, one, other, [&](double p, double q) { overlap += std::sqrt(p * q); });
            pair.likeness *= overlap * overlap;
          }
        }
      }
    }
  }

  void forget_curves() {
    for (Pair& pair : pairs) {
      pair.curves.clear();
    }
    curve_count = 0;
    memory.release();
  }

  void list_heaviest(const State& state) {
    heaviest.clear();
    for (const Weighted& each : state.alive) {
      if (heaviest.empty() || game.output_of(heaviest.back().world) != game.output_of(each.world)) {
        heaviest.push_back(each);
      } else if (each.weight > heaviest.back().weight) {
        heaviest.back() = each;
      }
    }
    std::sort(heaviest.begin(), heaviest.end(), [](const Weighted& one, const Weighted& other) {
      return std::pair{one.weight, other.world} > std::pair{other.weight, one.world};
    });
  }

  double error_between(Weighted one, Weighted other, Word made) {
    if (one.world > other.world) {
      std::swap(one, other);
    }
    const Word left = pair_of(one.world, other.world).differing & ~made;
    return one.weight * curve_of(one.world, other.world, left).at(other.weight / one.weight);
  }

  // The curve of two worlds if all these tests are made. It follows from that without the first of them.
  const Curve& curve_of(int one, int other, Word tests) {
    std::unordered_map<Word, Curve>& curves = pair_of(one, other).curves;
    if (const auto place = curves.find(tests); place != curves.end()) {
      return place->second;
    }
    Curve curve{};
    if (tests == 0) {
      for (int point = 0; point < Curve::POINTS; point++) {
        curve.errors[point] = std::min(Curve::ratio_at(point), 1.0);
      }
    } else {
      const Curve& rest = curve_of(one, other, tests & (tests - 1));
      for_each_shared_answer(game.tests[std::countr_zero(tests)], one, other, [&](double p, double q) {
        const double factor = q / p;
        for (int point = 0; point < Curve::POINTS; point++) {
          curve.errors[point] += p * rest.at(Curve::ratio_at(point) * factor);
        }
      });
    }
    worker.spend(Technique::close_pairs, 8 * Curve::POINTS);
    curve_count++;
    return curves[tests] = curve;
  }
};
}  // namespace gicsolve::chance

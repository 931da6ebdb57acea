// Rations the images of group.hpp, and the other keys under which sets that are alike meet in the memo.
#pragma once
#include "group.hpp"

namespace gicsolve {
// Whether images pay on nodes that are alike, as one thread has seen them.
class ImageBudget {
 public:
  // Writes the state's image and returns true, if there is a group and that is worth the work.
  bool try_find(Group& group, Subproblem& here, const Word* state, int size, Image& image) {
    if (!group.is_ready(here.worker)) {
      return false;
    }
    if (!try_pay(here.worker, Technique::images, group.work_for(size))) {
      return false;
    }
    group.find_image(here, state, image);
    return true;
  }

  // Pays for an image, or for another key that serves as one, and returns true, if that is worth the work.
  bool try_pay(Worker& worker, Technique technique, Work work) {
    const bool searching_is_cheaper = typical_work > 0 && typical_work < work;
    if (worker.run.use(Technique::rationing) && (!budget.has_credit() || searching_is_cheaper)) {
      return false;
    }
    budget.pay(work);
    worker.spend(technique, work);
    misses = std::min(misses + 1, tuning::SYMMETRY_MAX_FAILURES * tuning::IMAGE_MISSES_PER_FAILURE);
    return true;
  }

  // The image's entry in the memo has settled a node.
  void note_hit(Worker& worker, Technique technique = Technique::images) {
    budget.earn(typical_work / tuning::IMAGE_SAVING_SHARE);
    worker.prune(technique);
    misses = 0;
  }

  // A node had to be searched, with or without an image, and that took so much work.
  void note_search(Work work) {
    budget.earn(work / (tuning::IMAGE_TRIAL_SHARE * (1 + misses / tuning::IMAGE_MISSES_PER_FAILURE)));
    typical_work = running_mean(typical_work, work, tuning::IMAGE_WORK_WINDOW);
  }

 private:
  EffortBudget budget;
  int misses = 0;         // images since the last hit; the more, the less may be wasted on them
  Work typical_work = 0;  // a running mean over those searches; 0 until there is one
};
}  // namespace gicsolve

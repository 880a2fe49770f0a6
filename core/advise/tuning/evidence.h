#pragma once

#include <span>

#include "core/advise/fixes/score.h"

// What the errors of single samples say about a recipe.
namespace lowerdeck {

// Of scores on different samples, as if on all of them. The footprint is the first one's.
Score pooled(std::span<const Score> scores);

// Of the output that has the lowest.
double leastSqnrDb(const Score& score);

struct Gain {
  double meanDb = 0;
  double standardErrorDb = 0;

  double certainDb() const { return meanDb - 2 * standardErrorDb; }
};

// By how much the error at the logits fell, over the first `count` samples of both. Each sample has
// one vote: in a sum of squares, one that the model is undecided about outweighs all others.
Gain gainBetween(const Score& before, const Score& after, int64_t count);

}  // namespace lowerdeck

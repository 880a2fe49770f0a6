#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "core/base/disk_cache.h"
#include "core/project/conversion.h"

// Lets a struct go into the disk cache. It does not compile unless it names every field. Only the
// build that wrote an entry reads it, so a change needs no migration.
#define CACHED_FIELDS(Type, ...)                  \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& whole) { \
    auto& [__VA_ARGS__] = whole;                  \
    archive(__VA_ARGS__);                         \
  }

namespace lowerdeck {

// What more than one kind of result holds.
CACHED_FIELDS(RealRange, min, max)
CACHED_FIELDS(Fix, kind, layers, mul, limits, weights, activations)
CACHED_FIELDS(Difference, signal, noise, largest)
CACHED_FIELDS(Detection, corners, score, label, isCrowd)
CACHED_FIELDS(Estimate, value, low, high)
CACHED_FIELDS(TaskSample, kind, score, loss, text, isHarmed, hasTruth, isPicture, classCount,
              ratios, boxes, trueBoxes, vectors, trueAnswers)
CACHED_FIELDS(TaskMetric, name, title, inFloat, converted, drop)
CACHED_FIELDS(TaskResult, samples, kind, hasTruth, metrics)
CACHED_FIELDS(PartScore, name, sqnrDb)
CACHED_FIELDS(SampleErrors, outputs, logits)
CACHED_FIELDS(Fidelity, sampleCount, sqnrDb, logitSqnrDb, task, outputs, parts, errors, failure)

// Stands for the conversion's model under `recipe`, with the contents of all files that those name.
// Nothing if the conversion has no cache, or one of the files has changed since it was first read.
std::optional<Fingerprint> cacheKeyOf(const Conversion& conversion, const Recipe& recipe,
                                      std::string_view what, const Task& task);

template <class T>
std::string serialized(const T& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(value);
  return std::move(bytes).str();
}

// What `compute` gave earlier for the same key, or else gives now. It must depend on nothing else.
template <class T, class Compute>
Result<T> cachedOr(const Conversion& conversion, const Recipe& recipe, std::string_view what,
                   const Task& task, const Compute& compute) {
  const std::optional<Fingerprint> key = cacheKeyOf(conversion, recipe, what, task);
  if (std::optional<std::string> entry = key ? conversion.cache->read(*key) : std::nullopt) {
    std::istringstream bytes(std::move(*entry));
    T value;
    cereal::BinaryInputArchive{bytes}(value);
    return value;
  }
  T value = TRY(compute());
  if (key && cacheKeyOf(conversion, recipe, what, task) == key)
    conversion.cache->write(*key, serialized(value));
  return value;
}

}  // namespace lowerdeck

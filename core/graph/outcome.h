#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "core/graph/patch.h"

namespace lowerdeck {

// A rule's answer about one place: no match, declined with a reason, or one patch.
struct [[nodiscard]] Outcome {
  Outcome() = default;
  // TRY in a rule declines with the error as the reason.
  Outcome(const Failure& failure)  // NOLINT(google-explicit-constructor)
      : declined(failure.value().message) {}

  std::optional<Patch> patch;
  std::string declined;
  bool invalid = false;  // Declined because the node breaks its specification.
};

inline Outcome noMatch() { return {}; }

// A near miss, which the user is told about.
template <class... Args>
Outcome decline(fmt::format_string<Args...> format, Args&&... args) {
  return fail(format, std::forward<Args>(args)...);
}

// The node is invalid. The model can still be viewed, but not exported.
template <class... Args>
Outcome refuse(fmt::format_string<Args...> format, Args&&... args) {
  Outcome outcome = fail(format, std::forward<Args>(args)...);
  outcome.invalid = true;
  return outcome;
}

}  // namespace lowerdeck

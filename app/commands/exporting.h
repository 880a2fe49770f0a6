#pragma once

#include <optional>

#include "app/commands/job.h"
#include "core/project/conversion.h"

namespace lowerdeck {

// One of the two paths may be empty.
struct ExportRequest {
  std::filesystem::path output;
  std::filesystem::path bundle;
  std::optional<double> minSqnrDb;
};

// Refuses early what cannot be written. Unless a target was given, the recipe gets the output's.
Result<void> claimExport(Recipe& recipe, const RecipeArguments& given, const ExportRequest& request,
                         Outputs& outputs);

// Adds the files, and gives what is to be said once those are committed. It converts the model
// unless `finished` is the very conversion that they hold.
Result<std::string> addExport(const Job& job, const ExportRequest& request, Outputs& outputs,
                              const NoteSink& note, const Task& task,
                              const Conversion* finished = nullptr);

}  // namespace lowerdeck

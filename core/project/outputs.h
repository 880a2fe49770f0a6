#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "core/base/staging.h"
#include "core/graph/graph.h"
#include "core/project/recipe.h"

namespace lowerdeck {

enum class FileKind { Onnx, OnnxData, Tflite, Mnn, Recipe, Report, Arrays, CSource, Picture };

// The files that one command writes. They appear together or not at all. Unless `overwrite` is set,
// none replaces a file that the command reads, a write-protected file, or a file of another kind.
class Outputs {
 public:
  explicit Outputs(bool overwrite = false) : overwrite_(overwrite) {}

  // Among the files that the command reads are the recipe's, and the model's external data.
  void protect(const Recipe& recipe, const Graph& source);
  void protect(const std::vector<std::filesystem::path>& files);

  // Says early whether add() will refuse the path. Errors start with the path.
  Result<void> claim(const std::filesystem::path& path, FileKind kind);
  // Writes the file under a temporary name, which it gives.
  Result<std::filesystem::path> add(const std::filesystem::path& path, FileKind kind,
                                    const FileContents& contents);
  Result<void> addRecipe(const std::filesystem::path& path, const Recipe& recipe);
  Staging& staging() { return staging_; }

  Result<void> commit() { return staging_.commit(); }

 private:
  bool isRead(const std::filesystem::path& file) const;

  bool overwrite_;
  std::vector<std::filesystem::path> read_;  // Files, and folders of samples.
  std::map<std::filesystem::path, FileKind> claimed_;
  Staging staging_;
};

// For a command that writes nothing else.
Result<void> saveRecipe(const Recipe& recipe, const std::filesystem::path& path,
                        bool overwrite = false);

}  // namespace lowerdeck

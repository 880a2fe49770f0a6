#include "core/project/outputs.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/byte_source.h"
#include "core/base/system.h"
#include "core/project/model_file.h"
#include "core/project/recipe_json.h"
#include "core/samples/arrays/array_samples.h"
#include "core/samples/pictures/picture.h"
#include "core/samples/sample_folder.h"
#include "core/samples/text_table.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 9> kKindNames{
    "an ONNX model",  "the weights of an earlier export",
    "a TFLite model", "an MNN model",
    "a recipe",       "a report of Lowerdeck",
    "an .npz",        "a file of a bundle",
    "a picture"};

bool isRecipe(const fs::path& path) {
  const Result<RecipeJson> json = parseJson(readText(path).value_or(""));
  return json && json->contains(kVersionKey);
}

// By its contents, since names mislead. An empty file, as mktemp leaves it, is of every kind.
bool isOfKind(const fs::path& path, FileKind kind) {
  constexpr size_t kTellingBytes = 1024;
  const Result<ByteSource> file = ByteSource::open(path, /*largestCopy=*/0);
  const Result<SharedBytes> read = file ? file->slice(0, kTellingBytes).read() : fail("");
  if (!read) return false;
  const std::string_view start = read->text();
  const auto has = [&](std::string_view text) { return start.find(text) != start.npos; };
  if (start.empty()) return true;
  switch (kind) {
    case FileKind::Onnx:
      return start.front() == '\x08';  // The first field, ir_version.
    case FileKind::OnnxData: {
      const Result<Graph> earlier = openModel(fs::path(path).replace_extension());
      return earlier && std::ranges::any_of(earlier->info().dataFiles, [&](const fs::path& data) {
               return data.filename() == path.filename();
             });
    }
    case FileKind::Tflite:
      return start.size() >= 8 && start.substr(4, 4) == "TFL3";
    case FileKind::Mnn:
      return backendOf(ModelFormat::Mnn).read(path).has_value();
    case FileKind::Recipe:
      return isRecipe(path);
    case FileKind::Report:
      return start.starts_with("<!DOCTYPE html>") && has("Lowerdeck</title>");
    case FileKind::Arrays:
      return start.starts_with("PK") && has(".npy");
    case FileKind::CSource:
      return has("Written by Lowerdeck");
    case FileKind::Picture:
      break;
  }
  return start.starts_with("\x89PNG") || start.starts_with("%PDF") || has("<svg");
}

// The superuser may write to any file, so the permissions are asked too.
bool isWriteProtected(const fs::path& path) {
  std::error_code ignored;
  const fs::perms writers = fs::perms::owner_write | fs::perms::group_write;
  return !os::mayWrite(path) || (status(path, ignored).permissions() & writers) == fs::perms::none;
}

}  // namespace

void Outputs::protect(const Recipe& recipe, const Graph& source) {
  protect(recipe.filesWith(source));
}

void Outputs::protect(const std::vector<fs::path>& files) {
  read_.insert(read_.end(), files.begin(), files.end());
}

bool Outputs::isRead(const fs::path& file) const {
  const auto isListed = [&](const fs::path& path) {
    std::error_code absent;
    return std::ranges::any_of(read_,
                               [&](const auto& read) { return equivalent(path, read, absent); });
  };
  if (isListed(file)) return true;
  if (!sampleKindOf(file)) return false;
  for (fs::path folder = absolute(file); folder != folder.parent_path();) {
    folder = folder.parent_path();
    if (isListed(folder)) return true;
  }
  return false;
}

Result<void> Outputs::claim(const fs::path& path, FileKind kind) {
  std::error_code unknown;
  const auto [claim, isNew] =
      claimed_.try_emplace(weakly_canonical(absolute(path, unknown), unknown), kind);
  if (claim->second != kind && !unknown) {
    return fail("{}: two of the outputs have that name. Give each its own.", path.string());
  }
  if (kind == FileKind::Recipe && formatOf(path)) {
    return fail("{}: that is a model's name; end it in .json.", path.string());
  }
  if (overwrite_ || !is_regular_file(path, unknown)) return {};
  const std::string cause = isRead(path)             ? "is one that is being read"
                            : isWriteProtected(path) ? "is write-protected"
                            : isOfKind(path, kind)
                                ? ""
                                : fmt::format("is not {}", kKindNames[static_cast<size_t>(kind)]);
  if (cause.empty()) return {};
  return Failure(
      Error{.message = fmt::format("{}: that file {}, and would be lost. Choose another name.",
                                   path.string(), cause),
            .safeguard = Safeguard::Overwrite});
}

Result<fs::path> Outputs::add(const fs::path& path, FileKind kind, const FileContents& contents) {
  TRY(claim(path, kind));
  return staging_.write(path, contents);
}

Result<void> Outputs::addRecipe(const fs::path& path, const Recipe& recipe) {
  const std::string text = TRY(recipeText(recipe, path).context("{}", path.string()));
  TRY(add(path, FileKind::Recipe, FileContents(text)));
  return {};
}

Result<void> saveRecipe(const Recipe& recipe, const fs::path& path, bool overwrite) {
  Outputs outputs(overwrite);
  TRY(outputs.addRecipe(path, recipe));
  return outputs.commit();
}

}  // namespace lowerdeck

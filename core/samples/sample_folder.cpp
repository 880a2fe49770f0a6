#include "core/samples/sample_folder.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "core/base/folder_walk.h"
#include "core/base/text.h"
#include "core/samples/arrays/array_samples.h"
#include "core/samples/extension.h"
#include "core/samples/pictures/picture.h"
#include "core/samples/sound/sound.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

struct FolderContents {
  std::map<SampleKind, std::vector<fs::path>> samples;
  std::vector<fs::path> skipped;
  std::array<std::set<std::string>, 2> folders;  // The names at the top, and those below them.
};

Result<FolderContents> walkFolder(const fs::path& root, const fs::path& labelFile,
                                  const Task& task) try {
  FolderContents contents;
  fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    TRY(task.report("Listing samples"));
    const fs::path relative = entry->path().lexically_relative(root);
    const bool isShown = !isHiddenName(relative.filename());
    const std::optional<SampleKind> kind = isShown ? sampleKindOf(*entry) : std::nullopt;
    if (std::error_code absent; fs::equivalent(*entry, labelFile, absent)) {
      // Neither a sample nor worth a note.
    } else if (kind) {
      contents.samples[*kind].push_back(relative);
    } else if (isFolderToEnter(root, relative)) {
      if (entry.depth() < 2) contents.folders[entry.depth()].insert(relative.filename().string());
      continue;
    } else {
      contents.skipped.push_back(relative);
    }
    entry.disable_recursion_pending();
  }
  return contents;
} catch (const fs::filesystem_error& error) {
  return fail("cannot list the folder: {}.", error.code().message());
}

// "a, b, c and 4 more"
std::string firstFewText(const std::vector<fs::path>& paths) {
  constexpr size_t kShown = 3;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(kShown, paths.size()); ++i) {
    names.push_back(paths[i].generic_string());
  }
  if (paths.size() <= kShown) return listText(names);
  return fmt::format("{} and {} more", listText(names), paths.size() - kShown);
}

// Alphabetical, except that test_data_set_2 comes before test_data_set_10.
void sortSamples(std::vector<fs::path>& paths) {
  std::ranges::sort(paths, {}, [](const fs::path& path) {
    constexpr std::string_view kTestData = "test_data_set_";
    const std::string name = path.filename().string();
    return name.starts_with(kTestData)
               ? std::tuple(path.parent_path() / kTestData, name.size(), name)
               : std::tuple(path, size_t{0}, name);
  });
}

bool namesASplit(const std::string& folder) {
  constexpr std::array<std::string_view, 12> kSplits{
      "train",   "training", "val",  "valid",      "validation", "test",
      "testing", "dev",      "eval", "evaluation", "calib",      "calibration"};
  return std::ranges::count(kSplits, lowerCase(folder)) > 0;
}

// Empty if the file does not lie that deep.
std::string folderAt(const fs::path& file, int64_t depth) {
  return std::distance(file.begin(), file.end()) > depth + 1
             ? std::next(file.begin(), depth)->string()
             : std::string();
}

// As in monday/{cat,dog} and tuesday/{cat,dog}, where either level may hold the classes.
bool repeatFolderNames(const std::vector<fs::path>& files) {
  std::map<std::string, std::string> above;
  bool repeats = false;
  for (const fs::path& file : files) {
    if (folderAt(file, 1).empty()) return false;
    repeats |=
        above.try_emplace(folderAt(file, 1), folderAt(file, 0)).first->second != folderAt(file, 0);
  }
  return repeats;
}

void labelByFolder(const std::vector<fs::path>& files, int64_t depth,
                   const std::set<std::string>& classes, int64_t classCount, SampleFolder& folder) {
  std::vector<std::string> names;
  std::vector<fs::path> loose;
  for (const fs::path& file : files) {
    if (names.emplace_back(folderAt(file, depth)).empty()) loose.push_back(file);
  }
  std::set<std::string> used(names.begin(), names.end());
  used.erase("");
  if (used.size() < 2) return;
  if (!loose.empty()) {
    folder.notes.push_back(fmt::format(
        "the folders give no labels, because some samples lie in none: {}.", firstFewText(loose)));
    return;
  }
  for (Labeling& labeling : labelingsOfNames(names, classes, classCount)) {
    if (depth > 0) labeling.reading = "the inner folders, with " + labeling.reading;
    addLabeling(folder.labelings, std::move(labeling));
  }
  std::vector<fs::path> unused;
  std::ranges::set_difference(classes, used, std::back_inserter(unused));
  if (!unused.empty()) {
    folder.notes.push_back(
        fmt::format("folders without samples count as classes too: {}.", firstFewText(unused)));
  }
}

}  // namespace

std::optional<SampleKind> sampleKindOf(const fs::path& path) {
  if (holdsArrays(path)) return SampleKind::Arrays;
  if (std::error_code ignored; is_directory(path, ignored)) return std::nullopt;
  if (hasPictureExtension(path)) return SampleKind::Pictures;
  return hasSoundExtension(path) ? std::optional(SampleKind::Sound) : std::nullopt;
}

Result<SampleFolder> listSamples(const fs::path& folder, SampleKind preferred,
                                 const fs::path& labelFile, int64_t classCount, const Task& task) {
  constexpr std::array kKindNames{"a picture", "an array", "sound"};
  auto [samples, skipped, folders] = TRY(walkFolder(folder, labelFile, task));
  if (samples.empty()) {
    std::ranges::sort(skipped);
    return fail(
        "the folder has no pictures, sound or arrays{}. Give PNG, JPEG, BMP or WebP files, WAV or "
        "FLAC files, .npy or .npz files, or test_data_set folders.",
        skipped.empty() ? "" : ", only " + firstFewText(skipped));
  }
  SampleFolder result{.kind = samples.contains(preferred) ? preferred : samples.rbegin()->first};
  std::vector<fs::path> files = std::move(samples.extract(result.kind).mapped());
  for (const auto& [kind, others] : samples) std::ranges::copy(others, std::back_inserter(skipped));
  std::ranges::sort(skipped);
  sortSamples(files);
  for (const fs::path& file : files) result.names.push_back(file.generic_string());
  if (!skipped.empty()) {
    result.notes.push_back(fmt::format("skipped what is hidden or not {}: {}.",
                                       kKindNames.at(static_cast<size_t>(result.kind)),
                                       firstFewText(skipped)));
  }
  const bool areSplits = std::ranges::all_of(folders[0], namesASplit);
  if (!areSplits) labelByFolder(files, 0, folders[0], classCount, result);
  if (areSplits || repeatFolderNames(files))
    labelByFolder(files, 1, folders[1], classCount, result);
  return result;
}

}  // namespace lowerdeck

#include "core/formats/samples/sample_folder.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/text.h"
#include "core/formats/samples/array_samples.h"
#include "core/formats/samples/picture.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

struct FolderContents {
  std::vector<fs::path> pictures;
  std::vector<fs::path> arrays;
  std::vector<fs::path> skipped;
  std::set<std::string> topFolders;
};

// Such as .ipynb_checkpoints, and the "._photo.jpg" that macOS leaves beside each picture.
bool isHidden(const fs::path& name) { return name.string().starts_with('.') || name == "__MACOSX"; }

// A link to a folder that it lies in, which would list every picture again and again.
bool leadsBack(const fs::path& root, const fs::path& relative) {
  for (fs::path above = relative; !above.empty();) {
    above = above.parent_path();
    if (fs::equivalent(root / above, root / relative)) return true;
  }
  return false;
}

bool canList(const fs::path& path) {
  std::error_code error;
  std::ignore = fs::directory_iterator(path, error);
  return !error;
}

Result<FolderContents> walkFolder(const fs::path& root, const fs::path& labelFile,
                                  const Task& task) try {
  FolderContents contents;
  fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    TRY(task.report("Listing samples"));
    const fs::path relative = entry->path().lexically_relative(root);
    const bool isShown = !isHidden(relative.filename());
    if (std::error_code absent; fs::equivalent(*entry, labelFile, absent)) continue;
    if (isShown && holdsArrays(*entry)) {
      contents.arrays.push_back(relative);
    } else if (isShown && entry->is_directory() && canList(*entry) && !leadsBack(root, relative)) {
      if (entry.depth() == 0) contents.topFolders.insert(relative.string());
      continue;
    } else {
      const bool isPicture = isShown && !entry->is_directory() && hasPictureExtension(relative);
      (isPicture ? contents.pictures : contents.skipped).push_back(relative);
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

void labelByFolder(const std::vector<fs::path>& files, const std::set<std::string>& topFolders,
                   SampleFolder& folder) {
  std::set<std::string> used;
  std::vector<fs::path> loose;
  for (const fs::path& file : files) {
    if (file.has_parent_path()) {
      used.insert(file.begin()->string());
    } else {
      loose.push_back(file);
    }
  }
  if (used.size() < 2) return;
  if (!loose.empty()) {
    folder.notes.push_back(fmt::format(
        "the folders give no labels, because some samples lie in none: {}.", firstFewText(loose)));
    return;
  }
  folder.classNames.assign(topFolders.begin(), topFolders.end());
  for (const fs::path& file : files) {
    const auto found = std::ranges::lower_bound(folder.classNames, file.begin()->string());
    folder.labels.push_back(found - folder.classNames.begin());
  }
  std::vector<fs::path> unused;
  std::ranges::set_difference(topFolders, used, std::back_inserter(unused));
  if (!unused.empty()) {
    folder.notes.push_back(
        fmt::format("folders without samples count as classes too: {}.", firstFewText(unused)));
  }
  if (areNumberedOutOfOrder(folder.classNames)) {
    folder.notes.emplace_back(
        "class folders are in alphabetical order, so 10 comes before 2. If their numbers are the "
        "labels, name them 00, 01, 02 and so on.");
  }
}

}  // namespace

bool areNumberedOutOfOrder(const std::vector<std::string>& names) {
  const auto withoutDigits = [](std::string name) {
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
  };
  return std::ranges::adjacent_find(names, [&](const std::string& a, const std::string& b) {
           return a.size() > b.size() && withoutDigits(a) == withoutDigits(b);
         }) != names.end();
}

Result<SampleFolder> listSamples(const fs::path& folder, SampleFolder::Kind preferred,
                                 const fs::path& labelFile, const Task& task) {
  using enum SampleFolder::Kind;
  auto [pictures, arrays, skipped, topFolders] = TRY(walkFolder(folder, labelFile, task));
  const bool takesArrays = preferred == Arrays ? !arrays.empty() : pictures.empty();
  std::vector<fs::path>& files = takesArrays ? arrays : pictures;
  std::ranges::copy(takesArrays ? pictures : arrays, std::back_inserter(skipped));
  std::ranges::sort(skipped);
  if (files.empty()) {
    return fail(
        "the folder has no pictures or arrays{}. Give PNG, JPEG, BMP or WebP files, .npy or .npz "
        "files, or test_data_set folders.",
        skipped.empty() ? "" : ", only " + firstFewText(skipped));
  }
  sortSamples(files);
  SampleFolder result{.kind = takesArrays ? Arrays : Pictures};
  for (const fs::path& file : files) result.names.push_back(file.generic_string());
  if (!skipped.empty()) {
    result.notes.push_back(fmt::format("skipped what is hidden or not {}: {}.",
                                       takesArrays ? "an array" : "a picture",
                                       firstFewText(skipped)));
  }
  labelByFolder(files, topFolders, result);
  return result;
}

}  // namespace lowerdeck

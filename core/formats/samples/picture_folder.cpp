#include "core/formats/samples/picture_folder.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/formats/samples/picture.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

struct FolderContents {
  std::vector<fs::path> pictures;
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

Result<FolderContents> walkFolder(const fs::path& root, const Task& task) try {
  FolderContents contents;
  fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    TRY(task.report("Listing pictures"));
    const fs::path relative = entry->path().lexically_relative(root);
    const bool isFolder = entry->is_directory();
    if (isHidden(relative.filename()) ||
        (isFolder ? leadsBack(root, relative) : !hasPictureExtension(relative))) {
      entry.disable_recursion_pending();
      contents.skipped.push_back(relative);
    } else if (!isFolder) {
      contents.pictures.push_back(relative);
    } else if (entry.depth() == 0) {
      contents.topFolders.insert(relative.string());
    }
  }
  std::ranges::sort(contents.pictures);
  std::ranges::sort(contents.skipped);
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

void labelByFolder(const FolderContents& contents, PictureFolder& folder) {
  std::set<std::string> used;
  std::vector<fs::path> loose;
  for (const fs::path& picture : contents.pictures) {
    if (picture.has_parent_path()) {
      used.insert(picture.begin()->string());
    } else {
      loose.push_back(picture);
    }
  }
  if (used.size() < 2) return;
  if (!loose.empty()) {
    folder.notes.push_back(fmt::format(
        "the folders give no labels, because some pictures lie in none: {}.", firstFewText(loose)));
    return;
  }
  folder.classNames.assign(contents.topFolders.begin(), contents.topFolders.end());
  for (const fs::path& picture : contents.pictures) {
    const auto found = std::ranges::lower_bound(folder.classNames, picture.begin()->string());
    folder.labels.push_back(found - folder.classNames.begin());
  }
  std::vector<fs::path> unused;
  std::ranges::set_difference(contents.topFolders, used, std::back_inserter(unused));
  if (!unused.empty()) {
    folder.notes.push_back(
        fmt::format("folders without pictures count as classes too: {}.", firstFewText(unused)));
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

Result<PictureFolder> listPictures(const fs::path& folder, const Task& task) {
  const FolderContents contents = TRY(walkFolder(folder, task));
  if (contents.pictures.empty()) {
    return fail(
        "the folder has no pictures{}. Give PNG, JPEG, BMP or WebP files, or one .npy or "
        ".npz file.",
        contents.skipped.empty() ? "" : ", only " + firstFewText(contents.skipped));
  }
  PictureFolder result;
  for (const fs::path& picture : contents.pictures) {
    result.names.push_back(picture.generic_string());
  }
  if (!contents.skipped.empty()) {
    result.notes.push_back(fmt::format("skipped what is hidden or not a picture: {}.",
                                       firstFewText(contents.skipped)));
  }
  labelByFolder(contents, result);
  return result;
}

}  // namespace lowerdeck

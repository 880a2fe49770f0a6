#include "core/samples/truth/boxes.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/samples/truth/label_table.h"

namespace lowerdeck {
namespace {

using Categories = std::map<int64_t, std::string>;  // Their names, by id.

// COCO's ids run from 1 to 90, but models number only the 80 that are in use.
int64_t amongUsedCocoIds(int64_t id) {
  constexpr std::array kUnused{12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
  return id - 1 - std::ranges::count_if(kUnused, [&](int unused) { return unused < id; });
}

Labelings numberingsOf(const Categories& categories, const std::vector<std::string>& classNames) {
  constexpr int64_t kMostClasses = 1 << 16;
  Labelings numberings;
  const auto add = [&](const char* reading, const auto& labelOf) {
    Labeling numbering{.reading = reading};
    for (const auto& [id, name] : categories) {
      const int64_t label = labelOf(id, name, std::ssize(numbering.labels));
      if (label > kMostClasses) return;
      numbering.labels.push_back(label);
      if (label < 0) continue;  // Some tools list a category 0 that stands for all.
      while (std::ssize(numbering.classNames) <= label)
        numbering.classNames.push_back(std::to_string(numbering.classNames.size()));
      numbering.classNames[label] = name;
    }
    addLabeling(numberings, std::move(numbering));
  };
  using Name = const std::string&;
  add("categories by their names", [&](int64_t, Name name, int64_t) {
    const auto found = std::ranges::find(classNames, name);
    return found == classNames.end() ? kMostClasses + 1 : found - classNames.begin();
  });
  if (!numberings.empty()) return numberings;
  add("categories in the order of their ids", [](int64_t, Name, int64_t rank) { return rank; });
  add("COCO's 80 classes", [](int64_t id, Name, int64_t) { return amongUsedCocoIds(id); });
  add("the ids of the categories, less 1", [](int64_t id, Name, int64_t) { return id - 1; });
  add("the ids of the categories", [](int64_t id, Name, int64_t) { return id; });
  return numberings;
}

Result<TrueBoxes> cocoBoxesIn(const std::string& text, std::span<const std::string> sampleNames,
                              const std::vector<std::string>& classNames) try {
  using Json = nlohmann::json;
  const Json json = Json::parse(text);
  Categories categories;
  for (const Json& category : json.at("categories"))
    categories[category.at("id")] = category.value("name", category.at("id").dump());

  std::map<Json, Detections> byImage;
  for (const Json& annotation : json.at("annotations")) {
    const auto category = categories.find(annotation.at("category_id"));
    if (category == categories.end()) {
      return fail("an annotation has the category {}, which \"categories\" does not list.",
                  annotation.at("category_id").dump());
    }
    const auto [left, top, width, height] = annotation.at("bbox").get<std::array<float, 4>>();
    const Json crowd = annotation.value("iscrowd", Json());
    byImage[annotation.at("image_id")].push_back({{left, top, left + width, top + height},
                                                  1,
                                                  std::distance(categories.begin(), category),
                                                  crowd == 1 || crowd == true});
  }
  std::multimap<std::filesystem::path, std::pair<std::filesystem::path, Json>> images;
  for (const Json& image : json.at("images")) {
    const auto path = pathInCell({.cells = {image.at("file_name").get<std::string>()}}, 0);
    images.emplace(path.filename(), std::pair(path, image.at("id")));
  }
  TrueBoxes truth{.numberings = numberingsOf(categories, classNames)};
  for (const std::filesystem::path sample : sampleNames) {
    std::vector<Json> ids;
    for (auto [at, end] = images.equal_range(sample.filename()); at != end; ++at) {
      if (namesSample(at->second.first, sample)) ids.push_back(at->second.second);
    }
    if (ids.size() != 1) {
      return fail("\"images\" names '{}' {} times. It must name each sample once.", sample.string(),
                  ids.size());
    }
    truth.boxes.push_back(byImage[ids[0]]);
  }
  return truth;
} catch (const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  return fail("this is not COCO's JSON: {}.", message.substr(message.find("] ") + 2));
}

// A class and then a centre and a size, or the corners of a polygon.
Result<Detection> yoloBoxIn(const TextRow& row) {
  constexpr double kSlack = 0.5;
  constexpr size_t kLeastPolygon = 6;
  const std::optional<int64_t> label = asLabel(numberIn(row.cells[0]));
  if (!label || *label > UINT16_MAX) return fail("'{}' is not a class number.", row.cells[0]);
  std::vector<float> numbers;
  for (const std::string& cell : std::span(row.cells).subspan(1)) {
    const std::optional<double> number = numberIn(cell);
    if (!number || !(std::abs(*number - 0.5) <= 0.5 + kSlack))
      return fail("'{}' is not a fraction of the picture, from 0 to 1.", cell);
    numbers.push_back(static_cast<float>(*number));
  }
  if (numbers.size() < 4) return fail("it needs a class, a centre and a size.");
  if (numbers.size() < kLeastPolygon) {
    const auto [x, y, width, height] = std::tie(numbers[0], numbers[1], numbers[2], numbers[3]);
    return Detection{{x - width / 2, y - height / 2, x + width / 2, y + height / 2}, 1, *label};
  }
  Detection box{{1, 1, 0, 0}, 1, *label};
  for (size_t i = 0; i < numbers.size(); ++i) {
    box.corners[i % 2] = std::min(box.corners[i % 2], numbers[i]);
    box.corners[2 + i % 2] = std::max(box.corners[2 + i % 2], numbers[i]);
  }
  return box;
}

}  // namespace

Result<TrueBoxes> readCocoBoxes(const std::filesystem::path& path,
                                std::span<const std::string> sampleNames,
                                const std::vector<std::string>& classNames) {
  return cocoBoxesIn(TRY(readText(path)), sampleNames, classNames).context("{}", path.string());
}

Result<TrueBoxes> readYoloBoxes(std::span<const std::filesystem::path> files) {
  TrueBoxes truth{.areFractions = true};
  int64_t classes = 0;
  for (const std::filesystem::path& file : files) {
    Detections& boxes = truth.boxes.emplace_back();
    if (file.empty()) continue;
    for (const TextRow& row :
         TRY(parseTextTable(TRY(readText(file))).context("{}", file.string()))) {
      boxes.push_back(TRY(yoloBoxIn(row).context("{}: line {}", file.string(), row.line)));
      classes = std::max(classes, boxes.back().label + 1);
    }
  }
  truth.numberings = {{.labels = identityPermutation(classes)}};
  return truth;
}

}  // namespace lowerdeck

#include "core/project/vela.h"

#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/base/process.h"
#include "core/base/text.h"
#include "core/project/export.h"

namespace lowerdeck {
namespace {

// A line of headings and one of figures.
std::map<std::string, double> readVelaSummary(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::array<std::stringstream, 2> lines;
  for (std::stringstream& line : lines) {
    std::string text;
    std::getline(file, text);
    std::erase(text, '\r');
    line.str(text);
  }
  std::map<std::string, double> figures;
  for (std::string name, text;
       std::getline(lines[0], name, ',') && std::getline(lines[1], text, ',');)
    std::from_chars(text.data(), text.data() + text.size(), figures[name]);
  return figures;
}

}  // namespace

std::vector<Property> VelaFigures::facts() const {
  std::vector<Property> facts;
  for (const auto& [name, bytes] : {std::pair("SRAM", sramBytes), std::pair("DRAM", dramBytes),
                                    std::pair("Flash", flashBytes)}) {
    if (bytes > 0) facts.push_back({name, bytesText(bytes)});
  }
  facts.push_back({"Cycles", fmt::format("about {} thousand", (cycles + 999) / 1000)});
  return facts;
}

Result<std::optional<VelaFigures>> compileWithVela(const Conversion& conversion, const Task& task) {
  const std::string configuration(conversion.recipe.passes.target->velaConfiguration);
  if (configuration.empty()) return std::optional<VelaFigures>();
  TRY(task.report("Compiling with Vela"));
  const std::shared_ptr<const std::filesystem::path> folder = TRY(temporaryFolder());
  const std::filesystem::path model = *folder / "model.tflite";
  std::ofstream(model, std::ios::binary) << TRY(exportBytes(conversion, ModelFormat::Tflite));
  const std::optional<int> status =
      TRY(runProgram({"vela", model.string(), "--accelerator-config", configuration, "--output-dir",
                      folder->string()},
                     task));
  if (!status) return std::optional<VelaFigures>();
  std::map<std::string, double> figures;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    if (entry.path().extension() == ".csv") figures = readVelaSummary(entry.path());
  }
  if (*status != 0 || !figures.contains("cycles_total"))
    return fail("Vela gave no figures, and ended with status {}. Run it on the file to see why.",
                *status);
  const auto bytesIn = [&](const std::string& memory) {
    return std::llround(1024 * figures[memory + "_memory_used"]);
  };
  return std::optional(VelaFigures{
      conversion.recipe.passes.target->velaConfiguration, bytesIn("sram"), bytesIn("dram"),
      bytesIn("on_chip_flash") + bytesIn("off_chip_flash"), std::llround(figures["cycles_total"])});
}

}  // namespace lowerdeck

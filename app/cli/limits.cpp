#include "app/cli/limits.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

namespace lowerdeck::cli {
namespace {

// `units` are in lower case, each with its factor.
std::optional<double> figureIn(const std::string& text,
                               const std::map<std::string, double>& units) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(CLI::detail::to_lower(CLI::detail::trim_copy(rest)));
  if (error != std::errc() || !std::isfinite(number) || unit == units.end()) return std::nullopt;
  return number * unit->second;
}

}  // namespace

CLI::Option* declareLimit(CLI::App& command, const std::string& name, std::optional<double>& limit,
                          const std::string& unit, const std::string& help) {
  const auto read = [&limit, name, unit](const std::string& text) {
    limit = figureIn(text, {{"", 1}, {CLI::detail::to_lower(unit), 1}});
    if (!limit) throw CLI::ValidationError(name, fmt::format("'{}' is not a number.", text));
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("NUMBER");
}

void declareNamedLimits(CLI::App& command, const std::string& name,
                        std::map<std::string, double>& limits, const std::string& help) {
  const auto read = [&limits, name](const std::string& text) {
    const size_t equals = text.find('=');
    const auto limit = equals == text.npos
                           ? std::nullopt
                           : figureIn(text.substr(equals + 1), {{"", 1}, {"db", 1}});
    if (!limit) throw CLI::ValidationError(name, fmt::format("'{}' is not like ap=0.9.", text));
    limits[text.substr(0, equals)] = *limit;
  };
  command.add_option_function<std::string>(name, read, help)
      ->type_name("NAME=NUMBER")
      ->trigger_on_parse();
}

CLI::Option* declareSizeLimit(CLI::App& command, const std::string& name,
                              std::optional<int64_t>& bytes, const std::string& help) {
  const auto read = [&bytes, name](const std::string& text) {
    std::map<std::string, double> units{{"", 1}, {"b", 1}};
    for (double factor = 1; const std::string prefix : {"k", "m", "g"}) {
      units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = factor *= 1024;
    }
    const std::optional<double> size = figureIn(text, units);
    if (!size || *size < 0 || *size > 0x1p62) {
      throw CLI::ValidationError(
          name, fmt::format("'{}' is not a size. Give bytes, or 600KB or 1.5MB.", text));
    }
    bytes = static_cast<int64_t>(*size);
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("SIZE");
}

}  // namespace lowerdeck::cli

#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

// Options that set a limit. Anything but such a figure is wrong usage.
namespace lowerdeck::cli {

// A finite number, which `unit` may follow: "30" or "30dB".
CLI::Option* declareLimit(CLI::App& command, const std::string& name, std::optional<double>& limit,
                          const std::string& unit, const std::string& help);

// "ap=0.9", any number of times.
void declareNamedLimits(CLI::App& command, const std::string& name,
                        std::map<std::string, double>& limits, const std::string& help);

// Bytes, or KB, MB or GB of 1,024 each: "600000", "600KB", "1.5M".
CLI::Option* declareSizeLimit(CLI::App& command, const std::string& name,
                              std::optional<int64_t>& bytes, const std::string& help);

}  // namespace lowerdeck::cli

#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/project/recipe.h"

// How the command line and recipe files spell the values of each enumeration.
namespace lowerdeck {

// In the order of the enumerators.
template <class Enum>
inline constexpr std::array<std::string_view, 0> kChoices{};

template <class... Names>
constexpr std::array<std::string_view, sizeof...(Names)> choices(Names... names) {
  return {names...};
}

template <>
inline constexpr auto kChoices<Precision> =
    choices("none", "fp16", "dynamic", "int8", "int16", "int4");
template <>
inline constexpr auto kChoices<WeightType> = choices("int4", "int8", "fp16", "float");
template <>
inline constexpr auto kChoices<ActivationType> = choices("int8", "int16", "float");
template <>
inline constexpr auto kChoices<WeightScales> = choices("per-channel", "per-tensor");
template <>
inline constexpr auto kChoices<WeightSymmetry> = choices("symmetric", "asymmetric");
template <>
inline constexpr auto kChoices<RangeMethod> = choices("minmax", "percentile", "mse", "kl", "auto");
template <>
inline constexpr auto kChoices<IoLayout> = choices("nhwc", "source");
template <>
inline constexpr auto kChoices<IoType> = choices("float", "quantized", "uint8");
template <>
inline constexpr auto kChoices<SharedWeights> = choices("smallest", "balanced", "fastest");
template <>
inline constexpr auto kChoices<Rounding> = choices("double", "single", "cmsis-single");
template <>
inline constexpr auto kChoices<Repair> = choices("auto", "none");
template <>
inline constexpr auto kChoices<BundleTests> = choices("seeded", "samples");
template <>
inline constexpr auto kChoices<TaskKind> = kTaskNames;
template <>
inline constexpr auto kChoices<Resize> = choices("stretch", "crop", "letterbox");
template <>
inline constexpr auto kChoices<Interpolation> = choices("bilinear", "nearest", "bicubic", "opencv");

inline std::string spellingOf(Target target) { return std::string(target->name); }

template <class Enum>
std::string spellingOf(Enum value) {
  return std::string(kChoices<Enum>.at(static_cast<size_t>(value)));
}

}  // namespace lowerdeck

#pragma once

#include <QString>
#include <utility>
#include <vector>

#include "core/project/recipe.h"

namespace lowerdeck {

// What the window calls the values of a setting.
template <class T>
using NamedValues = std::vector<std::pair<QString, T>>;

NamedValues<Target> namedTargets();
NamedValues<Precision> namedPrecisions();
NamedValues<WeightType> namedWeightTypes();
NamedValues<ActivationType> namedActivationTypes();
NamedValues<WeightScales> namedWeightScales();
NamedValues<WeightSymmetry> namedSymmetries();
NamedValues<RangeMethod> namedRangeMethods();

QString precisionName(Precision precision);

}  // namespace lowerdeck

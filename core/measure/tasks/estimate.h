#pragma once

#include <cstdint>
#include <string>

namespace lowerdeck {

// A fraction that was counted on samples, with its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

// Wilson's score interval.
Estimate estimateFraction(int64_t hits, int64_t count);

// Of two models that answered the same samples, only those that one got right and the other wrong
// make the difference uncertain (Agresti and Min's interval).
Estimate estimatePairedDrop(int64_t lost, int64_t won, int64_t count);

// "84.3% to 89.2%"
std::string intervalText(const Estimate& estimate);

}  // namespace lowerdeck

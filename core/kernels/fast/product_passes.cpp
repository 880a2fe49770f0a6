#include "core/kernels/fast/passes.h"

namespace lowerdeck::kernels::fast {
namespace {

// The outputs along one axis that use the same taps. Sources count from the padded input's start.
struct AxisPhase {
  struct Link {
    int64_t index = 0;
    int64_t source = 0;
  };
  std::vector<Link> outputs;  // With where their window starts.
  std::vector<Link> taps;     // With where they are in the window, ascending.
};

AxisPhase slidingPhase(const Slide& slide, int64_t outputs) {
  AxisPhase phase;
  for (int64_t i = 0; i < outputs; ++i) phase.outputs.push_back({i, i * slide.stride});
  for (int64_t tap = 0; tap < slide.taps; ++tap) phase.taps.push_back({tap, tap * slide.dilation});
  return phase;
}

// Input i adds into output i * stride + tap - padding. So an output gets every stride-th tap, from
// ever earlier inputs.
std::vector<AxisPhase> transposedPhases(const Slide& slide, int64_t outputs, int64_t before) {
  std::vector<AxisPhase> phases(std::min(slide.stride, outputs));
  for (int64_t first = 0; first < std::ssize(phases); ++first) {
    for (int64_t i = first; i < outputs; i += slide.stride) {
      phases[first].outputs.push_back({i, (i + slide.padBefore) / slide.stride});
    }
    for (int64_t tap = slide.taps - 1; tap >= 0; --tap) {
      if (tap % slide.stride != (first + slide.padBefore) % slide.stride) continue;
      phases[first].taps.push_back({tap, before - tap / slide.stride});
    }
  }
  return phases;
}

// Makes the passes for the pixels of one row phase and one column phase.
struct PassMaker {
  const Geometry& geometry;
  const Staging& staging;
  const FilterBank& filters;
  const ProductLoops& loops;
  const AxisPhase& rows;
  const AxisPhase& columns;
  int64_t codeBytes = sizeOf(filters.outputType());

  int64_t sourceOf(int64_t y, int64_t x) const {
    return y * staging.rowBytes() + x * staging.pixelBytes();
  }

  void placePixels(ProductPass& pass) const {
    pass.pixelCount =
        geometry.output.batch * std::ssize(rows.outputs) * std::ssize(columns.outputs);
    std::vector<PixelPlace> pixels(roundedUp(pass.pixelCount, loops.tileRows));
    auto next = pixels.begin();
    for (int64_t n = 0; n < geometry.output.batch; ++n) {
      for (const auto [y, top] : rows.outputs) {
        for (const auto [x, left] : columns.outputs) {
          *next++ = {static_cast<uint32_t>(sourceOf(n * staging.height + top, left)),
                     static_cast<uint32_t>(geometry.output.offsetOf(n, y, x) * codeBytes)};
        }
      }
    }
    std::fill(next, pixels.end(), next[-1]);
    pass.pixels = std::make_shared<const std::vector<PixelPlace>>(std::move(pixels));
  }

  void addUnit(ProductPass& pass, uint32_t offset) const {
    const bool startsRun = filters.hasWideSums() && pass.units % kUnitsPerRun == 0;
    if (pass.units == 0 || startsRun ||
        offset != pass.stretches.back().offset + 4 * pass.stretches.back().units) {
      pass.stretches.push_back({offset});
    }
    ++pass.stretches.back().units;
    ++pass.units;
  }

  // Taps that follow each other in memory share units. What else a unit holds gets the weight 0.
  std::vector<FilterBank::TapPlace> placeTaps(ProductPass& pass) const {
    const int64_t factorBytes = bytesPerFactor(filters.factors());
    std::vector<FilterBank::TapPlace> taps;
    int64_t covered = 0;  // Where the last unit ends.
    for (const auto [row, y] : rows.taps) {
      for (const auto [column, x] : columns.taps) {
        const int64_t start = sourceOf(y, x);
        covered = std::max(covered, start);
        taps.push_back({row * geometry.columns.taps + column,
                        (4 * pass.units - (covered - start)) / factorBytes});
        for (; covered < start + filters.depth() * factorBytes; covered += 4) {
          addUnit(pass, static_cast<uint32_t>(covered));
        }
      }
    }
    return taps;
  }

  void packWeights(ProductPass& pass, int64_t firstChannel,
                   std::span<const FilterBank::TapPlace> taps) const {
    const int64_t width = roundedUp(pass.channels, loops.lanes);
    std::vector<int32_t> units(pass.units);
    std::vector<LaneScaling> scalings(width);
    pass.weights.resize(width * units.size());
    for (int64_t first = 0, size = 0; first < width; first += size) {
      size = nextPanelOf((width - first) / loops.lanes, loops.panelVectors) * loops.lanes;
      int32_t* panel = pass.weights.data() + first * std::ssize(units);
      for (int64_t c = first; c < std::min(first + size, pass.channels); ++c) {
        scalings[c] = filters.pack(firstChannel + c, taps, units);
        for (int64_t k = 0; k < std::ssize(units); ++k) panel[k * size + c - first] = units[k];
      }
    }
    pass.finishing = filters.finishingOf(scalings, loops.lanes);
  }

  void addGroups(std::vector<ProductPass>& passes) const {
    const int64_t groups = geometry.input.channels / filters.depth();
    ProductPass common{.factors = filters.factors(), .channels = geometry.output.channels / groups};
    placePixels(common);
    const std::vector<FilterBank::TapPlace> taps = placeTaps(common);
    if (filters.hasWideSums() && !taps.empty()) {
      common.runs = divideRoundingUp(common.units, kUnitsPerRun);
    }
    for (int64_t group = 0; group < groups; ++group) {
      ProductPass& pass = passes.emplace_back(common);
      pass.origin = {static_cast<uint32_t>(group * filters.depth() * bytesPerFactor(pass.factors)),
                     static_cast<uint32_t>(group * pass.channels * codeBytes)};
      packWeights(pass, group * pass.channels, taps);
    }
  }
};

}  // namespace

std::vector<ProductPass> productPassesOf(const reference::Convolution& convolution,
                                         const Staging& staging, const FilterBank& filters,
                                         const ProductLoops& loops) {
  const Geometry& geometry = convolution.geometry;
  const auto phasesOf = [&](const Slide& slide, int64_t outputs, int64_t before) {
    return convolution.kind == reference::FilterKind::Transposed
               ? transposedPhases(slide, outputs, before)
               : std::vector{slidingPhase(slide, outputs)};
  };
  const auto columnPhases = phasesOf(geometry.columns, geometry.output.width, staging.left);
  std::vector<ProductPass> passes;
  for (const AxisPhase& rows : phasesOf(geometry.rows, geometry.output.height, staging.top)) {
    for (const AxisPhase& columns : columnPhases) {
      PassMaker{geometry, staging, filters, loops, rows, columns}.addGroups(passes);
    }
  }
  return passes;
}

}  // namespace lowerdeck::kernels::fast

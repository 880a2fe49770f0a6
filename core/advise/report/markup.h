#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Pieces of an HTML page. Their colours come from its style sheet, by class.
namespace lowerdeck::markup {

// Text that stays text, in an element or in an attribute.
std::string escaped(std::string_view text);

// The cells are plain text. `alignment` has a '<' or a '>' for each column.
std::string tableOf(const std::vector<std::string>& headings,
                    const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

struct ChartBar {
  double value = 0;
  std::string tip;   // Shown under the pointer.
  std::string mark;  // Written above it. A bar with a mark is highlighted.
};

struct Chart {
  std::string name;
  std::string caption;  // Of the horizontal axis.
  std::vector<ChartBar> bars;
  std::vector<double> line;  // Empty, or a value for each bar.
  double bottom = 0;         // The values at the ends of the vertical axis, in either order.
  double top = 1;
  std::function<std::string(double)> tickText;
};

std::string svgOf(const Chart& chart);

}  // namespace lowerdeck::markup

#include "core/advise/report/sample_html.h"

#include <algorithm>

#include "core/advise/report/markup.h"
#include "core/advise/report/report.h"
#include "core/measure/views/overview.h"
#include "core/measure/views/sample_view.h"

namespace lowerdeck {
namespace {

std::string figureHtml(const ViewPicture& view) {
  constexpr std::array kClasses{"kept", "lost", "new", "true"};
  const Picture& picture = view.picture;
  std::string html = fmt::format(
      R"(<figure><svg viewBox="0 0 {0} {1}"><image width="{0}" height="{1}" href="{2}"/>)",
      picture.width, picture.height, pngUrlOf(picture));
  const double letters = static_cast<double>(picture.width) / 32;
  for (const auto& [corners, text, fate] : view.boxes) {
    html += fmt::format(
        R"(<g class="{}"><rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)"
        R"(<text x="{:.1f}" y="{:.1f}" style="font-size:{:.1f}px">{}</text></g>)",
        kClasses.at(static_cast<size_t>(fate)), corners[0], corners[1], corners[2] - corners[0],
        corners[3] - corners[1], std::max(corners[0], 0.0F) + 2,
        std::max(corners[1], 0.0F) + letters, letters, markup::escaped(text));
  }
  return html +
         fmt::format("</svg><figcaption>{}</figcaption></figure>\n", markup::escaped(view.caption));
}

std::string viewHtml(const SampleView& view) {
  constexpr size_t kMostRows = 12;
  std::string figures;
  for (const ViewPicture& picture : view.pictures) figures += figureHtml(picture);
  const auto first = view.rows.size() > kMostRows
                         ? std::ranges::find(view.rows, true, &ViewRow::differs)
                         : view.rows.begin();
  std::vector<std::vector<std::string>> rows;
  for (auto row = first; row != view.rows.end() && rows.size() < kMostRows; ++row)
    rows.push_back(row->cells);
  return (figures.empty() ? "" : fmt::format("<div class=\"figures\">{}</div>\n", figures)) +
         (rows.empty() ? "" : markup::tableOf(view.headings, rows, "<>>>"));
}

Result<std::string> curvesHtml(const Evaluation& evaluation, int64_t worst) {
  constexpr int64_t kMostFrames = 600;
  const FrameCurves curves =
      TRY(FrameCurves::of(evaluation.samples, evaluation.comparison.task, worst));
  markup::Chart chart{.name = "Scores by frame",
                      .caption = "frame · bars: converted · line: float",
                      .tickText = [](double score) { return fmt::format("{:.2f}", score); }};
  const int64_t middle = std::ranges::find(curves.samples, worst) - curves.samples.begin();
  for (int64_t frame = std::max<int64_t>(middle - kMostFrames / 2, 0);
       frame < std::ssize(curves.samples) && std::ssize(chart.bars) < kMostFrames; ++frame) {
    chart.bars.push_back({curves.scores[1][frame], evaluation.samples.name(curves.samples[frame]),
                          frame == middle ? "worst" : ""});
    chart.line.push_back(curves.scores[0][frame]);
  }
  return svgOf(chart);
}

}  // namespace

Result<std::string> worstSamplesHtml(const Conversion& conversion, const Evaluation& evaluation,
                                     bool showsSamples) {
  constexpr size_t kMostListed = 10;
  constexpr size_t kMostShown = 3;
  const auto& [samples, comparison] = evaluation;
  const Ints order = comparison.samplesWorstFirst();
  std::vector<std::vector<std::string>> rows;
  std::string views =
      comparison.task.kind == TaskKind::Frames ? TRY(curvesHtml(evaluation, order[0])) : "";
  for (const int64_t index : std::span(order).first(std::min(order.size(), kMostListed))) {
    const SampleScore& score = comparison.scores[index];
    rows.push_back(
        {samples.name(index), comparison.task.kind ? score.text : "", sqnrText(score.sqnrDb)});
    if (rows.size() > kMostShown) continue;
    const std::string view = viewHtml(
        TRY(viewSample(comparedModels(conversion), samples, comparison, index, showsSamples)));
    if (!view.empty())
      views += fmt::format("<article><h3>{}</h3>\n{}</article>\n",
                           markup::escaped(samples.name(index)), view);
  }
  return markup::tableOf({"sample", "", "SQNR"}, rows, "<<>") + views;
}

}  // namespace lowerdeck

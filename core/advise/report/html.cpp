#include <algorithm>
#include <cmath>

#include "core/advise/report/markup.h"
#include "core/advise/report/report.h"
#include "core/advise/report/sample_html.h"
#include "core/base/text.h"
#include "core/project/choices.h"

namespace lowerdeck {
namespace {

using markup::escaped;
using markup::tableOf;
using Cells = std::vector<std::vector<std::string>>;

constexpr std::string_view kReportStyle = R"(
:root { --page: #fff; --text: #1d2430; --muted: #667085; --border: #d5d9e0; --bar: #5b84d6;
        --mark: #b25e00; --good: #127d42; --bad: #c43127; }
@media (prefers-color-scheme: dark) {
  :root { --page: #1b1e24; --text: #e4e7ec; --muted: #98a2b3; --border: #3a404b; --mark: #f0a44c;
          --good: #55c888; --bad: #f2796e; }
}
body { max-width: 920px; margin: 32px auto; padding: 0 16px; font: 14px/1.5 system-ui, sans-serif;
       color: var(--text); background: var(--page); overflow-wrap: anywhere; }
h1 { font-size: 22px; margin: 0; }
h2 { font-size: 16px; margin: 28px 0 6px; }
h3 { font-size: 14px; margin: 0; }
p { margin: 4px 0; }
table { border-collapse: collapse; width: 100%; }
td, th { padding: 3px 16px 3px 0; text-align: left; border-bottom: 1px solid var(--border); }
th, .note, summary { color: var(--muted); font-weight: normal; }
summary { margin: 6px 0; cursor: pointer; }
article { border: 1px solid var(--border); border-radius: 6px; padding: 10px 14px; margin: 8px 0; }
.number { text-align: right; white-space: nowrap; }
.passed { color: var(--good); }
.missed, .severe { color: var(--bad); }
.some { color: var(--mark); }
.figures { display: flex; gap: 8px; }
figure { flex: 1; max-width: 440px; margin: 8px 0; text-align: center; color: var(--muted); }
figure rect { fill: none; stroke: currentColor; stroke-width: 2; vector-effect: non-scaling-stroke; }
figure svg text { fill: currentColor; }
.kept, .true { color: #4be08a; }
.lost { color: #ff6b5e; }
.new { color: #ffc247; }
svg { width: 100%; }
svg text { font-size: 12px; fill: var(--muted); }
svg .mark { font-weight: bold; fill: var(--mark); }
.grid { stroke: var(--border); }
.bar { fill: var(--bar); }
.marked { fill: var(--mark); }
.line { fill: none; stroke: var(--text); stroke-width: 1.5; }
)";

std::string noteHtml(std::string_view text) {
  return fmt::format("<p class=\"note\">{}</p>\n", escaped(text));
}

std::string sectionHtml(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, body);
}

std::string foldedHtml(std::string_view summary, const std::string& body) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", escaped(summary), body);
}

std::string summaryHtml(const Report& report) {
  Cells rows;
  for (const auto& [name, text] : summaryOf(report)) rows.push_back({name, text});
  for (const Fix& fix : appliedFixes(report.conversion.recipe)) {
    rows.push_back({"Applied fix", titleOf(fix)});
  }
  std::string html = tableOf({}, rows, "<<");
  for (const std::string& note : report.conversion.notes) html += noteHtml(note);
  for (const std::string& note : report.evaluation.comparison.notes) html += noteHtml(note);
  return html;
}

std::string gatesHtml(const std::vector<GateResult>& gates) {
  std::string html;
  for (const GateResult& gate : gates) {
    html += fmt::format("<p><strong class=\"{}\">{} --{}.</strong> {}</p>\n",
                        gate.passed ? "passed" : "missed", gate.passed ? "Passed" : "Missed",
                        gate.name, escaped(gate.text));
  }
  return html;
}

std::string findingsHtml(const Report& report) {
  std::string html = noteHtml(searchText(report.findings));
  for (size_t index = 0; const Finding& finding : report.findings.list) {
    html += fmt::format(
        "<article><h3 class=\"{}\">{}. {} <span class=\"note\">· {} · {}</span></h3>\n<p>{}</p>\n",
        nameOf(finding.harm), index + 1, titleOf(finding), shareText(finding),
        nameOf(finding.cause), escaped(finding.text));
    for (const auto& [name, text] : detailsOf(report, index++)) {
      html += noteHtml(fmt::format("{}: {}", name, text));
    }
    html += "</article>\n";
  }
  return html;
}

// Upside down, so that a taller bar is a larger error.
markup::Chart errorChartOf(const Report& report) {
  constexpr double kQuietestDb = 100;
  constexpr double kAxisStepDb = 20;
  markup::Chart chart{.name = "Error per layer", .caption = "layer", .tickText = [](double db) {
                        return fmt::format("{:.0f} dB", db);
                      }};
  double worst = kQuietestDb;
  double best = 0;
  for (const LayerComparison& layer : report.evaluation.comparison.layers) {
    const auto finding = std::ranges::find(report.findings.list, layer.node, &Finding::node);
    chart.bars.push_back(
        {layer.localSqnrDb,
         fmt::format("{}: alone {}, accumulated {}", layer.name, sqnrText(layer.localSqnrDb),
                     sqnrText(layer.accumulatedSqnrDb)),
         finding == report.findings.list.end()
             ? ""
             : std::to_string(finding - report.findings.list.begin() + 1)});
    chart.line.push_back(layer.accumulatedSqnrDb);
    worst = std::min({worst, layer.localSqnrDb, layer.accumulatedSqnrDb});
    if (layer.localSqnrDb < kQuietestDb) best = std::max(best, layer.localSqnrDb);
  }
  chart.top = 10 * std::floor(worst / 10);
  chart.bottom =
      chart.top + kAxisStepDb * std::max(std::ceil((best + 3 - chart.top) / kAxisStepDb), 1.0);
  return chart;
}

std::string layersHtml(const Report& report) {
  Cells rows;
  for (const LayerComparison& layer : report.evaluation.comparison.layers) {
    rows.push_back({layer.name, layer.title, listText(layer.sources), sqnrText(layer.localSqnrDb),
                    sqnrText(layer.accumulatedSqnrDb)});
  }
  if (rows.empty()) return "";
  return noteHtml("Bars: made in this layer. Line: accumulated. Numbers: findings.") +
         svgOf(errorChartOf(report)) +
         foldedHtml(
             countText(std::ssize(rows), "layer"),
             tableOf({"layer", "operator", "source nodes", "alone", "accumulated"}, rows, "<<<>>"));
}

std::string arenaHtml(const Report& report) {
  const std::optional<ArenaEstimate>& arena = report.footprint.arena;
  if (!arena || arena->moments.empty()) return "";
  markup::Chart chart{.name = "Memory per operator",
                      .caption = "operator",
                      .tickText = [](double bytes) { return bytesText(std::llround(bytes)); }};
  for (const auto& [node, bytes] : arena->moments) {
    const std::string& name = report.conversion.timeline.result().node(node).name;
    chart.bars.push_back({static_cast<double>(bytes), name + ": " + bytesText(bytes)});
    chart.top = std::max(chart.top, chart.bars.back().value);
  }
  return noteHtml("What is alive in TFLite Micro's arena while each operator runs.") + svgOf(chart);
}

std::string changedHtml(const Evaluation& evaluation) {
  const SampleSet& samples = evaluation.samples;
  Cells rows;
  for (int64_t index = 0; const SampleAnswers& answers : evaluation.comparison.answers) {
    if (answers.changed()) {
      rows.push_back({samples.name(index), samples.className(answers.floatAnswer),
                      samples.className(answers.convertedAnswer),
                      answers.label ? samples.className(*answers.label) : ""});
    }
    ++index;
  }
  if (rows.empty()) return "";
  return foldedHtml(countText(std::ssize(rows), "sample"),
                    tableOf({"sample", "float", "converted", "label"}, rows, "<<<<"));
}

}  // namespace

Result<std::string> htmlOf(const Report& report, bool showsSamples) {
  const Recipe& recipe = report.conversion.recipe;
  const Comparison& comparison = report.evaluation.comparison;
  const std::string title = escaped(recipe.model.filename().string());
  const std::string setting = fmt::format(
      "Quantization {}, target {}, against the {} model on {}.", spellingOf(recipe.quantize),
      spellingOf(recipe.passes.target), comparison.againstDequantized ? "dequantized" : "source",
      countText(comparison.sampleCount, "sample"));
  const std::string samples =
      TRY(worstSamplesHtml(report.conversion, report.evaluation, showsSamples));
  const std::string body =
      noteHtml(setting) + sectionHtml("Gates", gatesHtml(report.gates)) +
      sectionHtml("Summary", summaryHtml(report)) + sectionHtml("Findings", findingsHtml(report)) +
      sectionHtml("Worst samples", samples) + sectionHtml("Error per layer", layersHtml(report)) +
      sectionHtml("Memory", arenaHtml(report)) +
      sectionHtml("Changed answers", changedHtml(report.evaluation));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · Lowerdeck</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     title, kReportStyle, body);
}

}  // namespace lowerdeck

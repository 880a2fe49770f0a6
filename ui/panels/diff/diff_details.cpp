#include "ui/panels/diff/diff_details.h"

#include <QTextCursor>

#include "core/base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

// Appends plain text, so that names are never read as markup.
class DetailsWriter {
 public:
  explicit DetailsWriter(QTextDocument* document) : cursor_(document) {}

  void heading(const std::string& text) {
    startLine(cursor_.atStart() ? 0 : 14);
    add(text, theme::strongFont(), theme::kText);
  }

  void line(const std::string& text, const std::string& label = {}) {
    startLine(3);
    if (!label.empty()) add(label + "  ", theme::bodyFont(), theme::kMuted);
    add(text, theme::bodyFont(), theme::kText);
  }

  void changes(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      heading(change.name);
      if (change.first != change.second) {
        line(change.first.empty() ? "none" : change.first, "First");
        line(change.second.empty() ? "none" : change.second, "Second");
      } else if (!change.first.empty()) {
        line(change.first, "Both");
      }
      if (!change.detail.empty()) line(change.detail);
    }
  }

 private:
  void startLine(int gap) {
    QTextBlockFormat format;
    format.setTopMargin(gap);
    if (!cursor_.atStart()) cursor_.insertBlock(format);
  }

  void add(const std::string& text, const QFont& font, theme::Color color) {
    QTextCharFormat format;
    format.setFont(font);
    format.setForeground(color());
    cursor_.insertText(qText(text), format);
  }

  QTextCursor cursor_;
};

void writeFiles(DetailsWriter& out, const DiffReport& report) {
  out.heading("The files");
  out.line(report.diff->firstPath.string(), "First");
  out.line(report.diff->secondPath.string(), "Second");
  for (const std::string& note : report.diff->notes) out.line(note);
  if (report.parting) {
    for (const std::string& note : report.parting->gaps.notes) out.line(note);
  }
  out.changes(report.diff->header);
}

void writeEntry(DetailsWriter& out, const DiffReport& report, size_t position) {
  const DiffEntry& entry = report.diff->graphs.entries[position];
  out.heading(entry.either().op);
  for (const auto& [label, side] : {std::pair("First", &entry.first), {"Second", &entry.second}}) {
    out.line(*side ? (*side)->name : "none", label);
    if (*side && (*side)->sources.size() > 1) out.line(listText((*side)->sources), "From");
  }
  if (entry.first && entry.second) {
    out.line(std::string(nameOf(entry.matchedBy)), "Matched by");
    if (entry.changes.empty()) out.line("Its attributes and weights are the same.");
  }
  out.changes(entry.changes);
  if (const TensorGap* gap = report.gapOf(position)) {
    out.heading(report.parting->entry == position ? "Its result is the first that differs"
                                                  : "Its result");
    out.line(gapText(*gap));
  }
}

}  // namespace

DiffDetails::DiffDetails(QWidget* parent) : QTextBrowser(parent) {
  setAccessibleName("Details");
  setFrameShape(NoFrame);
  document()->setDocumentMargin(theme::kMargin);
  theme::onChange(this, [this] { write(); });
}

void DiffDetails::showEntry(DiffReport report, std::optional<size_t> entry) {
  report_ = std::move(report);
  entry_ = entry;
  write();
}

void DiffDetails::write() {
  clear();
  if (!report_.diff) return;
  DetailsWriter out(document());
  entry_ ? writeEntry(out, report_, *entry_) : writeFiles(out, report_);
  moveCursor(QTextCursor::Start);
}

}  // namespace lowerdeck

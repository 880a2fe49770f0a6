#pragma once

#include <QWidget>
#include <vector>

#include "core/rewrite/lineage.h"
#include "ui/state/document.h"

namespace lowerdeck {

class SectionHeader;
class TextTable;

// Links to what a node was or will be. It hides itself if there is none.
class LineageSection : public QWidget {
  Q_OBJECT

 public:
  struct Link {
    QString text;
    QString note;
    Cursor cursor;
    NodeId node = NodeId::None;
  };

  LineageSection(const QString& title, Document& document, QWidget* parent = nullptr);

  void setLinks(std::vector<Link> links);
  void setTurns(const std::vector<Turn>& turns);

 private:
  void follow(const QModelIndex& index);

  Document& document_;
  SectionHeader* header_;
  TextTable* table_;
  std::vector<Link> links_;
};

}  // namespace lowerdeck

#pragma once

#include <QLockFile>
#include <filesystem>
#include <memory>

#include "core/project/recipe.h"
#include "ui/theme/notice_bar.h"

namespace lowerdeck {

class Document;
class FileCommands;

// Keeps a copy of the recipe for as long as it has unsaved changes, and offers the copies that a
// window left behind when it crashed. Each copy is NAME.json, with NAME.origin, which names the
// file that was open, and NAME.lock, which its window holds.
class Recovery : public NoticeBar {
  Q_OBJECT

 public:
  Recovery(Document& document, FileCommands& files);
  // A window that closes has asked about its changes.
  ~Recovery() override;

  // Until then it does nothing.
  void start(const std::filesystem::path& folder);

 private:
  void keepCopy();
  void offerNext();
  void recover(const Recipe& recipe);
  void dropOffered();

  Document& document_;
  FileCommands& files_;
  std::filesystem::path own_;  // These two have no extension.
  std::filesystem::path offered_;
  std::unique_ptr<QLockFile> ownLock_;
  std::unique_ptr<QLockFile> offeredLock_;
  QMetaObject::Connection opening_;
};

}  // namespace lowerdeck

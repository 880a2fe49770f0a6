#include "core/base/file_contents.h"

#include <algorithm>

#include "core/base/staging.h"

namespace lowerdeck {

void FileContents::append(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  append(owner->size(), [owner] { return SharedBytes{owner, std::as_bytes(std::span(*owner))}; });
}

void FileContents::append(size_t size, std::function<SharedBytes()> load) {
  size_ += size;
  pieces_.emplace_back([size, load = std::move(load)] {
    SharedBytes piece = load();
    CHECK(piece.bytes.size() == size);
    return piece;
  });
}

void FileContents::append(const FileContents& other) {
  size_ += other.size_;
  pieces_.insert(pieces_.end(), other.pieces_.begin(), other.pieces_.end());
}

void FileContents::align(size_t alignment, size_t ahead) {
  append(std::string((alignment - (size_ + ahead) % alignment) % alignment, '\0'));
}

bool FileContents::forEachPiece(const std::function<bool(std::string_view)>& take) const {
  return std::ranges::all_of(pieces_, [&](const auto& load) { return take(load().text()); });
}

std::string FileContents::str() const {
  std::string bytes;
  bytes.reserve(size_);
  for (const auto& load : pieces_) bytes += load().text();
  return bytes;
}

Result<void> writeFileAtomically(const std::filesystem::path& path, const FileContents& contents) {
  Staging staging;
  TRY(staging.write(path, contents));
  return staging.commit();
}

}  // namespace lowerdeck

#include "core/base/file_contents.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "core/base/open_file.h"

namespace lowerdeck {
namespace {

// It is removed unless it has been renamed, even if loading a piece throws.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& folder) {
    static std::atomic<int> serial = 0;
    path_ = folder / fmt::format(".lowerdeck-{}-{}.partial", getpid(), serial++);
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() { unlink(name()); }

  const char* name() const { return path_.c_str(); }

  bool writeAndSync(const FileContents& contents) const {
    const FileHandle file(fopen(name(), "wbe"), fclose);
    const auto write = [&](std::string_view piece) {
      return piece.empty() || fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size();
    };
    return file && contents.forEachPiece(write) && fflush(file.get()) == 0 &&
           fsync(fileno(file.get())) == 0;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace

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
  std::error_code error;
  // Through a symbolic link, replace the file and not the link.
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) return fail("{}: cannot write it: {}.", path.string(), error.message());
  const std::filesystem::file_status old = std::filesystem::status(target, error);
  if (exists(old) && !is_regular_file(old)) {
    return fail("{}: cannot write it: it exists and is not a file.", path.string());
  }
  const PartialFile partial(target.parent_path());
  if (partial.writeAndSync(contents) &&
      (!exists(old) || chmod(partial.name(), static_cast<mode_t>(old.permissions())) == 0) &&
      rename(partial.name(), target.c_str()) == 0) {
    return {};
  }
  return systemFailure(path, "write it");
}

}  // namespace lowerdeck

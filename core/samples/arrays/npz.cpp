#include "core/samples/arrays/npz.h"

#include <zip.h>

#include <ctime>
#include <deque>
#include <memory>
#include <tuple>
#include <utility>

#include "core/base/open_file.h"
#include "core/samples/arrays/npy.h"

namespace lowerdeck {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipEntry = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;
using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::string_view kEntrySuffix = ".npy";

ZipSource sourceOver(std::string_view bytes) {
  ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                   zip_source_free);
  CHECK(source != nullptr);
  return source;
}

// Null if the source is not an archive.
ZipArchive openArchive(const ZipSource& source, int flags) {
  ZipArchive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (archive) zip_source_keep(source.get());  // The archive has taken one reference.
  return archive;
}

std::string bytesIn(const ZipSource& source) {
  zip_stat_t status;
  CHECK(zip_source_stat(source.get(), &status) == 0 && zip_source_open(source.get()) == 0);
  std::string bytes(status.size, '\0');
  CHECK(zip_source_read(source.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

// It is unpacked into a temporary file, which also checks it. A bad header ends that early,
// and so does anything after the end of the array.
Result<StoredArray> openEntry(zip_t* archive, int64_t index) {
  const ZipEntry entry(zip_fopen_index(archive, index, 0), zip_fclose);
  if (!entry) return fail("{}. Save the file again.", zip_strerror(archive));
  size_t unpacked = 0;
  size_t declared = 0;
  const auto next = [&](std::span<std::byte> buffer) -> Result<size_t> {
    if (declared > 0 && unpacked > declared) {
      return fail("it is longer than its header says. Save the file again.");
    }
    const int64_t size = zip_fread(entry.get(), buffer.data(), buffer.size());
    if (size < 0) return fail("{}. Save the file again.", zip_file_strerror(entry.get()));
    if (unpacked == 0 && size == std::ssize(buffer)) {
      declared = TRY(declaredNpyBytes(ByteSource(SharedBytes{nullptr, buffer})));
    }
    unpacked += size;
    return static_cast<size_t>(size);
  };
  return openNpy(TRY(ByteSource::spool(next)));
}

Result<std::vector<NamedArray>> openEntries(const std::filesystem::path& path,
                                            std::span<const std::string> preferred) {
  const ZipArchive archive(zip_open(path.string().c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) return fail("this is not a whole .npz archive. Save it with np.savez.");
  const bool hasPreferred = std::ranges::any_of(preferred, [&](const std::string& name) {
    return zip_name_locate(archive.get(), (name + std::string(kEntrySuffix)).c_str(), 0) >= 0;
  });
  std::vector<NamedArray> arrays;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* entryName = zip_get_name(archive.get(), index, 0);
    std::string name = entryName ? entryName : "";
    if (!name.ends_with(kEntrySuffix)) continue;
    name.resize(name.size() - kEntrySuffix.size());
    if (hasPreferred && std::ranges::count(preferred, name) == 0) continue;
    StoredArray array = TRY(openEntry(archive.get(), index).context("array '{}'", name));
    arrays.push_back({std::move(name), std::move(array)});
  }
  return arrays;
}

// Archives store local times, so a fixed local time gives the same bytes in every time zone.
std::time_t fixedLocalTime() {
  std::tm time{.tm_hour = 12, .tm_mday = 1, .tm_year = 80, .tm_isdst = -1};
  return std::mktime(&time);
}

// `contents` must stay alive until the archive is closed.
Result<void> addEntry(zip_t* archive, const std::string& name, std::string_view contents) {
  ZipSource source = sourceOver(contents);
  const int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_GUESS);
  if (index < 0) return fail("{}.", zip_strerror(archive));
  zip_source_keep(source.get());  // The archive has taken one reference.
  CHECK(zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0);
  CHECK(zip_file_set_mtime(archive, index, fixedLocalTime(), 0) == 0);
  return {};
}

}  // namespace

Result<std::vector<NamedArray>> openNpz(const std::filesystem::path& path,
                                        std::span<const std::string> preferred) {
  TRY(openForReading(path));  // Its errors say more than libzip's.
  return openEntries(path, preferred).context("{}", path.string());
}

Result<std::vector<NamedTensor>> readNpz(const std::filesystem::path& path,
                                         std::span<const std::string> preferred) {
  std::vector<NamedTensor> tensors;
  for (const auto& [name, array] : TRY(openNpz(path, preferred))) {
    Tensor tensor = TRY(array.read());
    tensors.push_back({name, std::move(tensor)});
  }
  return tensors;
}

Result<std::string> writeNpz(std::span<const NamedTensor> arrays) {
  if (arrays.empty()) return fail("there are no arrays to write.");
  const ZipSource output = sourceOver({});
  std::deque<std::string> entries;
  ZipArchive archive = openArchive(output, ZIP_TRUNCATE);
  CHECK(archive != nullptr);
  for (const auto& [name, tensor] : arrays) {
    entries.push_back(TRY(writeNpy(tensor).context("array '{}'", name)));
    TRY(addEntry(archive.get(), name + std::string(kEntrySuffix), entries.back())
            .context("array '{}'", name));
  }
  if (zip_close(archive.get()) != 0) return fail("{}.", zip_strerror(archive.get()));
  std::ignore = archive.release();  // Closing has freed it.

  return bytesIn(output);
}

}  // namespace lowerdeck

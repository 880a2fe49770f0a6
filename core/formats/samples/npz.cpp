#include "core/formats/samples/npz.h"

#include <zip.h>

#include <array>
#include <ctime>
#include <deque>
#include <memory>
#include <optional>
#include <tuple>

#include "core/formats/samples/npy.h"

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

// Grows with what really arrives, since the size that an archive declares may be anything.
template <class Stream, class Read>
std::optional<std::string> readToEnd(Stream* stream, Read read) {
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (const int64_t size = read(stream, chunk.data(), chunk.size())) {
    if (size < 0) return std::nullopt;
    contents.append(chunk.data(), size);
  }
  return contents;
}

Result<Tensor> readEntry(zip_t* archive, int64_t index) {
  const ZipEntry entry(zip_fopen_index(archive, index, 0), zip_fclose);
  if (!entry) return fail("{}. Save the file again.", zip_strerror(archive));
  std::optional<std::string> contents = readToEnd(entry.get(), zip_fread);
  if (!contents) return fail("{}. Save the file again.", zip_file_strerror(entry.get()));
  const auto owner = std::make_shared<const std::string>(std::move(*contents));
  return parseNpy({owner, std::as_bytes(std::span(*owner))});
}

Result<std::vector<NamedTensor>> parseNpz(std::string_view file,
                                          std::span<const std::string> preferred) {
  const ZipSource source = sourceOver(file);
  const ZipArchive archive = openArchive(source, ZIP_RDONLY);
  if (!archive) return fail("this is not a whole .npz archive. Save it with np.savez.");
  const bool hasPreferred = std::ranges::any_of(preferred, [&](const std::string& name) {
    return zip_name_locate(archive.get(), (name + std::string(kEntrySuffix)).c_str(), 0) >= 0;
  });
  std::vector<NamedTensor> arrays;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* entryName = zip_get_name(archive.get(), index, 0);
    std::string name = entryName ? entryName : "";
    if (!name.ends_with(kEntrySuffix)) continue;
    name.resize(name.size() - kEntrySuffix.size());
    if (hasPreferred && std::ranges::count(preferred, name) == 0) continue;
    Tensor tensor = TRY(readEntry(archive.get(), index).context("array '{}'", name));
    arrays.push_back({std::move(name), std::move(tensor)});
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

Result<std::vector<NamedTensor>> readNpz(const std::filesystem::path& path,
                                         std::span<const std::string> preferred) {
  const SharedBytes file = TRY(snapshotFile(path));
  return parseNpz(file.text(), preferred).context("{}", path.string());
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

  CHECK(zip_source_open(output.get()) == 0);
  std::optional<std::string> file = readToEnd(output.get(), zip_source_read);
  CHECK(file.has_value());
  return std::move(*file);
}

}  // namespace lowerdeck

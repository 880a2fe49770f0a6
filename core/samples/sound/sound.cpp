#include "core/samples/sound/sound.h"

#include <soxr.h>

#include <algorithm>
#include <numeric>
#include <sndfile.hh>

#include "core/samples/extension.h"

namespace lowerdeck {
namespace {

Result<Sound> resampled(const Sound& sound, int64_t rate) {
  Sound result{rate};
  result.values.resize((std::ssize(sound.values) * rate + sound.rate / 2) / sound.rate);
  const soxr_error_t error =
      soxr_oneshot(static_cast<double>(sound.rate), static_cast<double>(rate), 1,
                   sound.values.data(), sound.values.size(), nullptr, result.values.data(),
                   result.values.size(), nullptr, nullptr, nullptr, nullptr);
  if (error) return fail("cannot resample it: {}.", error);
  return result;
}

}  // namespace

std::vector<float> Sound::part(int64_t first, int64_t length) const {
  const int64_t size = std::ssize(values);
  std::vector<float> part(values.begin() + std::min(first, size),
                          values.begin() + std::min(first + length, size));
  part.resize(length);
  return part;
}

bool hasSoundExtension(const std::filesystem::path& path) {
  return extensionOf(path) == ".wav" || extensionOf(path) == ".flac";
}

Result<Sound> readSound(const std::filesystem::path& path, int64_t rate) {
  constexpr int64_t kBlock = 4096;
  SndfileHandle file(path.string());
  Sound sound{file.samplerate()};
  const int64_t channels = file.channels();
  std::vector<float> block(kBlock * channels);
  while (file.error() == 0) {
    const int64_t count = file.readf(block.data(), kBlock);
    if (count <= 0) break;
    for (auto first = block.begin(); first != block.begin() + count * channels; first += channels)
      sound.values.push_back(std::reduce(first, first + channels) / static_cast<float>(channels));
  }
  if (file.error() != 0) {
    return fail("{}: cannot decode the sound: {} Replace or remove the file.", path.string(),
                file.strError());
  }
  if (sound.values.empty())
    return fail(
        "{}: it is empty, or its header says so, as after an interrupted recording. Save it again, "
        "or remove it.",
        path.string());
  if (rate == 0 || rate == sound.rate) return sound;
  return resampled(sound, rate).context("{}", path.string());
}

}  // namespace lowerdeck

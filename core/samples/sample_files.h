#pragma once

#include <memory>

#include "core/base/fingerprint.h"
#include "core/samples/arrays/array_samples.h"
#include "core/samples/pictures/picture_layout.h"
#include "core/samples/sample_folder.h"
#include "core/samples/sample_source.h"
#include "core/samples/sound/sound.h"

namespace lowerdeck {

struct SamplePlace {
  std::filesystem::path file;
  std::string fileName;  // Within the folder.
  // Among the samples of a file that has several. Opening may unpack a whole file, so such a file
  // stays open. Files of one sample each could be too many for that.
  std::optional<int64_t> index;
  std::shared_ptr<const ArraySamples> arrays;
  std::shared_ptr<const Sound> sound;
  Fingerprint opened = 0;  // Of the open file, when it was read.

  std::string name() const { return index ? fmt::format("{}[{}]", fileName, *index) : fileName; }
};

// The samples of one file or folder, for some of a model's inputs.
struct SampleFiles {
  // Lists the samples at the source's path. Set the four members below first.
  Result<void> open(const Task& task);

  // One tensor for each port, in its axis order but of any element type.
  Result<std::vector<Tensor>> read(const SamplePlace& place) const;
  // What the first port is given, if that is a picture.
  std::optional<Picture> preview(const SamplePlace& place) const;
  Fingerprint fingerprint() const;

  SampleSource source;
  std::vector<InputSlot> ports;
  Result<PictureLayout> layout;  // Of the first port.
  int64_t classCount = 0;

  SampleKind kind = SampleKind::Arrays;
  int64_t rate = 0;  // Of sound.
  std::vector<SamplePlace> places;
  Labelings labelings;  // By class folders.
  std::vector<std::string> notes;

 private:
  void note(const std::string& text) { notes.push_back(source.path.string() + ": " + text); }
  Result<void> addFolder(const Task& task);
  Result<void> addFile(const std::filesystem::path& file, const std::string& name);
  Result<void> addArrays(const std::filesystem::path& file, const std::string& name);
  Result<void> addSound(const std::filesystem::path& file, const std::string& name);
  Result<void> checkPorts();
  Result<void> checkTakesSound();
  Result<void> inferPreprocessing();
  Result<void> checkArraysAreReady();
};

}  // namespace lowerdeck

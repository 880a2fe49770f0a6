#pragma once

#include "core/formats/samples/sample_folder.h"

namespace lowerdeck {

using PictureFolder = SampleFolder;

// listSamples(), for a caller that takes only pictures.
inline Result<PictureFolder> listPictures(const std::filesystem::path& folder, const Task& task) {
  PictureFolder listed = TRY(listSamples(folder, SampleFolder::Kind::Pictures, {}, task));
  if (listed.kind != SampleFolder::Kind::Pictures) return fail("it holds no pictures.");
  return listed;
}

}  // namespace lowerdeck

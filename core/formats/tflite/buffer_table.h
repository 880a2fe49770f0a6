#pragma once

#include <schema_generated.h>
#include <map>
#include <vector>

#include "core/tensor/constant.h"

namespace lowerdeck {

// Writes the constants' bytes into a file, aligned, and equal ones only once.
class BufferTable {
 public:
  explicit BufferTable(flatbuffers::FlatBufferBuilder& file);

  // The index of the buffer that holds the constant. Fails when the file would be too large.
  Result<uint32_t> add(const Constant& constant);

  const std::vector<flatbuffers::Offset<schema::Buffer>>& buffers() const { return buffers_; }

 private:
  struct Stored {
    Constant constant;
    uint32_t index = 0;
  };

  flatbuffers::FlatBufferBuilder& file_;
  std::vector<flatbuffers::Offset<schema::Buffer>> buffers_;
  std::multimap<size_t, Stored> byHash_;
};

}  // namespace lowerdeck

#include "core/samples/arrays/npy.h"

#include "core/samples/arrays/npz.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Result<Tensor> parseNpyText(const std::string& file) {
  const auto owner = std::make_shared<const std::string>(file);
  return parseNpy({owner, std::as_bytes(std::span(*owner))});
}

std::string npyFile(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, ReadsBigEndianInFortranOrder) {
  const Tensor tensor =
      must(parseNpyText(npyFile("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }",
                                "\0\1\0\4\0\2\0\5\0\3\1\0"s)));

  EXPECT_EQ(tensor.element(), ElementType::Int16);
  EXPECT_THAT(tensor.shape(), ElementsAre(2, 3));
  EXPECT_THAT(tensor.toInts(), ElementsAre(1, 2, 3, 4, 5, 256));
}

TEST(Npy, WritesAnAlignedHeaderWithAOneTuple) {
  const std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (2,), }";

  EXPECT_EQ(must(writeNpy(Tensor::list<int8_t>({1, -1}))),
            npyFile(header + std::string(117 - header.size(), ' ') + "\n", "\x01\xff"));
}

TEST(Npy, EveryTruncationIsAnError) {
  const std::string file = must(writeNpy(Tensor::list<float>({1, 2})));

  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_FALSE(parseNpyText(file.substr(0, size))) << size;
  }
}

TEST(Npy, RefusesDamagedShapes) {
  for (const std::string shape : {"(-1,)", "(4294967296, 4294967296)", "(2", "(x,)", "7"}) {
    EXPECT_FALSE(parseNpyText(
        npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': " + shape + "}", "abcdefgh")))
        << shape;
  }
}

TEST(Npz, KeepsNamesOrderAndScalars) {
  const ScratchFolder folder;
  const std::vector<NamedTensor> arrays{{"z/é:0", Tensor::scalar<int64_t>(7)},
                                        {"a", Tensor::list<float>({0.5F, -2})}};
  must(writeFileAtomically(folder / "x.npz", must(writeNpz(arrays))));

  const std::vector<NamedTensor> read = must(readNpz(folder / "x.npz"));

  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(read[0].name, "z/é:0");
  EXPECT_THAT(read[0].tensor.shape(), ElementsAre());
  EXPECT_THAT(read[0].tensor.toInts(), ElementsAre(7));
  EXPECT_THAT(read[1].tensor.toFloats(), ElementsAre(0.5F, -2));
}

TEST(Npz, HoldsNoTimeOfWriting) {
  const std::string file = must(writeNpz({{{"a", Tensor::scalar<float>(1)}}}));

  // The local header's MS-DOS time and date: 12:00 on 1 January 1980.
  EXPECT_EQ(file.substr(10, 4), "\x00\x60\x21\x00"s);
}

TEST(Npz, NamesADamagedArray) {
  const ScratchFolder folder;
  std::string file = must(writeNpz({{{"a", Tensor::list<uint8_t>({'d', 'a', 't', 'a'})}}}));
  file[file.find("data")] = 'D';
  must(writeFileAtomically(folder / "x.npz", file));

  EXPECT_THAT(errorOf(readNpz(folder / "x.npz")), HasSubstr("x.npz: array 'a': CRC error"));
}

// The checksum is wrong too, which shows only at the entry's end.
TEST(Npz, RefusesABadHeaderBeforeItUnpacksTheRest) {
  const ScratchFolder folder;
  std::string file = must(writeNpz({{{"a", Tensor(ElementType::Float32, {1 << 20})}}}));
  file.replace(file.find("<f4"), 3, "|O8");
  must(writeFileAtomically(folder / "x.npz", file));

  EXPECT_THAT(errorOf(readNpz(folder / "x.npz")), HasSubstr("array 'a': it holds pickled"));
}

TEST(Npz, RefusesAnOverlongArrayBeforeItUnpacksTheRest) {
  const ScratchFolder folder;
  std::string file = must(writeNpz({{{"a", Tensor(ElementType::Float32, {1 << 20})}}}));
  file.replace(file.find("1048576"), 7, "      3");  // Again with a wrong checksum.
  must(writeFileAtomically(folder / "x.npz", file));

  EXPECT_THAT(errorOf(readNpz(folder / "x.npz")), HasSubstr("longer than its header says"));
}

}  // namespace
}  // namespace lowerdeck::test

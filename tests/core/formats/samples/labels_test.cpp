#include "core/samples/truth/labels.h"

#include "core/samples/arrays/npy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Ints> labelsFrom(const std::string& contents, const std::string& name = "labels.csv") {
  const ScratchFolder folder;
  must(writeFileAtomically(folder / name, contents));
  const std::vector<std::string> samples{"x/a.png", "x/b.png", "y/c d.png"};
  return TRY(readLabels(folder / name, samples, /*classCount=*/3)).front().labels;
}

TEST(Labels, EverySpellingOfATableGivesTheSameLabels) {
  for (const char* text : {
           "2\n0\n1",
           "\xEF\xBB\xBFlabel\r\n2\r\n\r\n0\r\n1\r\n\r\n",
           "2\r0\r1\r",
           "2, 0, 1\n",
           "# saved by np.savetxt\n2.000e+00\n0.000e+00\n1.000e+00\n",
           "sep=;\nid;answer\n1;2\n2;0\n;\n3;1\n",
           "Label,weight\n2,0.5\n0,1\n1,3\n",
           "file,label\n\"y/c d.png\",1\nx/a.png,\"2\"\nx\\b.png,0\nunused.png,9\n",
           "index,label\n2,1\n0,2\n1,0\n",
           "3,1\n1,2\n2,0\n",
           "Labels of May,\nid,label\n1,2\n2,0\n3,1\n",
           "Labels of May\n\nlabel\n2\n0\n1\n",
           ",file,,label,\n,a.png,,2,\n,b.png,,0,\n,c d.png,,1,\n",
           ";2\n;0\n;1\n",
           "sea lion\ncat\ndog\n",
           "class\nsea lion\ncat\ndog\n",
           "file,kind\nb.png,cat\nc d.png,dog\na.png,sea lion\n",
           "b\t0\nc d\t1\na\t2\n",
           "data/x/b.png  0\n\"data/y/c d.png\" 1\ndata/x/a.png  2\n",
       }) {
    EXPECT_THAT(labelsFrom(text).value_or(Ints()), ElementsAre(2, 0, 1)) << text;
  }
}

TEST(Labels, PowerShellsUtf16IsRead) {
  std::string text = "\xFF\xFE";
  for (const char letter : std::string("label\r\n2\r\n0\r\n1\r\n")) text += {letter, '\0'};
  EXPECT_THAT(must(labelsFrom(text)), ElementsAre(2, 0, 1));
}

TEST(Labels, ErrorsNameThePlaceAndTheCause) {
  for (const auto& [text, message] : {
           std::pair("2\n0\n", "labels.csv: 2 labels for 3 samples"),
           std::pair("2\n\ncat\n1\n", "line 3: 'cat' is not a class number"),
           std::pair("2\n-1\n1\n", "line 2: '-1' is not a class number"),
           std::pair("2\n0.5\n1\n", "line 2: '0.5' is not a class number"),
           std::pair("2,0\n2,0\n1,0\n", "line 1 has 2 columns"),
           std::pair("a.png,2\nb.png\nc d.png,1\n", "line 2 has no label"),
           std::pair("index\n0\n1\n2\n", "it only numbers the samples"),
           std::pair("a.png\nb.png\nc d.png\n", "it only names the samples"),
           std::pair("a.png,2\nb.png,0\ne.png,1\n", "no line names 'y/c d.png'"),
           std::pair("a.png,2\nb.png,0\na.png,1\n", "lines 1 and 3 give 'x/a.png' different"),
           std::pair("", "no class numbers"),
       }) {
    EXPECT_THAT(errorOf(labelsFrom(text)), HasSubstr(message));
  }
}

TEST(Labels, ArraysHoldNumbersOrOneHotRows) {
  const auto read = [](const Tensor& array) { return labelsFrom(must(writeNpy(array)), "y.npy"); };

  EXPECT_THAT(must(read(Tensor::of<double>({3, 1}, {2, 0, 1}))), ElementsAre(2, 0, 1));
  EXPECT_THAT(must(read(Tensor::of<uint8_t>({3, 2}, {0, 1, 1, 0, 0, 1}))), ElementsAre(1, 0, 1));
  EXPECT_THAT(errorOf(read(Tensor::of<uint8_t>({3, 2}, {0, 1, 1, 1, 0, 1}))),
              HasSubstr("y.npy: row 1 is not one-hot"));
}

}  // namespace
}  // namespace lowerdeck::test

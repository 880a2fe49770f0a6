#include "core/samples/sample_set.h"

#include "core/samples/arrays/npz.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A graph of nothing but inputs, called "a", "b" and so on.
Graph graphTaking(const Types& types, const Permutation& permutation = {}) {
  GraphParts parts;
  for (const TensorType& type : types) {
    const std::string name(1, static_cast<char>('a' + parts.inputs.size()));
    parts.values.push_back({parts.ids.newValue(), name, type});
    parts.inputs.push_back({name, parts.values.back().id, permutation});
  }
  return Graph(std::move(parts));
}

TensorType floatsOf(Shape shape) { return {ElementType::Float32, std::move(shape)}; }

class Samples : public testing::Test {
 protected:
  // A picture of 2×1 pixels.
  void addPicture(const std::string& name, const std::string& rgbRgb = "\1\2\3\4\5\6") {
    create_directories((pictures_ / name).parent_path());
    must(writeFileAtomically(pictures_ / name, "P6 2 1 255 " + rgbRgb));
  }

  Result<SampleSet> openPictures(const Graph& graph = graphTaking({floatsOf({1, 3, 1, 2})})) {
    return SampleSet::open({pictures_, {}, {.mean = {0}, .std = {1}}}, graph);
  }

  Result<SampleSet> openArrays(const std::vector<NamedTensor>& arrays, const Graph& graph) {
    must(writeFileAtomically(folder_ / "x.npz", must(writeNpz(arrays))));
    return SampleSet::open({folder_ / "x.npz"}, graph);
  }

  static std::vector<float> firstInput(const SampleSet& samples, int64_t index) {
    return must(samples.load(index))[0].toFloats();
  }

  ScratchFolder folder_;
  std::filesystem::path pictures_ = folder_ / "pictures";
};

TEST_F(Samples, ClassFoldersGiveLabelsAndStrayFilesANote) {
  for (const char* name :
       {"dog/2.ppm", "dog/young/1.PPM", "cat/9.ppm", "cat/._9.ppm", ".cache/0.ppm", "README.md"}) {
    addPicture(name);
  }
  create_directory_symlink(pictures_, pictures_ / "dog/loop");

  const SampleSet samples = must(openPictures());

  ASSERT_EQ(samples.size(), 3);
  EXPECT_THAT(samples.classNames(), ElementsAre("cat", "dog"));
  EXPECT_EQ(samples.name(0), "cat/9.ppm");
  EXPECT_EQ(samples.label(0), 0);
  EXPECT_EQ(samples.name(2), "dog/young/1.PPM");
  EXPECT_EQ(samples.label(2), 1);
  EXPECT_THAT(samples.notes(), ElementsAre(HasSubstr(".cache, README.md, cat/._9.ppm and 1 more")));
}

TEST_F(Samples, AnEmptyClassFolderKeepsItsNumber) {
  addPicture("ant/1.ppm");
  addPicture("cow/1.ppm");
  create_directory(pictures_ / "bee");

  EXPECT_EQ(must(openPictures()).label(1), 2);
}

TEST_F(Samples, OneFolderOrALoosePictureGivesNoLabels) {
  addPicture("images/1.ppm");
  EXPECT_FALSE(must(openPictures()).hasLabels());

  addPicture("more/1.ppm");
  addPicture("loose.ppm");
  EXPECT_FALSE(must(openPictures()).hasLabels());
  EXPECT_THAT(must(openPictures()).notes(), ElementsAre(HasSubstr("loose.ppm")));
}

TEST_F(Samples, PicturesFitEitherAxisOrder) {
  addPicture("1.ppm");
  const TensorType nhwc = floatsOf({1, 1, 2, 3});

  EXPECT_THAT(firstInput(must(openPictures()), 0), ElementsAre(1, 4, 2, 5, 3, 6));
  const SampleSet converted = must(openPictures(graphTaking({nhwc}, toChannelsLast(4))));
  EXPECT_THAT(firstInput(converted, 0), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(converted.preview(0)->pixels, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Samples, PictureErrorsNameTheCause) {
  addPicture("cut.ppm", "\1");

  EXPECT_THAT(errorOf(must(openPictures()).load(0)), HasSubstr("cut.ppm: cannot decode"));
  EXPECT_THAT(errorOf(openPictures(graphTaking({floatsOf({1, 3, kFreeDim, kFreeDim})}))),
              HasSubstr("--input-shape a="));
  EXPECT_THAT(errorOf(openPictures(graphTaking({floatsOf({1, 10})}))),
              HasSubstr("input 'a' is 1×10, not one picture"));
  EXPECT_THAT(errorOf(SampleSet::open({pictures_, {}, {.mean = {1, 2, 3}}},
                                      graphTaking({floatsOf({1, 1, 4, 4})}))),
              HasSubstr("the mean has 3 values for an input of 1 channel"));
}

TEST_F(Samples, ArraysAreInTheSourcesOrderUnlessOnlyTheConvertedOneFits) {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  const Graph converted = graphTaking({floatsOf({1, 1, 3, 2})}, toChannelsLast(4));
  const auto fed = [&](const Shape& shape) {
    return firstInput(must(openArrays({{"a", Tensor::of(shape, values)}}, converted)), 0);
  };

  EXPECT_THAT(fed({1, 2, 1, 3}), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(fed({1, 1, 3, 2}), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Samples, AnArrayThatFitsBothOrdersIsInTheSources) {
  const Graph converted = graphTaking({floatsOf({1, 2, 2, 2})}, toChannelsLast(4));
  const Tensor array = Tensor::of<float>({1, 2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});

  EXPECT_THAT(firstInput(must(openArrays({{"a", array}}, converted)), 0),
              ElementsAre(1, 5, 2, 6, 3, 7, 4, 8));
}

TEST_F(Samples, ChannelLastArraysForAChannelFirstInputAreExplained) {
  EXPECT_THAT(errorOf(openArrays({{"a", Tensor(ElementType::Float32, {5, 8, 8, 3})}},
                                 graphTaking({floatsOf({1, 3, 8, 8})}))),
              HasSubstr("x.npz: the array is 5×8×8×3, but input 'a' is 1×3×8×8. The array is "
                        "channel-last"));
}

TEST_F(Samples, SeveralInputsGoByNameAndMustAgreeInCount) {
  const Graph graph = graphTaking({floatsOf({1, 2}), floatsOf({})});
  const Tensor two = Tensor::of<float>({2, 2}, {1, 2, 3, 4});

  const SampleSet samples = must(openArrays({{"b", Tensor::scalar<float>(9)}, {"a", two}}, graph));
  EXPECT_THAT(firstInput(samples, 1), ElementsAre(3, 4));
  EXPECT_THAT(must(samples.load(1))[1].toFloats(), ElementsAre(9));

  EXPECT_THAT(errorOf(openArrays({{"a", two}}, graph)), HasSubstr("after input 'b'; it has 'a'"));
  EXPECT_THAT(errorOf(openArrays({{"a", two}, {"b", Tensor::list<float>({1, 2, 3})}}, graph)),
              HasSubstr("input 'a' has 2 samples, but another has 3"));
}

TEST_F(Samples, AQuantizedInputTakesFloatsOrItsOwnCodes) {
  const Graph graph = graphTaking({{ElementType::Int8, {2}, QuantParams{{0.5F}, {-10}}}});
  const auto load = [&](const Tensor& array) {
    return must(openArrays({{"a", array}}, graph)).load(0);
  };

  EXPECT_THAT(must(load(Tensor::list<float>({1, 3})))[0].toInts(), ElementsAre(-8, -4));
  EXPECT_THAT(must(load(Tensor::list<int64_t>({1, 3})))[0].toInts(), ElementsAre(1, 3));
  EXPECT_THAT(errorOf(load(Tensor::list<uint8_t>({1, 200}))), HasSubstr("the value 200"));
}

}  // namespace
}  // namespace lowerdeck::test

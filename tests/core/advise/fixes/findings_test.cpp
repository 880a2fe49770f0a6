#include "core/advise/findings/findings.h"

#include "tests/core/advise/fixes/patient.h"

namespace lowerdeck::test {
namespace {

class FindingCauses : public Patient {
 protected:
  Findings findingsOf(const Recipe& recipe) const {
    const Conversion conversion = must(convert(unevenModel("a = Relu(u)"), recipe, {}));
    return must(findCauses(conversion, must(evaluate(conversion, {})), {}));
  }
};

TEST_F(FindingCauses, NamesThePlantedChannelFirst) {
  const Findings findings = findingsOf(recipeWith({}));

  ASSERT_FALSE(findings.list.empty());
  EXPECT_EQ(findings.list[0].cause, Cause::OutlierChannel);
  EXPECT_THAT(findings.list[0].channels, testing::ElementsAre(0));
  EXPECT_GT(findings.list[0].blame.share, 0.5);
}

TEST_F(FindingCauses, NoLongerNamesItOnceItIsEqualized) {
  EXPECT_THAT(findingsOf(recipeWith({{FixKind::Equalize}})).list,
              testing::Each(testing::Field(&Finding::cause, testing::Ne(Cause::OutlierChannel))));
}

TEST_F(FindingCauses, SaysWhyAFloatModelHasNone) {
  const Findings findings = findingsOf(recipeWith({}, Precision::Float));

  EXPECT_THAT(findings.list, testing::IsEmpty());
  EXPECT_THAT(findings.omission, testing::Not(testing::IsEmpty()));
}

}  // namespace
}  // namespace lowerdeck::test

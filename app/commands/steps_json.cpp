#include "app/commands/json.h"

namespace lowerdeck {
namespace {

Json passJson(const Timeline& timeline, const PassRecord& pass, const Checks& checks) {
  Json json{{"name", pass.info.name},
            {"summary", pass.info.summary},
            {"steps", Json::array()},
            {"declined", Json::array()}};
  for (int64_t index = pass.begin; index < pass.end; ++index) {
    const Step& step = timeline.step(index);
    json["steps"].push_back({{"number", index + 1},
                             {"rule", step.rule.name},
                             {"node", step.patch.subject},
                             {"reason", step.patch.reason},
                             {"check", nameOf(checks[index].verdict)},
                             {"check_detail", checks[index].detail}});
  }
  for (const Declined& declined : pass.declined) {
    json["declined"].push_back(
        {{"rule", declined.rule.name}, {"node", declined.nodeName}, {"reason", declined.reason}});
  }
  return json;
}

}  // namespace

Checks withoutChecking(const Timeline& timeline) {
  Checks checks(timeline.stepCount());
  for (int64_t index = 0; index < timeline.stepCount(); ++index) {
    if (timeline.step(index).patch.claim == Claim::Lossy) checks[index].verdict = Verdict::Lossy;
  }
  return checks;
}

Json stepsJson(const Conversion& conversion, const Checks& checks) {
  Json json{{"passes", Json::array()}, {"blockers", Json::array()}};
  for (const PassRecord& pass : conversion.timeline.passes()) {
    json["passes"].push_back(passJson(conversion.timeline, pass, checks));
  }
  for (const auto* blockers : {&conversion.blockers, &conversion.writeBlockers}) {
    for (const Blocker& blocker : *blockers) json["blockers"].push_back(blocker.message());
  }
  return json;
}

}  // namespace lowerdeck

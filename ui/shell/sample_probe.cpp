#include "ui/shell/sample_probe.h"

#include "core/base/text.h"
#include "core/tensor/statistics.h"
#include "ui/models/sample_list_model.h"
#include "ui/theme/text.h"

namespace lowerdeck {

Result<SampleProbe> probeSamples(const SampleSource& source, const Graph& graph, const Task& task) {
  if (source.path.empty()) return SampleProbe();
  const Result<SampleSet> labelled = SampleSet::open(source, graph, task);
  SampleSource bare = source;
  bare.labels.clear();
  bare.classNames.clear();
  const SampleSet samples =
      TRY(labelled || bare == source ? labelled : SampleSet::open(bare, graph, task));

  SampleProbe probe{qText(countText(samples.size(), "sample"))};
  if (!labelled) probe.labelProblem = qText(labelled.error().message);
  if (samples.hasBoxes() || samples.hasTrueOutputs()) {
    probe.summary += samples.hasBoxes() ? ", with true boxes" : ", each with its truth";
  } else if (!samples.classNames().empty()) {
    probe.summary +=
        ", labelled by " + qText(countText(std::ssize(samples.classNames()), "class folder"));
  } else if (samples.hasLabels()) {
    probe.summary += ", labelled";
  }
  for (const std::string& note : samples.notes()) probe.summary += '\n' + qText(note);

  const int64_t shown = std::min<int64_t>(samples.size(), SampleProbe::kPictures);
  Summary values;
  for (int64_t i = 0; i < shown; ++i) {
    TRY(task.report("Reading samples", i, shown));
    const int64_t sample = i * samples.size() / shown;
    const std::vector<Tensor> inputs = TRY(samples.load(sample));
    if (!inputs.empty()) values.merge(summarize(inputs.front().toFloats()));
    const QImage picture = thumbnailOf(samples, sample, SampleProbe::kPictureSide);
    if (!picture.isNull()) probe.pictures.push_back(picture);
  }
  if (values.finite > 0) {
    probe.values = QString("These give the model values from %1 to %2, with a mean of %3.")
                       .arg(numberText(values.min, 3), numberText(values.max, 3),
                            numberText(values.mean(), 3));
  }
  return probe;
}

}  // namespace lowerdeck

#include "ui/panels/tensor/tensor_subject.h"

#include "core/project/inspection/state_tensors.h"
#include "core/tensor/movement.h"
#include "ui/theme/text.h"

namespace lowerdeck {

bool TensorPair::linesUp() const {
  return before && before->elements.shape() == after.elements.shape() &&
         isNumeric(before->elements.element()) && isNumeric(after.elements.element());
}

Result<TensorPair> loadTensors(const TensorSubject& subject, int64_t sample, const Task& task) {
  TensorPair pair;
  std::optional<SampleSet> samples;
  if (!subject.isConstant()) {
    samples = TRY(samplesToInspect(*subject.conversion, task));
    pair.sampleCount = samples->size();
    sample = std::min(sample, pair.sampleCount - 1);
    pair.sampleName = qText(samples->name(sample));
  }
  const auto elementsOf = [&](const TensorVersion& version) -> Result<Tensor> {
    if (!samples) return version.value.constant.load();
    TRY(task.report("Running the sample"));
    return activationOf(*subject.conversion, version.state, version.value.id, *samples, sample);
  };
  pair.after = TensorSlice::whole(TRY(elementsOf(subject.after)), subject.after.value.type.quant);
  if (!subject.before) return pair;

  // An earlier state may not run, as when it has an operator that only a rule understands.
  Result<Tensor> before = elementsOf(*subject.before);
  if (!before) return before.error().cancelled ? Result<TensorPair>(Failure(before.error())) : pair;
  TensorType type = subject.before->value.type;
  if (!isIdentity(subject.transposes) && std::ssize(subject.transposes) == before->rank() &&
      isNumeric(type.element)) {
    type.shape = before->shape();
    type = permuted(type, subject.transposes);
    before = transpose(*before, subject.transposes);
  }
  pair.before = TensorSlice::whole(*before, type.quant);
  return pair;
}

}  // namespace lowerdeck

#include "ui/shell/option_labels.h"

#include "core/backends/backends.h"
#include "core/project/recipe_options.h"

namespace lowerdeck {

std::string optionLabel(std::string_view name, std::string_view value) {
  const OptionControl control = findOption(name) ? findOption(name)->control : OptionControl();
  std::string_view label = control.label.empty() ? name : control.label;
  if (name == "mixed") label = "Mix precisions";
  std::string_view place = control.group == ControlGroup::Samples ? " (Edit › Samples)" : "";
  if (control.group >= ControlGroup::Inputs) place = " (Model Options)";
  if (name == "target" && targetNamed(value)) value = targetNamed(value)->title;
  if (name == "quantize" && value == "none") value = "float";
  if (name == "input-shape" || name == "input-value")
    value = "";  // The dialog has a field for each input.
  return fmt::format("“{}{}{}”{}", label, value.empty() ? "" : ": ", value, place);
}

}  // namespace lowerdeck

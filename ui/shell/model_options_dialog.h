#pragma once

#include <vector>

#include "core/project/recipe_options.h"
#include "ui/shell/recipe_dialog.h"

namespace lowerdeck {

struct Port;

// The inputs' shapes and values, and the options of the passes.
class ModelOptionsDialog : public RecipeDialog {
  Q_OBJECT

 public:
  explicit ModelOptionsDialog(Document& document, QWidget* parent = nullptr);

 private:
  struct InputField {
    std::string option;  // "input-shape" or "input-value"
    std::string input;
    QLineEdit* field = nullptr;
  };

  Result<Recipe> readForm() const override;
  void addControl(const RecipeOption& option);
  void addInput(const Port& port);
  void addDimensions();

  std::vector<InputField> inputs_;
  std::vector<std::pair<const RecipeOption*, std::function<std::string()>>> controls_;
};

}  // namespace lowerdeck

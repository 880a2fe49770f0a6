#pragma once

#include <QWidget>
#include <functional>

#include "core/quant/layer_choices.h"
#include "ui/state/job_runner.h"
#include "ui/theme/choice_box.h"

class QFormLayout;
class QPushButton;

namespace lowerdeck {

class Document;
class PlainLabel;

// How one layer is quantized. Each change is an undoable override in the recipe.
class LayerSettings : public QWidget {
  Q_OBJECT

 public:
  explicit LayerSettings(Document& document, QWidget* parent = nullptr);

  // A node of the document's result.
  void showLayer(NodeId node);
  void setLimits(RealRange limits);

 signals:
  // Whether limits would have an effect on the layer on show.
  void takesLimits(bool takes);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  template <class Enum>
  ChoiceBox<Enum>* addSetting(const QString& name,
                              const std::vector<std::pair<QString, Enum>>& names,
                              std::optional<Enum> LayerOverride::* setting);
  void addResetButtons();
  void showChoices(const LayerChoices& choices);
  void showRemark(const QString& remark);
  void edit(const std::function<void(LayerOverride&)>& change);

  Document& document_;
  NodeId node_ = NodeId::None;
  std::string key_;  // Of the layer's override.
  QWidget* controls_;
  QFormLayout* form_;
  PlainLabel* remark_;
  ChoiceBox<WeightType>* weights_;
  ChoiceBox<ActivationType>* activations_;
  ChoiceBox<WeightScales>* scales_;
  ChoiceBox<WeightSymmetry>* symmetry_;
  ChoiceBox<RangeMethod>* ranges_;
  QPushButton* resetLayer_;
  QPushButton* resetAll_;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck

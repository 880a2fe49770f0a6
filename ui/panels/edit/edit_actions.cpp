#include "ui/panels/edit/edit_actions.h"

#include <QMenu>
#include <QToolButton>

#include "core/edit/attributes/attributes.h"
#include "core/edit/constants.h"
#include "ui/canvas/graph_panes.h"
#include "ui/panels/edit/edit_list.h"
#include "ui/panels/edit/forms.h"
#include "ui/panels/edit/skip_actions.h"
#include "ui/panels/steps/model_summary.h"
#include "ui/panels/steps/node_inspector.h"
#include "ui/panels/steps/step_list.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

struct EditCommand {
  const char* text = nullptr;  // Null for a separator.
  const char* keys = "";
  void (*fill)(EditDialog&) = nullptr;
  bool (*suits)(const EditSite&) = nullptr;  // Whether a context menu offers it.
  // The edit itself, where an exact site leaves nothing to ask.
  std::optional<Edit> (*settled)(const EditSite&) = nullptr;
};

namespace {

bool isAtNode(const EditSite& site) { return !site.nodes.empty(); }
bool isAtTensor(const EditSite& site) { return site.tensor != ValueId::None; }
bool isAtNothing(const EditSite& site) { return !isAtNode(site) && !isAtTensor(site); }
bool isAtInput(const EditSite& site) {
  return isAtNothing(site) || site.graph.isInput(site.tensor);
}
bool isAtOutput(const EditSite& site) { return site.graph.isOutput(site.tensor); }
bool isInside(const EditSite& site) {
  return site.graph.producer(site.tensor) && !isAtOutput(site);
}

bool hasAttributes(const EditSite& site) {
  return std::ranges::any_of(
      site.nodes, [&](NodeId id) { return !attributeFieldsOf(site.graph.node(id).op).empty(); });
}

bool hasConstants(const EditSite& site) {
  const auto isConstant = [&](ValueId id) { return !!editableConstant(site.graph, id); };
  return isConstant(site.tensor) || std::ranges::any_of(site.nodes, [&](NodeId id) {
           return std::ranges::any_of(site.graph.node(id).reads(), isConstant);
         });
}

std::optional<Edit> settledBypass(const EditSite& site) {
  const Node& node = site.graph.node(site.nodes.front());
  const auto isData = [&](ValueId id) {
    return id != ValueId::None && !editableConstant(site.graph, id);
  };
  if (std::ranges::count_if(node.inputs, isData) != 1) return std::nullopt;
  return edit::BypassNode{node.name,
                          std::ranges::find_if(node.inputs, isData) - node.inputs.begin()};
}

std::optional<Edit> settledDeletion(const EditSite& site) {
  return edit::DeleteNode{site.graph.node(site.nodes.front()).name};
}

template <class Kind>
std::optional<Edit> settledAtTensor(const EditSite& site) {
  return Kind{siteTensorName(site)};
}

const std::vector<EditCommand>& editCommands() {
  static const std::vector<EditCommand> commands{
      {"Rename &Node…", "F2", fillRenameNode, isAtNode},
      {"Rename &Tensor…", "Shift+F2", fillRenameTensor, isAtTensor},
      {"Change &Attributes…", "F4", fillAttributes, hasAttributes},
      {"Change &Values…", "Shift+F4", fillValues, hasConstants},
      {"Replace Constant &from .npy…", "", fillReplaceConstant, hasConstants},
      {"Set Scale and &Zero Point…", "", fillScale,
       [](const EditSite& site) { return !site.quantized.empty(); }},
      {},
      {"&Insert Node…", "Ins", fillInsertNode, isAtTensor},
      {"Re&connect Input…", "Ctrl+Shift+R", fillReconnect,
       [](const EditSite& site) { return isAtNode(site) || site.reader != NodeId::None; }},
      {"B&ypass Node", "Ctrl+Shift+B", fillBypassNode, isAtNode, settledBypass},
      {"&Delete Node", "Del", fillDeleteNode, isAtNode, settledDeletion},
      {},
      {"Cut Off What Follo&ws…", "Ctrl+K", fillCutAfter,
       [](const EditSite& site) { return isInside(site) || isAtNothing(site); }},
      {"Cut Off What &Precedes…", "Ctrl+Shift+K", fillCutBefore, isInside},
      {"Add &Output", "", fillAddOutput, isInside, settledAtTensor<edit::AddOutput>},
      {"Remov&e Output", "", fillRemoveOutput, isAtOutput, settledAtTensor<edit::RemoveOutput>},
      {},
      {"Input S&hapes…", "", fillInputShapes, isAtInput},
      {"&Bake Preprocessing…", "", fillBake, isAtInput},
      {"Metadata…", "", fillMetadata, isAtNothing},
  };
  return commands;
}

}  // namespace

EditActions::EditActions(Editor& editor, StepsWorkspace& steps, QWidget* window)
    : QObject(window), editor_(editor), window_(window) {
  addMenuActions();
  addInspectorButtons(steps);
  connect(&steps.panes(), &GraphPanes::contextMenuRequested, this,
          [this](QMenu* menu, const GraphSpot& spot) {
            addCommandsFor(*menu, siteAt(editor_.document(), editor_.edited(), spot));
          });
  offerSkipsIn(*steps.findChild<StepList*>(), editor);
}

void EditActions::addMenuActions() {
  for (const EditCommand& command : editCommands()) {
    auto* action = menuActions_.emplace_back(new QAction(command.text, this));
    action->setSeparator(!command.text);
    action->setShortcut(QKeySequence(command.keys));
    connect(action, &QAction::triggered, this, [this, &command] {
      start(command, selectedSite(editor_.document(), editor_.edited()));
    });
  }
  auto* skips = new QMenu("Switch Off or On", window_);
  connect(skips, &QMenu::aboutToShow, this, [this, skips] {
    skips->clear();
    addSkipActions(*skips, editor_, editor_.document().cursor());
    if (skips->isEmpty()) skips->addAction("Go to a step or a pass first")->setEnabled(false);
  });
  auto* list = new QAction("A&ll Edits…", this);
  connect(list, &QAction::triggered, this, &EditActions::showList);
  menuActions_ << skips->menuAction() << list;
}

void EditActions::addInspectorButtons(StepsWorkspace& steps) {
  for (const QWidget* page : std::initializer_list<QWidget*>{steps.findChild<NodeInspector*>(),
                                                             steps.findChild<ModelSummary*>()}) {
    auto* button = new QToolButton;
    auto* menu = new QMenu(button);
    button->setText("Edit…");
    button->setAccessibleName("Edit");
    page->findChild<SectionHeader*>()->addControl(button);
    connect(button, &QToolButton::clicked, this, [this, button, menu] {
      menu->clear();
      addCommandsFor(*menu, selectedSite(editor_.document(), editor_.edited()));
      menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
    });
  }
}

void EditActions::addCommandsFor(QMenu& menu, const EditSite& site) {
  menu.addSeparator();
  for (const EditCommand& command : editCommands()) {
    if (!command.text) menu.addSeparator();
    if (!command.text || !command.suits(site)) continue;
    menu.addAction(command.text, this, [this, &command, site] { start(command, site); });
  }
}

void EditActions::start(const EditCommand& command, const EditSite& site) {
  if (command.settled && site.isExact && command.suits(site)) {
    if (const std::optional<Edit> edit = command.settled(site)) return editor_.apply(*edit);
  }
  const QString title = QString(command.text).remove('&').remove("…");
  auto* dialog = new EditDialog(editor_, site, title, window_);
  command.fill(*dialog);
  dialog->open();
}

void EditActions::showList() { (new EditList(editor_, window_))->open(); }

}  // namespace lowerdeck

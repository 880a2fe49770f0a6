#include "ui/panels/edit/edit_actions.h"

#include <QMenu>
#include <QPushButton>
#include <algorithm>
#include <map>

#include "core/edit/attributes/attributes.h"
#include "core/edit/constants.h"
#include "ui/canvas/graph_panes.h"
#include "ui/panels/edit/edit_list.h"
#include "ui/panels/edit/forms.h"
#include "ui/panels/edit/skip_actions.h"
#include "ui/panels/quantization/channel_table.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/model_summary.h"
#include "ui/panels/steps/node_inspector.h"
#include "ui/panels/steps/step_list.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

using FormFiller = void (*)(EditDialog&);

struct EditCommand {
  const char* text = nullptr;  // Null for a separator.
  const char* keys = "";
  FormFiller fill = nullptr;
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
      {"Reconnect Input…", "Ctrl+Shift+R", fillReconnect,
       [](const EditSite& site) { return isAtNode(site) || site.reader != NodeId::None; }},
      {"B&ypass Node", "Ctrl+Shift+B", fillBypassNode, isAtNode, settledBypass},
      {"&Delete Node", "Del", fillDeleteNode, isAtNode, settledDeletion},
      {},
      {"Cut Off What Follows…", "Ctrl+K", fillCutAfter,
       [](const EditSite& site) { return isInside(site) || isAtNothing(site); }},
      {"Cut Off What &Precedes…", "Ctrl+Shift+K", fillCutBefore, isInside},
      {"Add &Output", "", fillAddOutput, isInside, settledAtTensor<edit::AddOutput>},
      {"Remov&e Output", "", fillRemoveOutput, isAtOutput, settledAtTensor<edit::RemoveOutput>},
      {},
      {"Input S&hapes…", "", fillInputShapes, isAtInput},
      {"&Bake Preprocessing…", "", fillBake, isAtInput},
      {"Metadata…", "Ctrl+M", fillMetadata, isAtNothing},
  };
  return commands;
}

const EditCommand& commandThatFills(FormFiller fill) {
  return *std::ranges::find(editCommands(), fill, &EditCommand::fill);
}

}  // namespace

EditActions::EditActions(Editor& editor, StepsWorkspace& steps, QWidget* window)
    : QObject(window), editor_(editor), window_(window) {
  addMenuActions(steps);
  addInspectorButton(*steps.findChild<NodeInspector*>(), "Edit the node",
                     [this] { return selected(); });
  addInspectorButton(*steps.findChild<ModelSummary*>(), "Edit the model",
                     [this] { return EditSite{.graph = editor_.edited()}; });
  followDoubleClicks(steps);
  connect(&steps.panes(), &GraphPanes::contextMenuRequested, this,
          [this](QMenu* menu, const GraphSpot& spot) {
            addCommandsFor(*menu, siteAt(editor_.document(), editor_.edited(), spot));
          });
  offerSkipsIn(*steps.findChild<StepList*>(), editor);
}

EditSite EditActions::selected() const {
  return selectedSite(editor_.document(), editor_.edited());
}

void EditActions::addMenuActions(StepsWorkspace& steps) {
  for (const EditCommand& command : editCommands()) {
    auto* action = menuActions_.emplace_back(new QAction(command.text, this));
    action->setSeparator(!command.text);
    action->setShortcut(QKeySequence(command.keys));
    connect(action, &QAction::triggered, this, [this, &command] { start(command, selected()); });
    // The other workspaces have lists of their own to delete from.
    if (action->shortcut() == QKeySequence(Qt::Key_Delete)) {
      action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
      steps.addAction(action);
    }
  }
  auto* skips = new QMenu("S&witch Off or On", window_);
  connect(skips, &QMenu::aboutToShow, this, [this, skips] {
    skips->clear();
    addSkipActions(*skips, editor_, editor_.document().cursor());
    if (skips->isEmpty()) skips->addAction("Go to a step or a pass first")->setEnabled(false);
  });
  auto* list = new QAction("A&ll Edits…", this);
  connect(list, &QAction::triggered, this, &EditActions::showList);
  menuActions_ << skips->menuAction() << list;
}

void EditActions::addInspectorButton(QWidget& page, const QString& name,
                                     const std::function<EditSite()>& site) {
  auto* button = new QPushButton("Edit…");
  auto* menu = new QMenu(button);
  button->setAccessibleName(name);
  page.findChild<SectionHeader*>()->addControl(button);
  connect(button, &QPushButton::clicked, this, [this, button, menu, site] {
    menu->clear();
    addCommandsFor(*menu, site());
    menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
  });
}

void EditActions::followDoubleClicks(StepsWorkspace& steps) {
  using SiteOfRow = std::function<EditSite(const QString&)>;
  const SiteOfRow port = [this](const QString& name) { return siteOfPort(editor_.edited(), name); };
  const SiteOfRow attribute = [this](const QString& name) {
    EditSite site = selected();
    site.attribute = name;
    return site;
  };
  const SiteOfRow entry = [this](const QString& name) {
    return EditSite{.graph = editor_.edited(), .attribute = name};
  };
  const std::map<QString, std::pair<FormFiller, SiteOfRow>> forms{
      {"Attributes", {fillAttributes, attribute}},
      {"Inputs", {fillInputShapes, port}},
      {"Outputs", {fillRenameTensor, port}},
      {"Metadata", {fillMetadata, entry}}};
  for (const FactTable* table : steps.findChildren<FactTable*>()) {
    const auto found = forms.find(table->accessibleName());
    if (found == forms.end()) continue;
    connect(table, &FactTable::itemDoubleClicked, this,
            [this, form = found->second](const QTreeWidgetItem* row) {
              start(commandThatFills(form.first), form.second(row->text(0)));
            });
  }
  connect(window_->findChild<ChannelTable*>(), &ChannelTable::doubleClicked, this,
          [this] { start(commandThatFills(fillScale), selected()); });
}

void EditActions::addCommandsFor(QMenu& menu, const EditSite& site) {
  menu.addSeparator();
  for (const EditCommand& command : editCommands()) {
    if (!command.text) menu.addSeparator();
    if (!command.text || !command.suits(site)) continue;
    // After a tab the keys are only shown; the Edit menu's action has them.
    const QString keys = QKeySequence(command.keys).toString(QKeySequence::NativeText);
    menu.addAction(command.text + ('\t' + keys), this,
                   [this, &command, site] { start(command, site); });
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

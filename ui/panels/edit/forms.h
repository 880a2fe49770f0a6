#pragma once

#include <string>
#include <vector>

#include "ui/panels/edit/edit_dialog.h"

// Each fills a dialog with the form of one kind of edit, starting from the dialog's site.
namespace lowerdeck {

void fillRenameNode(EditDialog& dialog);
void fillAttributes(EditDialog& dialog);
void fillDeleteNode(EditDialog& dialog);
void fillBypassNode(EditDialog& dialog);
void fillReconnect(EditDialog& dialog);
void fillInsertNode(EditDialog& dialog);

void fillRenameTensor(EditDialog& dialog);
void fillAddOutput(EditDialog& dialog);
void fillRemoveOutput(EditDialog& dialog);
void fillValues(EditDialog& dialog);
void fillReplaceConstant(EditDialog& dialog);
void fillScale(EditDialog& dialog);

void fillInputShapes(EditDialog& dialog);
void fillBake(EditDialog& dialog);
void fillMetadata(EditDialog& dialog);

void fillCutAfter(EditDialog& dialog);
void fillCutBefore(EditDialog& dialog);

// The names of the graph's inputs and of its nodes' outputs, in execution order; then, if asked
// for, those of its constants.
std::vector<std::string> tensorChoices(const Graph& graph, bool withConstants);
// The name of the site's tensor, or nothing.
std::string siteTensorName(const EditSite& site);

}  // namespace lowerdeck

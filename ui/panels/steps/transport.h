#pragma once

class QWidget;

namespace lowerdeck {

class Document;
struct StepActions;

// The buttons that step and play, and the scrubber.
QWidget* makeTransport(Document& document, const StepActions& moves);

}  // namespace lowerdeck

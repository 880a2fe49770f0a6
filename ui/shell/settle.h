#pragma once

class QWidget;

namespace lowerdeck {

class Document;

// Handles events until the window has nothing left to compute, counting the jobs that painting it
// starts.
void settle(QWidget& window, Document& document);

}  // namespace lowerdeck

#pragma once

#include <QString>
#include <string_view>

namespace lowerdeck {

// A message of core/, which names the command line's flags, with the window's controls in their
// place.
QString windowText(std::string_view message);

}  // namespace lowerdeck

#pragma once

#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

// Pieces of source that are valid as C99 and as C++.
namespace lowerdeck {

// Lower case, with "_" for every run of other characters than letters and digits.
std::string cIdentifierOf(std::string_view name);
// Printable ASCII that cannot end a comment, start one or form a trigraph.
std::string cCommentText(std::string_view text);

Result<std::string> cTypeOf(ElementType element);  // "int8_t"
// It reads back as the same float. NAN and INFINITY need <math.h>.
std::string cFloatLiteral(float number);
// The indented lines between an array's braces.
std::string cElementsOf(const Tensor& tensor);
std::string cBytesOf(std::string_view bytes);

}  // namespace lowerdeck

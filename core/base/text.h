#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lowerdeck {

// "1, 2, 3"
std::string listText(std::span<const int64_t> numbers, std::string_view separator = ", ");
std::string listText(std::span<const std::string> words, std::string_view separator = ", ");

// "1 filter", "96 filters"
std::string countText(int64_t count, std::string_view noun);

// With each control character, other than those in `kept`, spelled as "\u001b". Names come from
// files, and must neither steer a terminal nor break XML.
std::string printableText(std::string_view utf8, std::string_view kept = "");

// In the pattern, * stands for any text and ? for one character. Nothing else is special, since
// exporters put brackets into names.
bool matchesPattern(std::string_view utf8, std::string_view pattern);

// "812 bytes", "562 KB", "1.6 MB"
std::string bytesText(int64_t bytes);

}  // namespace lowerdeck

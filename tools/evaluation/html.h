// The frame of a page that needs no other file, and the way to put text into it.
#pragma once

#include <string>
#include <string_view>

namespace symbio {

// Markup that shows any bytes as text, in an element or in a quoted attribute. Control characters
// and what is not UTF-8 are shown as escapes.
std::string HtmlText(std::string_view text);

// A whole page, with a style for light and dark screens of any width. `title` is text and `body` is
// markup. Browsers are told to run no script and to fetch nothing.
std::string HtmlPage(std::string_view title, std::string_view body);

}  // namespace symbio

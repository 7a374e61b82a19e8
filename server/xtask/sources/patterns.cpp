// Optimised with debug info, <regex> gives a large module that is mostly metadata.
#include <regex>

template <class Text> Text censor(const Text &text, const Text &pattern) {
  std::basic_regex<typename Text::value_type> expression(pattern);
  return std::regex_match(text, expression) ? Text() : std::regex_replace(text, expression, pattern);
}
template std::string censor(const std::string &, const std::string &);
template std::wstring censor(const std::wstring &, const std::wstring &);

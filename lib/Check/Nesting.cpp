//===- Nesting.cpp - Refusing text that nests too deep --------------------===//

#include "heddle/Check/Check.h"

#include "heddle/Resources/Error.h"

using namespace llvm;

Error heddle::checkNesting(StringRef text, StringRef comment) {
  std::string open;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\';
    } else if (letter == comment.front() &&
               text.substr(at).starts_with(comment)) {
      at = std::min(text.find('\n', at), text.size());
    } else if (StringRef("([{<").contains(letter)) {
      open.push_back(letter);
      if (open.size() > kMaxNesting)
        return makeError(
            "brackets nest deeper than the limit of {0} on line {1}",
            kMaxNesting, text.take_front(at).count('\n') + 1);
    } else if (StringRef(")]}").contains(letter)) {
      // A `<` that is still open was a comparison.
      open.resize(StringRef(open).rtrim('<').size());
      if (!open.empty())
        open.pop_back();
    } else if (letter == '>' && !open.empty() && open.back() == '<' &&
               text[at - 1] != '-') {
      open.pop_back();
    }
  }
  return Error::success();
}

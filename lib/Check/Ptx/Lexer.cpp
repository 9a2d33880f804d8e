//===- Lexer.cpp - PTX as tokens ------------------------------------------===//

#include "Lexer.h"

using namespace heddle::ptx;

std::optional<uint64_t> heddle::ptx::getNumber(Token token) {
  uint64_t number = 0;
  // A float is spelled as its bits.
  bool isFloat = token.consume_front_insensitive("0f") ||
                 token.consume_front_insensitive("0d");
  token.consume_back("U");
  if (token.getAsInteger(/*Radix=*/isFloat ? 16 : 0, number))
    return std::nullopt;
  return number;
}

void Lexer::skipBlanks() {
  while (true) {
    rest = rest.drop_while(llvm::isSpace);
    if (rest.starts_with("//") || rest.starts_with("#"))
      rest = rest.substr(rest.find('\n'));
    else if (rest.starts_with("/*"))
      rest = rest.substr(rest.find("*/", 2)).substr(2);
    else
      return;
  }
}

Token Lexer::take() {
  Token taken = next;
  skipBlanks();
  size_t size = 0;
  if (rest.starts_with("\"")) {
    for (size = 1; size < rest.size() && rest[size] != '"'; ++size)
      size += rest[size] == '\\';
    ++size;
  }
  for (bool word = size == 0; word && size < rest.size();) {
    if (isWordLetter(rest[size]))
      ++size;
    else if (size > 0 && rest.substr(size).starts_with("::"))
      size += 2;
    else
      word = false;
  }
  next = rest.take_front(std::max<size_t>(size, 1));
  rest = rest.drop_front(next.size());
  return taken;
}

//===- Lexer.h - PTX as tokens ----------------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CHECK_PTX_LEXER_H
#define HEDDLE_LIB_CHECK_PTX_LEXER_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"

namespace heddle::ptx {

/// A word (with its dots, as in `ld.param.u32` or `%tid.x`), a string, or one
/// other character. It points into the text, and is empty at the end.
using Token = llvm::StringRef;

inline bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$' ||
         letter == '%' || letter == '.';
}

/// Whether `token` can name a register, variable, label or function.
inline bool isName(Token token) {
  return !token.empty() && isWordLetter(token[0]) && !llvm::isDigit(token[0]) &&
         token[0] != '.' && token != "_";
}

/// The value of an integer literal.
std::optional<uint64_t> getNumber(Token token);

class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : rest(text) { take(); }

  Token peek() const { return next; }
  Token take();
  bool takeIf(llvm::StringRef expected) {
    return next == expected && !take().empty();
  }

private:
  void skipBlanks();

  llvm::StringRef rest;
  Token next;
};

} // namespace heddle::ptx

#endif // HEDDLE_LIB_CHECK_PTX_LEXER_H

//===- Parse.cpp - From text to a formula ---------------------------------===//

#include "Einsum.h"

#include "llvm/ADT/StringExtras.h"

using namespace einsum;
using llvm::StringRef;

namespace {

struct Parser {
  bool accept(StringRef token) {
    rest = rest.ltrim();
    return problem.empty() && rest.consume_front(token);
  }
  void fail(const llvm::Twine &expected) {
    if (problem.empty())
      problem = ("expected " + expected + " at '" + rest + "'").str();
  }
  void expect(StringRef token) {
    if (!accept(token))
      fail("'" + token + "'");
  }
  std::string parseName() {
    rest = rest.ltrim();
    StringRef name = rest.take_while(llvm::isAlnum);
    if (name.empty())
      fail("a name");
    rest = rest.drop_front(name.size());
    return name.str();
  }

  Term parseFactor() {
    Term term{parseName(), "", {}};
    if (accept("(")) {
      term.operands.push_back(parseSum());
      expect(")");
      return term;
    }
    expect("[");
    do {
      std::string index = parseName();
      if (index.size() != 1 || StringRef(term.indices).contains(index))
        fail("one new letter as the index that ends");
      term.indices += index;
    } while (accept(","));
    expect("]");
    return term;
  }
  Term parseProduct() {
    Term term = parseFactor();
    while (accept("*"))
      term = {"*", "", {term, parseFactor()}};
    return term;
  }
  Term parseSum() {
    Term term = parseProduct();
    for (bool adds = false; (adds = accept("+")) || accept("-");)
      term = {adds ? "+" : "-", "", {term, parseProduct()}};
    return term;
  }

  StringRef rest;
  std::string problem;
};

} // namespace

llvm::Expected<Formula> einsum::parse(StringRef text) {
  Parser parser{text, ""};
  Formula formula;
  formula.result = parser.parseFactor();
  if (!formula.result.operands.empty())
    parser.fail("an array as the result that ends");
  parser.expect("=");
  formula.value = parser.parseSum();
  if (!parser.rest.trim().empty())
    parser.fail("the end");
  if (!parser.problem.empty())
    return llvm::createStringError(parser.problem);
  return formula;
}

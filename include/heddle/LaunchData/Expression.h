//===- Expression.h - Numbers that only a call knows ------------*- C++ -*-===//

#ifndef HEDDLE_LAUNCHDATA_EXPRESSION_H
#define HEDDLE_LAUNCHDATA_EXPRESSION_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

#include <memory>

namespace heddle {

/// A formula on 64-bit integers and named inputs. What can be folded is.
class Expression {
public:
  /// docs/integration.md defines these, under the names that JSON has for them.
  enum class Operator : uint8_t {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
    Eq,
    ULt,
    SLt,
    Select,
    ToF16,
    ToBF16,
  };

  Expression(int64_t number = 0) : number(number) {}
  static Expression named(llvm::StringRef name);
  static Expression apply(Operator op, llvm::ArrayRef<Expression> operands);

  std::optional<int64_t> getNumber() const {
    return node ? std::nullopt : std::optional(number);
  }
  /// Whether it has too many terms to be evaluated or written.
  bool isTooLarge() const { return getSize() > kMaxSize; }
  /// A name that `inputs` lacks counts as 0.
  int64_t evaluate(const llvm::StringMap<int64_t> &inputs) const;
  llvm::json::Value toJson() const;
  bool operator==(const Expression &other) const;

private:
  struct Node;
  static constexpr int64_t kMaxSize = 10000;

  int64_t getSize() const;

  int64_t number = 0;
  std::shared_ptr<const Node> node;
};

/// `x` if `condition` is not 0, and else `y`.
Expression select(const Expression &condition, const Expression &x,
                  const Expression &y);
/// These take and give 0 or 1.
Expression both(const Expression &x, const Expression &y);
Expression isZero(const Expression &x);

} // namespace heddle

#endif // HEDDLE_LAUNCHDATA_EXPRESSION_H

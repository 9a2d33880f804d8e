//===- Einsum.h - A small language of index formulas ------------*- C++ -*-===//

#ifndef EINSUM_EINSUM_H
#define EINSUM_EINSUM_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <map>

namespace einsum {

/// An array with a letter for each index, a function of one operand, or "+",
/// "-" or
/// "*" of two.
struct Term {
  std::string name;
  std::string indices;
  std::vector<Term> operands;
};

struct Formula {
  Term result;
  Term value;
};

llvm::Expected<Formula> parse(llvm::StringRef text);

/// Builds a function of the formula's arrays, all of f16, in linalg. A product
/// of two arrays is summed over the indices that the result lacks.
mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::MLIRContext &context,
                                        const Formula &formula,
                                        const std::map<char, int64_t> &sizes);

} // namespace einsum

#endif // EINSUM_EINSUM_H

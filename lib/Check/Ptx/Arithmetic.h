//===- Arithmetic.h - PTX's integer instructions ----------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CHECK_PTX_ARITHMETIC_H
#define HEDDLE_LIB_CHECK_PTX_ARITHMETIC_H

#include "lib/Check/Model.h"

namespace heddle::ptx {

/// An opcode, taken apart at its dots.
struct Opcode {
  explicit Opcode(llvm::StringRef text);

  bool has(llvm::StringRef modifier) const {
    return llvm::is_contained(modifiers, modifier);
  }
  /// Whether a modifier is `space`, or `space::` and something.
  bool hasSpace(llvm::StringRef space) const;

  llvm::StringRef name;
  llvm::SmallVector<llvm::StringRef, 8> modifiers;
};

/// Whether liftArithmetic knows the instruction.
bool isArithmetic(const Opcode &opcode);

/// Whether the result depends on nothing but the operands.
bool isPure(const Opcode &opcode);

/// The results of an instruction, given its source operands. All are i64, and
/// their bits above the instruction's type mean nothing.
llvm::SmallVector<llvm::Value *, 2>
liftArithmetic(ModelBuilder &b, const Opcode &opcode,
               llvm::function_ref<llvm::Value *(size_t)> source);

} // namespace heddle::ptx

#endif // HEDDLE_LIB_CHECK_PTX_ARITHMETIC_H

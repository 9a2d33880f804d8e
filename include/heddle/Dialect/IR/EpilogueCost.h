//===- EpilogueCost.h - What an epilogue takes ------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_IR_EPILOGUECOST_H
#define HEDDLE_DIALECT_IR_EPILOGUECOST_H

#include "heddle/Schedule/Schedule.h"
#include "mlir/IR/Region.h"
#include "mlir/IR/ValueRange.h"

namespace heddle {

/// Whether a kernel needs parameters to address the memref `array`.
bool hasDynamicStrides(mlir::Value array);

/// The op that rounds `sum` to 16 bits, if that is its only use.
mlir::Operation *findRounding(mlir::Value sum);

EpilogueCost getEpilogueCost(mlir::Region &epilogue, mlir::ValueRange inputs,
                             mlir::ValueRange outputs);

} // namespace heddle

#endif // HEDDLE_DIALECT_IR_EPILOGUECOST_H

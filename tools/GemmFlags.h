//===- GemmFlags.h - Flags that several tools take --------------*- C++ -*-===//

#ifndef HEDDLE_TOOLS_GEMMFLAGS_H
#define HEDDLE_TOOLS_GEMMFLAGS_H

#include "heddle/Pipelines/Pipelines.h"
#include "llvm/Support/CommandLine.h"

namespace heddle {

/// The flags that decide which kernel a GEMM becomes.
struct GemmFlags {
  explicit GemmFlags(llvm::cl::OptionCategory &category)
      : chip("chip",
             llvm::cl::desc("The target (default: the module's, or sm_90a)"),
             llvm::cl::cat(category)),
        schedule(
            "schedule",
            llvm::cl::desc(
                "Schedule fields to pin, as in 'tile=128x256x64,stages=4'"),
            llvm::cl::cat(category)),
        allowTf32("allow-tf32",
                  llvm::cl::desc("Let f32 factors be rounded to tf32"),
                  llvm::cl::cat(category)),
        fp8FastAccumulate(
            "fp8-fast-accumulate",
            llvm::cl::desc("Leave sums of fp8 products in the tensor cores"),
            llvm::cl::cat(category)) {}

  void applyTo(LoweringOptions &options) const {
    options.chip = chip;
    options.schedule = schedule;
    options.allowTf32 = allowTf32;
    options.fp8FastAccumulate = fp8FastAccumulate;
  }

  llvm::cl::opt<std::string> chip;
  llvm::cl::opt<std::string> schedule;
  llvm::cl::opt<bool> allowTf32;
  llvm::cl::opt<bool> fp8FastAccumulate;
};

} // namespace heddle

#endif // HEDDLE_TOOLS_GEMMFLAGS_H

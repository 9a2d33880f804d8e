//===- FuzzPtx.cpp - Fuzzing the PTX reader and the analysis --------------===//

#include "heddle/Check/Check.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto reports = heddle::checkPtx({reinterpret_cast<const char *>(data), size},
                                  "fuzz.ptx", {});
  if (!reports) {
    llvm::consumeError(reports.takeError());
    return 0;
  }
  for (const heddle::KernelReport &report : *reports) {
    // Each verdict but ok has to give its reason.
    if (report.findings.empty() != (report.verdict == heddle::Verdict::Ok))
      __builtin_trap();
    heddle::printSummary(llvm::nulls(), report);
    llvm::nulls() << toJSON(report);
  }
  return 0;
}

//===- PtxasLog.cpp - The output of ptxas -v as data ----------------------===//

#include "heddle/Toolchain/PtxasLog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <optional>

using namespace heddle;
using llvm::StringRef;

const KernelUsage *PtxasLog::findKernel(StringRef name) const {
  auto found = llvm::find_if(
      kernels, [&](const KernelUsage &usage) { return usage.name == name; });
  return found == kernels.end() ? nullptr : &*found;
}

/// Reads the number in front of `unit`, as in "168 registers".
static void readCount(StringRef line, StringRef unit, int64_t &count) {
  size_t end = line.find(unit);
  if (end == StringRef::npos)
    return;
  StringRef before = line.take_front(end).rtrim();
  llvm::to_integer(before.substr(before.rfind(' ') + 1), count, 10);
}

/// The name in "function 'name'".
static StringRef getQuotedFunction(StringRef line) {
  return line.split("function '").second.split('\'').first;
}

static std::optional<PtxasMessage::Kind> classify(StringRef line) {
  if (line.contains("'setmaxnreg' ignored"))
    return PtxasMessage::Kind::DroppedSetmaxnreg;
  // An injected wait stalls the pipeline just as outright serializing does.
  if (line.contains("wgmma.mma_async instructions are serialized") ||
      line.contains("warpgroup.wait is injected"))
    return PtxasMessage::Kind::SerializedWgmma;
  if (line.contains("warning :") || line.contains("is injected") ||
      line.contains("Potential Performance Loss"))
    return PtxasMessage::Kind::Warning;
  return std::nullopt;
}

PtxasLog heddle::parsePtxasLog(StringRef text) {
  PtxasLog log;
  // The properties of called functions follow those of their kernel.
  bool inKernel = false;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (std::optional<PtxasMessage::Kind> kind = classify(line)) {
      log.messages.push_back({*kind, getQuotedFunction(line).str(),
                              line.split(": ").second.str()});
    } else if (line.contains("Compiling entry function")) {
      log.kernels.emplace_back().name = getQuotedFunction(line).str();
      inKernel = true;
    } else if (line.contains("Function properties for ")) {
      inKernel = !log.kernels.empty() &&
                 line.rsplit(' ').second == log.kernels.back().name;
    } else if (inKernel) {
      KernelUsage &usage = log.kernels.back();
      readCount(line, " bytes stack frame", usage.stackBytes);
      readCount(line, " bytes spill stores", usage.spillStoreBytes);
      readCount(line, " bytes spill loads", usage.spillLoadBytes);
      readCount(line, " registers", usage.registers);
      readCount(line, " bytes smem", usage.staticSharedBytes);
    }
  }
  return log;
}

//===- ToolContext.cpp - MLIR files in a tool -----------------------------===//

#include "heddle/Driver/ToolContext.h"

#include "heddle/Driver/Compile.h"
#include "heddle/Driver/CrashGuard.h"
#include "heddle/Driver/Parse.h"
#include "llvm/Support/WithColor.h"

#include <future>
#include <thread>

using namespace heddle;
using namespace mlir;

/// Keeps the pages of a mapped file that have been read out of memory. Weights
/// take two bytes for each of theirs there, and the parser has no hook for
/// this.
class ToolContext::PageDropper {
public:
  explicit PageDropper(const llvm::MemoryBuffer &file)
      : thread([&file, ended = end.get_future()] {
          while (ended.wait_for(std::chrono::milliseconds(2)) ==
                 std::future_status::timeout)
            dropPages(file);
        }) {}
  ~PageDropper() {
    end.set_value();
    thread.join();
  }

private:
  std::promise<void> end;
  std::thread thread;
};

ToolContext::~ToolContext() = default;

ToolContext::ToolContext(StringRef tool)
    : tool(tool), context(MLIRContext::Threading::DISABLED),
      diagnostics(sources, &context) {
  addCompilerDialects(context);
  context.printOpOnDiagnostic(false);
}

void ToolContext::enableThreads() {
  threads = std::make_unique<llvm::DefaultThreadPool>();
  context.setThreadPool(*threads);
}

OwningOpRef<ModuleOp> ToolContext::read(StringRef path) {
  setCrashMessage(tool + ": error: cannot read '" + path +
                  "': it is damaged, or nests too deep");
  auto fail = [&](llvm::Error error) {
    llvm::WithColor::error(llvm::errs(), tool)
        << toString(std::move(error)) << "\n";
    return nullptr;
  };
  auto file = readInput(path);
  if (!file)
    return fail(file.takeError());
  const llvm::MemoryBuffer &text = **file;
  sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  constexpr size_t large = 8 << 20;
  if (text.getBufferSize() > large)
    droppers.push_back(std::make_unique<PageDropper>(text));
  if (llvm::Error error = checkMlirNesting(text))
    return fail(std::move(error));
  // The parser reads a manager's first buffer, and diagnostics need them all.
  llvm::SourceMgr own;
  own.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), SMLoc());
  return parseInput(own, context);
}

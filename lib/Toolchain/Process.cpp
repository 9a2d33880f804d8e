//===- Process.cpp - Running external tools -------------------------------===//

#include "heddle/Toolchain/Process.h"

#include "heddle/Resources/Error.h"
#include "heddle/Toolchain/Input.h"
#include "heddle/Toolchain/Output.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace heddle;
using namespace llvm;

Workspace::~Workspace() {
  // A leftover temporary folder is no reason to fail.
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

Expected<std::string> Workspace::getPath(StringRef name) {
  if (folder.empty())
    if (std::error_code error =
            sys::fs::createUniqueDirectory("heddle", folder)) {
      folder.clear();
      return makeError("cannot create a temporary folder: {0}",
                       error.message());
    }
  SmallString<128> path = folder;
  sys::path::append(path, name);
  return path.str().str();
}

Expected<std::string> Workspace::write(StringRef name, StringRef contents) {
  return writePieces(name, contents);
}

Expected<std::string> Workspace::writePieces(StringRef name,
                                             ArrayRef<StringRef> pieces) {
  Expected<std::string> path = getPath(name);
  if (!path)
    return path;
  if (Error error = writeInPlace(*path, pieces))
    return error;
  return path;
}

Expected<std::string> Workspace::read(StringRef name) {
  Expected<std::string> path = getPath(name);
  if (!path)
    return path;
  auto buffer = MemoryBuffer::getFile(*path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return createFileError(*path, buffer.getError());
  // A library may be mostly weights, which must not be in memory twice.
  constexpr size_t step = 16 << 20;
  StringRef mapped = (*buffer)->getBuffer();
  std::string contents;
  contents.reserve(mapped.size());
  while (contents.size() < mapped.size()) {
    contents += mapped.substr(contents.size(), step);
    dropPages(**buffer);
  }
  return contents;
}

Expected<std::string> Workspace::run(StringRef program,
                                     ArrayRef<StringRef> arguments) {
  Expected<std::string> logPath = write("log", "");
  if (!logPath)
    return logPath;
  SmallVector<StringRef> argv{program};
  append_range(argv, arguments);
  std::optional<StringRef> redirects[] = {StringRef(), *logPath, *logPath};
  std::string reason;
  int status = sys::ExecuteAndWait(program, argv, /*Env=*/std::nullopt,
                                   redirects, /*SecondsToWait=*/0,
                                   /*MemoryLimit=*/0, &reason);
  Expected<std::string> log = read("log");
  if (!log || status == 0)
    return log;
  if (reason.empty())
    reason = formatv("exit status {0}", status);
  return makeError("{0} failed ({1}):\n{2}", program, reason,
                   StringRef(*log).rtrim());
}

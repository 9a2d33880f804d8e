//===- Process.cpp - Running external tools -------------------------------===//

#include "heddle/Toolchain/Process.h"

#include "heddle/Resources/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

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
  Expected<std::string> path = getPath(name);
  if (!path)
    return path;
  if (Error error = writeToOutput(*path, [&](raw_ostream &out) {
        out << contents;
        return Error::success();
      }))
    return error;
  return path;
}

Expected<std::string> Workspace::read(StringRef name) {
  Expected<std::string> path = getPath(name);
  if (!path)
    return path;
  auto buffer = MemoryBuffer::getFile(*path);
  if (!buffer)
    return createFileError(*path, buffer.getError());
  return (*buffer)->getBuffer().str();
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

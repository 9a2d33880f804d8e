//===- Process.h - Running external tools -----------------------*- C++ -*-===//

#ifndef HEDDLE_TOOLCHAIN_PROCESS_H
#define HEDDLE_TOOLCHAIN_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace heddle {

/// A temporary folder for a tool's files, removed with this object.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  /// The path of the file `name`. Creates the folder on first use.
  llvm::Expected<std::string> getPath(llvm::StringRef name);

  /// Writes the file `name` and returns its path.
  llvm::Expected<std::string> write(llvm::StringRef name,
                                    llvm::StringRef contents);
  llvm::Expected<std::string>
  writePieces(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> pieces);

  llvm::Expected<std::string> read(llvm::StringRef name);

  /// Runs `program` and returns all it printed. If it fails, so does this, with
  /// that text in the message.
  llvm::Expected<std::string> run(llvm::StringRef program,
                                  llvm::ArrayRef<llvm::StringRef> arguments);

private:
  llvm::SmallString<128> folder;
};

} // namespace heddle

#endif // HEDDLE_TOOLCHAIN_PROCESS_H

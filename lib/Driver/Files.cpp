//===- Files.cpp - Writing outputs ----------------------------------------===//

#include "heddle/Driver/Files.h"

#include "heddle/Resources/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace heddle;
using namespace llvm;

bool heddle::isForeignHeader(StringRef path) {
  if (!sys::fs::is_regular_file(path))
    return false;
  auto buffer = MemoryBuffer::getFile(path);
  return !buffer || !(*buffer)->getBuffer().starts_with(kGeneratedHeaderMark);
}

static Error cannotWrite(StringRef path, const std::string &reason) {
  return makeError("cannot write '{0}': {1}", path, reason);
}

static Error writeTo(raw_fd_ostream &out, const OutputFile &file) {
  out << file.contents;
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error ? cannotWrite(file.path, error.message()) : Error::success();
}

bool heddle::isStream(StringRef path) {
  bool special = false;
  return path == "-" || (!sys::fs::is_other(path, special) && special);
}

/// Where a write to `path` lands, with all links followed.
static std::string resolve(StringRef path) {
  SmallString<128> real;
  if (!sys::fs::real_path(path, real))
    return real.str().str();
  StringRef folder = sys::path::parent_path(path);
  if (sys::fs::real_path(folder.empty() ? "." : folder, real))
    return path.str();
  sys::path::append(real, sys::path::filename(path));
  return real.str().str();
}

bool heddle::isSameFile(StringRef a, StringRef b) {
  return !isStream(a) && resolve(a) == resolve(b);
}

static Error writeStream(const OutputFile &file) {
  std::error_code error;
  raw_fd_ostream out(file.path, error);
  return error ? cannotWrite(file.path, error.message()) : writeTo(out, file);
}

Error heddle::writeFiles(ArrayRef<OutputFile> files) {
  SmallVector<std::pair<sys::fs::TempFile, std::string>, 2> pending;
  scope_exit discard([&] {
    for (auto &[temporary, target] : pending)
      consumeError(temporary.discard());
  });

  for (const OutputFile &file : files) {
    if (isStream(file.path))
      continue;
    if (sys::fs::is_directory(file.path))
      return cannotWrite(file.path, "it is a folder");
    std::string target = resolve(file.path);
    unsigned mode = sys::fs::all_read | sys::fs::all_write |
                    (file.executable ? sys::fs::all_exe : sys::fs::no_perms);
    Expected<sys::fs::TempFile> temporary =
        sys::fs::TempFile::create(target + ".tmp-%%%%%%", mode);
    if (!temporary)
      return cannotWrite(file.path, toString(temporary.takeError()));
    raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
    pending.emplace_back(std::move(*temporary), target);
    if (Error error = writeTo(out, file))
      return error;
  }
  for (const OutputFile &file : files)
    if (Error error =
            isStream(file.path) ? writeStream(file) : Error::success())
      return error;
  while (!pending.empty()) {
    auto [temporary, target] = pending.pop_back_val();
    if (Error error = temporary.keep(target))
      return cannotWrite(target, toString(std::move(error)));
  }
  return Error::success();
}

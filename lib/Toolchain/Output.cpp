//===- Output.cpp - Writing outputs ---------------------------------------===//

#include "heddle/Toolchain/Output.h"

#include "heddle/Resources/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>

using namespace heddle;
using namespace llvm;

static Error cannotWrite(StringRef path, const std::string &reason) {
  return makeError("cannot write '{0}': {1}", path, reason);
}

static Error writeTo(raw_fd_ostream &out, StringRef path,
                     ArrayRef<StringRef> pieces) {
  for (StringRef piece : pieces)
    out << piece;
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error ? cannotWrite(path, error.message()) : Error::success();
}

Error heddle::writeInPlace(StringRef path, ArrayRef<StringRef> pieces) {
  std::error_code error;
  raw_fd_ostream out(path, error);
  return error ? cannotWrite(path, error.message())
               : writeTo(out, path, pieces);
}

/// The file that a write to `path` creates or replaces, with all links
/// followed, also those that dangle. There is none for a loop of links, or for
/// one under /proc, which stands for an open file.
static std::optional<std::string> findTarget(StringRef path) {
  namespace fs = std::filesystem;
  constexpr int maxLinks = 40;
  std::error_code error;
  fs::path place = fs::absolute(path.str(), error);
  for (int links = 0; links < maxLinks; ++links) {
    fs::path folder = fs::canonical(place.parent_path(), error);
    if (error)
      return place;
    if (StringRef(folder.native()).starts_with("/proc/"))
      return std::nullopt;
    fs::path next = fs::read_symlink(place, error);
    if (error)
      return folder / place.filename();
    place = folder / next;
  }
  return std::nullopt;
}

bool heddle::isStream(StringRef path) {
  bool special = false;
  return path == "-" || (!sys::fs::is_other(path, special) && special) ||
         !findTarget(path);
}

bool heddle::isSameFile(StringRef a, StringRef b) {
  if (a == "-" || b == "-")
    return false;
  if (sys::fs::is_regular_file(a))
    return sys::fs::equivalent(a, b);
  return !isStream(a) && findTarget(a) == findTarget(b);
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
    std::string target = findTarget(file.path).value_or("");
    unsigned mode = sys::fs::all_read | sys::fs::all_write |
                    (file.executable ? sys::fs::all_exe : sys::fs::no_perms);
    Expected<sys::fs::TempFile> temporary =
        sys::fs::TempFile::create(target + ".tmp-%%%%%%", mode);
    if (!temporary)
      return cannotWrite(file.path, toString(temporary.takeError()));
    raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
    pending.emplace_back(std::move(*temporary), target);
    if (Error error = writeTo(out, file.path, file.contents))
      return error;
  }
  for (const OutputFile &file : files)
    if (isStream(file.path))
      if (Error error = writeInPlace(file.path, file.contents))
        return error;
  while (!pending.empty()) {
    auto [temporary, target] = pending.pop_back_val();
    if (Error error = temporary.keep(target))
      return cannotWrite(target, toString(std::move(error)));
  }
  return Error::success();
}

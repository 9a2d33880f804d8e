//===- Input.cpp - Reading files that may be anything ---------------------===//

#include "heddle/Toolchain/Input.h"

#include "heddle/Resources/Error.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

#include <sys/mman.h>

using namespace heddle;
using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>> heddle::readInput(StringRef path,
                                                          uint64_t maxBytes) {
  auto tooLarge = [&] {
    return makeError("'{0}' is larger than the limit of {1} MiB", path,
                     maxBytes >> 20);
  };
  if (uint64_t size = 0; !sys::fs::file_size(path, size) && size > maxBytes)
    return tooLarge();
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return makeError("cannot open input file '{0}': {1}", path,
                     file.getError().message());
  StringRef text = (*file)->getBuffer();
  if (text.size() > maxBytes)
    return tooLarge();
  if (std::string utf8; hasUTF16ByteOrderMark({text.data(), text.size()})) {
    if (!convertUTF16ToUTF8String(ArrayRef<char>(text.data(), text.size()),
                                  utf8))
      return makeError("'{0}' starts as UTF-16, and does not go on so", path);
    return MemoryBuffer::getMemBufferCopy(utf8, (*file)->getBufferIdentifier());
  }
  if (text.consume_front("\xEF\xBB\xBF"))
    return MemoryBuffer::getMemBufferCopy(text, (*file)->getBufferIdentifier());
  return std::move(*file);
}

// LLVM's dontNeedIfMmap calls posix_madvise, which glibc ignores.
void heddle::dropPages(const MemoryBuffer &file) {
  if (file.getBufferKind() == MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(file.getBufferStart()), file.getBufferSize(),
            MADV_DONTNEED);
}

Error heddle::checkNesting(StringRef text, StringRef comment) {
  std::string open;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\';
    } else if (letter == comment.front() &&
               text.substr(at).starts_with(comment)) {
      at = std::min(text.find('\n', at), text.size());
    } else if (StringRef("([{<").contains(letter)) {
      open.push_back(letter);
      if (open.size() > kMaxNesting)
        return makeError(
            "brackets nest deeper than the limit of {0} on line {1}",
            kMaxNesting, text.take_front(at).count('\n') + 1);
    } else if (StringRef(")]}").contains(letter)) {
      // A `<` that is still open was a comparison.
      open.resize(StringRef(open).rtrim('<').size());
      if (!open.empty())
        open.pop_back();
    } else if (letter == '>' && !open.empty() && open.back() == '<' &&
               text[at - 1] != '-') {
      open.pop_back();
    }
  }
  return Error::success();
}

//===- LargeConstants.cpp - Weights that pass LLVM by ---------------------===//

#include "LargeConstants.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Object/ELF.h"

using namespace heddle;
using namespace mlir;

LargeConstants::LargeConstants(ModuleOp module) {
  Builder b(module);
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    auto blob =
        dyn_cast_if_present<DenseResourceElementsAttr>(global.getValueOrNull());
    if (!blob || !global.getSymName().starts_with("heddle.data."))
      continue;
    std::string section = (".rodata." + global.getSymName()).str();
    contents[section] = llvm::toStringRef(blob.getData());
    global.setSection(section);
    global.setGlobalType(LLVM::LLVMArrayType::get(b.getI8Type(), 1));
    global.setValueAttr(b.getStringAttr("?"));
  }
}

llvm::Expected<SmallVector<StringRef>>
LargeConstants::appendTo(std::string &object) const {
  using File = llvm::object::ELF64LEFile;
  SmallVector<StringRef> pieces{object};
  if (contents.empty())
    return pieces;
  llvm::Expected<File> file = File::create(object);
  if (!file)
    return file.takeError();
  uint64_t end = object.size();
  for (const File::Elf_Shdr &section : llvm::cantFail(file->sections())) {
    auto data = contents.find(llvm::cantFail(file->getSectionName(section)));
    if (data == contents.end())
      continue;
    auto &header = const_cast<File::Elf_Shdr &>(section);
    header.sh_offset = end;
    header.sh_size = data->second.size();
    end += data->second.size();
    pieces.push_back(data->second);
  }
  return pieces;
}

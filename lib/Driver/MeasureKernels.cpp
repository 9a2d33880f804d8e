//===- MeasureKernels.cpp - The occupancy of checked kernels --------------===//

#include "MeasureKernels.h"

#include "heddle/Toolchain/Tools.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace heddle;
using namespace llvm;

std::string heddle::compileToPtx(Module &module, const Chip &chip) {
  mlir::NVVM::SerializeGPUModuleBase::init();
  Triple triple("nvptx64-nvidia-cuda");
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return "";
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, chip.name, "+ptx" + std::to_string(chip.ptxVersion), {},
      std::nullopt));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  module.getContext().setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *, void *) {});
  SmallString<0> ptx;
  raw_svector_ostream out(ptx);
  legacy::PassManager passes;
  if (!machine->addPassesToEmitFile(passes, out, nullptr,
                                    CodeGenFileType::AssemblyFile))
    passes.run(module);
  return ptx.str().str();
}

void heddle::addOccupancy(std::vector<KernelReport> &reports,
                          function_ref<std::string(const Chip &)> getPtx) {
  std::optional<std::string> ptxas = expectedToOptional(findPtxas());
  if (reports.empty() || !ptxas)
    return;
  Expected<const Chip &> chip = lookupChip(reports.front().chip);
  if (!chip)
    return consumeError(chip.takeError());

  // The back end aborts on what it cannot compile, and the verdicts still
  // stand.
  std::string ptx;
  CrashRecoveryContext::Enable();
  ScopedFatalErrorHandler quiet(
      [](void *, const char *, bool) { sys::Process::Exit(1); });
  CrashRecoveryContext().RunSafely([&] { ptx = getPtx(*chip); });
  if (ptx.empty())
    return;
  Expected<Assembly> assembly = assemble(*ptxas, ptx, chip->name);
  if (!assembly) {
    // Its lines name a temporary file.
    std::string text = toString(assembly.takeError());
    for (Regex path("[^ ]*/kernel\\.ptx, "); path.match(text);)
      text = path.sub("", text);
    for (KernelReport &report : reports)
      report.ptxasError = text;
    return;
  }
  for (KernelReport &report : reports)
    if (const KernelUsage *usage = assembly->log.findKernel(report.name);
        usage && report.threads && report.chip == chip->name)
      report.occupancy = {
          &*chip,
          {*report.threads, usage->registers, usage->staticSharedBytes}};
}

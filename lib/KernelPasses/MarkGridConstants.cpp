//===- MarkGridConstants.cpp - Parameters that are read in place ----------===//

#include "heddle/Check/CheckMLIR.h"
#include "heddle/KernelPasses/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace heddle {
#define GEN_PASS_DEF_MARKGRIDCONSTANTSPASS
#include "heddle/KernelPasses/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;
using LLVM::LLVMDialect;

static bool onlyReads(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<LLVM::MemcpyOp, LLVM::MemcpyInlineOp, LLVM::MemmoveOp,
          NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(op))
    return use.getOperandNumber() == 1;
  if (isa<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp,
          NVVM::CpAsyncBulkTensorReduceOp>(op))
    return use.getOperandNumber() == 0;
  return isa<LLVM::LoadOp, LLVM::ICmpOp, NVVM::PrefetchOp,
             NVVM::CpAsyncBulkTensorPrefetchOp>(op);
}

/// An op other than `allowed` that may write through `pointer`, or null.
static Operation *findWriter(Value pointer, Operation *allowed = nullptr) {
  SymbolTableCollection symbols;
  SetVector<Value> aliases;
  aliases.insert(pointer);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : Value(aliases[next]).getUses()) {
      Operation *op = use.getOwner();
      auto branch = dyn_cast<BranchOpInterface>(op);
      auto call = dyn_cast<LLVM::CallOp>(op);
      auto callee = call && call.getCallee()
                        ? symbols.lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
                              call, call.getCalleeAttr())
                        : nullptr;
      if (isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp, LLVM::BitcastOp,
              LLVM::SelectOp>(op))
        aliases.insert(op->getResult(0));
      else if (auto target = branch ? branch.getSuccessorBlockArgument(
                                          use.getOperandNumber())
                                    : std::nullopt)
        aliases.insert(*target);
      else if (callee && !callee.isExternal() &&
               use.getOperandNumber() < callee.getNumArguments())
        aliases.insert(callee.getArgument(use.getOperandNumber()));
      else if (op != allowed && !onlyReads(use))
        return op;
    }
  return nullptr;
}

static void warnOfCopy(Operation *writer, BlockArgument parameter) {
  emitWarning(writer->getLoc())
      << "this may write parameter " << parameter.getArgNumber()
      << ", so every thread copies all of it to local memory; change a copy of "
         "just the part that is needed";
}

/// Reads an aggregate `parameter` in place, if a variable only holds it.
static void replaceVariable(LLVM::LLVMFuncOp kernel, BlockArgument parameter) {
  for (Operation *user : parameter.getUsers()) {
    auto store = dyn_cast<LLVM::StoreOp>(user);
    auto variable =
        store ? store.getAddr().getDefiningOp<LLVM::AllocaOp>() : nullptr;
    if (!variable || variable.getElemType() != parameter.getType() ||
        variable.getType().getAddressSpace() != 0)
      continue;
    if (Operation *writer = findWriter(variable, store))
      return warnOfCopy(writer, parameter);
    Type type = parameter.getType();
    store.erase();
    OpBuilder b(&kernel.getBody());
    auto whole = LLVM::LoadOp::create(b, parameter.getLoc(), type, parameter);
    parameter.replaceAllUsesExcept(whole, whole);
    parameter.setType(variable.getType());
    variable.replaceAllUsesWith(parameter);
    variable.erase();
    if (whole->use_empty())
      whole.erase();
    kernel.setFunctionType(kernel.getFunctionType().clone(
        kernel.getBody().getArgumentTypes(),
        kernel.getFunctionType().getReturnType()));
    kernel.setArgAttr(parameter.getArgNumber(), LLVMDialect::getByValAttrName(),
                      TypeAttr::get(type));
    return;
  }
}

static void mark(LLVM::LLVMFuncOp kernel) {
  for (BlockArgument parameter : kernel.getArguments()) {
    unsigned index = parameter.getArgNumber();
    if (isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(parameter.getType()))
      replaceVariable(kernel, parameter);
    StringRef name = NVVM::NVVMDialect::getGridConstantAttrName();
    if (!kernel.getArgAttr(index, LLVMDialect::getByValAttrName()) ||
        kernel.getArgAttr(index, name))
      continue;
    if (Operation *writer = findWriter(parameter)) {
      warnOfCopy(writer, parameter);
      continue;
    }
    // Upstream allows the mark only beside this attribute.
    kernel->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    UnitAttr::get(kernel.getContext()));
    kernel.setArgAttr(index, name, UnitAttr::get(kernel.getContext()));
  }
}

namespace {

struct MarkGridConstants
    : heddle::impl::MarkGridConstantsPassBase<MarkGridConstants> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<CheckOptions> options = makeCheckOptions(chip, {});
    if (!options) {
      emitError(getOperation()->getLoc(), toString(options.takeError()));
      return signalPassFailure();
    }
    options->maxParameterBytes = maxParamBytes;
    options->onlyParameters = true;
    SmallVector<FunctionOpInterface> kernels = findKernels(getOperation());
    for (FunctionOpInterface kernel : kernels)
      if (auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*kernel))
        mark(lowered);
    for (const KernelReport &report :
         checkKernels(getOperation(), kernels, *options)) {
      emitFindings(&getContext(), report);
      if (report.verdict == Verdict::Error)
        signalPassFailure();
    }
  }
};

} // namespace

//===- Export.cpp - C entry points ----------------------------------------===//

#include "heddle/Conversion/Export.h"

#include "Access.h"
#include "DeviceMemory.h"
#include "EntryPoints.h"
#include "Names.h"
#include "Results.h"
#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Ops.h"
#include "lib/Conversion/Memory/FreeArrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace heddle {
#define GEN_PASS_DEF_EXPORTFUNCTIONSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;
using Access = Parameter::Access;

static SmallVector<int64_t> findDynamic(ArrayRef<int64_t> numbers) {
  return llvm::filter_to_vector(
      llvm::seq<int64_t>(int64_t(numbers.size())),
      [&](int64_t dim) { return ShapedType::isDynamic(numbers[dim]); });
}

SmallVector<int64_t> Parameter::getPassedSizes() const {
  auto array = dyn_cast<MemRefType>(type);
  return findDynamic(array ? array.getShape() : ArrayRef<int64_t>());
}

SmallVector<int64_t> Parameter::getPassedStrides() const {
  auto array = dyn_cast<MemRefType>(type);
  if (!array || array.getLayout().isIdentity())
    return {};
  return findDynamic(array.getStridesAndOffset().first);
}

SmallVector<std::string> Parameter::getInputNames() const {
  SmallVector<std::string> names{name};
  for (int64_t dim : getPassedSizes())
    names.push_back(name + "_size" + std::to_string(dim));
  for (int64_t dim : getPassedStrides())
    names.push_back(name + "_stride" + std::to_string(dim));
  return names;
}

Type heddle::getCScalarType(Type scalar) {
  Builder b(scalar.getContext());
  if (scalar.isF16() || scalar.isBF16() || scalar.isF32())
    return b.getF32Type();
  if (scalar.isF64())
    return scalar;
  if (scalar.isIndex() || scalar.isSignlessInteger(64))
    return b.getI64Type();
  if (scalar.isSignlessInteger() && scalar.getIntOrFloatBitWidth() <= 32)
    return b.getI32Type();
  return {};
}

static LogicalResult checkParameter(func::FuncOp function,
                                    const Parameter &parameter, bool isResult) {
  std::string problem;
  if (auto array = dyn_cast<MemRefType>(parameter.type))
    problem = toString(checkStrided(array));
  else if (isResult || !getCScalarType(parameter.type))
    problem = "has a type that the C interface lacks";
  if (problem.empty())
    return success();
  return emitError(function.getLoc())
         << "cannot export @" << function.getName() << ": " << parameter.name
         << " (" << parameter.type << ") " << problem;
}

static FailureOr<Signature> getSignature(func::FuncOp function,
                                         SymbolTableCollection &symbols) {
  Signature signature;
  signature.name = function.getName();
  signature.symbol = toIdentifier(signature.name);
  if (isReservedName(signature.symbol))
    signature.symbol = "heddle_fn_" + signature.symbol;
  for (BlockArgument argument : function.getArguments()) {
    bool isArray = isa<MemRefType>(argument.getType());
    signature.arguments.push_back(
        {"arg" + std::to_string(argument.getArgNumber()), argument.getType(),
         isArray ? getAccess(argument, symbols) : Access::Read});
    if (failed(checkParameter(function, signature.arguments.back(), false)))
      return failure();
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    signature.results.push_back({"result" + std::to_string(index),
                                 getResultArrayType(type), Access::Write});
    if (failed(checkParameter(function, signature.results.back(), true)))
      return failure();
  }
  return signature;
}

/// The end of a call frees whatever this leaves.
static void freeEarly(func::FuncOp function, const Origins &origins) {
  function.walk([](Operation *op) {
    if (op->getNumResults() == 1 && isAllocation(op->getResult(0)))
      freeAfterLastUse(op->getResult(0));
  });
  freeArrays(function, origins,
             {/*includesMemRefAlloc=*/true, /*outsideOfLoops=*/false});
}

/// Moves `function` out of the way of the entry points' names.
static LogicalResult hide(SymbolTable &symbols, func::FuncOp function) {
  std::string name = toIdentifier(function.getName()) + ".body";
  while (symbols.lookup(name))
    name += '_';
  function.setPrivate();
  return symbols.rename(function, name);
}

FailureOr<std::vector<Signature>> heddle::exportFunctions(ModuleOp module) {
  RuntimeCalls runtime(module);
  SymbolTableCollection tables;
  Origins origins(module);
  std::vector<Signature> signatures;
  SmallVector<func::FuncOp> callees;
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (function.isExternal())
      return emitError(function.getLoc())
             << "@" << function.getName() << " has no body to compile";
    if (function.isPublic()) {
      FailureOr<Signature> signature = getSignature(function, tables);
      if (failed(signature))
        return failure();
      if (function.getNumResults() > 0 &&
          !SymbolTable::symbolKnownUseEmpty(function, module))
        return emitError(function.getLoc())
               << "cannot export @" << function.getName()
               << ": it has results and a call that cannot be inlined";
      signatures.push_back(*signature);
      callees.push_back(function);
      appendResultArguments(runtime, function);
    }
    freeEarly(function, origins);
    if (failed(lowerDeviceMemory(runtime, function)) ||
        failed(hide(runtime.getSymbols(), function)))
      return failure();
  }

  // The symbol table makes a name unique if another symbol has it.
  for (auto [signature, callee] : llvm::zip_equal(signatures, callees))
    signature.symbol = runtime.getSymbols()
                           .insert(buildEntryPoint(runtime, callee, signature))
                           .str();
  for (auto [signature, callee] : llvm::zip_equal(signatures, callees))
    if (llvm::any_of(signature.results, [](const Parameter &result) {
          return !result.getPassedSizes().empty();
        }))
      signature.sizesSymbol =
          runtime.getSymbols()
              .insert(buildSizesEntryPoint(runtime, callee, signature))
              .str();
  func::FuncOp loader =
      signatures.empty() ? nullptr : buildLoader(runtime, module);
  for (Signature &signature : signatures)
    signature.loadSymbol =
        runtime.getSymbols()
            .insert(buildLoadEntryPoint(runtime, signature, loader))
            .str();
  return signatures;
}

namespace {
struct ExportFunctions
    : heddle::impl::ExportFunctionsPassBase<ExportFunctions> {
  void runOnOperation() override {
    if (failed(exportFunctions(getOperation())))
      signalPassFailure();
  }
};
} // namespace

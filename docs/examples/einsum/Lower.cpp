//===- Lower.cpp - From a formula to linalg -------------------------------===//
//
// Each operator becomes one linalg.generic, in the plainest way. Finding the
// GEMM and fusing the rest into it is Heddle's job.
//
//===----------------------------------------------------------------------===//

#include "Einsum.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"

using namespace einsum;
using namespace mlir;

namespace {

struct Array {
  Value tensor;
  std::string indices;
};

struct Lowering {
  RankedTensorType getType(StringRef indices, Type element) {
    return RankedTensorType::get(
        llvm::map_to_vector(indices,
                            [&](char index) { return sizes.at(index); }),
        element);
  }
  Value makeEmpty(Type element) {
    return tensor::EmptyOp::create(b, getType(result, element).getShape(),
                                   element);
  }
  Value makeZero() {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(0));
  }

  /// One op from `inputs` into `initial`. Its body gets the elements in f32.
  Array makeGeneric(ArrayRef<Array> inputs, Value initial,
                    function_ref<Value(ValueRange)> body);
  Array lower(const Term &term);

  ImplicitLocOpBuilder b;
  const std::map<char, int64_t> &sizes;
  std::string result;
  std::map<std::string, Value> arguments = {};
  bool sound = true;
};

} // namespace

Array Lowering::makeGeneric(ArrayRef<Array> inputs, Value initial,
                            function_ref<Value(ValueRange)> body) {
  std::string loops = result;
  auto getMap = [&](StringRef indices) {
    SmallVector<AffineExpr, 4> dims;
    for (char index : indices) {
      if (!StringRef(loops).contains(index))
        loops += index;
      dims.push_back(b.getAffineDimExpr(loops.find(index)));
    }
    return dims;
  };
  SmallVector<SmallVector<AffineExpr, 4>> maps;
  SmallVector<Value> tensors;
  for (const Array &input : inputs) {
    maps.push_back(getMap(input.indices));
    tensors.push_back(input.tensor);
  }
  maps.push_back(getMap(result));
  SmallVector<utils::IteratorType> kinds(result.size(),
                                         utils::IteratorType::parallel);
  kinds.resize(loops.size(), utils::IteratorType::reduction);
  auto op = linalg::GenericOp::create(
      b, initial.getType(), tensors, initial,
      AffineMap::inferFromExprList(maps, b.getContext()), kinds,
      [&](OpBuilder &inner, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(inner.getInsertionBlock());
        SmallVector<Value> wide;
        for (Value element : elements)
          wide.push_back(
              element.getType().isF32()
                  ? element
                  : arith::ExtFOp::create(b, b.getF32Type(), element));
        linalg::YieldOp::create(b, body(wide));
      });
  return {op.getResult(0), result};
}

Array Lowering::lower(const Term &term) {
  if (term.operands.empty()) {
    Value &argument = arguments[term.name];
    if (!argument)
      argument = b.getInsertionBlock()->addArgument(
          getType(term.indices, b.getF16Type()), b.getLoc());
    return {argument, term.indices};
  }
  SmallVector<Array> inputs;
  bool sums = false;
  for (const Term &operand : term.operands)
    sums |=
        inputs.emplace_back(lower(operand)).indices.find_first_not_of(result) !=
        std::string::npos;
  Value initial = makeEmpty(b.getF32Type());
  if (sums)
    initial = linalg::FillOp::create(b, makeZero(), initial).getResult(0);
  return makeGeneric(inputs, initial, [&](ValueRange x) -> Value {
    if (term.name == "*") {
      Value product = arith::MulFOp::create(b, x[0], x[1]);
      return sums ? arith::AddFOp::create(b, x[2], product) : product;
    }
    if (!sums && term.name == "+")
      return arith::AddFOp::create(b, x[0], x[1]);
    if (!sums && term.name == "-")
      return arith::SubFOp::create(b, x[0], x[1]);
    if (!sums && term.name == "relu")
      return arith::MaximumFOp::create(b, x[0], makeZero());
    if (!sums && term.name == "tanh")
      return math::TanhOp::create(b, x[0]);
    b.emitError() << "'" << term.name
                  << (sums ? "' has an index that the result lacks"
                           : "' is no function");
    sound = false;
    return x[0];
  });
}

OwningOpRef<ModuleOp> einsum::lower(MLIRContext &context,
                                    const Formula &formula,
                                    const std::map<char, int64_t> &sizes) {
  context.loadDialect<arith::ArithDialect, func::FuncDialect,
                      linalg::LinalgDialect, math::MathDialect,
                      tensor::TensorDialect>();
  Lowering lowering{
      {UnknownLoc::get(&context), &context}, sizes, formula.result.indices};
  ImplicitLocOpBuilder &b = lowering.b;
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToEnd(module->getBody());
  auto function =
      func::FuncOp::create(b, formula.result.name, b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(function.addEntryBlock());

  Array value = lowering.lower(formula.value);
  if (value.indices.find_first_not_of(lowering.result) != std::string::npos) {
    b.emitError("only a product can have an index that the result lacks");
    return nullptr;
  }
  Value narrow = lowering
                     .makeGeneric(value, lowering.makeEmpty(b.getF16Type()),
                                  [&](ValueRange x) {
                                    return arith::TruncFOp::create(
                                        b, b.getF16Type(), x[0]);
                                  })
                     .tensor;
  func::ReturnOp::create(b, narrow);
  function.setType(
      b.getFunctionType(function.front().getArgumentTypes(), narrow.getType()));
  return lowering.sound && succeeded(verify(*module)) ? std::move(module)
                                                      : nullptr;
}

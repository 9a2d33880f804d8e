//===- Structure.cpp - Control flow under a type conversion ---------------===//

#include "heddle/Dialect/Utils/Structure.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace {

struct RetypeSelect : OpConversionPattern<arith::SelectOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(arith::SelectOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    // Upstream would lower a select of LLVM arrays as one of vectors.
    if (isa<LLVM::LLVMArrayType>(adaptor.getTrueValue().getType()))
      rewriter.replaceOpWithNewOp<LLVM::SelectOp>(op, adaptor.getCondition(),
                                                  adaptor.getTrueValue(),
                                                  adaptor.getFalseValue());
    else
      rewriter.replaceOpWithNewOp<arith::SelectOp>(op, adaptor.getCondition(),
                                                   adaptor.getTrueValue(),
                                                   adaptor.getFalseValue());
    return success();
  }
};

struct RetypePoison : OpConversionPattern<ub::PoisonOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ub::PoisonOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = getTypeConverter()->convertType(op.getType());
    if (type.isInteger())
      rewriter.replaceOpWithNewOp<arith::ConstantIntOp>(op, type, 0);
    else
      rewriter.replaceOpWithNewOp<LLVM::PoisonOp>(op, type);
    return success();
  }
};

} // namespace

void heddle::addStructurePatterns(const TypeConverter &types,
                                  RewritePatternSet &patterns,
                                  ConversionTarget &target) {
  patterns.add<RetypeSelect, RetypePoison>(types, patterns.getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(types, patterns, target);
}

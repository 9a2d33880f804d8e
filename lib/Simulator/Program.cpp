//===- Program.cpp - Regions as lists of instructions ---------------------===//

#include "Program.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle::sim;
using namespace mlir;

Program::Program(Operation *function) {
  auto add = [&](ValueRange values) {
    for (Value value : values)
      places.try_emplace(value, places.size());
  };
  function->walk([&](Block *block) { add(block->getArguments()); });
  function->walk([&](Operation *op) { add(op->getResults()); });
}

const Code &Program::getCode(Region &region) {
  auto [entry, isNew] = codes.try_emplace(&region);
  if (isNew)
    append(region.front(), entry->second);
  return entry->second;
}

void Program::append(Block &block, Code &code) {
  for (Operation &op : block)
    if (!op.hasTrait<OpTrait::IsTerminator>() || op.getNumSuccessors() > 0)
      append(&op, code);
}

void Program::appendMoves(Operation *op, ValueRange targets, ValueRange sources,
                          Code &code) {
  auto toPlace = [&](Value value) { return locate(value); };
  code.push_back(
      {op, [to = llvm::map_to_vector(targets, toPlace),
            from = llvm::map_to_vector(sources, toPlace)](Cell *cells) {
         // A loop may swap what it carries.
         auto moved = llvm::map_to_vector<4>(
             from, [&](unsigned place) { return cells[place]; });
         for (auto [place, cell] : llvm::zip_equal(to, moved))
           cells[place] = std::move(cell);
         return Instruction::kNext;
       }});
}

void Program::appendGuarded(Operation *op, std::function<bool(Cell *)> enters,
                            Code &code, function_ref<void()> body) {
  size_t guard = code.size();
  code.push_back({op, nullptr});
  body();
  code[guard].run = [enters = std::move(enters),
                     end = int64_t(code.size())](Cell *cells) {
    return enters(cells) ? Instruction::kNext : end;
  };
}

std::function<bool(Cell *)> Program::isTrue(Value condition) const {
  return [place = locate(condition)](Cell *cells) {
    return cells[place].scalar.integer != 0;
  };
}

void Program::append(Operation *op, Code &code) {
  auto appendBody = [&](Block &block, ValueRange receivers) {
    append(block, code);
    appendMoves(
        op, receivers,
        block.getTerminator()->getOperands().take_back(receivers.size()), code);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) {
        auto holds = isTrue(branch.getCondition());
        appendGuarded(op, holds, code, [&] {
          appendBody(*branch.thenBlock(), op->getResults());
        });
        if (branch.elseBlock())
          appendGuarded(op, std::not_fn(holds), code, [&] {
            appendBody(*branch.elseBlock(), op->getResults());
          });
      })
      .Case([&](scf::ForOp loop) {
        Value variable = loop.getInductionVar();
        appendMoves(op, variable, loop.getLowerBound(), code);
        appendMoves(op, loop.getRegionIterArgs(), loop.getInitArgs(), code);
        auto head = int64_t(code.size());
        unsigned index = locate(variable);
        auto goesOn = [index, end = locate(loop.getUpperBound()),
                       isUnsigned = loop.getUnsignedCmp()](Cell *cells) {
          int64_t x = cells[index].scalar.integer;
          int64_t y = cells[end].scalar.integer;
          return isUnsigned ? uint64_t(x) < uint64_t(y) : x < y;
        };
        appendGuarded(op, goesOn, code, [&] {
          appendBody(*loop.getBody(), loop.getRegionIterArgs());
          code.push_back({op, [=, step = locate(loop.getStep())](Cell *cells) {
                            Scalar &number = cells[index].scalar;
                            number = makeInteger(number.integer +
                                                     cells[step].scalar.integer,
                                                 variable.getType());
                            return head;
                          }});
        });
        appendMoves(op, op->getResults(), loop.getRegionIterArgs(), code);
      })
      .Case([&](scf::WhileOp loop) {
        appendMoves(op, loop.getBeforeArguments(), loop.getInits(), code);
        auto head = int64_t(code.size());
        appendBody(*loop.getBeforeBody(), op->getResults());
        appendGuarded(
            op, isTrue(loop.getConditionOp().getCondition()), code, [&] {
              appendMoves(op, loop.getAfterArguments(), op->getResults(), code);
              appendBody(*loop.getAfterBody(), loop.getBeforeArguments());
              code.push_back({op, [head](Cell *) { return head; }});
            });
      })
      .Case([&](arith::SelectOp select) {
        appendMoves(op, select.getResult(), select.getFalseValue(), code);
        appendGuarded(op, isTrue(select.getCondition()), code, [&] {
          appendMoves(op, select.getResult(), select.getTrueValue(), code);
        });
      })
      .Case([&](ub::PoisonOp poison) {
        if (isa<ShapedType>(poison.getType()))
          return code.push_back({op, nullptr});
        code.push_back({op, [result = locate(poison)](Cell *cells) {
                          cells[result] = Scalar{-1};
                          return Instruction::kNext;
                        }});
      })
      .Case([&](scf::IndexSwitchOp choice) {
        auto is = [place = locate(choice.getArg())](ArrayRef<int64_t> cases) {
          return [=](Cell *cells) {
            return llvm::is_contained(cases, cells[place].scalar.integer);
          };
        };
        ArrayRef<int64_t> cases = choice.getCases();
        for (unsigned i = 0; i < cases.size(); ++i)
          appendGuarded(op, is(cases.slice(i, 1)), code, [&] {
            appendBody(choice.getCaseBlock(i), op->getResults());
          });
        appendGuarded(op, std::not_fn(is(cases)), code, [&] {
          appendBody(choice.getDefaultBlock(), op->getResults());
        });
      })
      .Default([&](Operation *) {
        auto functions =
            llvm::map_to_vector(op->getResults(), getScalarFunction);
        if (functions.empty() || llvm::is_contained(functions, nullptr))
          return code.push_back({op, nullptr});
        for (auto [result, function] :
             llvm::zip_equal(op->getResults(), functions))
          appendScalar(result, function, code);
      });
}

void Program::appendScalar(OpResult result, ScalarFunction function,
                           Code &code) {
  Operation *op = result.getOwner();
  if (op->getNumOperands() == 0)
    function = [constant = function({}, {}, {})](Scalar, Scalar, Scalar) {
      return constant;
    };
  unsigned out = locate(result);
  std::array<unsigned, 3> in{out, out, out};
  for (auto [operand, place] : llvm::zip_first(op->getOperands(), in))
    place = locate(operand);
  code.push_back({op, [=](Cell *cells) {
                    cells[out].scalar =
                        function(cells[in[0]].scalar, cells[in[1]].scalar,
                                 cells[in[2]].scalar);
                    return Instruction::kNext;
                  }});
}

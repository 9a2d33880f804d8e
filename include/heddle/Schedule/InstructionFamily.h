//===- InstructionFamily.h - A way to multiply ------------------*- C++ -*-===//
//
// Shared code asks this interface, and names no family. docs/adding-a-family.md
// walks through an implementation.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_INSTRUCTIONFAMILY_H
#define HEDDLE_SCHEDULE_INSTRUCTIONFAMILY_H

#include "heddle/Schedule/Schedule.h"

namespace heddle {

class CpuFamily;

/// What a family's kernels can do beyond one tile for each block.
struct Features {
  /// Blocks of a cluster share their loads.
  bool clusters;
  /// Ping-pong consumers, a split K, an early start, and hints for the cache.
  bool teams;
  bool split;
  bool earlyStart;
  bool cacheHints;
  /// Several GEMMs in one launch.
  bool groups;
  /// Results pass through shared memory.
  bool stagedStores;
  /// Model/Estimate.h describes them, so that the runtime can choose one.
  bool dispatch;
  /// A 16-bit accumulator can be the lhs of a product.
  bool lhsInRegisters = false;
  /// One thread starts the products, whose sums are in tensor memory. The
  /// consumers only run the epilogue, and a cluster is a pair that shares each
  /// product.
  bool tensorMemory = false;
  /// Only a pin chooses it, since it has not run on a card.
  bool isUntried = false;
  /// Whether a tile can be stored while products of the next one run.
  bool lateStores = false;
};

/// The values that are worth trying for the fields of a schedule.
struct Choices {
  /// The usual ones come first.
  llvm::SmallVector<Grid> consumers;
  /// The M and N of one consumer's part, and the tile's K.
  llvm::SmallVector<int64_t> heights;
  llvm::SmallVector<int64_t> widths;
  llvm::SmallVector<int64_t> depths;
  llvm::SmallVector<int64_t> minBlocks;
  int64_t maxStages;
  /// The narrowest part with which consumers may stand side by side.
  int64_t minSharedWidth;
  bool triesSwap;
  int64_t minStages = 1;
  /// A family whose schedules compete with these, where the chip has it.
  std::optional<Family> rival = {};
  /// The family that a pinned shape is for if it names none, where that is
  /// another.
  std::optional<Family> ofPinnedShapes = {};
};

/// A tile in shared memory, as far as an instruction cares.
struct OperandTile {
  bool isKContiguous;
  int64_t swizzle;
  int64_t elementBytes;
};

/// The rules, the choices and the cost of one family. Nothing has a default, so
/// a new family has to answer every question.
class InstructionFamily {
public:
  virtual ~InstructionFamily() = default;

  virtual Family getId() const = 0;
  virtual FamilyTraits getTraits() const = 0;
  /// As the instruction set spells it.
  virtual llvm::StringRef getInstructionName() const = 0;
  virtual Features getFeatures() const = 0;
  virtual const FragmentLayout &getAccumulatorLayout() const = 0;
  /// Whether a product goes on after it is issued, reading its tiles where they
  /// lie, until it is waited for.
  virtual bool isAsynchronous() const = 0;

  virtual bool canMultiply(Factors factors) const = 0;
  /// Whether `chip` has the instruction for factors that it canMultiply.
  virtual bool isOn(const Chip &chip, Factors factors) const = 0;
  /// Whether an instruction is `columns` wide, a multiple of the column step.
  virtual bool hasWidth(Factors factors, int64_t columns) const = 0;
  /// Checks that consumers can read these tiles into parts of `columns`.
  virtual llvm::Error checkOperands(OperandTile lhs, OperandTile rhs,
                                    int64_t columns) const = 0;
  /// Checks its own rules, beyond those that its traits and features state.
  virtual llvm::Error checkShape(const GemmProblem &problem,
                                 const Schedule &schedule) const = 0;
  /// The rows of the lhs, or columns of the rhs, that a panel has to divide.
  virtual int64_t getPanelSpan(const Schedule &schedule, bool isLhs) const = 0;
  /// As getConsumerDemand.
  virtual RegisterDemand getDemand(const Chip &chip, int64_t warpgroups,
                                   Grid part, int64_t accumulators,
                                   int64_t epilogue) const = 0;

  /// `problem` is oriented.
  virtual Choices listChoices(const GemmProblem &problem) const = 0;
  /// `problem` is not oriented. An illegal schedule may get any number.
  virtual double estimateCycles(const Chip &chip, const GemmProblem &problem,
                                const Schedule &schedule) const = 0;

  /// Null for those of a GPU.
  virtual const CpuFamily *getForCpu() const { return nullptr; }

  llvm::StringRef getName() const { return getTraits().name; }
};

/// All families. Of those that one chip has, the fastest comes first.
llvm::ArrayRef<const InstructionFamily *> getFamilies();

const InstructionFamily &getFamily(Family id);

/// The family of that name, if there is one.
std::optional<Family> lookupFamily(llvm::StringRef name);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_INSTRUCTIONFAMILY_H

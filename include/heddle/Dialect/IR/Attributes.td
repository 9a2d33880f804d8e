//===- Attributes.td - heddle attributes -------------------*- tablegen -*-===//

#ifndef HEDDLE_DIALECT_IR_ATTRIBUTES_TD
#define HEDDLE_DIALECT_IR_ATTRIBUTES_TD

include "heddle/Dialect/IR/Dialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

def Heddle_Major : I32Enum<"Major", "which dimension is contiguous", [
    I32EnumCase<"Row", 0, "row_major">,
    I32EnumCase<"Column", 1, "col_major">]> {
  let cppNamespace = "::heddle";
}

def Heddle_Threads : I32Enum<"Threads", "which threads run a role", [
    I32EnumCase<"Inferred", 0, "inferred">,
    I32EnumCase<"One", 1, "one">,
    I32EnumCase<"All", 2, "all">]> {
  let cppNamespace = "::heddle";
}

def Heddle_Arithmetic : I32BitEnum<"Arithmetic", "how factors are multiplied", [
    I32BitEnumCaseNone<"Plain", "plain">,
    I32BitEnumCaseBit<"Tf32", 0, "tf32">,
    I32BitEnumCaseBit<"FastAccumulate", 1, "fast_accumulate">,
    I32BitEnumCaseBit<"UnsignedLhs", 2, "unsigned_lhs">,
    I32BitEnumCaseBit<"UnsignedRhs", 3, "unsigned_rhs">]> {
  let cppNamespace = "::heddle";
  let separator = ", ";
}

class Heddle_Attr<string name, string attrMnemonic>
    : AttrDef<Heddle_Dialect, name> {
  let mnemonic = attrMnemonic;
}

// A parameter for each type of field in Schedule/Fields.def.

class Heddle_DimsParameter<string desc>
    : OptionalParameter<"::llvm::ArrayRef<int64_t>", desc> {
  let cppStorageType = "::llvm::SmallVector<int64_t>";
  let comparator = "$_lhs == ::llvm::ArrayRef<int64_t>($_rhs)";
  let allocator = "$_dst = $_allocator.copyInto($_self);";
  let parser = "parseDims($_parser)";
  let printer = "$_printer.printDimensionList($_self)";
}

class Heddle_Field_TileShape<string desc> : Heddle_DimsParameter<desc>;
class Heddle_Field_Grid<string desc> : Heddle_DimsParameter<desc>;

class Heddle_Field_Family<string desc>
    : OptionalParameter<"std::optional<Family>", desc> {
  let parser = "parseFamily($_parser)";
}

class Heddle_Field_int64_t<string desc>
    : OptionalParameter<"std::optional<int64_t>", desc>;

class Heddle_Field_bool<string desc>
    : OptionalParameter<"std::optional<bool>", desc> {
  let parser = "parseFlag($_parser)";
  let printer = [{ $_printer << llvm::toStringRef(*$_self) }];
}

class Heddle_Field_Streams<string desc>
    : OptionalParameter<"std::optional<Streams>", desc> {
  let parser = "parseStreams($_parser)";
  let printer = "printStreams($_printer, *$_self)";
}

include "heddle/Dialect/IR/ScheduleFields.td"

def Heddle_ScheduleAttr : Heddle_Attr<"Schedule", "schedule"> {
  let summary = "How a GEMM is mapped to the chip";
  let description = [{
    Every field is optional. `heddle-select-schedule` keeps the fields that are
    set and chooses the others, except for the register counts, which
    `heddle-plan-resources` chooses.

    ```mlir
    #heddle.schedule<tile = 128x256x64, stages = 4, consumers = 2x1, cluster = 2x1>
    ```
  }];
  let parameters = Heddle_ScheduleFields;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;

  let builders = [
    AttrBuilder<(ins "const Schedule &":$schedule)>,
    // The fields of a GPU alone.
    AttrBuilder<(ins "std::optional<Family>":$family, "::llvm::ArrayRef<int64_t>":$tile,
        "std::optional<int64_t>":$stages, "::llvm::ArrayRef<int64_t>":$consumers,
        "::llvm::ArrayRef<int64_t>":$cluster, "std::optional<int64_t>":$minBlocks,
        "std::optional<int64_t>":$group, "std::optional<int64_t>":$producerRegisters,
        "std::optional<int64_t>":$consumerRegisters, "std::optional<int64_t>":$teams,
        "std::optional<int64_t>":$split, "std::optional<bool>":$swap,
        "std::optional<bool>":$earlyStart, "std::optional<Streams>":$evictFirst), [{
      return $_get($_ctxt, family, tile, stages, consumers, cluster, minBlocks, group,
                   producerRegisters, consumerRegisters, teams, split, swap, earlyStart,
                   evictFirst, std::nullopt, std::nullopt, std::nullopt);
    }]>
  ];
  let extraClassDeclaration = [{
    SchedulePins getPins() const;

    /// The schedule, if it has all fields up to `group`. Those after it are
    /// off unless they are set.
    std::optional<Schedule> getCompleteSchedule() const;
  }];
}

def Heddle_StagingAttr : Heddle_Attr<"Staging", "staging"> {
  let summary = "Where a role stages its results in shared memory";
  let parameters = (ins
    AttrParameter<"int64_t", "byte offset of the first buffer">:$offset,
    AttrParameter<"int64_t", "buffers of each warp">:$buffers
  );
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Heddle_PlacementAttr : Heddle_Attr<"Placement", "placement"> {
  let summary = "Where a channel lies in shared memory, and in tensor memory";
  let parameters = (ins
    AttrParameter<"int64_t", "byte offset of the first barrier">:$barriers,
    AttrParameter<"int64_t", "byte offset of the first slot, in the memory of its tiles">:$slots
  );
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Heddle_SweepScheduleAttr : Heddle_Attr<"SweepSchedule", "sweep_schedule"> {
  let summary = "How the threads divide a `heddle.sweep`";
  let description = [{
    | Field | Meaning |
    |---|---|
    | `vector` | The adjacent rows and columns that a thread takes together. They divide the sweep's |
    | `threads` | Those of a block along the rows and along the columns, in powers of two |
    | `cluster` | The blocks that share a row's reductions |
    | `unroll` | How many vectors a thread holds. A longer row is read anew for each reduction |
    | `along_rows` | Neighbouring threads have neighbouring rows, and not columns |
    | `early_start` | The kernel may start while the one before it ends |
  }];
  let parameters = (ins Heddle_DimsParameter<"rows x columns">:$vector,
                        Heddle_DimsParameter<"rows x columns">:$threads,
                        DefaultValuedParameter<"int64_t", "1">:$cluster,
                        DefaultValuedParameter<"int64_t", "1">:$unroll,
                        DefaultValuedParameter<"bool", "false">:$along_rows,
                        DefaultValuedParameter<"bool", "false">:$early_start);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Heddle_AttentionScheduleAttr : Heddle_Attr<"AttentionSchedule", "attention_schedule"> {
  let summary = "How a `heddle.attention` is mapped to the chip";
  let description = [{
    | Field | Meaning |
    |---|---|
    | `tile` | The queries of a block, and the keys of a step |
    | `stages` | The steps whose keys and values are in shared memory at once |
    | `cluster` | The blocks that share their loads of these. A band allows only 1 |
    | `split` | Among how many blocks the keys of a tile are divided. A sweep then combines their sums |
    | `early_start` | The kernel may start while the one before it ends |
    | `family` | The matrix instructions, if they are not the chip's default |
  }];
  let parameters = (ins Heddle_DimsParameter<"queries x keys">:$tile,
                        DefaultValuedParameter<"int64_t", "2">:$stages,
                        DefaultValuedParameter<"int64_t", "1">:$cluster,
                        DefaultValuedParameter<"int64_t", "1">:$split,
                        DefaultValuedParameter<"bool", "false">:$early_start,
                        Heddle_Field_Family<"the matrix instructions">:$family);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let builders = [
    AttrBuilder<(ins "const AttentionSchedule &":$schedule), [{
      return $_get($_ctxt, ::llvm::ArrayRef<int64_t>{schedule.tile.m, schedule.tile.n},
                   schedule.stages, schedule.cluster, schedule.split, schedule.earlyStart,
                   schedule.family);
    }]>
  ];
  let extraClassDeclaration = [{
    AttentionSchedule getSchedule() const {
      return {{getTile()[0], getTile()[1]}, getStages(), getCluster(), getSplit(), getEarlyStart(),
              getFamily()};
    }
  }];
}

def Heddle_CodesAttr : Heddle_Attr<"Codes", "codes"> {
  let summary = "How bytes hold small integers";
  let description = [{
    | Field | Meaning |
    |---|---|
    | `bits` | The low bits of a byte that count, from 2 to 8 |
    | `packed` | A byte holds two codes of 4 bits, the earlier in its low half |
    | `high_first` | The earlier is in the high half instead |
    | `is_signed` | A code is in two's complement |
    | `offset` | What is added to a code: from minus half its range, to 0 |

    ```mlir
    #heddle.codes<bits = 4, packed = true, offset = -8>
    ```
  }];
  let parameters = (ins "int64_t":$bits,
                        DefaultValuedParameter<"bool", "false">:$packed,
                        DefaultValuedParameter<"bool", "false">:$high_first,
                        DefaultValuedParameter<"bool", "false">:$is_signed,
                        DefaultValuedParameter<"int64_t", "0">:$offset);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The number at `place` along K, whose code is in `byte`.
    int64_t decode(int64_t byte, int64_t place) const;
  }];
}

#endif // HEDDLE_DIALECT_IR_ATTRIBUTES_TD

//===- SelectSchedule.cpp - Annotate GEMMs with schedules -----------------===//

#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "heddle/Schedule/Select.h"

namespace heddle {
#define GEN_PASS_DEF_SELECTSCHEDULEPASS
#include "heddle/Dialect/Transforms/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {
struct SelectSchedule : heddle::impl::SelectSchedulePassBase<SelectSchedule> {
  using Base::Base;

  LogicalResult select(GemmOp gemm, const Chip &target,
                       const SchedulePins &defaults) {
    SchedulePins pins = defaults;
    if (ScheduleAttr own = gemm.getScheduleAttr())
      pins = own.getPins().orElse(defaults);
    llvm::Expected<Schedule> chosen =
        selectSchedule(target, gemm.getProblem(), pins);
    if (!chosen)
      return emitError(gemm.getLoc())
             << "illegal schedule: " << toString(chosen.takeError());
    gemm.setScheduleAttr(ScheduleAttr::get(&getContext(), *chosen));
    if (explain)
      emitRemark(gemm.getLoc()) << "schedule: " << gemm.getScheduleAttr();
    return success();
  }

  void runOnOperation() override {
    const Chip *target = getChipOrReport(getOperation(), chip);
    ScheduleAttr defaults = parseScheduleOption(getOperation(), schedule);
    if (!target || !defaults)
      return signalPassFailure();
    getOperation()->walk([&](GemmOp gemm) {
      if (failed(select(gemm, *target, defaults.getPins())))
        signalPassFailure();
    });
  }
};
} // namespace

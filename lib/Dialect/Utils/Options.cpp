//===- Options.cpp - Options that passes share ----------------------------===//

#include "heddle/Dialect/Utils/Options.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"

using namespace heddle;
using namespace mlir;

const Chip *heddle::getChipOrReport(Operation *op, StringRef name) {
  llvm::Expected<const Chip &> chip = lookupChip(name);
  if (chip)
    return &*chip;
  emitError(op->getLoc(), toString(chip.takeError()));
  return nullptr;
}

ScheduleAttr heddle::parseScheduleOption(Location location, StringRef text) {
  std::string source = text.trim().starts_with("#")
                           ? text.str()
                           : ("#heddle.schedule<" + text + ">").str();
  std::string reason;
  Attribute attribute;
  {
    // The parser's locations would point into a string that nobody sees.
    ScopedDiagnosticHandler capture(location.getContext(),
                                    [&](Diagnostic &error) {
                                      if (reason.empty())
                                        reason = error.str();
                                    });
    attribute = parseAttribute(source, location.getContext());
  }
  auto schedule = dyn_cast_if_present<ScheduleAttr>(attribute);
  if (!schedule)
    emitError(location) << "cannot read the schedule '" << text << "': "
                        << (attribute ? "it is another attribute" : reason);
  return schedule;
}

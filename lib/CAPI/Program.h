//===- Program.h - What the C API hands out ---------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CAPI_PROGRAM_H
#define HEDDLE_LIB_CAPI_PROGRAM_H

#include "heddle-c/Heddle.h"
#include "heddle/Driver/Compile.h"

struct HeddleProgram {
  heddle::Artifacts artifacts;
};

#endif // HEDDLE_LIB_CAPI_PROGRAM_H

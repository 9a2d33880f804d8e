//===- heddle-opt.cpp - mlir-opt with Heddle ------------------------------===//

#include "heddle/Driver/Compile.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  heddle::registerPasses();
  mlir::DialectRegistry registry;
  heddle::registerCompilerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "mlir-opt with Heddle\n", registry));
}

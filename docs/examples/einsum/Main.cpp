//===- Main.cpp - From a formula to PTX -----------------------------------===//

#include "Einsum.h"

#include "heddle/Driver/Compile.h"
#include "llvm/ADT/StringExtras.h"

static int fail(const llvm::Twine &message) {
  llvm::errs() << "einsum: error: " << message << "\n";
  return 1;
}

int main(int argc, char **argv) {
  if (argc < 2)
    return fail("usage: einsum 'C[m,n] = A[m,k] * B[k,n]' [m=SIZE ...]");
  llvm::Expected<einsum::Formula> formula = einsum::parse(argv[1]);
  if (!formula)
    return fail(toString(formula.takeError()));
  std::map<char, int64_t> sizes;
  for (char letter : llvm::StringRef(argv[1]))
    sizes[letter] = 1024;
  for (llvm::StringRef size : llvm::ArrayRef(argv + 2, argv + argc)) {
    auto [index, number] = size.split('=');
    if (index.size() != 1 || !llvm::to_integer(number, sizes[index[0]], 10) ||
        sizes[index[0]] < 0)
      return fail("expected a size as in m=256, found '" + size + "'");
  }

  mlir::DialectRegistry registry;
  heddle::registerCompilerDialects(registry);
  mlir::MLIRContext context(registry);
  auto module = einsum::lower(context, *formula, sizes);
  if (!module)
    return 1;
  mlir::FailureOr<heddle::Artifacts> artifacts =
      heddle::compile(*module, heddle::CompileOptions());
  if (failed(artifacts))
    return 1;
  llvm::outs() << artifacts->code;
}

//===- heddle-check.cpp - The kernel checker ------------------------------===//

#include "heddle/Driver/CheckFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace heddle;
namespace cl = llvm::cl;

constexpr int kJsonVersion = 1;
constexpr int kUnreadable = 2;

static cl::OptionCategory category("heddle-check options");
static cl::opt<std::string> input(cl::Positional,
                                  cl::desc("<.mlir, .ll, .bc or .ptx file>"),
                                  cl::Required, cl::cat(category));
static cl::opt<std::string>
    chip("chip", cl::desc("The target (default: the file's, or sm_90a)"),
         cl::cat(category));
static cl::opt<unsigned>
    maxRegisters("maxrregcount",
                 cl::desc("The flag of that name that ptxas gets"),
                 cl::cat(category));
static cl::opt<unsigned> maxParamBytes(
    "max-param-bytes",
    cl::desc("The most bytes of parameters that the driver takes"),
    cl::cat(category));
static cl::opt<bool> strict("strict",
                            cl::desc("Fail on an unknown verdict too"),
                            cl::cat(category));
static cl::opt<bool> json("json", cl::desc("Print the result as JSON"),
                          cl::cat(category));

static int fail(llvm::Error error) {
  std::string message = toString(std::move(error));
  llvm::WithColor::error(llvm::errs(), "heddle-check") << message << "\n";
  return kUnreadable;
}

static void print(llvm::ArrayRef<KernelReport> reports, Verdict worst) {
  if (json) {
    auto describe = [](const KernelReport &report) { return toJSON(report); };
    llvm::json::Value all = llvm::json::Object{
        {"version", kJsonVersion},
        {"verdict", toString(worst)},
        {"kernels", llvm::json::Array(llvm::map_range(reports, describe))}};
    llvm::outs() << llvm::formatv("{0:2}\n", all);
    return;
  }
  if (reports.empty())
    llvm::outs() << "no kernels\n";
  for (const KernelReport &report : reports) {
    printFindings(llvm::errs(), report);
    printSummary(llvm::outs(), report);
    llvm::outs().flush();
  }
  if (!reports.empty() && !reports.front().ptxasError.empty())
    llvm::errs() << input << ": note: " << reports.front().ptxasError << "\n";
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // LLVM has a flag of this name, for its own threads.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  cl::list<int64_t> threads(
      "threads", cl::desc("The block that is launched, as X or X,Y,Z"),
      cl::CommaSeparated, cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "Heddle " HEDDLE_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv,
                                   "Checks the register budgets of kernels\n",
                                   &llvm::errs()))
    return kUnreadable;

  llvm::Expected<CheckOptions> options = makeCheckOptions(chip, threads);
  if (!options)
    return fail(options.takeError());
  if (maxRegisters > 0)
    options->maxRegisters = maxRegisters;
  if (maxParamBytes > 0)
    options->maxParameterBytes = maxParamBytes;
  llvm::Expected<std::vector<KernelReport>> reports =
      checkFile(input, *options);
  if (!reports)
    return fail(reports.takeError());
  Verdict worst = Verdict::Ok;
  for (const KernelReport &report : *reports)
    worst = std::max(worst, report.verdict);
  print(*reports, worst);
  return worst == Verdict::Error || (worst == Verdict::Unknown && strict);
}

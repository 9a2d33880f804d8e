//===- Report.cpp - What the checker says about a kernel ------------------===//

#include "heddle/Check/Report.h"

#include "llvm/Support/FormatVariadic.h"

using namespace heddle;
using namespace llvm;

StringRef heddle::toString(Verdict verdict) {
  switch (verdict) {
  case Verdict::Ok:
    return "ok";
  case Verdict::Unknown:
    return "unknown";
  case Verdict::Error:
    return "error";
  }
  llvm_unreachable("no such verdict");
}

static void printLine(raw_ostream &out, const SourceLocation &location,
                      StringRef severity, StringRef message) {
  out << location.file;
  if (location.line)
    out << ':' << location.line << ':' << location.column;
  out << ": " << severity << ": " << message << '\n';
}

void heddle::printFindings(raw_ostream &out, const KernelReport &report) {
  for (const Finding &finding : report.findings) {
    printLine(out, finding.location,
              report.verdict == Verdict::Error ? "error" : "warning",
              finding.message);
    for (const Note &note : finding.notes)
      printLine(out, note.location, "note", note.message);
  }
}

static void printBudget(raw_ostream &out, const KernelReport &report) {
  out << report.name << ": " << toString(report.verdict);
  if (!report.budget) {
    out << (report.verdict == Verdict::Ok ? " (no setmaxnreg)\n" : "\n");
    return;
  }
  const Budget &budget = *report.budget;
  out << formatv(" ({0}, {1} threads, {2} registers at entry)\n", report.chip,
                 budget.threads, budget.entry);
  constexpr const char *row = "  {0,9}  {1,5}  {2,5}  {3,5}\n";
  out << formatv(row, "warpgroup", "count", "pool", "spare");
  for (auto [index, count] : enumerate(budget.counts))
    out << formatv("  {0,9}  {1,5}\n", index, count);
  out << formatv(row, "all", sum_of(budget.counts), budget.getPool(),
                 budget.getSpare());
}

void heddle::printSummary(raw_ostream &out, const KernelReport &report) {
  printBudget(out, report);
  if (!report.occupancy)
    return;
  const BlockUsage &usage = report.occupancy->usage;
  out << formatv(
      "  with {0} registers and {1} bytes of static shared memory:\n",
      usage.registers, usage.sharedBytes);
  printOccupancy(out, *report.occupancy, "    ");
}

static json::Value text(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

static json::Object describe(const SourceLocation &location,
                             StringRef message) {
  return json::Object{{"file", text(location.file)},
                      {"line", location.line},
                      {"column", location.column},
                      {"message", text(message)}};
}

json::Value heddle::toJSON(const KernelReport &report) {
  json::Array findings;
  for (const Finding &finding : report.findings) {
    json::Object object = describe(finding.location, finding.message);
    object["kind"] = finding.kind;
    object["notes"] = json::Array(
        map_range(finding.notes, [](const Note &note) -> json::Value {
          return describe(note.location, note.message);
        }));
    findings.push_back(std::move(object));
  }
  json::Object object{{"name", text(report.name)},
                      {"chip", text(report.chip)},
                      {"verdict", toString(report.verdict)},
                      {"findings", std::move(findings)}};
  if (report.occupancy)
    object["occupancy"] = toJSON(*report.occupancy);
  if (!report.ptxasError.empty())
    object["ptxas_error"] = text(report.ptxasError);
  if (const std::optional<Budget> &budget = report.budget)
    object["budget"] = json::Object{{"threads", budget->threads},
                                    {"entry", budget->entry},
                                    {"counts", json::Array(budget->counts)},
                                    {"pool", budget->getPool()},
                                    {"spare", budget->getSpare()}};
  return object;
}

//===- CrashGuard.cpp - Errors in place of crashes ------------------------===//

#include "heddle/Driver/CrashGuard.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <unistd.h>

static std::string crashMessage;

void heddle::setCrashMessage(const llvm::Twine &message) {
  crashMessage = (message + "\n").str();
}

static void reportCrash(int) {
  llvm::sys::RunInterruptHandlers();
  std::ignore = write(STDERR_FILENO, crashMessage.data(), crashMessage.size());
  _exit(1);
}

/// The handler has a stack of its own, as it is the other that may be full.
static void installHandler() {
  static char spare[1 << 17];
  stack_t stack{};
  stack.ss_sp = spare;
  stack.ss_size = sizeof spare;
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = reportCrash;
  action.sa_flags = SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

int heddle::runGuarded(llvm::function_ref<int()> work) {
  constexpr unsigned stackBytes = 64 << 20;
  int status = 1;
  llvm::thread(std::optional(stackBytes), [&] {
    if (!llvm::sys::Process::GetEnv("HEDDLE_BACKTRACE"))
      installHandler();
    status = work();
  }).join();
  return status;
}

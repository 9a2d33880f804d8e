//===- Expect.h - Checks for the small test programs ------------*- C++ -*-===//

#ifndef HEDDLE_TEST_EXPECT_H
#define HEDDLE_TEST_EXPECT_H

#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

/// Ends the program with a failure unless the two values are equal.
#define EXPECT_EQ(found, expected)                                             \
  heddle::expectEqual((found), (expected), #found, __FILE__, __LINE__)

namespace heddle {

template <typename Found, typename Expected>
void expectEqual(const Found &found, const Expected &expected, const char *what,
                 const char *file, int line) {
  if (found == expected)
    return;
  llvm::errs() << file << ":" << line << ": " << what << " is " << found
               << ", expected " << expected << "\n";
  std::exit(1);
}

} // namespace heddle

#endif // HEDDLE_TEST_EXPECT_H

// Loops that call a compiled layer and cuBLAS from C, for host_time.py.

#include <stdint.h>

typedef struct {
  int64_t code;
  const char *message;
} Status;
typedef Status (*Layer)(void *a, void *w, void *out, void *stream);
typedef int (*GemmEx)(void *handle, int transposeA, int transposeB, int m,
                      int n, int k, const void *alpha, void *a, int typeA,
                      int lda, void *b, int typeB, int ldb, const void *beta,
                      void *c, int typeC, int ldc, int compute, int algorithm);

int callHeddle(Layer layer, void *a, void *w, void *out, int calls) {
  int failures = 0;
  while (calls-- > 0)
    failures += layer(a, w, out, 0).code != 0;
  return failures;
}

int callCublas(GemmEx gemm, void *handle, void *a, void *w, void *out, int size,
               int calls) {
  enum { Bf16 = 14, ComputeF32 = 68, DefaultAlgorithm = -1 };
  const float one = 1;
  const float zero = 0;
  int failures = 0;
  while (calls-- > 0)
    failures +=
        gemm(handle, 1, 0, size, size, size, &one, w, Bf16, size, a, Bf16, size,
             &zero, out, Bf16, size, ComputeF32, DefaultAlgorithm) != 0;
  return failures;
}

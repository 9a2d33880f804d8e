// A split K is no cooperative launch, and has no more blocks than its context holds.

// RUN: heddle-compile %s --schedule=split=16,cluster=1x1,tile=128x128x64 -o %t.so
// DEFINE: %{call} = env LD_LIBRARY_PATH=%mock-driver %python %S/Inputs/call.py %t.so
// RUN: %{call} | FileCheck %s -DBLOCKS=100 --implicit-check-not="whole grid"
// RUN: env MOCK_GREEN=16 %{call} | FileCheck %s -DBLOCKS=16
// CHECK: launch [[BLOCKS]] x

// No kernel lets the next one start before it has waited itself.
// RUN: heddle-compile %s --schedule=cluster=2x1 | grep -o 'griddepcontrol.[a-z_]*' \
// RUN:   | FileCheck %s --check-prefix=ORDER --implicit-check-not=launch_dependents
// ORDER:      wait
// ORDER-NEXT: launch_dependents
// ORDER-NEXT: wait
// ORDER-NEXT: launch_dependents

!a = memref<512x8192xf16>
!b = memref<8192x512xf16>
!c = memref<512x512xf32>
func.func @f(%a: !a, %b: !b, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

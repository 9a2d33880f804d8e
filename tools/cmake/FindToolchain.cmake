# Finds LLVM 22 before project(), so that its clang can be the default compiler.

set(HEDDLE_TOOLCHAIN_ADVICE "Run tools/setup.sh build in a checkout, which \
installs the toolchain, or put llvm-config of LLVM 22 on the PATH. Configure \
with its clang and clang++.")

find_program(HEDDLE_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(HEDDLE_LLVM_CONFIG)
  execute_process(COMMAND ${HEDDLE_LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE HEDDLE_LLVM_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT CMAKE_CXX_COMPILER AND EXISTS "${HEDDLE_LLVM_PREFIX}/bin/clang++"
   AND NOT "$ENV{CXX}" MATCHES "clang")
  set(CMAKE_C_COMPILER ${HEDDLE_LLVM_PREFIX}/bin/clang)
  set(CMAKE_CXX_COMPILER ${HEDDLE_LLVM_PREFIX}/bin/clang++)
endif()

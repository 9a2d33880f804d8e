# Links LLVM and MLIR from their archives. Their CMake targets would bring in the
# shared libraries, so the linker gets the files, and takes what it needs.

file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "lib(MLIR[^/]*Test|MLIRCAPI|LLVMTest)[^/]*$")
if(NOT archives MATCHES "libMLIRIR.a" OR NOT archives MATCHES "libLLVMCore.a")
  message(FATAL_ERROR "${LLVM_LIBRARY_DIR} lacks the static libraries of LLVM or MLIR")
endif()

add_library(HeddleStaticLLVM INTERFACE)
target_link_libraries(HeddleStaticLLVM INTERFACE
  -Wl,--start-group ${archives} -Wl,--end-group -Wl,--as-needed dl pthread m)
foreach(name z zstd)
  find_library(HEDDLE_LIB_${name} NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(HeddleStaticLLVM INTERFACE ${HEDDLE_LIB_${name}})
endforeach()
target_link_options(HeddleStaticLLVM INTERFACE
  -static-libstdc++ -static-libgcc -Wl,--gc-sections)
set(HEDDLE_LLVM_LIBRARIES HeddleStaticLLVM)
set(HEDDLE_MLIR_LIBRARIES HeddleStaticLLVM)

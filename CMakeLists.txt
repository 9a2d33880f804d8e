cmake_minimum_required(VERSION 3.20)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR
    "Heddle needs clang++: with g++ its type IDs can differ from MLIR's, and "
    "the runtime is embedded as LLVM bitcode. Run tools/setup.sh, or set "
    "CMAKE_CXX_COMPILER.")
endif()

set(HEDDLE_CUDA_ROOT "" CACHE PATH
  "The CUDA toolkit to search first for ptxas and libdevice")

find_package(MLIR REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Heddle needs LLVM 22, found ${LLVM_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(tools/cmake/HeddleBuild.cmake)

add_subdirectory(include/heddle)
add_subdirectory(lib)
add_subdirectory(tools)
if(HEDDLE_LIT)
  add_subdirectory(test)
endif()

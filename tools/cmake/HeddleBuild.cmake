# Compiler settings and the helpers that every folder builds with.

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld HEDDLE_HAS_LLD)
if(HEDDLE_HAS_LLD)
  add_link_options(-fuse-ld=lld)
endif()

# -O3 buys a compiler nothing over -O2, and takes longer to build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(HeddleFlags INTERFACE)
# A private header of another folder is included as "lib/...".
target_include_directories(HeddleFlags INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
# Generated code is not ours to warn about.
target_include_directories(HeddleFlags SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_options(HeddleFlags INTERFACE
  -Wall -Wextra -Wno-unused-parameter -fno-exceptions -fno-semantic-interposition
  -fvisibility-inlines-hidden $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# MLIR's headers change layout with NDEBUG, so it has to match the library.
target_compile_options(HeddleFlags INTERFACE
  $<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>)

# heddle_library(NAME [MLIR] SOURCES ... [LINK ...])
# MLIR marks a library that uses MLIR, and so the precompiled header.
function(heddle_library name)
  cmake_parse_arguments(ARG "MLIR" "" "SOURCES;LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC HeddleFlags ${ARG_LINK} LLVM)
  if(ARG_MLIR)
    target_link_libraries(${name} PUBLIC MLIR)
    target_precompile_headers(${name} REUSE_FROM HeddlePrecompiled)
    add_dependencies(${name} HeddleGenerated)
  endif()
endfunction()

add_custom_target(HeddleGenerated)

# heddle_tablegen(INPUT OUTPUT FLAGS...), with paths from the current folder.
function(heddle_tablegen input output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} -I${PROJECT_SOURCE_DIR}/include ${includes}
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} --write-if-changed
            -o ${path} -d ${path}.d
    DEPENDS ${input}
    DEPFILE ${path}.d
    VERBATIM)
  string(MAKE_C_IDENTIFIER "heddle_${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(HeddleGenerated ${target})
endfunction()

# Small programs that test the libraries without MLIR.
add_executable(heddle-test-resources Resources/ResourcesTest.cpp)
target_link_libraries(heddle-test-resources PRIVATE HeddleResources)

# A stand-in for the NVIDIA driver, so that the runtime is tested without a GPU.
add_library(HeddleMockDriver MODULE Runtime/Inputs/MockDriver.c)
set_target_properties(HeddleMockDriver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-heddle
  COMMAND ${HEDDLE_LIT} -v --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS HeddlePlugin heddle-compile heddle-opt heddle-test-resources
          HeddleMockDriver
  USES_TERMINAL VERBATIM)

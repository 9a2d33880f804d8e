add_compile_definitions(HEDDLE_VERSION="${PROJECT_VERSION}")

foreach(plugin HeddlePlugin HeddleLLVMPlugin)
  add_library(${plugin} MODULE plugin/${plugin}.cpp)
  target_link_options(${plugin} PRIVATE -Wl,-z,defs)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()
target_link_libraries(HeddlePlugin PRIVATE HeddlePipelines)
target_link_libraries(HeddleLLVMPlugin PRIVATE HeddleCheck)

foreach(tool heddle-check heddle-compile heddle-opt)
  add_executable(${tool} ${tool}/${tool}.cpp)
  target_link_libraries(${tool} PRIVATE HeddleDriver)
endforeach()

add_executable(heddle-occupancy heddle-occupancy/heddle-occupancy.cpp)
target_link_libraries(heddle-occupancy PRIVATE HeddleResources)

file(GLOB package CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  python/heddle/*.py python/heddle/*.mlir python/heddle/py.typed)
foreach(file IN LISTS package)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()

set(package_folder python)
configure_file(heddle-tune/heddle-tune.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle-tune @ONLY)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_custom_target(heddle-pack
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${PROJECT_BINARY_DIR}/pack
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
            "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH}"
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/pack.py
            ${PROJECT_BINARY_DIR}/pack
    DEPENDS heddle-compile heddle-opt
    USES_TERMINAL VERBATIM)
endif()

cmake_minimum_required(VERSION 3.20)
project(Einsum LANGUAGES C CXX)

# With HEDDLE_GIT, Heddle is built from there. Otherwise it is installed.
if(HEDDLE_GIT)
  include(FetchContent)
  FetchContent_Declare(Heddle GIT_REPOSITORY ${HEDDLE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(Heddle)
else()
  find_package(Heddle 0.1 REQUIRED)
endif()

add_executable(einsum Lower.cpp Main.cpp Parse.cpp)
target_link_libraries(einsum PRIVATE Heddle::Driver)

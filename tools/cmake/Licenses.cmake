# The licence notices of the code that is linked into Heddle's files, as the
# install of LLVM has them.

set(HEDDLE_LLVM_LICENSE "" CACHE FILEPATH
  "LLVM's licence notice, if its install has none where Heddle looks")

# Sets RESULT to the notice, or to nothing.
function(heddle_find_llvm_license result)
  set(candidates ${HEDDLE_LLVM_LICENSE} ${LLVM_INSTALL_PREFIX}/LICENSE.TXT)
  # conda keeps it with the unpacked package.
  file(GLOB records ${LLVM_INSTALL_PREFIX}/conda-meta/llvmdev-*.json)
  foreach(record IN LISTS records)
    file(READ ${record} text)
    string(JSON package ERROR_VARIABLE ignored GET "${text}" extracted_package_dir)
    file(GLOB_RECURSE notices ${package}/info/licenses/LICENSE.TXT)
    list(APPEND candidates ${notices})
  endforeach()
  list(APPEND candidates /usr/share/doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright)
  foreach(candidate IN LISTS candidates)
    if(EXISTS ${candidate})
      set(${result} ${candidate} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# heddle_install_licenses(FOLDER [DEBIAN_PACKAGES...])
function(heddle_install_licenses folder)
  heddle_find_llvm_license(notice)
  if(NOT notice)
    install(CODE [[message(FATAL_ERROR
      "Heddle's files contain LLVM, whose licence was not found; set HEDDLE_LLVM_LICENSE")]])
    return()
  endif()
  install(FILES ${notice} DESTINATION ${folder} RENAME LLVM.txt)
  # Debian's notices refer to this text.
  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${folder} OPTIONAL)
  foreach(package IN LISTS ARGN)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${folder}
      RENAME ${package}.txt OPTIONAL)
  endforeach()
endfunction()

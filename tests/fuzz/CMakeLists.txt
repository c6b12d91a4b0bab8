# sandbox.cc stands in for the functions of support/files.h, whose symbols these are.
set(read_file _ZN6qlathe9read_fileERKNSt10filesystem7__cxx114pathEm)
set(read_bytes _ZN6qlathe10read_bytesERKNSt10filesystem7__cxx114pathE)

function(qlathe_fuzz_program name)
  set(sources ${ARGN} mutate.cc sandbox.cc seeds.cc targets.cc)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ..)
  target_compile_definitions(${name} PRIVATE
    QLATHE_READ_FILE="${read_file}" QLATHE_READ_BYTES="${read_bytes}")
  target_link_options(${name} PRIVATE -Wl,--wrap=${read_file},--wrap=${read_bytes})
  target_link_libraries(${name} PRIVATE TBB::tbb z)
  qlathe_warnings(${name})
  qlathe_unity(${name})
endfunction()

qlathe_fuzz_program(fuzz_test findings_test.cc mutation_test.cc)
target_link_libraries(fuzz_test PRIVATE qlathe_driver GTest::gmock GTest::gtest_main)
target_compile_options(fuzz_test PRIVATE -O0)
add_test(NAME fuzz COMMAND fuzz_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # It takes single sources from the layers above the frontend, which halves the time to build it.
  set(root ${PROJECT_SOURCE_DIR})
  file(GLOB reference CONFIGURE_DEPENDS ${root}/runtime/reference/*.cc)
  qlathe_fuzz_program(fuzzer libfuzzer.cc ${reference} ${root}/driver/checkpoint.cc
                      ${root}/backends/surface_code/hardware.cc)
  target_include_directories(fuzzer PRIVATE ${root})
  target_link_libraries(fuzzer PRIVATE qlathe_frontend -fsanitize=fuzzer)
  set_source_files_properties(mutate.cc seeds.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

find_package(GTest REQUIRED)

# One program for each layer, from tests/<layer>/. A test may use any layer as its oracle.
foreach(layer support numerics ir frontend passes backends runtime driver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${layer}_test PRIVATE
    qlathe_driver GTest::gmock GTest::gtest_main TBB::tbb)
  target_compile_options(${layer}_test PRIVATE -O0)
  qlathe_warnings(${layer}_test)
  qlathe_unity(${layer}_test)
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(fuzz)

# Listed for the linter. The tests build it against the installed package.
add_executable(count_gates EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/api/count_gates.cc)
target_link_libraries(count_gates PRIVATE qlathe_driver)

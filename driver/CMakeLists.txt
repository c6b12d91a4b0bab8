qlathe_layer(driver USES frontend passes backends runtime PRIVATE TBB::tbb)
target_compile_definitions(qlathe_driver PRIVATE QLATHE_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to run with no optimisation, and slow to compile with more.
set_source_files_properties(cli/flags.cc PROPERTIES COMPILE_OPTIONS -O1)

find_package(hwy REQUIRED)
add_executable(qlathe cli/main.cc)
target_link_options(qlathe PRIVATE -Wl,--as-needed)
target_link_libraries(qlathe PRIVATE qlathe_driver hwy::hwy)
set_target_properties(qlathe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
qlathe_warnings(qlathe)

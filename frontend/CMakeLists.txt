find_package(Eigen3 REQUIRED NO_MODULE)
find_path(FAST_FLOAT_INCLUDE fast_float/fast_float.h REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY libcsv.a REQUIRED)

qlathe_grammar(qla_grammar qla/Qla.g4)
qlathe_grammar(qasm_grammar qasm/Qasm.g4)
qlathe_layer(frontend USES ir PRIVATE qla_grammar qasm_grammar Eigen3::Eigen TBB::tbb ZLIB::ZLIB ${CSV_LIBRARY})
target_link_libraries(qlathe_frontend PRIVATE qlathe_llvm)

qlathe_embed(qlathe_frontend ${PROJECT_SOURCE_DIR}/library/*.qla frontend/qla/library_files.h
  qlathe::frontend::qla::LibraryFile qlathe::frontend::qla::library_files)

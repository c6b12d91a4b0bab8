find_package(hwy REQUIRED)
qlathe_layer(numerics USES support PRIVATE hwy::hwy TBB::tbb mpfr gmpxx gmp)

# The serial build gives the same bytes at any thread count. Linked statically, it starts at once
# and is not swapped for a threaded build by the system's choice of BLAS.
find_library(OPENBLAS_SERIAL libopenblas.a PATH_SUFFIXES openblas-serial REQUIRED)
target_link_libraries(qlathe_numerics PRIVATE ${OPENBLAS_SERIAL} gfortran)
set_source_files_properties(polynomial/long_fit.cc polynomial/generalized_phases.cc
                            PROPERTIES COMPILE_OPTIONS -fcx-limited-range)
# Without fused multiplications, every instruction set gives the same digits.
set_source_files_properties(fft_columns.cc PROPERTIES COMPILE_OPTIONS
                            "-fcx-limited-range;-ffp-contract=off")
set_source_files_properties(polynomial/fit.cc PROPERTIES COMPILE_OPTIONS -fopenmp-simd)

# Tests take the compiler more memory than the libraries do.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# clang-tidy looks for it beside the batches of sources.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# One library plays both the CUDA driver and NVRTC.
add_library(mock_cuda SHARED mocks/cuda.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

add_library(mock_opencl SHARED mocks/opencl.cpp)
target_include_directories(mock_opencl PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(mock_opencl PRIVATE kernwell_opencl_headers ${CMAKE_DL_LIBS})

# Needs a library that the loader cannot find.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(mock_needy SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(mock_needy PRIVATE -Wl,--no-as-needed mock_opencl)

set_target_properties(mock_cuda mock_opencl mock_needy PROPERTIES
  CXX_VISIBILITY_PRESET default
  SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock)
# No real driver is instrumented, and UBSan would object to a handle that has two types' names.
foreach(mock mock_cuda mock_opencl mock_needy)
  target_compile_options(${mock} PRIVATE -fno-sanitize=all)
endforeach()

# Without KERNWELL_FUZZ these are only compiled. With it, a short run of each is a test.
foreach(kind binary graph image log package read scene)
  set(fuzzer ${kind}_file_fuzzer)
  if(KERNWELL_FUZZ)
    add_executable(${fuzzer} fuzz/${fuzzer}.cpp support/sandbox.cpp)
    add_dependencies(${fuzzer} kernwell mock_needy)
    add_test(NAME Fuzzing.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeded_run.sh
             ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${kind} -runs=20000 -max_total_time=30)
  else()
    add_library(${fuzzer} OBJECT fuzz/${fuzzer}.cpp)
  endif()
  target_include_directories(${fuzzer} PRIVATE .)
  target_link_libraries(${fuzzer} PRIVATE
    kernwell_diagnose kernwell_graph kernwell_image_files kernwell_mapper kernwell_render
    kernwell_internal -fsanitize=fuzzer)
endforeach()

add_executable(kernwell_tests
  blur/blur_test.cpp blur/device_blur_test.cpp blur/filter_test.cpp
  cli/blur_command_test.cpp cli/device_choice_test.cpp cli/fallback_test.cpp cli/gunrock_test.cpp
  cli/graph_algorithms_test.cpp cli/launchers_test.cpp
  cli/louvain_command_test.cpp cli/mpi_test.cpp cli/output_test.cpp cli/process_test.cpp
  cli/render_command_test.cpp
  diagnose/compile_test.cpp diagnose/cuda_faults_test.cpp diagnose/device_report_test.cpp
  diagnose/environment_test.cpp diagnose/explain_test.cpp diagnose/hip_test.cpp
  diagnose/known_answers_test.cpp diagnose/loader_test.cpp diagnose/trace_test.cpp
  diagnose/opencl_faults_test.cpp diagnose/precision_test.cpp diagnose/program_report_test.cpp
  golden/golden_test.cpp
  graph/algorithms_test.cpp graph/device_algorithms_test.cpp graph/directed_test.cpp
  graph/bad_files_test.cpp graph/binary_graph_test.cpp graph/clusterer_test.cpp
  graph/device_louvain_test.cpp graph/distributed_test.cpp graph/graph_file_test.cpp
  graph/label_file_test.cpp graph/leiden_test.cpp graph/louvain_test.cpp graph/real_graphs_test.cpp
  graph/names_test.cpp graph/resident_test.cpp graph/summary_test.cpp graph/table_reading_test.cpp
  graph/xml_graph_test.cpp
  io/decoders_test.cpp io/line_reader_test.cpp
  image/image_file_test.cpp
  mapper/aligner_test.cpp mapper/backend_test.cpp mapper/index_test.cpp mapper/letters_test.cpp
  mapper/read_files_test.cpp mapper/real_reads_test.cpp mapper/records_test.cpp
  mapper/sorting_test.cpp
  mpi/communicator_test.cpp
  primitives/advance_test.cpp primitives/scan_test.cpp
  render/assets_test.cpp render/bsdf_test.cpp render/defaults_test.cpp render/gltf_test.cpp
  render/lighting_test.cpp render/obj_test.cpp render/schedules_test.cpp render/tracing_test.cpp
  render/gltf_extensions_test.cpp render/imported_test.cpp render/studio_test.cpp
  render/light_tree_test.cpp render/work_queue_test.cpp
  runtime/buffer_test.cpp runtime/built_ins_test.cpp runtime/cache_test.cpp
  runtime/catalogue_test.cpp runtime/compare_test.cpp runtime/device_test.cpp
  runtime/dialect_test.cpp runtime/host_test.cpp runtime/launch_test.cpp runtime/nvrtc_test.cpp
  runtime/opencl_c_test.cpp runtime/program_test.cpp runtime/queue_test.cpp
  runtime/vendor_compilers_test.cpp
  support/command.cpp support/devices.cpp support/genomes.cpp support/graphs.cpp support/main.cpp
  support/mapping.cpp support/mock_machine.cpp support/reference_algorithms.cpp support/reference_blur.cpp
  support/reference_louvain.cpp support/sandbox.cpp support/scenes.cpp support/thread_ranks.cpp)
target_include_directories(kernwell_tests PRIVATE .)
set(KERNWELL_INTEL_OPENCL ${PROJECT_SOURCE_DIR}/build/intel-opencl/etc/OpenCL/vendors CACHE PATH
    "The folder with the .icd file of Intel's CPU runtime, whose tests skip without it")
target_compile_definitions(kernwell_tests PRIVATE KERNWELL_INTEL_OPENCL="${KERNWELL_INTEL_OPENCL}")
kernwell_optimise_lightly(kernwell_tests)
if(KERNWELL_FUZZ)
  target_compile_options(kernwell_tests PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(kernwell PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
target_link_libraries(kernwell_tests PRIVATE
  kernwell_diagnose kernwell_graph kernwell_image kernwell_image_files kernwell_mapper
  kernwell_primitives kernwell_render kernwell_internal
  Imath::Imath GTest::gmock nlohmann_json::nlohmann_json rapidcheck)
add_dependencies(kernwell_tests
  kernwell kernwell-probe mock_cuda mock_needy generate_graph example_kernel example_louvain)

gtest_discover_tests(kernwell_tests TEST_FILTER "-*/simulator"
  NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Oclgrind is the only driver in these processes, since it brings its own LLVM.
if(NOT KERNWELL_SANITIZE)
  find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
  gtest_discover_tests(kernwell_tests TEST_FILTER "*/simulator"
    NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${OCLGRIND_DRIVER})
  # The tests of the system's CPU driver run a second time with Intel's.
  gtest_discover_tests(kernwell_tests TEST_FILTER "*/opencl_cpu" TEST_SUFFIX .intel
    NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${KERNWELL_INTEL_OPENCL})
endif()

if(KERNWELL_PYTHON)
  # NetworkX finds its back ends in packages' metadata.
  set(site ${PROJECT_BINARY_DIR}/site)
  set(metadata ${site}/kernwell-${PROJECT_VERSION}.dist-info)
  add_custom_command(OUTPUT ${metadata}/METADATA DEPENDS ${PROJECT_SOURCE_DIR}/pyproject.toml
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${metadata}
    COMMAND ${Python_EXECUTABLE} -c
      "import sys, scikit_build_core.build as b; b.prepare_metadata_for_build_wheel(sys.argv[1])"
      ${site}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
  add_custom_target(python_metadata ALL DEPENDS ${metadata}/METADATA)

  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(path IN LISTS python_tests)
    cmake_path(GET path STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest ${path}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${site}
                         SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped in ")
  endforeach()
  set_tests_properties(Python.test_anndata Python.test_manual PROPERTIES
    ENVIRONMENT PYTHONPATH=${site}:${PROJECT_BINARY_DIR}/anndata)
  add_test(NAME Python.test_kernels.intel COMMAND ${Python_EXECUTABLE} -m pytest
           tests/python/test_kernels.py -k "cpu" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python.test_kernels.intel PROPERTIES
    ENVIRONMENT "PYTHONPATH=${site};OCL_ICD_VENDORS=${KERNWELL_INTEL_OPENCL}"
    SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped, [0-9]+ deselected in ")
endif()

# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kernwell)
set(staging ${PROJECT_BINARY_DIR}/package)

set(runtime_targets kernwell_base kernwell_io kernwell_mpi kernwell_runtime kernwell_primitives
    kernwell-probe)
set(runtime_headers buffer compare compare_devices device error launch monitor program queue runtime)
set(runtime_requires "fmt tbb")
set(runtime_libs
    "-lkernwell_primitives -lkernwell_runtime -lkernwell_mpi -lkernwell_io -lkernwell_base -pthread -ldl")

set(diagnose_targets kernwell_diagnose)
set(diagnose_headers device_report doctor environment_report program_report property)
set(diagnose_requires "kernwell-runtime libelf liblz4 libzip libzstd mpfr zlib")
set(diagnose_libs "-lkernwell_diagnose")

set(graph_targets kernwell_graph)
set(graph_headers communities graph graph_algorithms graph_file)
set(graph_requires "kernwell-runtime expat libzstd zlib")
set(graph_libs "-lkernwell_graph -lkernwell_io_streams -lboost_iostreams -lisal")

set(image_targets kernwell_image)
set(image_headers blur gaussian_filter)
set(image_requires "kernwell-runtime")
set(image_libs "-lkernwell_image")

set(mapper_targets kernwell_mapper)
set(mapper_headers mapper)
set(mapper_requires "kernwell-runtime libdeflate libzstd zlib")
set(mapper_libs "-lkernwell_mapper -lkernwell_io_streams -lboost_iostreams -lisal")

set(render_targets kernwell_render kernwell_image_files kernwell-decode)
set(render_headers render)
set(render_requires
    "kernwell-image OpenEXR expat libdeflate libexif libjpeg libpng libtiff-4 libwebpdemux libwebpmux libwebp zlib")
set(render_libs "-lkernwell_render -lkernwell_image_files")

function(install_pkg_config pc_name pc_requires pc_libs)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_includes ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/kernwell.pc.in ${staging}/${pc_name}.pc @ONLY)
  install(FILES ${staging}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The graph tools and the mapper share this one.
if(TARGET kernwell_io_streams)
  install(TARGETS kernwell_io_streams EXPORT io_streamsTargets)
  install(EXPORT io_streamsTargets NAMESPACE kernwell:: DESTINATION ${package_folder})
endif()

set(parts "")
set(all_requires "")
foreach(part runtime diagnose graph image mapper render)
  if(NOT TARGET kernwell_${part})
    continue()
  endif()
  list(APPEND parts ${part})
  string(PREPEND all_requires "kernwell-${part} ")
  install(TARGETS ${${part}_targets} EXPORT ${part}Targets)
  install(EXPORT ${part}Targets NAMESPACE kernwell:: DESTINATION ${package_folder})
  foreach(header IN LISTS ${part}_headers)
    install(FILES include/kernwell/${header}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kernwell)
  endforeach()
  install_pkg_config(kernwell-${part} "${${part}_requires}" "${${part}_libs}")
endforeach()
install_pkg_config(kernwell "${all_requires}" "")

list(JOIN parts " " parts)
configure_file(cmake/kernwellConfig.cmake.in ${staging}/kernwellConfig.cmake @ONLY)
write_basic_package_version_file(${staging}/kernwellConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${staging}/kernwellConfig.cmake ${staging}/kernwellConfigVersion.cmake
              cmake/Dependencies.cmake cmake/EmbedKernels.cmake
        DESTINATION ${package_folder})

set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/kernwell)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${doc_folder})
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${doc_folder})

# Installs what the command prints for the arguments.
function(install_printed file destination)
  add_custom_command(TARGET kernwell_reference POST_BUILD VERBATIM
    COMMAND $<TARGET_FILE:kernwell> ${ARGN} > ${staging}/${file})
  install(FILES ${staging}/${file} DESTINATION ${destination})
endfunction()

if(KERNWELL_COMMAND)
  install(TARGETS kernwell)
  if(KERNWELL_DIAGNOSE)
    install(TARGETS kernwell-trace DESTINATION ${CMAKE_INSTALL_LIBDIR}/kernwell)
  endif()
  add_custom_target(kernwell_reference ALL DEPENDS kernwell)
  install_printed(kernwell.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  install_printed(kernwell ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  install_printed(kernwell.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
  install_printed(_kernwell ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Kernwell project")
  set(CPACK_PACKAGE_DESCRIPTION "A C++ runtime for CUDA, OpenCL and CPUs, a doctor for GPUs and their
programs, graph analysis, Gaussian filters, a read mapper and a path tracer.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The command needs only shared libraries. These are for linking against the static ones,
  # and libhts3 is for CRAM.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libfmt-dev libtbb-dev libboost-iostreams-dev libdeflate-dev
      libelf-dev libexif-dev libexpat1-dev libisal-dev libjpeg-dev liblz4-dev libmpfr-dev libopenexr-dev
      libhts3 libpng-dev libtiff-dev libwebp-dev libzip-dev libzstd-dev zlib1g-dev)
  list(JOIN CPACK_DEBIAN_PACKAGE_RECOMMENDS ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd")
  include(CPack)
endif()

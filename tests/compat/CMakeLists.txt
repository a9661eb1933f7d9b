find_package(CUDAToolkit 12.4 QUIET)

add_test(NAME cufft_loading COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_loading.sh
                                    ${PROJECT_BINARY_DIR} ${CUDA_cufft_LIBRARY})
set_tests_properties(cufft_loading PROPERTIES LABELS unsanitized)

# The rest call the layer through NVIDIA's own headers.
if(NOT TARGET CUDA::cufft)
  add_test(NAME cufft_layer COMMAND sh -c "echo 'skipped: no cuFFT headers'; exit 77")
  set_tests_properties(cufft_layer PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_library(cufft_sequences STATIC scenario.c sequence.c probes.c)
target_link_libraries(cufft_sequences PUBLIC test_support CUDA::toolkit)

file(GLOB layer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compat/cufft/*.c)
add_library(cufft_on_host MODULE ${layer_sources})
target_compile_definitions(cufft_on_host PRIVATE COMPAT_MEMORY=DEFFT_HOST COMPAT_VERSION=12000)
target_link_libraries(cufft_on_host PRIVATE defft)

add_executable(test_cufft_layer test_layer.c)
target_link_libraries(test_cufft_layer PRIVATE cufft_sequences ${CMOCKA_LIBRARY})
add_dependencies(test_cufft_layer cufft_on_host)
add_test(NAME cufft_layer COMMAND test_cufft_layer $<TARGET_FILE:cufft_on_host>)

if(NOT DEFFT_SANITIZE)
  add_executable(test_cufft_differential test_differential.c)
  target_link_libraries(test_cufft_differential PRIVATE cufft_sequences CUDA::cudart_static)
  foreach(seed 0 1)
    add_test(NAME cufft_differential_${seed} COMMAND test_cufft_differential
             $<TARGET_FILE:defft_cufft_12> ${CUDA_cufft_LIBRARY} ${seed})
    set_tests_properties(cufft_differential_${seed} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

# Plain cuFFT programs, linked with NVIDIA's library.
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR DEFFT_SANITIZE)
  return()
endif()

add_custom_target(stories)
foreach(source int16.cu columns.c upsample.cu chips.c planning.c)
  get_filename_component(story ${source} NAME_WE)
  if(source MATCHES "\\.cu$")
    add_custom_command(
      OUTPUT ${story}.o
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O2 -Xcompiler=-fPIC
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${story}.o
      DEPENDS ${source} story.h)
    set(source ${story}.o)
  endif()
  add_executable(story-${story} ${source})
  set_target_properties(story-${story} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(story-${story} PRIVATE CUDA::cufft CUDA::cudart stdc++ m)
  add_dependencies(stories story-${story})
endforeach()

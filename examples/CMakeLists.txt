foreach(example first demo)
  add_executable(defft-${example} ${example}.c)
  target_link_libraries(defft-${example} PRIVATE defft_static m)
  add_test(NAME example_${example} COMMAND defft-${example})
endforeach()
set_tests_properties(example_first PROPERTIES PASS_REGULAR_EXPRESSION
                                              "^row 7: 1024.0 in bin 7, 0.0 in bin 8")
set_tests_properties(example_demo PROPERTIES LABELS unsanitized)

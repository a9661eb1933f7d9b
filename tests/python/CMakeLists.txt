add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel.sh ${DEFFT_TEST_PYTHON})
set_tests_properties(python PROPERTIES LABELS unsanitized)

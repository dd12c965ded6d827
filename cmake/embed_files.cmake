# embed_files(OUTPUT PATTERN...) generates a list of {"name", "text"} initialisers from the files that match.
# The build does so by running this file as a script.
function(embed_files output)
  file(GLOB inputs CONFIGURE_DEPENDS ${ARGN})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DINPUTS=${inputs}" -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(path IN LISTS INPUTS)
    get_filename_component(name ${path} NAME)
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${entries}")
endif()

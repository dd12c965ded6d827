target_sources(daemon PRIVATE
  fields.cpp gain_fit.cpp gain_meter.cpp light_map.cpp lookup.cpp profile_file.cpp profile_fit.cpp tuning_files.cpp
  live_profile.cpp unit_data.cpp)

target_sources(daemon PRIVATE lens_file.cpp lens_syntax.cpp)
find_package(EXPAT)
optional_part(XML "${EXPAT_FOUND}" "Expat (libexpat1-dev), for OpenCV's calibrations in XML")
if(ISPD_XML)
  target_sources(daemon PRIVATE lens_xml.cpp)
  target_link_libraries(daemon PRIVATE EXPAT::EXPAT)
  target_compile_definitions(daemon PUBLIC ISPD_XML)
else()
  target_sources(daemon PRIVATE lens_xml_left_out.cpp)
endif()

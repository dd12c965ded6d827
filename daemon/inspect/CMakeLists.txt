target_sources(daemon PRIVATE contact_sheet.cpp layout_guess.cpp sample_survey.cpp)

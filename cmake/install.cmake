include(GNUInstallDirs)

install(TARGETS ispd)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/ispd/examples PATTERN sensors EXCLUDE)
# Examples, since not every camera may switch a board's lines.
install(FILES systemd/ispd-gpio.conf systemd/71-ispd-gpio.rules DESTINATION ${CMAKE_INSTALL_DATADIR}/ispd/examples)
install(DIRECTORY config/sensors DESTINATION ${CMAKE_INSTALL_DATADIR}/ispd)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# The manual links to the examples as config/.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DOCDIR} OUTPUT_VARIABLE share)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK ${share}/ispd/examples ${PROJECT_BINARY_DIR}/links/config SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/config TYPE DOC)
# Generated but committed, since a cross build cannot run the program.
install(FILES packaging/ispd.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ispd)

# These are in lib/ on every architecture, and are found under /usr and /usr/local.
install(FILES systemd/ispd@.service systemd/ispd-nvidia.service DESTINATION lib/systemd/system)
install(FILES systemd/ispd.sysusers DESTINATION lib/sysusers.d RENAME ispd.conf)
install(FILES systemd/ispd.modprobe DESTINATION lib/modprobe.d RENAME ispd.conf)
install(FILES systemd/70-ispd.rules DESTINATION lib/udev/rules.d)

# Each optional part is a component, and so a package of its own.
if(TARGET gstispd)
  set(libraries ${CMAKE_INSTALL_LIBDIR})
  if(CMAKE_LIBRARY_ARCHITECTURE)
    # GNUInstallDirs gives this only if the prefix was /usr from the start.
    set(libraries lib/${CMAKE_LIBRARY_ARCHITECTURE})
  endif()
  install(TARGETS gstispd DESTINATION ${libraries}/gstreamer-1.0 COMPONENT gstreamer)
endif()
if(TARGET ispd-rtsp)
  install(TARGETS ispd-rtsp COMPONENT rtsp)
  install(FILES systemd/ispd-rtsp@.service DESTINATION lib/systemd/system COMPONENT rtsp)
endif()
if(TARGET ispd-pipewire)
  install(TARGETS ispd-pipewire COMPONENT pipewire)
  install(FILES systemd/ispd-pipewire.service DESTINATION lib/systemd/user COMPONENT pipewire)
endif()
# Building ispd is enough to install it.
foreach(part gstispd ispd-rtsp ispd-pipewire)
  if(TARGET ${part})
    add_dependencies(ispd ${part})
  endif()
endforeach()

include(packaging/package.cmake)

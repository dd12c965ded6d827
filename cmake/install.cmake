include(GNUInstallDirs)

install(TARGETS ispd)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/ispd/examples)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# These are in lib/ on every architecture, and are found under /usr and /usr/local.
install(FILES systemd/ispd@.service DESTINATION lib/systemd/system)
install(FILES systemd/ispd.sysusers DESTINATION lib/sysusers.d RENAME ispd.conf)
install(FILES systemd/ispd.modprobe DESTINATION lib/modprobe.d RENAME ispd.conf)
install(FILES systemd/70-ispd.rules DESTINATION lib/udev/rules.d)

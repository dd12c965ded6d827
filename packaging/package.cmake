# The Debian packages, for `cpack -G DEB` in the build folder.
set(ISPD_MAINTAINER "The ispd authors <ispd@example.invalid>" CACHE STRING "The package's Maintainer field")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
# Installing by component also keeps cpack off install_manifest.txt, which `sudo cmake --install` leaves to root.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING IGNORE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${ISPD_MAINTAINER})
# The first line of each description is its summary.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# They act on the units that are named after the package.
set(unit_scripts ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm ${CMAKE_CURRENT_LIST_DIR}/postrm)
# A reader speaks only the protocol of its own version.
set(same_ispd "ispd (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME ispd)
set(CPACK_DEBIAN_UNSPECIFIED_DESCRIPTION "${PROJECT_DESCRIPTION}
ispd takes raw Bayer frames from V4L2, libcamera or files, runs a configurable
image pipeline on a GPU or the CPU, and shows the result as a webcam or on a
screen. It runs exposure and white balance, corrects defects, shading and
colour, denoises, and is tuned from a browser while it runs.")
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd, systemd | systemd-standalone-sysusers")
if(ISPD_PANGO)
  # For the overlay: a font, and the time zones.
  string(APPEND CPACK_DEBIAN_UNSPECIFIED_PACKAGE_DEPENDS ", fonts-dejavu-core, tzdata")
endif()
# A GPU's runtime may find no device of its own, and PoCL always has one. libcamera-ipa holds the sensors' tuning.
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS "libcamera-ipa, pocl-opencl-icd, v4l2loopback-dkms")
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_SUGGESTS
    "bash-completion, gstreamer1.0-ispd, intel-opencl-icd | mesa-opencl-icd, ispd-pipewire, ispd-rtsp, v4l-utils")
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_CONTROL_EXTRA ${unit_scripts})

set(CPACK_DEBIAN_GSTREAMER_PACKAGE_NAME gstreamer1.0-ispd)
set(CPACK_DEBIAN_GSTREAMER_DESCRIPTION "GStreamer source for the camera ISP daemon
The element ispdsrc reads the frames of ispd through shared memory.")
# In a container, it reads the host's daemon.
set(CPACK_DEBIAN_GSTREAMER_PACKAGE_RECOMMENDS ${same_ispd})

set(CPACK_DEBIAN_RTSP_PACKAGE_NAME ispd-rtsp)
set(CPACK_DEBIAN_RTSP_DESCRIPTION "RTSP server for the camera ISP daemon
It serves the streams of ispd as H.264, to recorders and players.")
set(CPACK_DEBIAN_RTSP_PACKAGE_DEPENDS "${same_ispd}, gstreamer1.0-plugins-base, gstreamer1.0-plugins-good, \
gstreamer1.0-plugins-bad, gstreamer1.0-plugins-ugly")
set(CPACK_DEBIAN_RTSP_PACKAGE_CONTROL_EXTRA ${unit_scripts})

set(CPACK_DEBIAN_PIPEWIRE_PACKAGE_NAME ispd-pipewire)
set(CPACK_DEBIAN_PIPEWIRE_DESCRIPTION "PipeWire cameras for the camera ISP daemon
It offers the streams of ispd to browsers and other desktop programs, with no
kernel module.")
set(CPACK_DEBIAN_PIPEWIRE_PACKAGE_DEPENDS "${same_ispd}, gstreamer1.0-plugins-base, pipewire, wireplumber")
set(CPACK_DEBIAN_PIPEWIRE_PACKAGE_RECOMMENDS "xdg-desktop-portal")

set(CPACK_ISPD_TRIPLET ${CMAKE_LIBRARY_ARCHITECTURE})
if(CMAKE_SYSROOT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS
      ${CMAKE_SYSROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/architecture.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/documents.cmake)
include(CPack)

#include "daemon/files/container.h"

#include <cctype>
#include <map>

#include "daemon/files/paths.h"

namespace ispd {

Container containerByMagic(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("YUV4MPEG2"))
    return Container::Y4m;
  if (start.starts_with(kRecordingMagic))
    return Container::Recording;
  if (start.starts_with("\x89PNG\r\n\x1a\n"))
    return Container::Png;
  if (start.starts_with("\xff\xd8\xff"))
    return Container::Jpeg;
  if (start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv))
    return Container::Dng;
  if (start.size() >= 3 && start[0] == 'P' && start[1] >= '1' && start[1] <= '7' &&
      (std::isspace(static_cast<unsigned char>(start[2])) || start[2] == '#'))
    return Container::Pnm;
  return Container::Headerless;
}

Container containerByExtension(const std::string& path) {
  using enum Container;
  static const std::map<std::string, Container> kContainers{
      {".y4m", Y4m},      {".png", Png},      {".pgm", Pnm},      {".ppm", Pnm},       {".pnm", Pnm},
      {".jpg", Jpeg},     {".jpeg", Jpeg},    {".dng", Dng},      {".mp4", Foreign},   {".m4v", Foreign},
      {".mov", Foreign},  {".mkv", Foreign},  {".webm", Foreign}, {".avi", Foreign},   {".mpg", Foreign},
      {".ts", Foreign},   {".h264", Foreign}, {".h265", Foreign}, {".hevc", Foreign},  {".mjpeg", Foreign},
      {".gif", Foreign},  {".bmp", Foreign},  {".tif", Foreign},  {".tiff", Foreign},  {".webp", Foreign},
      {".heic", Foreign}, {".avif", Foreign}, {".exr", Foreign},  {".ispd", Recording}};
  const auto found = kContainers.find(extensionOf(path));
  return found == kContainers.end() ? Headerless : found->second;
}

}  // namespace ispd

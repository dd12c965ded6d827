#include "isp/pipeline/output_tail.h"

#include "isp/base/error.h"
#include "isp/image/color.h"
#include "isp/pipeline/geometry_passes.h"

namespace ispd {
namespace {

/// A change of range costs nothing as part of the store's own scaling.
void copyPlane(Planner& planner, const Plane& from, Plane to, const Affine& conversion, size_t channel) {
  to.at.setEncoding(to.at.encodeScale * conversion.matrix.rows[channel][channel],
                    to.at.encodeScale * conversion.offset[channel] + to.at.encodeBias);
  planner.addConversion({from}, {to});
}

}  // namespace

int addOutputTail(Planner& planner, const OutputFormat& output) {
  const FrameFormat& format = output.frame;
  const Picture& picture = planner.picture();
  format.validate();
  if (!format.pixel.isOutput())
    throw InputError("{} is a sensor's format, which ispd reads but does not write", format.pixel.name);
  if (picture.model == ColorModel::Bayer)
    throw InputError("the chain ends on a Bayer mosaic, which is not a picture yet; add demosaic");

  if (picture.color.transfer == ColorState::Transfer::Root)
    planner.convertToLinear();
  planner.clipHighlights();
  planner.beginStage("scale");
  if (format.size != picture.size())
    addScaling(planner, format.size, output.fit);
  for (const auto& finish : picture.finishing)
    finish(planner);

  planner.beginStage(format.pixel.name);
  const int buffer = planner.addBuffer({BufferSpec::Role::Output, format.byteSize()});
  const Image from = picture.image;
  const Image to = Image::forWriting(format, buffer);
  const Affine conversion =
      colorConversion(picture.model, picture.encoding, format.pixel.model, format.encoding);
  const bool lumaOnly = format.pixel.model == ColorModel::Mono && picture.model != ColorModel::Rgb;
  const bool samePlanes = from.chroma && to.chroma && picture.encoding.matrix == format.encoding.matrix &&
                          from.chroma.layout.subsampling == to.chroma.layout.subsampling;
  if (lumaOnly || samePlanes) {
    copyPlane(planner, from.main, to.main, conversion, 0);
    if (samePlanes)
      copyPlane(planner, from.chroma, to.chroma, conversion, 1);
  } else if (conversion == Affine{}) {
    planner.addConversion(from, to);
  } else {
    planner.addConversion(from, to, {affineFunction(conversion)});
  }
  return buffer;
}

}  // namespace ispd

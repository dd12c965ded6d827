#pragma once

#include <array>
#include <string_view>

#include "tests/reference/raster.h"

/// A mosaic's `order` is its top-left 2x2 in reading order, such as "RGGB".
namespace ispd::reference {

/// 0 for red, 1 for green, 2 for blue.
int colorOf(std::string_view order, int x, int y);

Raster mosaicOf(const Raster& rgb, std::string_view order);

/// `black` is for each place of the 2x2.
Raster blackLevel(const Raster& raw, const std::array<double, 4>& black, double white);

/// Takes a mosaic or RGB. The gains are scaled so that the least is 1.
Raster whiteBalance(const Raster& raw, std::array<double, 3> gains, std::string_view order = {});

/// Malvar, He and Cutler's.
Raster demosaic(const Raster& mosaic, std::string_view order);

}  // namespace ispd::reference

#pragma once

#include <map>
#include <utility>
#include <vector>

#include "isp/calibration/blobs.h"

namespace ispd::calibration {

/// Blobs of like size that lie in rows and columns, by their column and row. It may have holes.
using Lattice = std::map<std::pair<int, int>, const Blob*>;

/// Those with at least `fewest` blobs, which they point to. Rows may converge and bend a little.
std::vector<Lattice> findLattices(const std::vector<Blob>& blobs, size_t fewest);

}  // namespace ispd::calibration

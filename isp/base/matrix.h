#pragma once

#include <array>
#include <cstddef>

namespace ispd {

using Vector3 = std::array<float, 3>;

/// Row-major, and laid out as the kernels take it. Anything more than products belongs to Eigen.
struct Matrix3 {
  std::array<Vector3, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  static constexpr Matrix3 diagonal(const Vector3& d) {
    return {{{{d[0], 0, 0}, {0, d[1], 0}, {0, 0, d[2]}}}};
  }
  bool operator==(const Matrix3&) const = default;
};

constexpr float dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

constexpr Vector3 operator*(const Matrix3& m, const Vector3& v) {
  return {dot(m.rows[0], v), dot(m.rows[1], v), dot(m.rows[2], v)};
}

constexpr Matrix3 operator*(const Matrix3& a, const Matrix3& b) {
  Matrix3 product;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column)
      product.rows[row][column] = dot(a.rows[row], {b.rows[0][column], b.rows[1][column], b.rows[2][column]});
  }
  return product;
}

}  // namespace ispd

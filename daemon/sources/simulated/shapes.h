#pragma once

#include "daemon/sources/simulated/drawing.h"

namespace ispd::simulated {

/// The colour of a surface at a place in the scene.
using Texture = std::function<Color(Point)>;

Texture plain(Color color);
/// Smooth noise from -1 to 1, with features about one unit wide.
float mottle(float x, float y);

/// Negative inside.
float distanceToBox(Point at, Box box, float rounding = 0);
float distanceToSegment(Point at, Point from, Point to);

Layer panel(Box box, Texture texture, float rounding = 0);
Layer disc(Point centre, float radius, Color color);
Layer line(Point from, Point to, float width, Color color);
/// Pointed at both ends and folded along the middle: a leaf or a petal.
Layer leaf(Point base, Point tip, float width, Color baseColor, Color tipColor);

// Solids, lit from the upper left. `gloss` is the brightness of the highlight.
Layer ball(Point centre, float radius, Texture texture, float gloss);
/// Turned about the upright axis of `box`. `profile` maps height (0 at the top) to a share of its width.
Layer pot(Box box, std::function<float(float)> profile, Texture texture, float gloss);

Layer boxShadow(Box box, float softness, float depth);
Layer ovalShadow(Point centre, Point radii, float depth);

}  // namespace ispd::simulated

// Carries places between the picture and the sensor. Each is [x, y], as shares of the one or the other.

/** @typedef {number[]} Place */
/** @typedef {Place[][]} Grid */

const SAME = [[[0, 0], [1, 0]], [[0, 1], [1, 1]]];

/**
 * @param {Place} from
 * @param {Place} to
 * @param {number} share
 */
export function between(from, to, share = 0.5) {
  return from.map((value, axis) => value + share * (to[axis] - value));
}

/** @param {Place} place */
export function clamped(place) {
  return place.map((value) => Math.min(Math.max(value, 0), 1));
}

/**
 * Whether a place is no further than `margin` outside.
 * @param {Place} place
 * @param {number} margin
 */
export function isWithin(place, margin) {
  return place.every((value) => Math.abs(value - 0.5) <= 0.5 + margin);
}

/**
 * Bilinear, and beyond the grid straight on.
 * @param {Grid} grid
 * @param {Place} place
 */
function lookUp(grid, place) {
  const cells = grid.length - 1;
  const [column, row] = place.map((value) => Math.min(Math.max(Math.floor(value * cells), 0), cells - 1));
  const [above, below] = [grid[row], grid[row + 1]].map(
    (nodes) => between(nodes[column], nodes[column + 1], place[0] * cells - column));
  return between(above, below, place[1] * cells - row);
}

/**
 * How many pixels the second place lies off the line through the other two.
 * @param {Place[]} places
 * @param {number[]} size
 */
function bulge(places, size) {
  const [[ax, ay], [x, y], [bx, by]] = places.map((place) => place.map((value, axis) => value * size[axis]));
  return Math.abs((x - ax) * (by - ay) - (y - ay) * (bx - ax)) / (Math.hypot(bx - ax, by - ay) || 1e-9);
}

export class Geometry {
  /** @param {{size: number[], sensor_size: number[], to_sensor: Grid, from_sensor: Grid}} report */
  constructor(report = {size: [1, 1], sensor_size: [1, 1], to_sensor: SAME, from_sensor: SAME}) {
    this.report = report;
    this.warped = report.to_sensor.length > 2;
  }

  /** @param {Place} place */
  toSensor(place) {
    return clamped(lookUp(this.report.to_sensor, place));
  }

  /** @param {Place} place */
  fromSensor(place) {
    return lookUp(this.report.from_sensor, place);
  }

  /**
   * A polygon on the sensor as the picture has it, where dewarp bends its edges.
   * @param {Place[]} corners
   */
  outline(corners) {
    const steps = this.warped ? 16 : 1;
    return corners.flatMap((corner, index) => Array.from({length: steps}, (_, step) =>
      this.fromSensor(between(corner, corners[(index + 1) % corners.length], step / steps))));
  }

  /**
   * The middle of an edge that is straight in the picture, if the picture shows both its ends.
   * @param {Place} from
   * @param {Place} to
   */
  halfway(from, to) {
    const ends = [from, to].map((place) => this.fromSensor(place));
    return ends.every((end) => isWithin(end, 0.05)) ? this.toSensor(between(ends[0], ends[1])) : between(from, to);
  }

  /**
   * Adds the corners that a polygon on the sensor needs for its edges to be straight in the picture.
   * @param {Place[]} corners
   * @param {number} most How many it may have then.
   */
  straightened(corners, most) {
    /** @type {(from: Place, to: Place, pixels: number, depth: number) => Place[]} */
    const edge = (from, to, pixels, depth) => {
      const middle = this.halfway(from, to);
      return depth === 0 || bulge([from, middle, to], this.report.sensor_size) <= pixels ? [from] :
        [...edge(from, middle, pixels, depth - 1), ...edge(middle, to, pixels, depth - 1)];
    };
    for (let pixels = 1; this.warped && corners.length <= most; pixels *= 2) {
      const all = corners.flatMap((from, index) => edge(from, corners[(index + 1) % corners.length], pixels, 4));
      if (all.length <= most) return all;
    }
    return corners;
  }

  /**
   * Takes those corners out again.
   * @param {Place[]} corners
   */
  simplified(corners) {
    const shown = corners.map((corner) => this.fromSensor(corner));
    let last = shown[shown.length - 1];
    const kept = corners.filter((_, index) => {
      const next = shown[(index + 1) % shown.length];
      if (isWithin(shown[index], 0.05) && bulge([last, shown[index], next], this.report.size) < 1) return false;
      last = shown[index];
      return true;
    });
    return this.warped && kept.length >= 3 ? kept : corners;
  }
}

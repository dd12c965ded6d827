%YAML:1.0
---
# A made-up wide lens, to try dewarp with. Calibrate your own: see dewarp.md in the manual.
image_width: 1920
image_height: 1080
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 1120., 0., 959.5, 0., 1120., 539.5, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -0.29, 0.09, 0., 0., -0.012 ]

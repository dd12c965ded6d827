# Raspberry Pi 5 with Camera Module 3: rp1_cfe of Raspberry Pi's kernel.
driver: rp1-cfe
card: rp1-cfe
bus: platform:1f00110000.csi
io_mc: true
uncached: true
row_alignment: 16
checks_every_node: true
mismatch: EINVAL
waits_for: linked_nodes
expect: 2304x1296 SBGGR10P

entities:
  csi2:
    pads: iiiioooo
    routes: [[0, 4], [1, 5], [2, 6], [3, 7]]
    format: SRGGB10 640x480
    formats: {1: SENSOR_DATA 16384x1, 5: SENSOR_DATA 16384x1}
  pisp-fe: {pads: iiooo, routes: [[0, 2], [0, 3]], format: SRGGB16 640x480, only_code: SBGGR16}
  imx708: {sensor: imx708, rotation: 180}
  dw9807: {lens_of: imx708, pads: '', controls: {0x9a090a: [0, 1023, 480]}}
  rp1-cfe-csi2_ch0: {node: frames, stores: ['*10P', '*16']}
  rp1-cfe-embedded: {node: metadata}
  rp1-cfe-csi2_ch{2..3}: {node: frames, stores: ['*10P', '*16']}
  rp1-cfe-fe_image{0..1}: {node: frames, stores: ['*16']}
  rp1-cfe-fe_stats: {node: metadata}
  rp1-cfe-fe_config: {node: input}

links:
  imx708:{0..1} -> csi2:{0..1}: fixed
  csi2:4 -> rp1-cfe-csi2_ch0:0: off
  csi2:4 -> pisp-fe:0: off
  csi2:5 -> rp1-cfe-embedded:0: off
  csi2:{6..7} -> rp1-cfe-csi2_ch{2..3}:0: off
  csi2:{6..7} => pisp-fe:0: off
  pisp-fe:{2..3} -> rp1-cfe-fe_image{0..1}:0: off
  pisp-fe:4 -> rp1-cfe-fe_stats:0: off
  rp1-cfe-fe_config:0 -> pisp-fe:1: off

used_by:
  libcamera:
    links:
      csi2:4 -> pisp-fe:0: on
      csi2:5 -> rp1-cfe-embedded:0: on
      rp1-cfe-fe_config:0 -> pisp-fe:1: on
      pisp-fe:2 -> rp1-cfe-fe_image0:0: on
      pisp-fe:4 -> rp1-cfe-fe_stats:0: on
    formats: {imx708:0: SBGGR10 1536x864, csi2:0: SBGGR10 1536x864, csi2:1: SENSOR_DATA 28800x1}
  media-ctl:  # Has cut the front end off, and left its nodes linked.
    links:
      rp1-cfe-fe_config:0 -> pisp-fe:1: on
      pisp-fe:2 -> rp1-cfe-fe_image0:0: on

# Raspberry Pi 4 with Camera Module 3: bcm2835-unicam.c of Raspberry Pi's kernel.
driver: unicam
card: unicam
bus: platform:fe801000.csi
io_mc: true
uncached: true
row_alignment: 32
checks_every_node: true
mismatch: EINVAL
waits_for: open_nodes
expect: 2304x1296 SBGGR10P

entities:
  imx708: {sensor: imx708, rotation: 180}
  dw9807: {lens_of: imx708, pads: '', controls: {0x9a090a: [0, 1023, 480]}}
  unicam-image: {node: frames, stores: ['*10P', '*10']}
  unicam-embedded: {node: metadata, bytes: 16384}

links:
  imx708:0 -> unicam-image:0: fixed
  imx708:1 -> unicam-embedded:0: fixed

used_by:
  libcamera:
    formats: {imx708:0: SBGGR10 1536x864}
  libcamera-still-running:  # PipeWire, say, which keeps the nodes open while it does not stream.
    holds_open: [unicam-image, unicam-embedded]

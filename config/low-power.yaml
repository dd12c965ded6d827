# For a small or old GPU: still denoised in time and space, for a fraction of the default chain's work.
# What moves stays noisier, wide blotches stay, and the shadows of a backlit scene are not opened.
# Check it with: ispd bench -c low-power.yaml
version: 1
source: {type: v4l2, device: auto, fps: 30}
set:
  demosaic.method: mhc  # Leave this out for a mono sensor.
  tnr.motion: none
  nlm.patch: 4
  nlm.search: 5
  nlm.scales: 1
  nlm.coarse_chroma: false
  local_tone.enabled: false
sinks:
  - {type: loopback, format: NV12}

# Every parameter, at its default. Copy this file, and pass it to a launch file as params_file.

/**/hsm_stereo_node:
  ros__parameters:
    # A checkpoint of any of this sensor's networks; empty for the shipped weights.
    checkpoint: ""
    # `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if present.
    device: "auto"
    # `auto` is OpenVINO on a CPU and half precision on CUDA; `torch` is plain float32 PyTorch.
    backend: "auto"
    # CPU threads for OpenVINO; 0 for all.
    threads: 0
    # Confidence is the chance of being within a pixel. Pixels with less are not `valid`, and are published as
    # unknown.
    min_confidence: 0.6
    # How far to refine. Each coarser level halves the detail, and is faster.
    level: "fine"
    # Match at full (1), half (0.5) or quarter (0.25) size. Outputs keep the input's size.
    scale: 1.0
    # The least shift xL − xR searched, in pixels. A calibration that allows negative shifts lowers it.
    min_disparity: 0
    # The greatest shift xL − xR searched; 0 for a quarter of the width.
    max_disparity: 0
    # Refuse pictures that are clearly unrectified, exchanged or raw dual fisheye.
    check_pictures: true
    # `compressed` takes JPEG or PNG from `<topic>/compressed`.
    image_transport: "raw"
    # Give the cloud an `rgb` field.
    use_color: true
    # Seconds for which RViz shows a plane that is not renewed.
    marker_lifetime: 2.0
    # Seconds without an image after which diagnostics go stale.
    stale_after: 2.0
    # Images of each camera that wait for their partner.
    queue_size: 5
    # Pair images whose stamps differ a little.
    approximate_sync: false
    # How much they may differ. Keep it under half the frame period.
    approximate_sync_tolerance_seconds: 0.01

/**/pano_depth_node:
  ros__parameters:
    # A checkpoint of any of this sensor's networks; empty for the shipped weights.
    checkpoint: ""
    # `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if present.
    device: "auto"
    # `auto` is OpenVINO on a CPU and half precision on CUDA; `torch` is plain float32 PyTorch.
    backend: "auto"
    # CPU threads for OpenVINO; 0 for all.
    threads: 0
    # Confidence is the chance of being within 10%. Pixels with less are not `valid`, and are published as
    # unknown.
    min_confidence: 0.3
    # Metres from the floor straight up to the centre of the lenses. Measure it with a tape: every distance
    # scales with it.
    # camera_height:
    # A 2:1 picture that is black where the robot's body or a logo hides the scene; empty for none.
    mask: ""
    # Refuse pictures that are clearly unrectified, exchanged or raw dual fisheye.
    check_pictures: true
    # `compressed` takes JPEG or PNG from `<topic>/compressed`.
    image_transport: "raw"
    # Give the cloud an `rgb` field.
    use_color: true
    # Seconds for which RViz shows a plane that is not renewed.
    marker_lifetime: 2.0
    # Seconds without an image after which diagnostics go stale.
    stale_after: 2.0
    # The image's frame is optical (z forward, y down), rather than x forward and z up.
    optical_frame: false

# Every parameter, at its default. Copy this file, and pass it to a launch file as params_file.

/**/hsm_stereo_node:
  ros__parameters:
    # A checkpoint of any of this sensor's networks; empty for the shipped weights.
    checkpoint: ""
    # `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if present.
    device: "auto"
    # `auto` is OpenVINO with 8-bit integers on a CPU, and half precision on CUDA; `float32` does without
    # both; `torch` is plain float32 PyTorch.
    backend: "auto"
    # CPU threads for OpenVINO; 0 for all.
    threads: 0
    # Confidence is the chance of being within a pixel, or two in a pair above 1.8 megapixels. Pixels with
    # less are not `valid`, and are published as unknown.
    min_confidence: 0.71
    # How far to refine. Each level below `fine` halves the detail, and is faster. `finest` keeps thinner
    # things, in up to four times as long.
    level: "fine"
    # Match at full (1), half (0.5) or quarter (0.25) size. Outputs keep the input's size.
    scale: 1.0
    # The least shift xL − xR searched, in pixels. A calibration that allows negative shifts lowers it.
    min_disparity: 0
    # The greatest shift xL − xR searched; 0 for a quarter of the width.
    max_disparity: 0
    # A picture that is black or transparent where the robot hides the left view; empty for none.
    mask: ""
    # Refuse pictures that clearly show a camera set up wrongly, such as exchanged ones.
    check_pictures: true
    # Give the cloud an `rgb` field.
    use_color: true
    # The cloud keeps every N-th pixel of every N-th row.
    cloud_stride: 1
    # The cloud leaves out what is nearer, in metres.
    cloud_min_range: 0.0
    # The cloud leaves out what is farther, in metres; 0 for no limit.
    cloud_max_range: 0.0
    # A frame of your own for the scan: level, with x ahead and z up, at the (left) lens or straight below it.
    # If it is empty, the node supplies one.
    scan_frame: ""
    # The robot's level frame on the floor, to which TF gives the camera's mounting; empty for
    # `base_footprint`, or else `base_link`.
    base_frame: ""
    # Metres above the floor at which the scan's obstacles begin.
    scan_min_height: 0.15
    # Where they end: the robot's height.
    scan_max_height: 1.2
    # How far the scan reaches, in metres.
    scan_range_max: 5.0
    # `compressed` takes JPEG or PNG from `<topic>/compressed`.
    image_transport: "raw"
    # Seconds for which RViz shows a plane that is not renewed.
    marker_lifetime: 2.0
    # Seconds without an image after which diagnostics go stale.
    stale_after: 2.0
    # Whether the pictures are raw, and so must be rectified. With `auto`, their rows tell.
    rectify: "auto"
    # Metres between the lenses, in place of the calibration's; 0 to keep that.
    baseline: 0.0
    # Refuse a baseline outside 1 cm to 1.5 m, and a principal point that is for another picture size.
    check_calibration: true
    # Undo the right view's measured vertical offset and roll, up to 0.5% of the width and 0.5°.
    correct_drift: true
    # A calibration file, or two with a comma between, in place of CameraInfo; empty for none.
    calibration: ""
    # Take both views from one picture, on `image_raw`.
    side_by_side: false
    # How far above `min_disparity` the search ends, unless `max_disparity` is set; 0 for its default.
    disparity_range: 0
    # Seconds from a pair's arrival to its outputs. The node goes below `level` and `scale` as far as that
    # needs; 0 for never.
    latency_budget: 0.0
    # Metres from the floor to the left lens, for the scan; 0 to take the mounting from TF.
    mounting_height: 0.0
    # How far the camera looks down, for the scan and the planes' kinds. It overrides TF.
    mounting_pitch_degrees: 0.0
    # Images of each camera that wait for their partner.
    queue_size: 5
    # Pair images whose stamps differ a little.
    approximate_sync: false
    # How much they may differ. Keep it under half the frame period. 0 pairs the nearest, however far.
    approximate_sync_tolerance_seconds: 0.01

/**/pano_depth_node:
  ros__parameters:
    # A checkpoint of any of this sensor's networks; empty for the shipped weights.
    checkpoint: ""
    # `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if present.
    device: "auto"
    # `auto` is OpenVINO with 8-bit integers on a CPU, and half precision on CUDA; `float32` does without
    # both; `torch` is plain float32 PyTorch.
    backend: "auto"
    # CPU threads for OpenVINO; 0 for all.
    threads: 0
    # Confidence is the chance of being within 10%, or within 30% far away. Pixels with less are not `valid`,
    # and are published as unknown.
    min_confidence: 0.6
    # Refuse pictures that clearly show a camera set up wrongly, such as exchanged ones.
    check_pictures: true
    # Metres from the floor straight up to the centre of the lenses. Measure it with a tape: every distance
    # scales with it.
    # camera_height:
    # A 2:1 picture, black or transparent where the robot or a logo hides the scene; empty for none.
    mask: ""
    # Give the cloud an `rgb` field.
    use_color: true
    # The cloud keeps every N-th pixel of every N-th row.
    cloud_stride: 1
    # The cloud leaves out what is nearer, in metres.
    cloud_min_range: 0.0
    # The cloud leaves out what is farther, in metres; 0 for no limit.
    cloud_max_range: 0.0
    # A frame of your own for the scan: level, with x ahead and z up, at the (left) lens or straight below it.
    # If it is empty, the node supplies one.
    scan_frame: ""
    # The robot's level frame on the floor, to which TF gives the camera's mounting; empty for
    # `base_footprint`, or else `base_link`.
    base_frame: ""
    # Metres above the floor at which the scan's obstacles begin.
    scan_min_height: 0.15
    # Where they end: the robot's height.
    scan_max_height: 1.2
    # How far the scan reaches, in metres.
    scan_range_max: 5.0
    # `compressed` takes JPEG or PNG from `<topic>/compressed`.
    image_transport: "raw"
    # Seconds for which RViz shows a plane that is not renewed.
    marker_lifetime: 2.0
    # Seconds without an image after which diagnostics go stale.
    stale_after: 2.0
    # Measure range from the camera's own motion. Otherwise each picture stands alone.
    use_motion: true
    # With `use_motion`, merge the depth in `stereo_depth` too, where TF joins the two cameras.
    use_stereo: true
    # The image's frame is optical (z forward, y down), although neither its name nor TF says so.
    optical_frame: false
    # How the IMU is turned within the panorama's axes (x to the centre column, z up): about x, first.
    imu_roll_degrees: 0.0
    # The IMU's turn about y, after that about x.
    imu_pitch_degrees: 0.0
    # The IMU's turn about z, last.
    imu_yaw_degrees: 0.0
    # Take the height from the ground in `stereo_planes`.
    height_from_stereo: false
    # Metres by which the 360° camera is higher than the left lens.
    height_above_stereo: 0.0
    # The share of `camera_height` by which that height may differ from it. Keep it small enough that a table
    # top cannot pass for the floor.
    height_tolerance: 0.15

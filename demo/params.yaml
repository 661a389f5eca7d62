/**/hsm_stereo_node:
  ros__parameters:
    image_transport: compressed
    scan_frame: base_link
/**/pano_depth_node:
  ros__parameters:
    image_transport: compressed
    camera_height: 1.4

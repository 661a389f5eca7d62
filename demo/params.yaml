/**/hsm_stereo_node:
  ros__parameters:
    image_transport: compressed
/**/pano_depth_node:
  ros__parameters:
    image_transport: compressed
    camera_height: 1.4

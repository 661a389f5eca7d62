# A Nav2 local costmap that is marked and cleared by both nodes' scans. Merge it into your own parameters.
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      rolling_window: true
      width: 8
      height: 8
      resolution: 0.05
      robot_radius: 0.3
      # A layer for each sensor, so that the panorama never clears a small obstacle that only stereo sees.
      plugins: [stereo_layer, pano_layer, inflation_layer]

      stereo_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # The nodes have applied the height band already. These limits only have to admit the scan's own frame.
        min_obstacle_height: -1.0
        max_obstacle_height: 3.0
        observation_sources: scan
        scan:
          topic: /stereo/scan
          data_type: LaserScan
          min_obstacle_height: -1.0
          max_obstacle_height: 3.0  # Nav2's default of 0 would drop every point.
          marking: true
          clearing: true
          inf_is_valid: true  # +Inf then clears. NaN never does.
          obstacle_max_range: 4.5  # Keep it under scan_range_max: Nav2 turns +Inf into a point at that range.
          # A low obstacle leaves the view as the robot closes in. The node remembers it by the odometry, and this keeps
          # it marked here even if that fails, for a level camera up to 0.65 m high.
          raytrace_min_range: 1.0
          raytrace_max_range: 5.0

      pano_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -1.0
        max_obstacle_height: 3.0
        observation_sources: scan
        scan:
          topic: /pano/scan
          data_type: LaserScan
          min_obstacle_height: -1.0
          max_obstacle_height: 3.0
          marking: true
          clearing: true
          inf_is_valid: true
          obstacle_max_range: 3.0
          raytrace_min_range: 0.7
          raytrace_max_range: 5.0

      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.55
        cost_scaling_factor: 3.0

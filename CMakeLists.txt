cmake_minimum_required(VERSION 3.16)
project(pano_stereo_depth)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(shape_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/Plane.msg msg/PlaneArray.msg
  DEPENDENCIES geometry_msgs shape_msgs std_msgs)

# CMake refuses to export an include folder inside the source tree, as NumPy's is with a venv there.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(python_includes ${PROJECT_NAME}__rosidl_generator_py INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(${PROJECT_NAME}__rosidl_generator_py PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${python_includes}>")
endif()

# Beside the generated messages, whose folder is already put on PYTHONPATH.
ament_get_python_install_dir(python_folder)
install(DIRECTORY depth_core depth_tools hsm_stereo_ros pano_depth_ros training/psdepth_training
  DESTINATION ${python_folder} PATTERN __pycache__ EXCLUDE PATTERN msg EXCLUDE)
install(DIRECTORY msg DESTINATION ${python_folder}/depth_core)

install(PROGRAMS scripts/hsm_stereo_node scripts/pano_depth_node scripts/psdepth DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config demo launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()

cmake_minimum_required(VERSION 3.16)
project(pano_stereo_depth)

# CMake never removes what an earlier version installed, and Python would go on importing it. The script, written
# below, must be named before ament_cmake is found, or it would run after --symlink-install had made its links.
set(remove_earlier "${CMAKE_CURRENT_BINARY_DIR}/remove_earlier_install.cmake")
install(SCRIPT "${remove_earlier}")

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(shape_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/Plane.msg msg/PlaneArray.msg
  DEPENDENCIES geometry_msgs shape_msgs std_msgs)

# Beside the generated messages, whose folder is already put on PYTHONPATH.
ament_get_python_install_dir(python_folder)
set(packages depth_core depth_tools hsm_stereo_ros pano_depth_ros training/psdepth_training)
set(shared config demo launch)

install(DIRECTORY ${packages} DESTINATION ${python_folder} PATTERN __pycache__ EXCLUDE PATTERN msg EXCLUDE)
install(DIRECTORY msg DESTINATION ${python_folder}/depth_core)
install(DIRECTORY ${shared} DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/hsm_stereo_node scripts/pano_depth_node scripts/psdepth DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/psdepth DESTINATION bin)

# Only these folders are removed: under --merge-install, their parents hold other packages too.
list(TRANSFORM packages REPLACE "^.*/" "")
list(TRANSFORM packages PREPEND ${python_folder}/)
list(TRANSFORM shared PREPEND share/${PROJECT_NAME}/)
file(WRITE "${remove_earlier}" "
foreach(folder ${packages};${shared})
  file(REMOVE_RECURSE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/\${folder}\")
endforeach()
")

ament_export_dependencies(rosidl_default_runtime)
ament_package()

<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's default shared memory holds 0.5 MB, so larger best-effort images are lost between processes.
  This gives each process 160 MB of /dev/shm, which holds every output of a 5-megapixel frame.
  The sender's setting is the one that counts, so start the
  camera driver, too, with FASTRTPS_DEFAULT_PROFILES_FILE naming this file.

  Add no network transport to a copy: Humble would keep it open under ROS_LOCALHOST_ONLY.
  ROS and Fast DDS append their own transports to this one, and the first shared memory does the sending.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_images_memory</transport_id>
      <type>SHM</type>
      <segment_size>167772160</segment_size>
      <port_queue_capacity>8192</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>true</useBuiltinTransports>
      <userTransports>
        <transport_id>large_images_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>

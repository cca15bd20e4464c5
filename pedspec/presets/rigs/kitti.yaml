# KITTI's left colour camera and its Velodyne HDL-64E.
cameras:
  front: {size: [1242, 375], fov: 81, position: [0, 0, 1.65]}
lidars:
  top: {model: hdl64e_kitti, position: [0, 0, 1.73]}

# KITTI's left colour camera and its Velodyne HDL-64E.
cameras:
  front:
    size: [1242, 375]
    fov: 81
    position: [0, 0, 1.65]
    # From `pedspec fit` on 23 pictures of KITTI's object benchmark (Geiger, Lenz and Urtasun, 2012).
    exposure: -0.4
    contrast: 2
    veil: 0
    blur: 0.74
    noise: 0.76
    saturation: 1
    color_cast: 0
    motion_blur: 1.5
    sharpening: 0
    jpeg_quality: 100
lidars:
  top: {model: hdl64e_kitti, position: [0, 0, 1.73]}

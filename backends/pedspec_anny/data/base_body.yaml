# Places on MakeHuman's hm08 mesh, which `anny` ships.

# Vertices of the face, under the names of `pedspec.backend.face_layout`.
midline:
  {crown: 881, hairline: 983, nose_bridge: 132, nose_tip: 297, nose_base: 343, upper_lip: 466, mouth: 474,
   lower_lip: 496, chin: 5162, chin_bottom: 747, throat: 797}
left:
  {eye_outer: 11472, eye_inner: 6854, brow: 6979, nose_wing: 11673, mouth_corner: 10404, sideburn: 7572,
   ear_canal: 12098, jaw_angle: 7692, jaw: 7463}

# The marker of each joint. A figure's bones are under their own names, less the side.
joints:
  {spine: spine-3, chest: spine-2, neck: neck, head: head, upper_arm: l-shoulder, forearm: l-elbow, hand: l-hand,
   thigh: l-upper-leg, calf: l-knee, foot: l-ankle, toes: l-foot-1, eyeball: l-eye}

# The figure's bone that takes over each bone of MakeHuman's game rig, by the start of its name.
bones:
  {head: head, neck: neck, spine_03: chest, clavicle: chest, upperarm_l: upper_arm_l, lowerarm_l: forearm_l,
   hand_l: hand_l, thumb: hand_l, index: hand_l, middle: hand_l, ring: hand_l, pinky: hand_l}

# Triangles at each level of detail.
triangles:
  head: [2300, 680, 200]
  hand: [290, 110, 40]
  arm: [480, 180, 70]

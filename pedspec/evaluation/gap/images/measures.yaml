# What `gap` measures in images: name, unit, the spec key that moves it, and what it is.

boxes:
  height: [box height, px, scenarios.*.distance, The height of a pedestrian's box.]
  aspect: [box aspect, "", labels.box, Width over height. Amodal boxes and standing people are slimmer.]
  across: [box off centre, "%", scenarios.*.zones, "How far a box's middle is from the picture's, as a share of the way to its side."]
  down: [box position down, "%", rig.cameras.*.rotation.pitch, "Where a box's middle is, from the picture's top to its bottom."]
  occluded: [occluded, "%", population.quotas.visibility, "People whom the labels call occluded, or of whom under 90% shows."]
  overlap: [overlap with others, "%", scenarios.*.grouped, The most of a box that one other pedestrian's box covers.]

frames:
  people: [people a frame, "", scenarios.*.pedestrians, In the frames that have any.]
  empty: [frames with nobody, "%", scenarios.*.empty, Frames without a pedestrian.]

pictures:
  brightness: [brightness, of 255, rig.cameras.*.exposure, A picture's median grey level.]
  contrast: [contrast, "", rig.cameras.*.contrast, Doublings of the grey level from its darkest tenth to its brightest.]
  shadows: [shadows, of 255, rig.cameras.*.veil, The level of its darkest 2%. Stray light lifts it.]
  saturation: [saturation, ΔE, rig.cameras.*.saturation, How far its colours spread around their mean.]
  cast: [colour cast, ΔE, rig.cameras.*.color_cast, How far its mean colour is from grey.]
  warmth: [warmth, b*, scenarios.*.time, "Its mean colour, from blue to yellow."]
  level_edges: [width of level edges, px, rig.cameras.*.blur, "Sharpness: the blur of its strongest level edges."]
  upright_edges: [width of upright edges, px, rig.cameras.*.motion_blur, "The same of upright edges, which turning smears."]
  noise: [noise, of 255, rig.cameras.*.noise, The standard deviation in its flattest patches.]
  jpeg_quality: [JPEG quality, "", rig.cameras.*.jpeg_quality, "From the marks that compression leaves; 100 is none."]

crops:
  lightness: [lightness of clothes, L*, rig.cameras.*.exposure, "From shoulders to knees, as the picture shows them."]
  colour: [colour of clothes, ΔE, rig.cameras.*.saturation, How far they are from grey.]
  contrast: [person against background, ΔE, scenarios.*.time, Between the mean colours of a person and of what is beside them.]

features:
  distance:
    - feature distance of crops
    - ""
    - render.backend
    - From each person's crop to the three most like it on the real side, outside its own drive or frame.

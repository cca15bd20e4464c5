# What other rigs call a figure's bones; the first name that a rig has counts. Names are compared in lower case, without
# prefixes such as `mixamorig:`, punctuation, or the mark of a side. These cover CMU, Mixamo, MakeHuman, Unreal, Rigify,
# VRM, 3ds Max's Biped, Poser and SMPL.
pelvis: [pelvis, hips, hip, spine, root]
spine: [spine, abdomen, spine03, spine01, spine001, spine1, lowerback, abdomenlower]
chest: [chest, spine2, spine02, spine002, spine1, upperchest, thorax, chestlower]
neck: [neck, neck01, neck1, spine004, necklower]
head: [head, spine006]
hem_front: [hemfront, skirtfront]
hem_back: [hemback, skirtback]
upper_arm: [upperarm, upperarm01, arm, uparm, shldr, shldrbend, humerus, shoulder]
forearm: [forearm, lowerarm, lowerarm01, lowarm, forearmbend, elbow, radius]
hand: [wrist, hand]
thigh: [thigh, upleg, upperleg, upperleg01, thighbend, femur, hip]
calf: [calf, shin, lowerleg, lowerleg01, lowleg, leg, knee, tibia]
foot: [ankle, foot]
toes: [toes, toebase, toe, ball, toe0, toe31, toe21]

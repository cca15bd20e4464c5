import pytest

from pedspec.model.frame import ClipFrame, Frame, Variant
from pedspec.model.groups import group_of
from pedspec.model.labels import FrameLabels
from pedspec.model.spec import Rig

HASH, OTHER = "98f13708210194c475687be6106a3b84", "3c59dc048e8850243be8079a5c74d079"


@pytest.mark.parametrize(
    "pair",
    [
        f"train/images/street2_jpg.rf.{HASH} valid/images/street2_jpg.rf.{OTHER}",
        f"train/walk_mp4-12_jpg.rf.{HASH} valid/walk_mp4-13_jpg.rf.{OTHER}",
        f"train/b1c66a42-6f7d68ca_jpg.rf.{HASH} track/b1c66a42-6f7d68ca/b1c66a42-6f7d68ca-0000005",
        "0126_c2937a02-5e3132bb 0127_c2937a02-5e3132bb",
        "train/market_frame_0001 val/market_frame_0250",
        "train/video3_0001 val/video3_0002",
        "images/seq_07/000001 images/seq_07/000002",
        "MOT17-02-DPM/img1/000001 MOT17-02-SDP/img1/000009",
        "train/set00_V001_I00029 val/set00_V001_I00059",
        "n015-2018-07-24-11-22-45+0800__CAM_FRONT__1532402927 n015-2018-07-24-11-22-45+0800__CAM_BACK__1532402928",
    ],
)
def test_names_of_one_video_or_photograph_are_one_group(pair):
    assert len(set(map(group_of, pair.split()))) == 1


@pytest.mark.parametrize(
    "pair",
    [
        "train/000001 val/000001",
        "IMG_0001 IMG_0002",
        "COCO_train2014_000000000009 COCO_train2014_000000000025",
        f"street2_jpg.rf.{HASH} street3_jpg.rf.{HASH}",
        "video3_0001 video30_0001",
        "market_frame_0001 station_frame_0001",
        "video1/frame_0001 video2/frame_0001",
    ],
)
def test_other_names_are_groups_of_their_own(pair):
    assert len(set(map(group_of, pair.split()))) == 2


def frame(number, source="synthetic", **links):
    return Frame(number, "train", source, "", {}, Rig((), ()), {}, {}, FrameLabels(()), **links)


def test_copies_belong_to_their_base_frame_or_its_clip():
    assert frame(30100007, variant=Variant("100007", "time", "night")).group == frame(100007).group != frame(7).group
    copy = frame(30000012, variant=Variant("000012", "time", "night"), clip=ClipFrame("30000010", 2, 0.2))
    assert copy.group == frame(11, clip=ClipFrame("000010", 1, 0.1)).group == "000010"


def test_sources_share_a_group_only_where_it_is_a_public_recording():
    assert frame(0, "a", name="x", drive="video 1").group != frame(1, "b", name="x", drive="video 1").group
    assert frame(0, "a", name="b1c66a42-6f7d68ca").group == frame(1, "b", name="val/b1c66a42-6f7d68ca-0000005").group

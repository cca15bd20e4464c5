import pedspec
from pedspec.engine.keys.context import context_for
from pedspec.planner.plan import make_plan


def test_one_face_changes_the_pictures_and_no_label_or_scan(small, warm_cache, tmp_path):
    done = pedspec.compile(small.spec, tmp_path / "one", overrides=["population.textures.faces=1"], jobs=1)
    assert [done.stages[stage].run for stage in ("scene", "lidar", "labels", "camera")] == [0, 0, 0, 7]
    frames = [list(pedspec.open_dataset(root).frames()) for root in (small.dataset, tmp_path / "one")]
    people = {person.identity for frame in frames[1] for person in frame.labels.people}
    looks = {(who.id.partition("-")[0], who.skin_tone, who.beard) for who in people}
    assert done.stages["texture"].run == len(looks) < len(people)
    for many, one in zip(*frames, strict=True):
        assert (many.labels, many.scans["top"].key) == (one.labels, one.scans["top"].key)
        assert many.images["front"].key != one.images["front"].key


def test_people_who_share_a_face_keep_their_bodies_and_no_face_is_in_two_splits(small):
    spec = pedspec.load_spec(small.spec, ["population.textures.faces=2", "splits.train.frames=90"])
    context, (train, val) = context_for(spec), make_plan(spec).splits
    faces = [set(map(context.texture, split.identities)) for split in (train, val)]
    assert not faces[0] & faces[1]
    assert len(set(map(context.asset, train.identities))) == len(train.identities) > len(faces[0])

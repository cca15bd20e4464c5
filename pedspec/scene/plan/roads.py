"""Where the roads run."""

from pedspec.scene.dice import Dice
from pedspec.scene.plan.site import Rules
from pedspec.scene.street import CORNER_M, Roads, Side, Span

PARKING_M = 2.25
SHOULDER_M = 0.35  # between the outer lane and the kerb, where nobody parks
SCHOOL_REACH_M = 34.0  # how far past the crossing a school's block must run


def lay_roads(rules: Rules, dice: Dice, school_sign: int) -> Roads:
    """`school_sign` is that of the side that must have room for a school, or 0."""
    lanes, lane_m = dice.whole(*rules["lanes"]), dice.between(*rules["lane_width"])
    middle_m, half_m = dice.between(*rules["crossing_distance"]), dice.between(1.6, 2.3)
    crossing_m = (middle_m - half_m, middle_m + half_m)

    first_m = crossing_m[1] + CORNER_M + 0.5
    crossroads_m = first_m + (0 if dice.chance(0.45) else dice.between(3, 30))
    back_m, front_m = -dice.between(48, 70), first_m + dice.between(70, 115)
    sides = []
    for sign in (-1, 1):
        junctions_m = []
        if dice.chance(rules["side_street"] / 3):
            junctions_m.append(dice.between(back_m + 22, -22))
        if dice.chance(rules["side_street"]):
            start_m = crossroads_m if dice.chance(0.75) else first_m + dice.between(0, 30)
            junctions_m.append(max(start_m, first_m + SCHOOL_REACH_M) if sign == school_sign else start_m)
        parking_m = PARKING_M if dice.chance(rules["parking"]) else 0.0
        verge_m = dice.between(1.2, 1.8) if dice.chance(rules["verge"]) else 0.0
        sides.append(
            Side(
                sign=sign,
                kerb_m=lanes * lane_m + (parking_m or SHOULDER_M),
                parking_m=parking_m,
                verge_m=verge_m,
                pavement_m=verge_m + dice.between(*rules["pavement_width"]),
                blocks_m=_blocks((back_m, front_m), junctions_m),
            )
        )
    zebra = dice.chance(rules["crossing"])
    return Roads(
        seed=dice.whole(0, 2**31),
        lanes=lanes,
        lane_m=lane_m,
        kerb_height_m=dice.pick((0.1, 0.12, 0.14)),
        sides=(sides[0], sides[1]),
        crossing_m=crossing_m,
        zebra=zebra,
        signals=zebra and dice.chance(rules["traffic_lights"]),
    )


def _blocks(ends_m: Span, junctions_m: list[float]) -> tuple[Span, ...]:
    starts_m = [ends_m[0], *(start_m + 6.5 for start_m in junctions_m)]
    return tuple(zip(starts_m, [*junctions_m, ends_m[1]], strict=True))

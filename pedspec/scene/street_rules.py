"""From a scenario's rules to one street."""

from numpy.random import Generator

from pedspec.scene.dice import Dice
from pedspec.scene.plan.bays import fill_bays
from pedspec.scene.plan.furniture import furnish
from pedspec.scene.plan.imports import with_imports
from pedspec.scene.plan.own import place_own
from pedspec.scene.plan.plots import close_view, line_side
from pedspec.scene.plan.roads import lay_roads
from pedspec.scene.plan.site import Rules, Site
from pedspec.scene.plan.traffic import drive, park
from pedspec.scene.plan.zones import mark_road, mark_side
from pedspec.scene.street import Street


def lay_street(rules: Rules, rng: Generator) -> Street:
    """Draw a street from rules that follow `schemas/street.json` and have its defaults filled in.

    It has zones of every name, except that `between_cars` needs a parked vehicle.
    """
    dice = Dice(rng)
    school_sign = dice.pick((-1, 1)) if dice.chance(rules["school"]) else 0
    site = Site(rules, dice, lay_roads(rules, dice, school_sign))
    mark_road(site)
    place_own(site)
    for side in site.roads.sides:
        plots = line_side(site, side, school=side.sign == school_sign)
        furnish(site, side, plots, school=school_sign != 0)
        if site.roads.layout == "car_park":
            fill_bays(site, side)
        mark_side(site, side, [] if site.roads.layout == "car_park" else park(site, side))
    if site.roads.layout != "pedestrian":
        drive(site)
    close_view(site)
    street = Street(
        tuple(site.zones), tuple(site.obstacles), site.roads, tuple(site.props), site.vehicle_y_m, site.heading_rad
    )
    return with_imports(street, dice)

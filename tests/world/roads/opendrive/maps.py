"""Small OpenDRIVE files, one element to a line."""

import numpy as np
from scipy.spatial import cKDTree

from pedspec.model.lanes import lane_graph
from pedspec.spec.opendrive.reading import read_map
from pedspec.world.roads.opendrive.network import network_from


def lane(number, kind="driving", width=3.5, inside=""):
    size = f'<width sOffset="0" a="{width}" b="0" c="0" d="0"/>' if width else ""
    return f'<lane id="{number}" type="{kind}">{size}{inside}</lane>'


def section(right=None, left=None, centre="", s=0):
    right, left = lane(-1) if right is None else right, lane(1) if left is None else left
    sides = f'<left>{left}</left><center><lane id="0">{centre}</lane></center><right>{right}</right>'
    return f'<laneSection s="{s}">{sides}</laneSection>'


def link(end, target, kind="road", contact="start"):
    return f'<link><{end} elementType="{kind}" elementId="{target}" contactPoint="{contact}"/></link>'


def road(name=1, shape="<line/>", length=100, start=(0, 0, 0), lanes=None, inside="", keys='junction="-1"'):
    geometry = '<geometry s="0" x="{}" y="{}" hdg="{}" length="{}">{}</geometry>'.format(*start, length, shape)
    parts = f"{inside}<planView>{geometry}</planView><lanes>{lanes or section()}</lanes>"
    return f'<road id="{name}" length="{length}" {keys}>{parts}</road>'


def write(folder, *parts, name="town.xodr"):
    text = '<?xml version="1.0"?><OpenDRIVE><header revMajor="1" revMinor="6"/>' + "".join(parts) + "</OpenDRIVE>"
    (folder / name).write_text(text.replace("><", ">\n<"))
    return folder / name


def network(folder, *parts, keeps_left=False):
    return network_from(read_map(write(folder, *parts)), keeps_left)


def centres(found):
    """(n, 3) every centimetre of each driving lane, in the map's frame."""
    lanes = [each for each in lane_graph(found) if each.kind == "driving"]
    return np.concatenate([each.at(np.arange(0, each.length_m, 0.01))[0] for each in lanes]) + found.origin_m


def gaps_to_pyxodr_m(path, found):
    """From points along another reader's driving lanes to the nearest of ours."""
    from pyxodr_omega_prime.road_objects.network import RoadNetwork

    roads = RoadNetwork(str(path), resolution=0.1).get_roads()
    lanes = [lane for each in roads for part in each.lane_sections for lane in part.lanes if lane.type == "driving"]
    theirs = np.concatenate([lane.centre_line[1:-1:5] for lane in lanes])
    theirs = theirs[theirs.any(axis=1)]  # it leaves a few points of the shortest sections at zero
    return cKDTree(centres(found), balanced_tree=False).query(theirs)[0]

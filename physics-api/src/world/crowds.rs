//! Spreads out the bodies that the game has put in one place by the dozen.
//!
//! `n` bodies at one point make `n² / 2` contacts, which no engine can afford. So before the step,
//! such a crowd is laid out on a lattice around that point, with no change of velocity.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3};
use physics_core::collide::Placed;
use physics_core::fallback::ccd::inner_sphere;
use physics_core::{Aabb, BodyIndex, ColliderIndex, Filter, Ray, Rule, Shape, query};

use super::{ColliderRecord, FrontEnd, Store, motion};
use crate::types::Handle;

/// More middles than this in one cell are a crowd. A cell is no wider than a ball inside each of its
/// bodies, so only about eight could be there without overlapping.
const CROWD: usize = 32;
/// The lattice has this many sites for each group, as walls and other bodies may take most.
const SITES: usize = 16;
/// Its spacing, as a share of the largest group's size.
const SPACING: f32 = 1.05;

/// A cell of the grid for bodies of one thickness and filter, that may move along the same axes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    /// The bits of a power of two, in m.
    width: u32,
    filter: [u32; 2],
    is_free: [bool; 3],
    place: [i64; 3],
}

/// Bodies that are jointed together, and so move as one.
type Group = Vec<BodyIndex>;

pub(super) fn spread(front: &mut FrontEnd) {
    let mut cells = shared_cells(&front.store);
    let seeds = Vec::from_iter(cells.iter().filter(|it| it.1.len() > CROWD).map(|it| *it.0));
    let mut seen = BTreeSet::new();
    for seed in seeds {
        let (mut groups, mut pending) = (Vec::new(), vec![seed]);
        while let Some(cell) = pending.pop() {
            let Some(bodies) = cells.remove(&cell) else { continue };
            groups.extend(bodies.iter().filter_map(|&it| loose_group(&front.store, it, &mut seen)));
            pending.extend(lattice(1, [true; 3]).map(|step| Cell {
                place: [0, 1, 2].map(|axis| cell.place[axis] + i64::from(step[axis])),
                ..cell
            }));
        }
        if groups.len() < 2 {
            continue;
        }
        // Where there is too little room, several share a site.
        let sites = free_sites(&front.store, &groups, seed);
        for (group, site) in groups.iter().zip(sites.iter().cycle()) {
            let offset = site - front.store.bodies[group[0]].center();
            let offset = DVec3::select(seed.is_free.into(), offset, DVec3::ZERO);
            for &body in group {
                let mut pose = front.store.bodies[body].state.pose;
                pose.position += offset;
                motion::place(front, body, pose);
            }
        }
    }
}

/// The cells that a body has just been put into and shares, each with all its bodies in order.
fn shared_cells(store: &Store) -> BTreeMap<Cell, Vec<BodyIndex>> {
    let mut cells = Vec::from_iter(store.edited().filter_map(|body| cell_of(store, body)));
    cells.sort_unstable();
    cells.dedup();
    let occupied = cells.into_iter().filter_map(|cell| {
        let width = f32::from_bits(cell.width);
        let center = DVec3::from(cell.place.map(|it| it as f64)) * f64::from(width);
        let (bounds, mut found) = (Aabb::around(Vec3::ZERO, Vec3::splat(0.5 * width)), Vec::new());
        store.backend.movable_colliders_in(&bounds.at(center), &mut |collider| {
            found.push(store.colliders[collider].body.dense());
        });
        found.sort_unstable();
        found.dedup();
        found.retain(|&body| cell_of(store, body) == Some(cell));
        (found.len() > 1).then_some((cell, found))
    });
    occupied.collect()
}

/// The cell of the middle of a body's first solid collider, if it is dynamic and meets its own kind.
fn cell_of(store: &Store, body: BodyIndex) -> Option<Cell> {
    let solid = store.bodies[body].is_dynamic().then(|| solids(store, body).next())??;
    let (filter, (sphere, middle)) = (solid.def.filter, inner_sphere(solid.def.shape.geometry()));
    // That sphere is half as wide as one that fills the collider. The mask leaves the exponent.
    let width = (4.0 * sphere.geometry().half_thickness()).to_bits() & f32::INFINITY.to_bits();
    let place = store.pose_of(solid).transform_point(middle) / f64::from(f32::from_bits(width));
    let place = place.round().to_array().map(|it| it as i64);
    let ignores = |side| store.rules.naming(side).any(|rule| matches!(rule, Rule::Ignore(..)));
    let meets_all = filter.meets(filter) && !solid.rule_sides().into_iter().any(ignores);
    let is_free = (!store.bodies[body].spec.locked_axes.translation()).into();
    (meets_all && is_free != [false; 3]).then_some(Cell {
        width,
        filter: [filter.groups, filter.mask],
        is_free,
        place,
    })
}

fn solids(store: &Store, body: BodyIndex) -> impl Iterator<Item = &ColliderRecord> {
    let colliders = store.bodies[body].colliders.iter().map(|id| &store.colliders[id.dense()]);
    colliders.filter(|collider| !collider.def.sensor)
}

/// The group of `first`, unless that has been `seen`, or a joint or a lock that `first` lacks holds it in place.
fn loose_group(store: &Store, first: BodyIndex, seen: &mut BTreeSet<BodyIndex>) -> Option<Group> {
    let (mut group, mut next, mut is_held) =
        (Vec::from(seen.insert(first).then_some([first])?), 0, false);
    let free = !store.bodies[first].spec.locked_axes.translation();
    while let Some(body) = group.get(next).map(|&body| &store.bodies[body]) {
        is_held |= (body.spec.locked_axes.translation() & free).any();
        for side in body.joints.iter().flat_map(|joint| store.joints[joint.dense()].bodies) {
            match side.filter(|&other| store.bodies[other].is_simulated()) {
                Some(other) => group.extend(seen.insert(other).then_some(other)),
                None => is_held = true,
            }
        }
        next += 1;
    }
    (!is_held).then_some(group)
}

/// A place for the first centre of mass of each group, as far as there is room. Each is clear of
/// other bodies, and no wall stands between it and the crowd's middle.
fn free_sites(store: &Store, groups: &[Group], cell: Cell) -> Vec<DVec3> {
    let filter = Filter::new(cell.filter[0], cell.filter[1]);
    let center = |group: &Group| store.bodies[group[0]].center();
    let middle = groups.iter().map(center).sum::<DVec3>() / groups.len() as f64;
    let boxes = groups.iter().flat_map(|group| {
        let parts = group.iter().flat_map(|&body| solids(store, body));
        parts.map(|solid| store.placed(solid, center(group)).bounds())
    });
    let room = Aabb::of(boxes.flat_map(|it| [it.min, it.max]));
    let (spacing, shape) =
        (2.0 * SPACING * room.half_size(), Shape::cuboid(2.0 * room.half_size()));
    let dimensions = cell.is_free.into_iter().map(u32::from).sum();
    let reach = (1..).find(|&it| (2 * it as usize + 1).pow(dimensions) >= SITES * groups.len());
    let sites = lattice(reach.unwrap_or(1), cell.is_free)
        .map(|it| Vec3::from(it.map(|it| it as f32)) * spacing);
    let mut sites = Vec::from_iter(sites);
    sites.sort_by(|one, other| one.length_squared().total_cmp(&other.length_squared()));

    let members = BTreeSet::from_iter(groups.iter().flatten().copied());
    let others_in = |bounds: Aabb| {
        let mut found = Vec::<ColliderIndex>::new();
        store.backend.colliders_in(&bounds.at(middle), &mut |index| {
            let other = &store.colliders[index];
            let is_other = !members.contains(&other.body.dense()) && other.def.filter.meets(filter);
            found.extend(is_other.then_some(index));
        });
        found
            .into_iter()
            .map(|index| (store.body_of(index), store.placed(&store.colliders[index], middle)))
    };
    let walls = others_in(Aabb::of(sites.iter().copied())).filter_map(|(body, placed)| {
        let is_large = body.spec.bounding_radius > 2.0 * room.half_size().length();
        (is_large || !body.is_dynamic()).then_some(placed)
    });
    let walls = Vec::from_iter(walls);
    let is_free = |site: &Vec3| {
        let placed = Placed { shape: &shape, pose: (site + room.center()).into() };
        let (direction, distance) = site.normalize_and_length();
        let ray = Ray::new(Vec3::ZERO, direction).max_distance(distance);
        store.check_position("position", middle + site.as_dvec3()).is_ok()
            && others_in(placed.bounds()).all(|(_, other)| !query::overlaps(&other, &placed, 0.0))
            && walls.iter().all(|wall| query::cast_ray(&ray, wall).is_none())
    };
    let free = sites.into_iter().filter(is_free).take(groups.len());
    free.map(|site| middle + site.as_dvec3()).collect()
}

/// The whole coordinates up to `reach` each way along the axes that are free, from the top down.
fn lattice(reach: i32, is_free: [bool; 3]) -> impl Iterator<Item = [i32; 3]> {
    let line = move |axis: usize| if is_free[axis] { -reach..=reach } else { 0..=0 };
    line(1).flat_map(move |y| line(2).flat_map(move |z| line(0).map(move |x| [x, -y, z])))
}

//! Simulation islands: the dynamic bodies that contacts and joints connect, and their sleep.
//!
//! Islands persist from step to step, and cost nothing asleep. They merge as soon as a link joins
//! them, and split lazily, since it takes a pass over an island to see if a lost link mattered.

mod union_find;
mod validate;

use educe::Educe;
use smallvec::SmallVec;

use crate::prefetch::AHEAD;
use crate::{BodyIndex, Slots, dense_index};

/// A body is at rest while its [fastest point](crate::BodySpec::fastest_speed) is slower than
/// this, in m/s.
pub const SLEEP_SPEED: f32 = 0.05;
/// An island falls asleep when all its bodies have been at rest for this long, in s.
pub const SLEEP_TIME: f32 = 0.5;

/// How long an island that lost a link goes unsplit while a part of it could sleep, in s.
const URGENT_SPLIT_DELAY: f32 = 0.1;
/// How long an island that lost a link goes unsplit while none of it could sleep, in s.
const SPLIT_DELAY: f32 = 2.0;

/// An island of at least this many bodies keeps them sorted by index.
const SORTED_SIZE: usize = 256;

dense_index! {
    /// Names a link in [`Islands`].
    pub LinkId
}
dense_index!(IslandId);

/// An edge of the constraint graph: a contact or a joint.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Link<T> {
    /// What the backend keeps with it.
    pub payload: T,
    /// The same body twice if the other side is not dynamic.
    bodies: [BodyIndex; 2],
    id: LinkId,
}

/// Bodies that wake and sleep together.
#[derive(Debug, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Island<T> {
    /// Both lists are inline while small, because most islands are one body on the ground.
    bodies: SmallVec<[BodyIndex; 4]>,
    links: SmallVec<[Link<T>; 2]>,
    /// The island's position in the awake list, or `None` while it sleeps.
    awake: Option<u32>,
    /// The time since the island lost a link and so may need splitting, in s.
    since_unlink: Option<f32>,
}

impl<T> Island<T> {
    /// Its bodies.
    pub fn bodies(&self) -> &[BodyIndex] {
        &self.bodies
    }

    /// Its links.
    pub fn links(&self) -> &[Link<T>] {
        &self.links
    }
}

/// Where a body or link is kept.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Place {
    island: IslandId,
    position: u32,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Member {
    place: Place,
    time_at_rest: f32,
}

/// All the islands of a world, whose links carry a `T`. Only dynamic bodies are members.
#[derive(Debug, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Islands<T> {
    islands: Slots<IslandId, Island<T>>,
    members: Slots<BodyIndex, Member>,
    links: Slots<LinkId, Place>,
    awake: Vec<IslandId>,
    woken: Vec<BodyIndex>,
    #[cfg_attr(feature = "serde", serde(skip))]
    sets: union_find::DisjointSets,
}

impl<T> Default for Islands<T> {
    fn default() -> Self {
        let (islands, members, links, awake, woken, sets) = Default::default();
        Self { islands, members, links, awake, woken, sets }
    }
}

impl<T: Copy> Islands<T> {
    /// Adds a body, awake and alone.
    pub fn insert(&mut self, body: BodyIndex) {
        let island = self.create();
        self.members
            .insert(body, Member { place: Place { island, position: 0 }, time_at_rest: 0.0 });
        self.islands[island].bodies.push(body);
    }

    /// Removes a body that has no links left.
    pub fn remove(&mut self, body: BodyIndex) {
        let Place { island, position } = self.members.remove(body).place;
        let bodies = &mut self.islands[island].bodies;
        bodies.swap_remove(position as usize);
        if let Some(&moved) = bodies.get(position as usize) {
            self.members[moved].place.position = position;
        } else if bodies.is_empty() {
            self.destroy(island);
        }
    }

    /// Links two bodies, of which at least one is a member. Two islands that this joins become
    /// one, which is awake if either was.
    pub fn link(&mut self, bodies: [Option<BodyIndex>; 2], payload: T) -> LinkId {
        let [first, second] =
            bodies.map(|body| body.filter(|&body| self.members.get(body).is_some()));
        let bodies =
            [first.or(second), second.or(first)].map(|body| body.expect("one is a member"));
        let [one, other] = bodies.map(|body| self.members[body].place.island);
        let island = if one == other { one } else { self.merge(one, other) };
        let id = self.links.add(Place { island, position: 0 });
        self.place_link(island, Link { payload, bodies, id });
        id
    }

    /// Removes a link, and returns what it carried. This wakes nothing.
    pub fn unlink(&mut self, id: LinkId) -> T {
        let Place { island, position } = self.links.release(id);
        let island = &mut self.islands[island];
        let link = island.links.swap_remove(position as usize);
        if let Some(moved) = island.links.get(position as usize) {
            self.links[moved.id].position = position;
        }
        if link.bodies[0] != link.bodies[1] {
            island.since_unlink.get_or_insert(0.0);
        }
        link.payload
    }

    /// What a link carries.
    pub fn payload_mut(&mut self, id: LinkId) -> &mut T {
        let Place { island, position } = self.links[id];
        &mut self.islands[island].links[position as usize].payload
    }

    /// Whether `body` is a member and awake.
    #[inline]
    pub fn is_awake(&self, body: BodyIndex) -> bool {
        self.members
            .get(body)
            .is_some_and(|member| self.islands[member.place.island].awake.is_some())
    }

    /// Wakes the island of `body`, if it is a member, and resets its sleep timer.
    pub fn wake(&mut self, body: BodyIndex) {
        if let Some(member) = self.members.get_mut(body) {
            member.time_at_rest = 0.0;
            let island = member.place.island;
            self.wake_island(island);
        }
    }

    /// Takes one of the bodies that have woken, are still awake, and have not been taken yet.
    pub fn pop_woken(&mut self) -> Option<BodyIndex> {
        while let Some(body) = self.woken.pop() {
            if self.is_awake(body) {
                return Some(body);
            }
        }
        None
    }

    /// The awake islands, in an order that depends only on the calls made.
    pub fn awake(&self) -> impl ExactSizeIterator<Item = &Island<T>> + Clone {
        self.awake.iter().map(|&island| &self.islands[island])
    }

    /// The awake island at `position` in that order.
    pub fn awake_at(&self, position: usize) -> &Island<T> {
        &self.islands[self.awake[position]]
    }

    /// Prefetches the awake island at `position`, if there is one.
    #[inline]
    #[doc(hidden)]
    pub fn prefetch_awake(&self, position: usize) {
        self.awake.get(position).into_iter().for_each(|&island| self.islands.prefetch(island));
    }

    /// Updates sleep after a step of `dt`. Asks of each awake body whether it is `at_rest` and may
    /// sleep, puts to sleep the islands that have rested long enough, and appends their bodies to
    /// `fell_asleep`.
    #[doc(alias("sleep", "deactivate"))]
    pub fn settle(
        &mut self,
        dt: f32,
        mut at_rest: impl FnMut(BodyIndex) -> bool,
        fell_asleep: &mut Vec<BodyIndex>,
    ) {
        self.members.preload(self.awake.len());
        // Backwards, because islands that sleep leave the list and those split off join its end.
        for position in (0..self.awake.len()).rev() {
            self.prefetch_awake(position.wrapping_sub(AHEAD));
            let id = self.awake[position];
            self.sort_bodies(id);
            let island = &mut self.islands[id];
            let mut sleepy = 0;
            for &body in &island.bodies {
                let time = &mut self.members[body].time_at_rest;
                *time = if at_rest(body) { *time + dt } else { 0.0 };
                sleepy += usize::from(*time >= SLEEP_TIME);
            }
            let all_sleepy = sleepy == island.bodies.len();
            let delay = if sleepy > 0 { URGENT_SPLIT_DELAY } else { SPLIT_DELAY };
            island.since_unlink = island.since_unlink.map(|time| time + dt);

            let first_part = self.awake.len();
            if island.since_unlink.is_some_and(|time| all_sleepy || time >= delay) {
                self.split(id);
            } else if !all_sleepy {
                continue;
            }
            for part in (first_part..self.awake.len()).rev().chain([position]) {
                self.sleep_if_rested(self.awake[part], fell_asleep);
            }
        }
    }

    /// Puts to sleep at once the islands that consist of the sorted `bodies`, as
    /// [`settle`](Self::settle) would in time.
    pub fn put_to_sleep(&mut self, bodies: &[BodyIndex], fell_asleep: &mut Vec<BodyIndex>) {
        bodies.iter().for_each(|&body| self.members[body].time_at_rest = SLEEP_TIME);
        let mut ids = Vec::from_iter(bodies.iter().map(|&body| self.members[body].place.island));
        ids.sort_unstable();
        ids.dedup();
        for id in ids {
            if self.islands[id].awake.is_none() {
                continue;
            }
            let first_part = self.awake.len();
            if self.islands[id].since_unlink.is_some() {
                self.split(id);
            }
            for part in (first_part..self.awake.len()).rev() {
                self.sleep_if_rested(self.awake[part], fell_asleep);
            }
            self.sleep_if_rested(id, fell_asleep);
        }
    }

    /// Sorts for locality: bodies added together tend to be near in the world and in memory.
    fn sort_bodies(&mut self, id: IslandId) {
        let bodies = &mut self.islands[id].bodies;
        if bodies.len() >= SORTED_SIZE && !bodies.is_sorted() {
            bodies.sort_unstable();
            (0..)
                .zip(bodies)
                .for_each(|(position, body)| self.members[*body].place.position = position);
        }
    }

    fn sleep_if_rested(&mut self, id: IslandId, fell_asleep: &mut Vec<BodyIndex>) {
        let bodies = &self.islands[id].bodies;
        if bodies.iter().all(|&body| self.members[body].time_at_rest >= SLEEP_TIME) {
            fell_asleep.extend_from_slice(bodies);
            self.leave_awake(id);
        }
    }

    fn wake_island(&mut self, id: IslandId) {
        let island = &mut self.islands[id];
        if island.awake.is_none() {
            island.awake = Some(self.awake.len() as u32);
            self.awake.push(id);
            self.woken.extend(&island.bodies);
            for &body in &island.bodies {
                self.members[body].time_at_rest = 0.0;
            }
        }
    }

    fn leave_awake(&mut self, id: IslandId) {
        if let Some(position) = self.islands[id].awake.take() {
            self.awake.swap_remove(position as usize);
            if let Some(&moved) = self.awake.get(position as usize) {
                self.islands[moved].awake = Some(position);
            }
        }
    }

    fn create(&mut self) -> IslandId {
        let id = self.islands.add(Island {
            bodies: SmallVec::new(),
            links: SmallVec::new(),
            awake: None,
            since_unlink: None,
        });
        self.wake_island(id);
        id
    }

    fn destroy(&mut self, id: IslandId) -> Island<T> {
        self.leave_awake(id);
        self.islands.release(id)
    }

    /// Merges the smaller island into the larger.
    fn merge(&mut self, one: IslandId, other: IslandId) -> IslandId {
        if self.islands[one].awake.is_some() || self.islands[other].awake.is_some() {
            self.wake_island(one);
            self.wake_island(other);
        }
        let size = |id| self.islands[id].bodies.len();
        let (kept, absorbed) = if size(one) >= size(other) { (one, other) } else { (other, one) };
        let absorbed = self.destroy(absorbed);
        absorbed.bodies.into_iter().for_each(|body| self.place_body(kept, body));
        absorbed.links.into_iter().for_each(|link| self.place_link(kept, link));
        self.islands[kept].since_unlink = self.islands[kept].since_unlink.or(absorbed.since_unlink);
        kept
    }

    /// Splits an island into its connected components. That of the first body keeps `id`, and the
    /// others become awake islands.
    fn split(&mut self, id: IslandId) {
        self.islands[id].since_unlink = None;
        let island = &self.islands[id];
        let sets = &mut self.sets;
        sets.reset(island.bodies.len());
        for link in &island.links {
            sets.union(link.bodies.map(|body| self.members[body].place.position as usize));
        }
        if sets.count == 1 {
            return;
        }

        // The kept component is compacted in place.
        let mut bodies = std::mem::take(&mut self.islands[id].bodies);
        for (position, &body) in bodies.iter().enumerate() {
            let part = match self.sets.find(position) {
                0 => continue,
                first if first == position => self.create(),
                first => self.members[bodies[first]].place.island,
            };
            self.place_body(part, body);
        }
        bodies.retain(|body| self.members[*body].place.island == id);
        (0..)
            .zip(&bodies)
            .for_each(|(position, &body)| self.members[body].place.position = position);

        let mut links = std::mem::take(&mut self.islands[id].links);
        links.retain(|link| {
            let part = self.members[link.bodies[0]].place.island;
            if part != id {
                self.place_link(part, *link);
            }
            part == id
        });
        (0..).zip(&links).for_each(|(position, link)| self.links[link.id].position = position);
        (self.islands[id].bodies, self.islands[id].links) = (bodies, links);
    }

    fn place_body(&mut self, island: IslandId, body: BodyIndex) {
        let bodies = &mut self.islands[island].bodies;
        self.members[body].place = Place { island, position: bodies.len() as u32 };
        bodies.push(body);
    }

    fn place_link(&mut self, island: IslandId, link: Link<T>) {
        let links = &mut self.islands[island].links;
        self.links[link.id] = Place { island, position: links.len() as u32 };
        links.push(link);
    }
}

#[cfg(test)]
mod tests;

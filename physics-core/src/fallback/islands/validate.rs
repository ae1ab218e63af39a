//! Checks islands that were read from a file.

use super::{Island, IslandId, Islands, LinkId, Place};
use crate::BodyIndex;

#[doc(hidden)]
impl<T> Islands<T> {
    pub fn contains(&self, body: BodyIndex) -> bool {
        self.members.get(body).is_some()
    }

    pub fn members(&self) -> impl Iterator<Item = BodyIndex> {
        self.members.iter().map(|(body, _)| body)
    }

    /// Each link, with the members that it joins.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, [BodyIndex; 2], &T)> {
        let links = self.islands.iter().flat_map(|(_, island)| &island.links);
        links.map(|link| (link.id, link.bodies, &link.payload))
    }

    /// Whether each body, link and awake island is listed once, at the place that it names.
    pub fn is_consistent(&self) -> bool {
        let all = || self.islands.iter().map(|(_, island)| island);
        self.islands.is_consistent()
            && self.links.is_consistent()
            && self.islands.iter().all(|(id, island)| is_in_place(self, id, island))
            && all().map(|island| island.bodies.len()).sum::<usize>() == self.members().count()
            && self.links().count() == self.links.iter().count()
            && all().filter_map(|island| island.awake).count() == self.awake.len()
    }
}

fn is_in_place<T>(all: &Islands<T>, id: IslandId, island: &Island<T>) -> bool {
    let is_at = |place: &Place, position| (place.island, place.position) == (id, position);
    let place_of = |body| all.members.get(body).map(|member| &member.place);
    let is_here = |body| place_of(body).is_some_and(|place| place.island == id);
    (0..).zip(&island.bodies).all(|(at, &body)| place_of(body).is_some_and(|it| is_at(it, at)))
        && (0..).zip(&island.links).all(|(at, link)| {
            all.links.get(link.id).is_some_and(|it| is_at(it, at))
                && link.bodies.into_iter().all(is_here)
        })
        && island.awake.is_none_or(|at| all.awake.get(at as usize) == Some(&id))
}

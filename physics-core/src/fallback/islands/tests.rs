use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::testing::config;

const BODIES: u32 = 12;

/// The bodies that `links` connect to `start`, by flooding.
fn connected(start: u32, links: &[(LinkId, [u32; 2])]) -> BTreeSet<u32> {
    let mut reached = BTreeSet::from([start]);
    for (_, ends) in links.iter().cycle().take(links.len() * BODIES as usize) {
        if ends.iter().any(|end| reached.contains(end)) {
            reached.extend(ends);
        }
    }
    reached
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn just_what_hangs_together_stays_awake_and_wakes_together(
        added in prop::collection::vec([0..BODIES, 0..BODIES], 1..20),
        removed in prop::collection::vec(any::<prop::sample::Index>(), 0..10),
        [restless, poked] in [0..BODIES, 0..BODIES],
    ) {
        let mut islands = Islands::default();
        (0..BODIES).for_each(|body| islands.insert(BodyIndex(body)));
        let link = |ends: [u32; 2]| (islands.link(ends.map(|end| Some(BodyIndex(end))), ends), ends);
        let mut links: Vec<_> = added.into_iter().map(link).collect();
        for choice in removed.iter().take(links.len()) {
            let (id, ends) = links.swap_remove(choice.index(links.len()));
            prop_assert_eq!(islands.unlink(id), ends);
        }
        let awake = |islands: &Islands<_>| -> BTreeSet<u32> {
            (0..BODIES).filter(|&body| islands.is_awake(BodyIndex(body))).collect()
        };

        let mut fell_asleep = Vec::new();
        for _ in 0..4 {
            prop_assert!(fell_asleep.is_empty());
            islands.settle(SLEEP_TIME / 4.0, |body| body.0 != restless, &mut fell_asleep);
        }
        prop_assert_eq!(awake(&islands), connected(restless, &links));
        prop_assert_eq!(fell_asleep.len() + awake(&islands).len(), BODIES as usize);

        islands.wake(BodyIndex(poked));
        prop_assert_eq!(awake(&islands), &connected(restless, &links) | &connected(poked, &links));
    }
}

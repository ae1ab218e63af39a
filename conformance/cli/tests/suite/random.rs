//! Random calls, valid and not, do the same on each backend as the model says.

use physics_api::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::call::{Call, VERBS};
use crate::model::Game;

fn call() -> impl Strategy<Value = Call> {
    let vector = proptest::array::uniform3(-1.0_f32..1.0).prop_map(Vec3::from);
    let poison = select(vec![f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1e20, f32::MAX]);
    let verbs = VERBS.iter().flat_map(|&(verb, weight)| std::iter::repeat_n(verb, weight));
    let (verb, picks) = (select(verbs.collect::<Vec<_>>()), any::<[u8; 3]>());
    (verb, picks, vector, 0.0_f32..1.0, proptest::option::weighted(0.1, poison)).prop_map(
        |(verb, picks, vector, share, poison)| Call { verb, picks, vector, share, poison },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap()),
        max_shrink_iters: 400,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_calls_keep_the_contract(calls in proptest::collection::vec(call(), 0..200)) {
        let answers: Vec<Vec<_>> = AnyWorld::BACKENDS.iter().map(|backend| {
            let mut game = Game::new(backend);
            let answers = calls.iter().map(|call| game.play(call)).collect();
            game.finish();
            answers
        }).collect();
        for other in &answers[1..] {
            prop_assert_eq!(other, &answers[0]);
        }
    }
}

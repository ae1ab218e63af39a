//! On the quick set of generated scenes, each built-in backend breaks only the properties that it
//! is known to, and about as often.

use physics_conformance::properties::Survey;
use physics_conformance::{Engine, Outcome};

fn keeps_properties(backend: &str, seeds: u64) {
    let rates = Survey::new(0..seeds).run(&[Engine::built_in(backend).unwrap()], || {});
    assert!(rates.iter().all(|rate| rate.checked > 0), "a property applies to no scene");
    let failures = rates.iter().filter(|rate| rate.outcome == Outcome::Fail);
    let failures: String = failures.map(|rate| format!("{rate} {:?}\n", rate.failures)).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[cfg(feature = "native")]
#[test]
fn native_keeps_properties() {
    keeps_properties("native", Survey::QUICK);
}

/// Each of these scenes once broke an invariant, in a way that the quick set does not show.
#[cfg(feature = "native")]
#[test]
fn native_keeps_invariants_in_hard_scenes() {
    use physics_conformance::properties::{Property, SceneDef, check};

    let scenes = [
        (918, "a rod is pushed out of a deep overlap"),
        (2808, "a spinning plate is hit"),
        (2342, "the parts of a tumbling mechanism press on each other"),
        (993, "a light link hangs between two taut rods"),
        (4135, "a joint is torn while its light body lies on the floor"),
        (4646, "a thin rod is welded between two heavy bodies"),
        (13_024, "a mechanism tumbles at 240 Hz"),
        (13_389, "a joint all but forbids a bounce"),
        (15_876, "the sweep stops a spinning needle step after step"),
        (58_277, "a long, thin wall of 674 small bricks stands awake"),
    ];
    let with_extras = [
        (7_300_483, "a plate gives way inside a collision of twelve bodies"),
        (8_002_531, "the tip of a spinning cone is found deep in a soft floor"),
        (8_005_334, "a box gives way to a capsule that tumbles"),
        (8_000_166, "the tiny links of a hanging chain spin against each other"),
        (8_001_151, "a rod between two heavy bodies spins at 1000 rad/s"),
        (9_211_213, "a heavy cart whips a thin track round"),
        (9_220_050, "the tip of a cone goes under a mesh"),
        (9_222_682, "a lively plate lands on two corners, and slides"),
        (9_239_945, "a hit sets tiny bodies spinning at 500 rad/s"),
        (9_240_008, "a tiny plate is found deep in a soft cylinder"),
        (9_242_646, "friction keeps an over-relaxed impact from converging"),
        (9_254_260, "a rod that spins about its length rubs on another"),
        (9_313_557, "a cylinder gives way among bodies that block each other's paths"),
        (9_605_114, "two plates fly apart, spinning at 800 rad/s"),
        (9_915_723, "the springs of a pendulum's joints store energy at each swing"),
        (40_004_865, "a plate gives way in a chain whose rods spin about their lengths"),
        (40_006_262, "a stack of plates rings in step with its rate of substeps"),
        (46_010_087, "a light link is jammed between heavy ones"),
        (46_018_221, "two gears would have been on one line"),
        (47_025_261, "a capsule spins on its end like a top"),
        (60_017_151, "a link gives way as its chain bounces off the floor"),
        (71_000_893, "rods give way to each other as their mechanism tumbles"),
        (81_000_771, "a hit flings a tiny, torn mechanism at the wall of a moving room"),
        (101_013_283, "a thin stick lands spinning on a moving mesh"),
        (101_013_848, "a tiny mechanism ricochets into the ceiling of a moving room"),
    ];
    let scenes = scenes.map(|it| (it, false)).into_iter().chain(with_extras.map(|it| (it, true)));
    let invariants = Vec::from_iter(Property::ALL.iter().copied().filter(|it| !it.is_relation()));
    for ((seed, what), extras) in scenes {
        let engine = Engine::built_in("native").unwrap();
        for verdict in check(&SceneDef::generate_with(seed, extras), &invariants, &engine) {
            assert!(verdict.holds(), "in scene {seed}, where {what}, {verdict}");
        }
    }
}

#[cfg(feature = "native")]
#[test]
fn native_takes_tiles_for_one_piece_in_hard_scenes() {
    use physics_conformance::properties::{Property, check};

    let scenes = [
        (80_001_019, "one body lands hard across a seam"),
        (80_000_399, "a card that lies across seams is hit"),
        (80_000_931, "a ball reaches a thin floor just as the step ends"),
        (80_008_094, "CCD sweeps a spinning body over the seams"),
        (80_003_647, "the end of a spinning rod is found right through the floor"),
    ];
    let engine = Engine::built_in("native").unwrap();
    for (seed, what) in scenes {
        let verdicts = check(&Property::SameTiled.scene(seed), &[Property::SameTiled], &engine);
        assert!(verdicts[0].holds(), "in scene {seed}, where {what}, {}", verdicts[0]);
    }
}

/// A mechanism hits the deck at 45 m/s, and needs so many substeps that it must stop within 1/600 s.
#[cfg(feature = "native")]
#[test]
fn native_takes_a_hard_hit_on_a_deck_for_no_crush() {
    use physics_conformance::properties::{Property, check};

    let (property, engine) = (Property::SameCarried, Engine::built_in("native").unwrap());
    let verdict = check(&property.scene(101_003_453), &[property], &engine).remove(0);
    assert!(verdict.holds(), "{verdict}");
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_keeps_properties() {
    keeps_properties("rapier", Survey::QUICK);
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_gains_no_energy_in_hard_scenes() {
    use physics_conformance::properties::{Property, SceneDef, check};

    let scenes = [
        (8_101_264, "the end of a plank goes under a mesh"),
        (8_101_566, "a light link between heavy ones stays open"),
        (8_101_687, "the rope of a pulley snaps taut"),
        (9_400_643, "a perfectly elastic capsule rattles in a small room"),
        (21_001_189, "a light link hangs from an anchor that moves"),
        (48_001_070, "a cart's path hits a wall, and one step gains forty times the energy"),
        (43_004_627, "lively beads with axial friction collide"),
        (95_003_007, "a corner swings into a stiff spring, and a short step follows"),
        (20_001_686, "a tiny cart rattles in a room that moves"),
    ];
    let properties = [Property::NoEnergyGain, Property::SafeCarried];
    for (seed, what) in scenes {
        let engine = Engine::built_in("rapier").unwrap();
        for verdict in check(&SceneDef::generate(seed), &properties, &engine) {
            assert!(verdict.holds(), "in scene {seed}, where {what}, {verdict}");
        }
    }
}

#[cfg(feature = "ode")]
#[test]
fn ode_keeps_properties() {
    // It is by far the slowest.
    keeps_properties("ode", Survey::QUICK / 2);
}

//! Lists of cases that several topics run through.

use physics_api::Error;

use super::*;

/// How two coefficients give the pair's.
type Mix = fn(f32, f32) -> f32;

/// Every pair of mixing rules, with its name and the mix that the contract asks for.
pub fn rule_pairs() -> Vec<(String, [Option<MixRule>; 2], Mix)> {
    let average: Mix = |one, other| 0.5 * (one + other);
    let by_priority: [(&str, Option<MixRule>, Mix); 5] = [
        ("average", Some(MixRule::Average), average),
        ("minimum", Some(MixRule::Minimum), f32::min),
        ("maximum", Some(MixRule::Maximum), f32::max),
        ("multiply", Some(MixRule::Multiply), |one, other| one * other),
        ("no rule", None, average),
    ];
    let mut pairs = Vec::new();
    for (rank, &(winner, rule, mix)) in by_priority.iter().enumerate() {
        for &(loser, other, _) in &by_priority[rank..] {
            // The winner is on either side in turn.
            let rules = if pairs.len() % 2 == 0 { [rule, other] } else { [other, rule] };
            pairs.push((format!("{winner} with {loser}"), rules, mix));
        }
    }
    pairs
}

/// The ways to attach a body by a joint. Each has a name, whether the other side is a fixed body
/// rather than the world, and the sign of the body's motion in the joint's coordinates.
pub const JOINT_SIDES: [(&str, bool, f32); 4] = [
    ("with the world first", false, 1.0),
    ("with a body first", true, 1.0),
    ("with the world second", false, -1.0),
    ("with a body second", true, -1.0),
];

/// Something that a game does to a body.
pub type Change = fn(&mut Scene, BodyId) -> Result<(), Error>;

/// The ways to separate a body at once from whatever it touches.
pub const SEPARATIONS: [(&str, Change); 7] = [
    ("removing", |scene, body| scene.remove_body(body)),
    ("disabling", |scene, body| scene.body_mut(body).map(|mut body| body.set_enabled(false))),
    ("teleporting", |scene, body| scene.body_mut(body)?.set_position(Vec3::X * 500.0)),
    ("filtering out", |scene, body| scene.surface(body)?.set_filter(Filter::new(1, 0))),
    ("stripping", |scene, body| {
        let collider = scene.collider_of(body)?;
        scene.remove_collider(collider)
    }),
    ("shifting the collider of", |scene, body| {
        scene.surface(body)?.set_local_pose((Vec3::X * 500.0).into())
    }),
    ("replacing", |scene, body| {
        scene.remove_body(body)?;
        scene.add_body(block(Vec3::X * 500.0)).map(drop)
    }),
];

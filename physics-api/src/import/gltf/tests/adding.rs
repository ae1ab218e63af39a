//! Adding a scene to a world.

use super::{BOX, CAPSULE, SPHERE, document, json, moving, read, solid};
use crate::{Ability, AnyWorld, Body, BodyDef, Collider, Shape, World};

/// A world that takes boxes and spheres but no capsules, and simulates nothing.
fn world() -> AnyWorld {
    crate::api::tests::world(&[Ability::Cuboids, Ability::Spheres])
}

#[test]
fn each_copy_has_its_own_handles_under_the_files_names() {
    let scene = read(&document([
        solid(json!({}), BOX),
        moving(json!({"name": "Cart", "children": [2]}), json!({"mass": 40})),
        solid(json!({"name": "Lamp"}), SPHERE),
    ]));
    let world: &mut dyn World = &mut world();
    let copies = [(); 2].map(|()| scene.add_to(world).unwrap());
    assert_ne!(copies[0].body("node0"), copies[1].body("node0"));
    for copy in copies {
        let cart = world.body(copy.body("Cart").unwrap()).unwrap();
        let lamp = world.collider(copy.collider("Lamp").unwrap()).unwrap();
        assert_eq!((cart.mass(), lamp.body()), (40.0, cart.id()));
        assert_eq!((lamp.shape(), copy.body("Lamp")), (&Shape::sphere(0.5), None));
    }
}

#[test]
fn a_scene_that_is_refused_halfway_leaves_no_body_behind() {
    let mut world = world();
    let own = world.add_body(BodyDef::dynamic()).unwrap();
    let scene = read(&document([BOX, SPHERE, CAPSULE].map(|shape| solid(json!({}), shape))));
    assert_eq!(
        scene.add_to(&mut world).unwrap_err().to_string(),
        "test.gltf: node 2: the idle backend does not support capsules"
    );
    assert_eq!(Vec::from_iter(world.bodies().map(|body| body.id())), [own]);
}

#[test]
fn a_body_that_was_made_invalid_is_found_before_any_is_added() {
    let mut scene = read(&document([BOX, BOX].map(|shape| solid(json!({}), shape))));
    scene.bodies[1].def.position.x = f32::NAN;
    let [mut refusing, mut fresh] = [world(), world()];
    assert!(scene.add_to(&mut refusing).unwrap_err().to_string().contains("node 1: position"));
    let next = |world: &mut AnyWorld| world.add_body(BodyDef::fixed()).unwrap().to_string();
    assert_eq!(next(&mut refusing), next(&mut fresh));
}

//! Colliders from meshes and scenes, and debug drawing.

use bevy_asset::{AssetServer, Assets, Handle, RenderAssetUsages};
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use physics_api::{Geometry, Hull};

use crate::game::*;

/// Boxes of 1 m at these centres, as one mesh.
fn boxes(centers: &[Vec3]) -> Mesh {
    let corners =
        (0..8_u8).map(|at| Vec3::from([1, 2, 4].map(|bit| f32::from(at & bit != 0) - 0.5)));
    let shape = Shape::convex_hull(Vec::from_iter(corners)).unwrap();
    let Geometry::Hull(hull) = shape.geometry() else { unreachable!() };
    let positions =
        centers.iter().flat_map(|center| hull.vertices().iter().map(move |it| it + center));
    let indices = (0..centers.len() as u32)
        .flat_map(|at| Hull::triangles(hull).flatten().map(move |it| it + 8 * at));
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(positions))
        .with_inserted_indices(Indices::U32(indices.collect()))
}

fn meshes(game: &mut Game) -> Mut<'_, Assets<Mesh>> {
    game.ecs().resource_mut()
}

/// The height of the first surface below `x`.
fn height(game: &Game, x: f32) -> Option<f32> {
    let filter = SpatialQueryFilter::default();
    Some(game.physics().cast_ray(Vec3::new(x, 9.0, 0.0), Dir3::NEG_Y, 20.0, &filter)?.point.y)
}

#[test]
fn a_body_waits_for_its_mesh_and_follows_it() {
    on_each_backend(|mut game| {
        let mesh = meshes(&mut game).reserve_handle();
        let body = game.spawn(RigidBody::Dynamic);
        game.spawn((ChildOf(body), Mesh3d(mesh.clone()), ColliderConstructor::ConvexHullFromMesh));
        game.run(3);
        assert_eq!(game.position(body), Vec3::ZERO);

        meshes(&mut game).insert(&mesh, boxes(&[Vec3::ZERO])).unwrap();
        game.run(1);
        assert_close(game.body(body).mass(), 1000.0, 0.1);
        meshes(&mut game).insert(&mesh, boxes(&[Vec3::ZERO, Vec3::X * 2.0])).unwrap();
        game.run(2);
        assert_close(game.body(body).mass(), 3000.0, 0.1);
    });
}

#[test]
fn a_decomposition_keeps_the_gap_that_a_hull_fills() {
    let mut game = Game::new(plugin("native")).weightless();
    let mesh = meshes(&mut game).add(boxes(&[Vec3::X * -1.5, Vec3::X * 1.5]));
    let constructor = ColliderConstructor::ConvexDecompositionFromMeshWithConfig {
        max_parts: 2,
        resolution: 16,
        concavity: 0.01,
    };
    let body = game.spawn((RigidBody::Dynamic, ColliderMesh(mesh), constructor));
    game.run(1);
    assert_eq!(height(&game, 0.0), None);
    assert_close(height(&game, 1.5).unwrap(), 0.5, 0.01);
    game.entity(body).insert(ColliderConstructor::ConvexHullFromMesh);
    game.run(1);
    assert_close(height(&game, 0.0).unwrap(), 0.5, 0.01);
}

#[test]
fn a_scene_gets_its_colliders_once_it_is_spawned() {
    on_each_backend(|mut game| {
        game.record::<CollidersReady>();
        let hierarchy = ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
            .with_constructor_for_name("ball", ColliderConstructor::Sphere { radius: 1.0 })
            .without_constructor_for_name("grass");
        let root = game.spawn((hierarchy, Transform::from_scale(Vec3::splat(2.0))));
        game.run(2);
        assert_eq!(game.take::<CollidersReady>(), []);

        // As in glTF, each named node has its mesh on a child.
        let mesh = meshes(&mut game).add(boxes(&[Vec3::ZERO]));
        for (name, x) in [("wall", 0.0), ("ball", 5.0), ("grass", 10.0)] {
            game.spawn((
                ChildOf(root),
                Name::new(name),
                at(x, 0.0, 0.0),
                children![Mesh3d(mesh.clone())],
            ));
        }
        game.spawn((ChildOf(root), Mesh3d(mesh), Collider::sphere(2.0), at(15.0, 0.0, 0.0)));
        game.run(3);
        assert!(game.take::<CollidersReady>().iter().map(|it| it.entity).eq([root]));
        let heights =
            |game: &Game| [0.0, 10.0, 20.0, 30.0].map(|x| height(game, x).map(f32::round));
        assert_eq!(heights(&game), [Some(1.0), Some(2.0), None, Some(4.0)]);

        game.entity(root).insert(ColliderConstructorHierarchy::new(None));
        game.run(1);
        assert_eq!(heights(&game), [None, None, None, Some(4.0)]);
    });
}

#[test]
fn a_mesh_that_is_no_use_or_fails_to_load_is_told() {
    let mut game = Game::new(plugin("native"));
    let empty = Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default());
    let missing: Handle<Mesh> = game.ecs().resource::<AssetServer>().load("missing.glb");
    for mesh in [meshes(&mut game).add(empty), missing] {
        let entity = game.spawn((Mesh3d(mesh), ColliderConstructor::TrimeshFromMesh));
        // Another thread finds that the file is missing.
        let errors = std::iter::repeat_with(|| {
            game.run(1);
            game.take::<PhysicsError>()
        });
        let errors = errors.take(100_000).find(|errors| !errors.is_empty()).unwrap();
        assert!(errors.iter().map(|error| error.entity).eq([Some(entity)]));
    }
}

#[cfg(feature = "gizmos")]
#[test]
fn gizmos_show_the_twelve_edges_of_a_box() {
    use bevy_gizmos::{GizmoAsset, GizmoPlugin};

    let mut game = Game::new(plugin("native"));
    game.0.init_resource::<Assets<bevy_mesh::skinning::SkinnedMeshInverseBindposes>>();
    game.0.add_plugins((GizmoPlugin, PhysicsDebugPlugin));
    game.spawn(cube());
    game.run(1);
    let drawn = game.ecs().resource::<Assets<GizmoAsset>>().iter();
    let ends = Vec::from_iter(drawn.flat_map(|(_, gizmo)| gizmo.buffer().list_positions.clone()));
    assert_eq!(ends.len(), 24);
    assert!(ends.iter().all(|end| end.abs() == Vec3::splat(0.5)));
}

#[test]
fn a_body_stops_waiting_for_a_child_that_has_left() {
    let leavings: [fn(EntityWorldMut); 3] = [
        |child| child.despawn(),
        |mut child| _ = child.remove::<ChildOf>(),
        |mut child| _ = child.insert(ColliderDisabled),
    ];
    for leave in leavings {
        on_each_backend(|mut game| {
            let mesh = Mesh3d(meshes(&mut game).reserve_handle());
            let body = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
            let child = game.spawn((ChildOf(body), mesh, ColliderConstructor::ConvexHullFromMesh));
            game.run(3);
            leave(game.entity(child));
            game.run(64);
            assert_close(game.position(body).y, -0.5 * GRAVITY, 0.1);
        });
    }
}

#[test]
fn a_scene_that_grows_leaves_the_games_choices_alone() {
    on_each_backend(|mut game| {
        let mesh = Mesh3d(meshes(&mut game).add(boxes(&[Vec3::ZERO])));
        let root =
            game.spawn(ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh));
        let [loose, tall] =
            [0.0, 5.0].map(|x| game.spawn((mesh.clone(), at(x, 0.0, 0.0), ChildOf(root))));
        game.run(2);
        game.entity(loose).insert((RigidBody::Dynamic, ColliderConstructor::ConvexHullFromMesh));
        game.entity(tall).insert(Collider::cuboid(1.0, 4.0, 1.0));
        game.run(2);
        game.spawn((mesh, at(10.0, 0.0, 0.0), ChildOf(root)));
        game.run(2);
        assert_eq!(
            *game.get::<ColliderConstructor>(loose),
            ColliderConstructor::ConvexHullFromMesh
        );
        assert_close(height(&game, 5.0).unwrap(), 2.0, 1e-4);
        assert_close(height(&game, 10.0).unwrap(), 0.5, 1e-4);
    });
}

#[test]
fn without_its_collider_mesh_an_entity_goes_back_to_the_drawn_one() {
    on_each_backend(|mut game| {
        let [drawn, solid] = [Vec3::Y, Vec3::ZERO].map(|it| meshes(&mut game).add(boxes(&[it])));
        let rock =
            game.spawn((Mesh3d(drawn), ColliderMesh(solid), ColliderConstructor::TrimeshFromMesh));
        game.run(2);
        game.entity(rock).remove::<ColliderMesh>();
        game.run(1);
        assert_close(height(&game, 0.0).unwrap(), 1.5, 1e-4);
    });
}

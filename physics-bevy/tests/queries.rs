//! Rays, casts and overlaps.

use bevy_ecs::system::RunSystemOnce;

use crate::game::*;

#[test]
fn queries_name_entities_and_obey_their_filter() {
    on_each_backend(|mut game| {
        let sensor = game.spawn((cube(), Sensor, at(2.0, 0.0, 0.0)));
        let body = game.spawn((RigidBody::Kinematic, at(4.0, 0.0, 0.0)));
        let near = game.spawn((ChildOf(body), cube()));
        let far = game.spawn((cube(), CollisionLayers::new(2, !0), at(6.0, 0.0, 0.0)));
        game.run(1);
        let check = move |query: SpatialQuery| {
            let all = SpatialQueryFilter::default;
            let first = |filter| {
                query
                    .cast_ray(Vec3::ZERO, Dir3::X, 9.0, &filter)
                    .map(|it| (it.entity, it.body, it.distance))
            };
            assert_eq!(first(all()), Some((near, body, 3.5)));
            assert_eq!(first(all().with_sensors()), Some((sensor, sensor, 1.5)));
            let is_far = |entity| entity == far;
            for filter in [
                SpatialQueryFilter::from_mask(2),
                SpatialQueryFilter::from_excluded_entities([body]),
                SpatialQueryFilter::from_excluded_entities([near]),
                all().with_predicate(&is_far),
            ] {
                assert_eq!(first(filter), Some((far, far, 5.5)));
            }
            let hits = query.ray_hits(Vec3::ZERO, Dir3::X, 9.0, &all());
            assert!(hits.iter().map(|hit| hit.entity).eq([near, far]));

            let pair = Collider::compound(
                [0.0, 1.0].map(|x| (Vec3::X * x, Quat::IDENTITY, Collider::sphere(0.5))),
            );
            let cast = query.cast_shape(&pair, Vec3::ZERO, Quat::IDENTITY, Dir3::X, 9.0, &all());
            assert_close(cast.unwrap().distance, 2.0, 1e-3);
            assert_eq!(
                query.shape_intersections(&pair, Vec3::X * 3.5, Quat::IDENTITY, &all()),
                [near]
            );
            assert_eq!(query.point_intersections(Vec3::X * 6.0, &all()), [far]);
            let nearest = query.project_point(Vec3::X * 9.0, 5.0, &all()).unwrap();
            assert_eq!((nearest.entity, nearest.point), (far, Vec3::X * 6.5));
        };
        game.ecs().run_system_once(check).unwrap();
    });
}

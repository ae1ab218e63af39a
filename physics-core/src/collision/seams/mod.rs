//! Ghost collisions at the seams between colliders, such as the tiles of a floor.
//!
//! A body that slides on one *piece* has sunk into it a little, or is predicted to. So it meets the
//! edge or the side of the next piece, which on a floor of one piece would not be there.
//!
//! Such a contact lies at or under the *rim* of a face, and its normal leans out over that rim. A
//! probe just past the rim tells whether a neighbouring piece carries the face on. If one does, the
//! rim is a seam, and the contact is made anew along the face's normal. Nothing is precomputed, so
//! pieces may come, go and move, and may cover only part of an edge.

mod face;
pub(crate) mod floor;
pub(crate) mod floor_part;
pub(crate) mod patch;
mod pressure;
mod site;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::convex::clipping::{Contact, Contacts, clip_to_plane, least_separation};
use super::convex::reduction::reduce;
use super::convex::shape::{ConvexShape, SupportFace};
use super::manifold::{MAX_POINTS, Manifold};
use super::query::{cast_ray, closest_point};
use super::{MAX_SINK, Placed};
use crate::{Aabb, Pose, Ray};
use face::Face;
use site::{Rim, Setting, Site, Verdict};

/// The widest gap between two pieces that is still a seam, in m. A step of half this is one too.
const MAX_GAP: f32 = 0.003;

/// The widest gap that is a seam for `shape`, which must not fit into it.
fn bridged_gap(shape: &ConvexShape<'_>) -> f32 {
    MAX_GAP.min(1.5 * shape.half_thickness)
}

/// A fixed or kinematic collider beside a piece.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour<'a> {
    /// Its shape and pose.
    pub placed: Placed<'a>,
    /// Whether it is one-way, so that a shape may be passing through it.
    pub is_one_way: bool,
}

/// The box in which to look for the neighbours of a `piece`, for a `convex` shape that moves by
/// `travel` relative to it.
pub fn neighbourhood(piece: &Placed<'_>, convex: &Placed<'_>, travel: Vec3, margin: f32) -> Aabb {
    let path = convex.bounds().grown(margin + 2.0 * MAX_GAP).swept(travel);
    let near = piece.bounds().grown(2.0 * MAX_GAP).swept(-travel);
    Aabb::new(path.min.max(near.min), path.max.min(near.max))
}

/// Whether the `manifold` that a convex shape has on a [floor](floor::Floor), at this `fraction` of its
/// travel, is a ghost collision. The ends of two pieces are flush too, and may lie under the rim of a third.
/// `piece` bears the first point.
pub fn is_ghost<'a>(
    [piece, convex]: [&Placed<'a>; 2],
    neighbours: &'a [Neighbour<'a>],
    (travel, margin): (Vec3, f32),
    (manifold, fraction): (&Manifold, f32),
) -> bool {
    let judge = |Seams { setting, .. }| {
        let first = manifold.points.first()?;
        let point = piece
            .pose
            .inverse_transform_point(first.position - manifold.normal * (0.5 * first.separation));
        let normal = piece.pose.inverse_transform_vector(manifold.normal);
        Site::new(&setting, point, normal, fraction)?.judge(normal)
    };
    Seams::new(piece, convex, neighbours, travel, margin).and_then(judge).is_some()
}

/// A piece among its neighbours, and a convex shape that moves over it. Vectors are in the piece's
/// local space.
#[doc(alias("ghost", "internal_edge"))]
pub(super) struct Seams<'a> {
    setting: Setting<'a>,
    shape: ConvexShape<'a>,
    pose: Pose,
    margin: f32,
}

impl<'a> Seams<'a> {
    /// `None` if there can be no seam.
    #[inline]
    pub fn new(
        piece: &Placed<'a>,
        convex: &Placed<'a>,
        neighbours: &'a [Neighbour<'a>],
        travel: Vec3,
        margin: f32,
    ) -> Option<Self> {
        neighbours.first()?;
        let (shape, pose) =
            (ConvexShape::new(convex.shape.geometry())?, convex.pose.relative_to(&piece.pose));
        let gap = bridged_gap(&shape);
        let setting = Setting {
            piece: *piece,
            convex: *convex,
            neighbours,
            center: pose.transform_point(shape.center()),
            travel: piece.pose.inverse_transform_vector(travel),
            gap,
            tolerance: 0.5 * gap + 4.0 * f32::EPSILON * convex.pose.position.abs().max_element(),
            sink: MAX_SINK + 0.1 * shape.half_thickness,
        };
        Some(Self { setting, shape, pose, margin })
    }

    /// Replaces the `manifold` of a convex piece, taken at this `fraction` of the travel, if it is a
    /// ghost collision.
    pub fn weld(&self, manifold: &mut Manifold, fraction: f32) {
        let pose = &self.setting.piece.pose;
        let contacts = ArrayVec::<_, MAX_POINTS>::from_iter(manifold.points.iter().map(|point| {
            let surface = point.position + manifold.normal * (0.5 * point.separation);
            (pose.inverse_transform_point(surface), point.separation)
        }));
        let normal = pose.inverse_transform_vector(manifold.normal);
        if let Some((normal, contacts)) = self.replace(normal, &contacts, fraction) {
            *manifold = Manifold::new(normal, manifold.separation).with(&contacts).placed(pose);
        }
    }

    /// The normal and contacts that take the place of these, if these are a ghost collision. There
    /// may be none. Contacts are on the convex shape, at this `fraction` of its travel.
    pub fn replace(
        &self,
        normal: Vec3,
        contacts: &[Contact],
        fraction: f32,
    ) -> Option<(Vec3, ArrayVec<Contact, MAX_POINTS>)> {
        let (setting, separation) = (&self.setting, least_separation(contacts));
        let mut first: Option<(Site<'_>, Verdict)> = None;
        // The other points of a manifold lie wherever clipping has put them.
        for &(point, own) in contacts.iter().filter(|it| it.1 <= separation + 0.5 * setting.gap) {
            let site_at =
                |distance| Site::new(setting, point - normal * distance, normal, fraction);
            let mut site = site_at(own.min(0.0))?;
            let mut verdict = site.judge(normal);
            if verdict.is_none() && !setting.piece.shape.geometry().has_volume() {
                if own > setting.tolerance {
                    // Another triangle may be nearer to the shape's point than the one that it meets.
                    site = site_at(own)?;
                    verdict = site.judge(normal);
                }
                if verdict.is_none() && own > separation && site.is_beside_rim(normal) {
                    continue;
                }
            }
            let verdict = verdict?;
            if first.as_ref().is_none_or(|first| verdict < first.1) {
                first = Some((site, verdict));
            }
        }
        let (site, verdict) = first?;
        let Some((face, rim)) = site.true_face(normal, verdict) else {
            return Some((normal, ArrayVec::new()));
        };

        let pose = Pose::new(self.pose.position + setting.travel * fraction, self.pose.rotation);
        let shape = self.shape.at(&pose);
        let mut on_face = self.face_contacts(&shape, face, &rim);
        let is_deep = least_separation(&on_face) < -setting.sink;
        if is_deep && fraction > 0.0 {
            // The neighbour stops the shape before it gets so deep.
            on_face.clear();
        }
        let hangs_over = || rim.has_real_edge || self.dips_into_hole(&shape, face);
        if let Some(beyond) = rim.beyond.filter(|_| (is_deep || on_face.is_empty()) && hangs_over())
        {
            // The shape hangs over a real edge. At a gap, or in the corner of a hole, both pieces have
            // only ghost contacts there, and the nearer must keep its own.
            let advanced = Placed { pose: setting.piece.pose * pose, ..setting.convex };
            closest_point(beyond, separation, &advanced)?;
            on_face.clear();
        }
        Some((face.normal, reduce(&on_face, face.normal, self.shape.half_thickness)))
    }

    /// Whether `shape` goes under the plane of `face` where no piece is: at its lowest point, or on
    /// the way there from its centre.
    fn dips_into_hole(&self, shape: &ConvexShape<'_>, face: &Face) -> bool {
        let Setting { piece, neighbours, gap, tolerance, .. } = self.setting;
        let (lowest, center) = (shape.support(-face.normal), shape.center());
        let (depth, height) = (face.depth(lowest), (-face.depth(center)).max(0.0));
        let is_open = |point: Vec3| {
            let point = piece.pose.transform_point(point + face.normal * face.depth(point));
            let mut pieces = neighbours.iter().map(|it| &it.placed).chain([&piece]);
            // In a hollow, the next sheet rises above the plane.
            let up = Ray::new(point, piece.pose.transform_vector(face.normal)).max_distance(depth);
            pieces.all(|it| {
                closest_point(point, tolerance, it).is_none() && cast_ray(&up, it).is_none()
            })
        };
        depth > gap && (is_open(lowest) || is_open(lowest.lerp(center, depth / (depth + height))))
    }

    /// The support face of `shape`, clipped to `face` as far as that is carried on.
    fn face_contacts(&self, shape: &ConvexShape<'_>, face: &Face, rim: &Rim) -> Contacts {
        let mut polygon = SupportFace::new();
        shape.support_face(-face.normal, &mut polygon);
        for (edge, extension) in face.edges().zip(&rim.extensions) {
            let limit = edge.outward.dot(edge.ends[0]) + 1e-6 * edge.ends[0].abs().max_element();
            clip_to_plane(&mut polygon, edge.outward, limit + extension);
        }
        let contacts = polygon.iter().map(|&it| (it, -face.depth(it)));
        contacts.filter(|&(_, separation)| separation <= self.margin).collect()
    }
}

//! Gathering the triangles that a geometry names.

use glam::{DAffine3, DVec3};

use super::accessors::Data;
use super::document::{self, Document, Geometry, Index};
use super::hierarchy::PhysicsNode;
use super::instancing::Instances;
use super::mesh_data::Primitive;
use super::transform::Transform;
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::Node;
use crate::import::soup::Soup;

pub const LINES_IGNORED: &str = "the points and lines of its mesh are ignored";

/// One use of a mesh within a collider.
pub struct Piece<'a> {
    pub mesh: usize,
    /// From the mesh's space to its node's.
    pub instances: Instances,
    /// From that node's space to the collider's pose.
    pub placement: DAffine3,
    /// The weights of the morph targets.
    pub weights: &'a [f64],
}

impl<'a> Piece<'a> {
    /// The `node` that shows the mesh, if any, gives its instances and may replace its weights.
    pub fn new(
        document: &'a Document,
        mesh: Index,
        placement: DAffine3,
        node: Option<&'a document::Node>,
        user: &Node,
    ) -> Result<Self> {
        let mesh = mesh.within(&document.meshes, "mesh", user)?;
        let instances = node.map(document::Node::instances).unwrap_or_default();
        let weights = node.and_then(|node| node.weights.as_deref());
        let weights = weights.unwrap_or(&document.meshes[mesh].weights);
        Ok(Self { mesh, instances, placement, weights })
    }
}

/// The mesh that `geometry` names, or those of the node that it names and of all below that.
pub fn pieces<'a>(
    document: &'a Document,
    geometry: &Geometry,
    user: &PhysicsNode<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Piece<'a>>> {
    let (mut pieces, mut pending) = (Vec::new(), Vec::new());
    let mut add = |mesh: Index, below: &Transform, node: Option<&'a document::Node>| {
        let placement = user.transform.placement_of(below);
        pieces.push(Piece::new(document, mesh, placement, node, &user.label)?);
        Result::<()>::Ok(())
    };
    if let Some(mesh) = geometry.mesh {
        add(mesh, &Transform::IDENTITY, None)?;
    }
    if let Some(source) = geometry.node {
        let source = source.within(&document.nodes, "node", &user.label)?;
        let label = document.label(source);
        let own = Transform::IDENTITY.then(&document.nodes[source], &label)?;
        if source != user.label.index && !own.is_identity() {
            let message = format!("it takes the mesh of {label}, but not that node's transform");
            diagnostics.warn(&user.label, message);
        }
        pending.push((source, Transform::IDENTITY));
    }
    // The nodes are known to form trees.
    while let Some((index, transform)) = pending.pop() {
        let node = &document.nodes[index];
        if let Some(mesh) = node.mesh {
            add(mesh, &transform, Some(node))?;
            warn_of_ignored(node, &user.label, diagnostics);
        }
        for child in node.children.iter().rev().map(|child| child.get()) {
            let below = transform.then(&document.nodes[child], &document.label(child))?;
            pending.extend((!below.is_collapsed()).then_some((child, below)));
        }
    }
    Ok(pieces)
}

/// Warns `user` of what is ignored about the mesh of `node`.
pub fn warn_of_ignored(node: &document::Node, user: &Node, diagnostics: &mut Diagnostics) {
    if node.skin.is_some() {
        diagnostics.warn(user, "its mesh is taken without its skin");
    }
}

/// Checks from the stated counts, before any data is read, that one shape could hold `meshes`.
pub fn check_size(
    document: &Document,
    meshes: impl Iterator<Item = (usize, Instances)>,
) -> Result<()> {
    let (mut vertices, mut triangles) = (0_usize, 0_usize);
    for (mesh, instances) in meshes {
        // A mesh is read even if it has no instances.
        let copies = instances.count(document).max(1);
        for primitive in &document.meshes[mesh].primitives {
            let [more_vertices, more_triangles] =
                stated_size(document, primitive).map(|count| count.saturating_mul(copies));
            vertices = vertices.saturating_add(more_vertices);
            triangles = triangles.saturating_add(more_triangles);
            Soup::default().check_room(vertices, triangles)?;
        }
    }
    Ok(())
}

/// The vertices of a primitive and the most triangles that it can have, by its accessors' counts.
fn stated_size(document: &Document, primitive: &Primitive) -> [usize; 2] {
    let count = |index: Index| document.accessors.get(index.get()).map_or(0, |it| it.count.get());
    let Some(positions) = primitive.attributes.position else { return [0, 0] };
    let corners = count(primitive.indices.unwrap_or(positions));
    let is_list = primitive.mode.is_none_or(|mode| mode.get() == 4);
    [count(positions), if is_list { corners / 3 } else { corners }]
}

/// The compression that a piece has, if its feature is off and the file has no plain copy.
pub fn missing_decoder(document: &Document, piece: &Piece<'_>) -> Option<&'static str> {
    document.meshes[piece.mesh].primitives.iter().find_map(|primitive| {
        let positions = document.accessors.get(primitive.attributes.position?.get())?;
        let Some(view) = positions.buffer_view else {
            return (primitive.extensions.draco.is_some() && !cfg!(feature = "draco"))
                .then_some("meshes compressed with Draco, without the feature `draco`");
        };
        let view = document.buffer_views.get(view.get())?;
        let has_plain_copy = document.buffers.get(view.buffer.get())?.uri.is_some();
        (view.extensions.meshopt.is_some() && !has_plain_copy && !cfg!(feature = "meshopt"))
            .then_some("meshes compressed with meshopt, without the feature `meshopt`")
    })
}

/// The vertices of a primitive, and the order in which its `mode` joins them.
pub struct Indexed {
    pub points: Vec<[f64; 3]>,
    pub indices: Vec<f64>,
    pub mode: usize,
}

impl Indexed {
    fn read(data: &Data<'_>, primitive: &Primitive, positions: Index, name: &str) -> Result<Self> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &primitive.extensions.draco
            && let accessor = positions.of(&data.document.accessors, "accessor", name)?
            && accessor.buffer_view.is_none()
        {
            return draco.decompress(data, accessor, stated_size(data.document, primitive), name);
        }
        let points = data.accessor::<3>(positions, 0, name)?;
        let indices = match primitive.indices {
            Some(indices) => data.accessor::<1>(indices, 0, name)?.into_flattened(),
            None => (0..points.len()).map(|index| index as f64).collect(),
        };
        Ok(Self { points, indices, mode: primitive.mode.map_or(4, Index::get) })
    }
}

/// The triangles of some pieces.
#[derive(Default)]
pub struct Gathered {
    pub soup: Soup,
    /// Whether points or lines were left out.
    pub had_lines: bool,
}

impl Gathered {
    pub fn new(data: &Data<'_>, pieces: &[Piece<'_>]) -> Result<Self> {
        check_size(data.document, pieces.iter().map(|piece| (piece.mesh, piece.instances)))?;
        let mut gathered = Self::default();
        for piece in pieces {
            let mut mesh = Unplaced::default();
            for primitive in &data.document.meshes[piece.mesh].primitives {
                let Some(positions) = primitive.attributes.position else { continue };
                mesh.add(data, piece, primitive, positions)?;
            }
            gathered.had_lines |= mesh.had_lines;
            // The size check bounds the instances only of a mesh that has vertices.
            if mesh.points.is_empty() {
                continue;
            }
            for instance in piece.instances.transforms(data)? {
                gathered.soup.append(mesh.placed(piece.placement * instance))?;
            }
        }
        Ok(gathered)
    }
}

/// The triangles of a mesh, in its own space.
#[derive(Default)]
struct Unplaced {
    points: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    had_lines: bool,
}

impl Unplaced {
    fn placed(&self, placement: DAffine3) -> Soup {
        let place = |&point| placement.transform_point3(DVec3::from(point)).as_vec3();
        Soup {
            vertices: self.points.iter().map(place).collect(),
            triangles: self.triangles.clone(),
        }
    }

    fn add(
        &mut self,
        data: &Data<'_>,
        piece: &Piece<'_>,
        primitive: &Primitive,
        positions: Index,
    ) -> Result<()> {
        let name = &format!("mesh {}", piece.mesh);
        let refuse = |problem: &str| Err(ImportErrorKind::invalid(format!("{name} {problem}")));
        let Indexed { mut points, indices, mode } =
            Indexed::read(data, primitive, positions, name)?;
        for (target, &weight) in primitive.targets.iter().zip(piece.weights) {
            let Some(shifts) = target.position.filter(|_| weight != 0.0) else { continue };
            let shifts = data.accessor::<3>(shifts, points.len(), name)?;
            if shifts.len() != points.len() {
                return refuse("has a morph target with another number of vertices");
            }
            let numbers = points.as_flattened_mut().iter_mut().zip(shifts.as_flattened());
            numbers.for_each(|(number, shift)| *number += weight * shift);
        }

        let count = points.len();
        let is_vertex = |index: f64| index.fract() == 0.0 && (0.0..count as f64).contains(&index);
        if let Some(index) = indices.iter().find(|&&index| !is_vertex(index)) {
            return refuse(&format!("has the index {index}, but {count} vertices"));
        }
        let Self { triangles, had_lines, .. } = self;
        let order = Vec::from_iter(indices.iter().map(|&at| self.points.len() as u32 + at as u32));
        match mode {
            0..=3 => *had_lines = true,
            4 if order.len() % 3 != 0 => return refuse("has corners that make no whole triangle"),
            4 => triangles.extend(order.as_chunks::<3>().0),
            // A strip, and a fan. Winding does not matter to a collider.
            5 => triangles.extend(order.windows(3).map(|at| [at[0], at[1], at[2]])),
            6 => triangles.extend(order.windows(3).map(|at| [order[0], at[1], at[2]])),
            mode => return refuse(&format!("has the unknown mode {mode}")),
        }
        self.points.extend(points);
        Ok(())
    }
}

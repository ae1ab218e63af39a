//! Primitives that are compressed with `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde::Deserialize;

use super::Result;
use super::accessors::{self, Data, MAX_UNSTORED, refuse};
use super::document::Index;
use super::mesh_data::{Accessor, Attributes};
use super::triangles::Indexed;

/// The most triangles in a byte, beyond the first million. Entropy coding has no such bound, so a
/// few bytes could otherwise ask for gigabytes. Real meshes have about one.
const MAX_RATIO: usize = 64;
/// The most bytes in all attributes of a vertex. They are decoded too, though only one is used.
const MAX_VERTEX_SIZE: u64 = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    buffer_view: Index,
    /// These are Draco's identifiers, not accessors.
    attributes: Attributes,
}

impl Draco {
    /// The primitive of the mesh `name`, whose accessors state so many `vertices` and `triangles`.
    pub fn decompress(
        &self,
        data: &Data<'_>,
        positions: &Accessor,
        [vertices, triangles]: [usize; 2],
        name: &str,
    ) -> Result<Indexed> {
        let bytes = data.view_bytes(self.buffer_view, name)?;
        let credible = bytes.len().saturating_mul(MAX_RATIO).saturating_add(MAX_UNSTORED);
        let triangles = triangles.min(credible);
        // Draco may split vertices, up to one for each corner.
        let vertices = vertices.min(credible).max(3 * triangles);
        let limits = DecodeLimits::default()
            .with_max_faces(triangles as u64)
            .with_max_decoded_bytes((MAX_VERTEX_SIZE * vertices as u64).min(1 << 30));

        let (mut stream, mut mesh) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        if let Err(error) = MeshDecoder::new().decode(&mut stream, &mut mesh) {
            return refuse(name, format_args!("has Draco data that cannot be decoded: {error}"));
        }
        if mesh.num_points() > vertices {
            return refuse(name, "has more vertices in its Draco data than it states");
        }
        let attribute = self.attributes.position.map(|id| id.get() as u32);
        let attribute = attribute.and_then(|id| mesh.attribute_by_unique_id(id));
        let Some(attribute) = attribute.filter(|attribute| attribute.num_components() == 3) else {
            return refuse(name, "has no positions in its Draco data");
        };
        let numbers = attribute.read_f32s(mesh.num_points(), 3);
        let mut points = Vec::from_iter(numbers.as_chunks().0.iter().map(|at| at.map(f64::from)));
        accessors::normalize(points.as_flattened_mut(), positions, name)?;
        let indices = mesh.faces().as_flattened().iter().map(|corner| corner.0.into()).collect();
        // Even a strip is decoded as a list of triangles.
        Ok(Indexed { points, indices, mode: 4 })
    }
}

//! Options for what a model's file does not say.

/// How to read a model: an OBJ or STL file, or a glTF file without physics data. A file with physics
/// data says all this itself, and is read as it is.
///
/// ```no_run
/// use physics_api::import::{ImportOptions, ModelKind, Scene, UpAxis};
///
/// let in_millimetres = ImportOptions::default().scale(0.001).up(UpAxis::Z);
/// let scene = Scene::load_with("bracket.stl", in_millimetres.kind(ModelKind::Hull))?;
/// # Ok::<(), physics_api::import::ImportError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct ImportOptions {
    /// What the model becomes. The default is a level.
    pub kind: ModelKind,
    /// The length of the file's unit, in m. It must be positive, and the default is 1.
    pub scale: f32,
    /// The file's axis that points up. The default is Y.
    pub up: UpAxis,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { kind: ModelKind::Level, scale: 1.0, up: UpAxis::Y }
    }
}

impl ImportOptions {
    crate::types::builders! {
        /// Sets what the model becomes.
        kind: ModelKind,
        /// Sets the length of the file's unit, in m: 0.001 for millimetres.
        scale: f32,
        /// Sets the file's axis that points up.
        up: UpAxis,
    }
}

/// The body that a model becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelKind {
    /// A fixed body with one mesh.
    Level,
    /// A dynamic body with one convex hull.
    Hull,
    /// A dynamic body with the hulls that [`decompose`](crate::decompose()) gives. This needs the
    /// feature `decompose`.
    #[cfg(feature = "decompose")]
    Decomposed(crate::Decomposition),
}

/// The axis of a file that points up. The model is turned, never mirrored, to make that Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in the world, and in glTF.
    Y,
    /// As in most CAD programs. The file's Y becomes −Z.
    Z,
}

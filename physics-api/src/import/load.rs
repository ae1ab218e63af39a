//! From a path or bytes to a checked scene.

use std::io;
use std::path::Path;

use super::diagnostics::Diagnostics;
use super::disk::{self, Confinement};
use super::format::Format;
use super::gltf::{self, Fetch};
use super::{ImportError, ImportErrorKind, ImportOptions, Result, Scene, model, obj, stl};

impl Scene {
    /// Reads a glTF, GLB, OBJ or STL file, whatever its extension. One without physics data becomes
    /// a fixed body named `model`, with all its triangles as one mesh.
    ///
    /// The only other files that it opens are the glTF buffers that hold the meshes of colliders,
    /// and only in or below the file's folder. [`load_within`](Self::load_within) allows more.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is over 1 GiB, or is refused by [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::load_with(path, ImportOptions::default())
    }

    /// As [`load`](Self::load), with `options` for what a file without physics data becomes.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if an option that applies is out of range.
    pub fn load_with(path: impl AsRef<Path>, options: ImportOptions) -> Result<Self, ImportError> {
        load(path.as_ref(), None, options)
    }

    /// As [`load_with`](Self::load_with), but glTF buffers may be anywhere in or below the folder
    /// `root`, and so at paths such as `../meshes/rock.bin`.
    ///
    /// # Errors
    ///
    /// As [`load_with`](Self::load_with), or if the file itself is not in or below `root`.
    pub fn load_within(
        path: impl AsRef<Path>,
        root: impl AsRef<Path>,
        options: ImportOptions,
    ) -> Result<Self, ImportError> {
        load(path.as_ref(), Some(root.as_ref()), options)
    }

    /// Reads a file from memory, and opens no other. Messages call it `file`.
    ///
    /// # Errors
    ///
    /// If it is broken, has nothing to make a body of, needs what this version lacks, or has a value
    /// that is past the [`limits`](crate::limits). Also if the mesh of a collider is in another file.
    pub fn from_bytes(file: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        Self::from_bytes_with(file, bytes, ImportOptions::default(), |_| {
            Err(io::Error::other("use `Scene::load` or `Scene::from_bytes_with`, or export a GLB"))
        })
    }

    /// As [`from_bytes`](Self::from_bytes), with `options`. `fetch` reads each glTF buffer that a
    /// collider needs, given a path from the file's folder, with `/` between names and no `..`.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes), or if an option that applies is out of range, or `fetch`
    /// fails.
    pub fn from_bytes_with(
        file: &str,
        bytes: &[u8],
        options: ImportOptions,
        fetch: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ImportError> {
        read_checked(file, bytes, options, Fetch { read: &fetch, depth: 0 })
    }
}

fn load(path: &Path, root: Option<&Path>, options: ImportOptions) -> Result<Scene, ImportError> {
    let file = path.display().to_string();
    let unreadable = |error| ImportErrorKind::Io(error).in_file(&file);
    let bytes = disk::read(path).map_err(unreadable)?;
    let confinement = Confinement::new(path, root).map_err(unreadable)?;
    let fetch = Fetch { read: &|buffer| confinement.read(buffer), depth: confinement.depth() };
    read_checked(&file, &bytes, options, fetch)
}

fn read_checked(
    file: &str,
    bytes: &[u8],
    options: ImportOptions,
    fetch: Fetch<'_>,
) -> Result<Scene, ImportError> {
    let scene = read(file, bytes, options, fetch).map_err(|kind| kind.in_file(file))?;
    scene.check()?;
    Ok(scene)
}

fn read(file: &str, bytes: &[u8], options: ImportOptions, fetch: Fetch<'_>) -> Result<Scene> {
    let mut diagnostics = Diagnostics::default();
    let soup = match Format::of(file, bytes)? {
        Format::Gltf => return gltf::read(file, bytes, options, fetch),
        Format::Obj(text) => obj::read(&text, &mut diagnostics)?,
        Format::TextStl(text) => stl::read_text(&text)?,
        Format::BinaryStl => stl::read_binary(bytes)?,
    };
    model::scene(file, soup, options, diagnostics)
}

//! Encoding the exact part of a save. It is the library's own records as they are, so only the same
//! version can read it.

use miniz_oxide::{deflate, inflate};
use physics_core::{Settings, ShapeTable, stored};
use serde_bytes::ByteBuf;

use super::MAX_BYTES;
use crate::persist::format::ExactState;
use crate::systems::Systems;
use crate::world::{FrontEnd, GuardedBackend};

/// Raise the last number with any change to what is encoded here or exported by an engine.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+5");
/// Zlib's fastest level. The others gain little on floats.
const COMPRESSION: u8 = 1;

pub fn is_current(state: &ExactState) -> bool {
    state.version == VERSION
}

pub fn encode(front: &FrontEnd, systems: &Systems) -> Option<ExactState> {
    let (backend, mut shapes) = (&front.store.backend, ShapeTable::list(&[]));
    let Settings { sleeping, bounce_threshold, max_substeps, .. } = backend.settings;
    let bytes = shapes.during(|| {
        let engine = ByteBuf::from(backend.export()?);
        Some(stored::encode(&((sleeping, bounce_threshold, max_substeps), front, systems, engine)))
    })?;
    Some(ExactState {
        backend: backend.name().into(),
        version: VERSION.into(),
        shapes: shapes.into_list(),
        state: deflate::compress_to_vec_zlib(&bytes, COMPRESSION).into(),
    })
}

/// The world on a new engine of the kind of `host`, with its threads.
pub fn decode(state: &ExactState, host: &GuardedBackend) -> Option<(FrontEnd, Systems)> {
    let limit = usize::try_from(8 * MAX_BYTES).unwrap_or(usize::MAX);
    let bytes = inflate::decompress_to_vec_zlib_with_limit(&state.state, limit).ok()?;
    ShapeTable::list(&state.shapes).during(|| {
        let (saved, mut front, systems, engine): (_, FrontEnd, _, ByteBuf) =
            stored::decode(&bytes).ok()?;
        let mut settings = host.settings;
        (settings.sleeping, settings.bounce_threshold, settings.max_substeps) = saved;
        front.store.backend = host.sibling(settings).ok()?;
        front.store.backend.guard(|backend| backend.import(&engine)).ok()?;
        Some((front, systems))
    })
}

//! Casting many rays on several threads.

use std::panic::resume_unwind;
use std::thread;

use physics_core::Error;

use crate::QueryHit;

/// The fewest rays that are worth starting a thread for.
const RAYS_PER_THREAD: usize = 256;

/// What `cast` gives for each place below `count`, or the error of the first that fails.
pub(super) fn cast_all(
    count: usize,
    threads: usize,
    cast: impl Fn(usize) -> Result<Option<QueryHit>, Error> + Sync,
) -> Result<Vec<Option<QueryHit>>, Error> {
    let share = count.div_ceil(threads.min(count / RAYS_PER_THREAD).max(1));
    let cast_from = |start: usize| -> Result<Vec<_>, _> {
        (start..count.min(start + share)).map(&cast).collect()
    };
    thread::scope(|scope| {
        let starts = (share..count).step_by(share.max(1));
        let helpers = Vec::from_iter(starts.map(|start| {
            (start, thread::Builder::new().spawn_scoped(scope, move || cast_from(start)))
        }));
        let mut hits = cast_from(0)?;
        for (start, helper) in helpers {
            hits.extend(match helper {
                Ok(helper) => helper.join().unwrap_or_else(|panic| resume_unwind(panic))?,
                // The web has no threads.
                Err(_) => cast_from(start)?,
            });
        }
        Ok(hits)
    })
}

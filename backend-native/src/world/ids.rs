//! The indices by which the sets refer to each other, beside those that the front end gives.

use physics_core::dense_index;

dense_index!(pub PairId);
dense_index!(pub ManifoldId);
dense_index!(pub TriangleCacheId);

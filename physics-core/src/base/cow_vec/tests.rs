use std::cell::Cell;

use proptest::prelude::*;

use super::CowVec;

#[derive(Clone, Debug)]
enum Operation {
    Push(usize),
    /// The first index, and how many.
    Write(usize, usize),
    Lend(usize),
    Clone,
    CloneFrom(usize),
    TakeChanges,
}

fn operation() -> impl Strategy<Value = Operation> {
    prop_oneof![
        (0..2000_usize).prop_map(Operation::Push),
        (any::<usize>(), prop_oneof![0..4_usize, 0..3000_usize])
            .prop_map(|(first, count)| Operation::Write(first >> 1, count)),
        any::<usize>().prop_map(Operation::Lend),
        Just(Operation::Clone),
        any::<usize>().prop_map(Operation::CloneFrom),
        Just(Operation::TakeChanges),
    ]
}

/// A vector, a plain one that got the same operations, and one that follows its reported changes.
#[derive(Default)]
struct Modelled {
    vector: CowVec<u32>,
    model: Vec<u32>,
    mirror: Vec<u32>,
}

proptest! {
    #![proptest_config(crate::testing::config(64))]

    #[test]
    fn copies_behave_as_plain_vectors(
        script in prop::collection::vec((prop_oneof![Just(0), any::<usize>()], operation()), 1..120),
    ) {
        let mut all = vec![Modelled::default(), Modelled::default()];
        for (value, (which, operation)) in (1..).zip(script) {
            let count = all.len();
            let Modelled { vector, model, mirror } = &mut all[which % count];
            match operation {
                Operation::Push(more) => {
                    vector.grow(model.len() + more, || value);
                    model.resize(model.len() + more, value);
                }
                Operation::Write(first, count) => {
                    let len = model.len();
                    for index in (first..first + count.min(len)).map(|it| it % len) {
                        (vector[index], model[index]) = (value, value);
                    }
                }
                Operation::Lend(index) => {
                    if let Some(index) = index.checked_rem(model.len()) {
                        let (items, log) = vector.lend();
                        (items[index], model[index]) = (value, value);
                        log.note(index);
                    }
                }
                Operation::Clone => {
                    let (vector, model) = (vector.clone(), model.clone());
                    all.push(Modelled { vector, model, mirror: Vec::new() });
                }
                Operation::CloneFrom(other) => {
                    if let Ok([to, from]) = all.get_disjoint_mut([which % count, other % count]) {
                        to.vector.clone_from(&from.vector);
                        to.model.clone_from(&from.model);
                    }
                }
                Operation::TakeChanges => {
                    mirror.resize(vector.len(), 0);
                    vector.take_changes(|index| mirror[index] = vector[index]);
                    prop_assert_eq!(mirror, model);
                }
            }
            let Modelled { vector, model, .. } = &all[which % count];
            prop_assert!(vector.iter().eq(model) && vector.get(model.len()).is_none());
        }
        prop_assert!(all.iter().all(|it| it.vector.iter().eq(&it.model)));
    }
}

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
}

struct Counted;

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self
    }
}

/// The items that are copied in each frame of a game that goes back seven frames in every one. It
/// writes 20 items that are spread over the vector, and in its tenth frame also the first `burst`.
fn clones_by_frame(len: usize, burst: usize) -> Vec<usize> {
    let mut vector = CowVec::from(vec![Counted; len]);
    let mut ring = [(); 8].map(|()| vector.clone());
    let frame = |now: usize| {
        CLONES.set(0);
        vector.clone_from(&ring[(now - 7) % 8]);
        for replayed in now - 6..=now + 1 {
            let burst = 0..if replayed == 10 { burst } else { 0 };
            (0..len).step_by(len / 20).chain(burst).for_each(|index| vector[index] = Counted);
            ring[replayed % 8].clone_from(&vector);
        }
        CLONES.get()
    };
    (7..200).map(frame).collect()
}

#[test]
fn rolling_back_copies_only_what_is_written() {
    for len in [100, 100_000] {
        assert!(clones_by_frame(len, 0).iter().all(|&clones| clones <= 9 * 20));
    }
}

#[test]
fn what_has_come_to_rest_is_soon_copied_no_more() {
    for burst in [2000, 20_000, 100_000] {
        assert_eq!(clones_by_frame(100_000, burst).last(), Some(&(9 * 20)), "{burst}");
    }
}

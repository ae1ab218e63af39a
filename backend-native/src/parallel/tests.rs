use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

use super::{DisjointSlice, WorkerPool, Workers};

#[test]
fn each_item_is_visited_once_and_a_panic_reaches_the_caller() {
    let mut pool = WorkerPool::new(5).unwrap();
    for _ in 0..20 {
        let scope = pool.scope(None).unwrap();
        for count in 0..100 {
            let mut items = vec![0; count];
            Workers(Some(&scope)).for_each_mut(&mut items, 1, |index, item| *item += index + 1);
            assert!(items.into_iter().eq(1..=count));
        }
        let fail = |block| _ = (block == 7).then(|| resume_unwind(Box::new(7)));
        let panic = catch_unwind(AssertUnwindSafe(|| scope.run(8, &fail))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&7));
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "release builds do not check")]
#[should_panic = "not exclusive"]
fn reading_a_borrowed_element_is_caught() {
    let mut items = [0; 1000];
    let table = DisjointSlice::new(&mut items);
    // SAFETY: the read below panics before it makes a second reference.
    let _borrowed = unsafe { table.get_mut(700) };
    table.get(700);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "release builds do not check")]
#[should_panic = "not exclusive"]
fn two_blocks_of_a_loop_that_write_one_element_are_caught() {
    let (mut pool, mut items) = (WorkerPool::new(2).unwrap(), [0]);
    let (table, lock) = (DisjointSlice::new(&mut items), Mutex::new(()));
    Workers(pool.scope(None).as_ref()).for_each(2, 1, |_| {
        let _guard = lock.lock();
        // SAFETY: the lock keeps the writes apart. The check does not know that.
        *unsafe { table.get_mut(0) } += 1;
    });
}

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cupola::{Buffer, ByValue, Result, ScalarPack};

use crate::support::{kernel, run, stream};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.with(|count| count.set(count.get() + 1));
        System.alloc(layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout);
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce() -> Result<()>) -> usize {
    let before = ALLOCATIONS.with(Cell::get);
    work().unwrap();
    ALLOCATIONS.with(Cell::get) - before
}

#[test]
fn a_launch_over_chunks_allocates_nothing() -> Result<()> {
    let stream = stream();
    let source = "struct Table { int at[256]; };
        __global__ void look(int* out, const int* in, Table table, int a, int b) {
          out[threadIdx.x] = table.at[in[threadIdx.x]] + a * b;
        }";
    let look = kernel(&stream, source);
    let input = Buffer::from_host(&stream, &[0, 1, 2, 3])?;
    let mut output = Buffer::<i32>::zeros(&stream, 4)?;
    let mut table = [0; 256];
    table[3] = 100;

    let launches = || {
        let mut pairs = output.chunks_mut(2)?.zip(input.chunks(2)?);
        pairs.try_for_each(|(to, from)| run(&stream, &look, 2, (to, from, ByValue(table), [2, 3])))
    };
    assert_eq!(allocations(launches), 0);
    assert_eq!(output.to_vec(&stream)?, [6, 6, 6, 106]);
    Ok(())
}

#[test]
fn the_heap_is_used_only_past_64_arguments() -> Result<()> {
    let stream = stream();
    let of_ints =
        |count| kernel(&stream, &format!("__global__ void k({}) {{}}", vec!["int"; count].join(", ")));
    let (at_limit, past_limit) = (of_ints(64), of_ints(65));
    assert_eq!(allocations(|| run(&stream, &at_limit, 1, [0; 64])), 0);
    assert!(allocations(|| run(&stream, &past_limit, 1, [0; 65])) > 0);
    Ok(())
}

#[test]
fn filling_a_pack_again_allocates_nothing() -> Result<()> {
    let (mut pack, mut bytes) = (ScalarPack::new()?, Vec::new());
    let mut round = || {
        pack.push(1.5f32)?;
        pack.finish_into(&mut bytes)
    };
    round()?;
    assert_eq!(allocations(round), 0);
    Ok(())
}

use cupola::ErrorKind::*;
use cupola::{Array, Buffer, Dim3, LaunchConfig, Result, TensorMap, TensorMapOptions};

use crate::support::{in_own_process, kernel, on_gpu, refused, run, stream, ADD};

#[test]
fn the_grid_the_block_and_shared_memory_reach_the_kernel() -> Result<()> {
    let stream = stream();
    let source = "__global__ void shape(unsigned* out) {
          extern __shared__ unsigned tile[];
          if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z > 0) return;
          unsigned sizes[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
          for (int i = 0; i < 6; ++i) tile[1000 + i] = sizes[i];
          for (int i = 0; i < 6; ++i) out[i] = tile[1000 + i];
        }";
    let shape = kernel(&stream, source);
    let mut out = Buffer::<u32>::zeros(&stream, 6)?;
    let config = LaunchConfig::new((2, 3, 4), [5, 6]);
    unsafe { shape.launch(&stream, config.shared_bytes(4096), &mut out) }?;
    assert_eq!(out.to_vec(&stream)?, [2, 3, 4, 5, 6, 1]);
    refused(
        unsafe { shape.launch(&stream, config.shared_bytes(1 << 30), &mut out) },
        LimitExceeded,
        "shared",
    );
    Ok(())
}

#[test]
fn a_tensor_map_and_the_tuning_reach_the_checks() -> Result<()> {
    let stream = stream();
    let (table, mut out) = (Buffer::<f32>::zeros(&stream, 256)?, Buffer::<i32>::zeros(&stream, 1)?);
    let swizzled = TensorMapOptions { swizzle_bytes: 32, ..Default::default() };
    refused(
        TensorMap::from_slice(table.as_slice(), &[8, 32], &[], &[4, 16], &swizzled),
        InvalidValue,
        "swizzle",
    );
    let array = Array::from_host(&stream, &[2, 3], &[0f32; 6])?;
    refused(TensorMap::from_array(&array, &[2, 4], &swizzled), InvalidValue, "axis 0 has 12");
    if on_gpu() && stream.context().device_info()?.compute_major < 9 {
        return Ok(());
    }
    let map = TensorMap::from_slice(table.as_slice(), &[8, 16], &[32, 1], &[4, 8], &swizzled)?;
    let source = "#include <cuda.h>
        __global__ void set(CUtensorMap, int* out) { cudaGridDependencySynchronize(); *out = 1; }";
    let set = kernel(&stream, source);
    let config = LaunchConfig::new(1, 1).dependent(true).priority(-1).shared_carveout_percent(50);
    unsafe { set.launch(&stream, config.l2_window(table.as_slice(), 100), (&map, &mut out)) }?;
    assert_eq!(out.to_vec(&stream)?, [1]);
    let too_much = config.l2_window(table.as_slice(), 101);
    refused(unsafe { set.launch(&stream, too_much, (&map, &mut out)) }, InvalidValue, "not 101");
    Ok(())
}

#[test]
fn a_covering_grid_has_the_fewest_blocks_that_suffice() {
    assert_eq!(LaunchConfig::covering((33, 32, 0), (16, 16)).grid, Dim3([3, 2, 0]));
    assert_eq!(LaunchConfig::covering(usize::MAX, 2).grid, Dim3([1 << 63, 1, 1]));
}

#[test]
fn a_bad_shape_is_refused_and_an_empty_grid_runs_nothing() -> Result<()> {
    let stream = stream();
    let add = kernel(&stream, ADD);
    let mut values = Buffer::from_host(&stream, &[1])?;
    let mut launch = |config| unsafe { add.launch(&stream, config, (&mut values, 1)) };
    launch(LaunchConfig::covering(0, 32))?;
    refused(launch(LaunchConfig::covering(1, 0)), InvalidValue, "block");
    refused(launch(LaunchConfig::new(1, 2000)), LimitExceeded, "2000");
    refused(launch(LaunchConfig::new(1 << 30, 1).cooperative(true)), LimitExceeded, "cooperative");
    assert!(launch(LaunchConfig::new(3, 1).cluster(2)).unwrap_err().message().contains("cluster"));
    assert_eq!(values.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn a_wrong_argument_is_refused_with_the_kernels_signature() -> Result<()> {
    let stream = stream();
    let add = kernel(&stream, ADD);
    let mut reals = Buffer::<f64>::zeros(&stream, 1)?;
    let error = run(&stream, &add, 1, (&mut reals, 1)).unwrap_err();
    assert_eq!(error.to_string(), "add(int*, int): argument 1 is a slice of f64, but the parameter is int*");
    assert_eq!(format!("{error:?}"), format!("TypeMismatch: {error}"));
    assert_eq!(stream.context().stats()?.launches, 0);
    Ok(())
}

#[test]
fn one_slice_is_both_input_and_output() -> Result<()> {
    let stream = stream();
    let source = "__global__ void square(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; }";
    let mut values = Buffer::from_host(&stream, &[2, 3, 4])?;
    run(&stream, &kernel(&stream, source), 2, values.slice_mut(1..)?.as_input_and_output())?;
    assert_eq!(values.to_vec(&stream)?, [2, 9, 16]);
    Ok(())
}

#[test]
fn a_pending_array_is_evaluated_for_a_kernel() -> Result<()> {
    let stream = stream();
    let doubled = (Array::from_host(&stream, &[2], &[1, 2])? * 2)?;
    run(&stream, &kernel(&stream, ADD), 2, (&doubled, 10))?;
    assert_eq!(doubled.to_vec::<i32>()?, [12, 14]);
    Ok(())
}

#[test]
fn a_crash_is_an_error_and_objects_still_drop() -> Result<()> {
    in_own_process("launches::a_crash_is_an_error_and_objects_still_drop", || {
        let stream = stream();
        let buffer = Buffer::<i32>::zeros(&stream, 1)?;
        run(&stream, &kernel(&stream, "__global__ void crash() { __trap(); }"), 1, ())?;
        refused(stream.synchronize(), DeviceFault, "crash");
        refused(buffer.to_vec(&stream), DeviceFault, "crash");
        refused(stream.add_callback(|| {}), DeviceFault, "crash");
        Ok(())
    })
}

//! Runs a kernel and an array expression on the first GPU, or else the CPU, and checks both.

use cupola::{Array, Buffer, Context, LaunchConfig, Module, Stream};

const SOURCE: &str = "
__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}";

fn main() -> cupola::Result<()> {
    let context = Context::new("auto")?;
    let stream = Stream::new(&context)?;
    let saxpy = Module::compile(&context, SOURCE)?.kernel("saxpy")?;

    let n = 1000;
    let counting: Vec<f32> = (0..n).map(|i| i as f32).collect();
    let x = Buffer::from_host(&stream, &counting)?;
    let mut y = Buffer::from_host(&stream, &vec![1.0f32; n])?;
    // SAFETY: the kernel touches only the first `n` elements of each buffer.
    unsafe { saxpy.launch(&stream, LaunchConfig::covering(n, 256), (2.0f32, &x, &mut y, n))? };
    let odd: Vec<f32> = (0..n).map(|i| (2 * i + 1) as f32).collect();
    assert_eq!(y.to_vec(&stream)?, odd);

    // Half of one more than each odd number counts from 1 to n.
    let y = Array::from_buffer(&stream, &[n], y)?;
    let total: f32 = ((y + 1)? * 0.5)?.sum(..)?.item()?;
    assert_eq!(total, (n * (n + 1) / 2) as f32);

    println!(
        "{} and an array sum of {total} are right on {}",
        saxpy.signature(),
        context.device_info()?.name
    );
    Ok(())
}

use cupola::ErrorKind::*;
use cupola::{
    Binary, Buffer, CompileOptions, DType, Dependency, Module, ParamKind, Result, SignatureOrigin,
    TuneOptions, TypeUses,
};

use crate::support::{kernel, on_gpu, refused, run, stream, Scratch, ADD};

#[test]
fn every_option_reaches_the_compiler() -> Result<()> {
    let stream = stream();
    let scratch = Scratch::new("options");
    scratch.file("on_disk.h", "#define ON_DISK 100");
    let source = "#include <on_disk.h>\n#include <in_memory.h>
        template <int N> __global__ void total(T* out) { *out = N + FLAG + ON_DISK + IN_MEMORY; }";
    let options = CompileOptions::new()
        .instantiate("total<1>")
        .flag("-DFLAG=10")
        .include_path(scratch.path())
        .header("in_memory.h", "#define IN_MEMORY 1000")
        .bind_type("T", DType::I16, TypeUses::BUFFER | TypeUses::ARITHMETIC);
    let module = Module::compile_with(stream.context(), source, &options)?;
    assert_eq!(module.resolve_type("T")?, DType::I16);
    let mut out = Buffer::<i16>::zeros(&stream, 1)?;
    run(&stream, &module.kernel("total<1>")?, 1, &mut out)?;
    assert_eq!(out.to_vec(&stream)?, [1111]);
    Ok(())
}

#[test]
fn linked_texts_and_files_share_their_functions() -> Result<()> {
    let stream = stream();
    let scratch = Scratch::new("links");
    let options = CompileOptions::new()
        .link("two.cu", "__device__ int two() { return 2; }")
        .link_file(scratch.file("forty.cu", "__device__ int forty() { return 40; }"));
    let source = "__device__ int two(), forty(); __global__ void total(int* out) { *out = two() + forty(); }";
    let mut out = Buffer::<i32>::zeros(&stream, 1)?;
    run(&stream, &Module::compile_with(stream.context(), source, &options)?.kernel("total")?, 1, &mut out)?;
    assert_eq!(out.to_vec(&stream)?, [42]);
    Ok(())
}

#[test]
fn a_tuned_module_goes_into_a_bundle_with_its_choice() -> Result<()> {
    let stream = stream();
    let source = "template <int N> __global__ void set(int* out) { out[blockIdx.x] = N; }";
    let options = TuneOptions::new("set<N>").parameter("N", &[4, 5]).block("N * 8").per_block(1).quiet();
    let mut out = Buffer::<i32>::zeros(&stream, 2)?;
    let tuned = unsafe { Module::tune(&stream, source, &options, &[2], &mut out) }?;
    assert!(tuned.choice(&[2])?.table.contains("left out") && out.to_vec(&stream)? == [0, 0]);

    let bundle = Binary::bundle_module(&[if on_gpu() { "sm_75" } else { "host" }], &tuned)?;
    assert_eq!(Binary::open_bundle(bundle.image()?)?.targets()?, bundle.targets()?);
    let choice = Module::load(stream.context(), bundle.image()?)?.choice(&[1])?;
    assert_eq!((choice.values.as_str(), choice.config.block.0), ("N=4", [32, 1, 1]));
    unsafe { choice.kernel.launch(&stream, choice.config, &mut out) }?;
    assert_eq!(out.to_vec(&stream)?, [4, 0]);
    Ok(())
}

#[test]
fn a_file_compiles_and_lists_its_kernels_and_warnings() -> Result<()> {
    let stream = stream();
    let scratch = Scratch::new("file");
    let path =
        scratch.file("two.cu", "#warning mind the gap\n__global__ void b() {}\n__global__ void a() {}");
    let module = Module::compile_file(stream.context(), path, &CompileOptions::new())?;
    assert_eq!(module.kernel_names()?, ["a", "b"]);
    assert!(module.log()?.contains("mind the gap"));
    refused(module.kernel("c"), NotFound, "a, b");
    let missing = scratch.path().join("missing.cu");
    refused(Module::compile_file(stream.context(), missing, &CompileOptions::new()), NotFound, "missing.cu");
    Ok(())
}

#[test]
fn a_compile_error_holds_the_log_under_the_sources_name() {
    let options = CompileOptions::new().name("mine.cu");
    let result = Module::compile_with(stream().context(), "__global__ void k() { oops(); }", &options);
    refused(result, Compile, "mine.cu");
}

#[test]
fn a_zero_byte_in_any_text_is_refused_by_name() {
    let stream = stream();
    refused(
        Module::compile(stream.context(), "a\0"),
        InvalidValue,
        "the source holds a zero byte, at offset 1",
    );
    let options = CompileOptions::new().flag("-D\0");
    refused(Module::compile_with(stream.context(), ADD, &options), InvalidValue, "a flag holds a zero byte");
    refused(Module::load_file(stream.context(), "\0"), InvalidValue, "the path holds a zero byte");
}

#[test]
fn a_kernel_describes_its_parameters_and_limits() -> Result<()> {
    let stream = stream();
    let source = "__global__ void __launch_bounds__(128) scale(char c, const double* x, void* y) {}";
    let scale = kernel(&stream, source);
    let signature = scale.signature();
    assert_eq!(signature.to_string(), "scale(char, const double*, void*)");
    assert_eq!((signature.size(), signature.origin()), (24, SignatureOrigin::Compiler));
    let params = signature.params()?;
    let facts = params.iter().map(|param| (param.offset, param.size, param.kind, param.read_only));
    assert!(facts.eq([
        (0, 1, ParamKind::Scalar, false),
        (8, 8, ParamKind::Pointer, true),
        (16, 8, ParamKind::Pointer, false)
    ]));
    assert_eq!((params[1].dtype, params[1].alignment, params[2].dtype), (Some(DType::F64), Some(8), None));

    let info = scale.info()?;
    assert_eq!((info.name.as_str(), info.max_threads_per_block), ("scale", 128));
    assert!((1..=128).contains(&scale.suggest_block_size(0)?) && scale.occupancy(128, 0)? > 0);
    Ok(())
}

#[test]
fn variables_are_set_read_and_checked() -> Result<()> {
    let stream = stream();
    let source = "__constant__ int weights[2]; __device__ int total; __device__ int* target;
        extern __device__ const int fixed = 5;
        __global__ void weigh() { total += weights[0] * weights[1]; *target = total + fixed; }";
    let mut module = Module::compile(stream.context(), source)?;
    let mut out = Buffer::<i32>::zeros(&stream, 1)?;
    module.set_variable(&stream, "weights", [3, 4])?;
    module.set_variable(&stream, "target", &mut out)?;
    stream.fill(module.variable_mut("total")?, 100)?;
    run(&stream, &module.kernel("weigh")?, 1, ())?;
    assert_eq!(module.variable::<i32>("total")?.to_vec(&stream)?, [112]);
    assert_eq!(out.to_vec(&stream)?, [117]);

    refused(module.variable::<f32>("total"), TypeMismatch, "the variable total holds i32, not f32");
    refused(module.variable_mut::<i32>("fixed"), TypeMismatch, "the variable fixed is read-only");
    refused(module.set_variable(&stream, "weights", 1), TypeMismatch, "takes 2");
    Ok(())
}

const PLAIN_C: &str = r#"extern "C" __global__ void store(size_t* out, size_t value) { *out = value; }"#;

#[test]
fn a_binary_is_compiled_with_no_gpu() -> Result<()> {
    if cupola::dependency_info(Dependency::Nvrtc).is_err() {
        skip!("there is no NVRTC");
    }
    let scratch = Scratch::new("binary");
    let path = scratch.file("add.cu", format!("#warning mind the gap\n{ADD}"));
    let binary = Binary::compile_file("sm_90", path, &CompileOptions::new())?;
    assert!(binary.image()?.starts_with(b"\x7fELF") && binary.log()?.contains("mind the gap"));
    let kernels = binary.kernels()?;
    assert_eq!(kernels.len(), 1);
    assert_eq!((kernels[0].0.name.as_str(), kernels[0].1.to_string().as_str()), ("add", "add(int*, int)"));
    assert!(kernels[0].0.registers > 0);
    refused(Binary::compile("sm_90", "oops", &CompileOptions::new()), Compile, "error");
    Ok(())
}

#[test]
fn a_precompiled_kernel_takes_a_size_with_or_without_its_types() -> Result<()> {
    if !on_gpu() {
        skip!("only a GPU loads a binary");
    }
    let stream = stream();
    let device = stream.context().device_info()?;
    let architecture = format!("sm_{}{}", device.compute_major, device.compute_minor);
    let binary = Binary::compile(&architecture, PLAIN_C, &CompileOptions::new())?;
    let scratch = Scratch::new("cubin");
    let by_sizes = Module::load(stream.context(), binary.image()?)?.kernel("store")?;
    let from_file = Module::load_file(stream.context(), scratch.file("store.cubin", binary.image()?))?;
    let declared = from_file.declare_kernel("store", "u64*, u64")?;
    assert_eq!(by_sizes.signature().origin(), SignatureOrigin::Sizes);
    assert_eq!(declared.signature().origin(), SignatureOrigin::Declared);

    let mut out = Buffer::<usize>::zeros(&stream, 2)?;
    run(&stream, &by_sizes, 1, (&mut out, 7usize))?;
    run(&stream, &declared, 1, (out.slice_mut(1..)?, 8usize))?;
    assert_eq!(out.to_vec(&stream)?, [7, 8]);
    Ok(())
}

#[test]
fn what_is_no_binary_is_refused() {
    let kind = Module::load(stream().context(), b"no binary").unwrap_err().kind();
    assert_eq!(kind, if on_gpu() { InvalidBinary } else { Unsupported });
}

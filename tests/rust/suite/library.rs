use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cupola::{Backend, Context, Dependency, LogLevel, Module, Result};

use crate::support::{in_own_process, on_gpu, stream, ADD};

#[test]
fn the_library_has_the_crates_major_version() -> Result<()> {
    assert!(cupola::version()?.starts_with("1."));
    Ok(())
}

#[test]
fn the_tests_run_on_the_device_that_was_asked_for() -> Result<()> {
    let info = stream().context().device_info()?;
    if let Ok(device) = env::var("CUPOLA_DEVICE") {
        assert_eq!(info.id, device);
    }
    assert_eq!(info, cupola::device_info(&info.id)?);
    assert_eq!((info.warp_size, info.max_threads_per_block, info.max_block[2]), (32, 1024, 64));
    assert!(!on_gpu() || cupola::device_count()? > 0);
    assert_eq!(cupola::device_info("host")?.backend, Backend::Host);
    Ok(())
}

#[test]
fn the_compiler_that_is_in_use_is_a_file_with_a_version() -> Result<()> {
    let compiler =
        cupola::dependency_info(if on_gpu() { Dependency::Nvrtc } else { Dependency::HostCompiler })?;
    assert!(compiler.path.is_file() && compiler.version.contains('.'), "{compiler:?}");
    Ok(())
}

#[test]
fn the_cache_answers_a_second_compile_until_it_is_cleared() -> Result<()> {
    in_own_process("library::the_cache_answers_a_second_compile_until_it_is_cleared", || {
        let context = Context::new("auto")?;
        Module::compile(&context, ADD)?;
        Module::compile(&context, ADD)?;
        let (stats, cache) = (context.stats()?, cupola::cache_info()?);
        assert_eq!((stats.compiles, stats.cache_hits, cache.entry_count), (1, 1, 1));
        assert_eq!((cache.path, cache.problem), (env::var_os("CUPOLA_CACHE_DIR").map(PathBuf::from), None));
        cupola::clear_cache()?;
        assert_eq!(cupola::cache_info()?.size, 0);
        Ok(())
    })
}

#[test]
fn the_log_reaches_a_callback_that_may_panic_or_remove_itself() -> Result<()> {
    in_own_process("library::the_log_reaches_a_callback_that_may_panic_or_remove_itself", || {
        let lines = Arc::new(Mutex::new(Vec::new()));
        let sink = lines.clone();
        cupola::set_log_callback(move |level, message| {
            cupola::clear_log_callback().unwrap();
            cupola::set_log_level(LogLevel::Off).unwrap();
            sink.lock().unwrap().push((level, message.to_owned()));
            panic!("on purpose");
        })?;
        cupola::set_log_level(LogLevel::Debug)?;
        assert!(Context::new("abacus").unwrap_err().message().contains("abacus"));

        let lines = Arc::try_unwrap(lines).unwrap().into_inner().unwrap();
        assert!(matches!(&lines[..], [(LogLevel::Debug, line)] if line.contains("abacus")), "{lines:?}");
        Ok(())
    })
}

//! Checks the PHP we build for, generates the engine bindings and compiles the C shim.

use std::{env, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use ext_php_rs_build::{ApiVersion, PHPInfo};

const SUPPORTED: [&str; 4] = ["8.2.", "8.3.", "8.4.", "8.5."];

fn main() -> Result<()> {
    ext_php_rs_build::emit_rerun_if_env_changed();
    ext_php_rs_build::emit_check_cfg();
    println!("cargo:rerun-if-env-changed=PHP_CONFIG");
    println!("cargo:rerun-if-changed=src/zend/shim.c");
    println!("cargo:rerun-if-changed=src/zend/shim.h");
    // The engine may call a hook while it unloads modules, so our code must stay mapped.
    println!("cargo:rustc-cdylib-link-arg=-Wl,-z,nodelete");

    let system = env::var("CARGO_CFG_TARGET_OS")?;
    ensure!(system == "linux", "true_async runs on Linux only, not on {system}");
    ensure!(env::var("CARGO_CFG_TARGET_POINTER_WIDTH")? == "64", "true_async needs a 64-bit system");
    let php = PHPInfo::get(&ext_php_rs_build::find_php()?)?;
    let version = php.version()?;
    ensure!(SUPPORTED.iter().any(|v| version.starts_with(v)), "true_async needs PHP 8.2 to 8.5, not {version}");
    ensure!(!php.thread_safety()?, "true_async needs a non-thread-safe (NTS) PHP, and this one is ZTS");
    ext_php_rs_build::emit_php_cfg_flags(ApiVersion::try_from(php.zend_version()?)?);

    let includes = php_config("--includes")?;
    let headers = PathBuf::from(php_config("--include-dir")?.trim());
    // An update of PHP replaces them in place.
    ext_php_rs_build::emit_rerun_if_changed([&headers]);
    ensure!(
        headers.join("ext/pdo").exists(),
        "true_async needs the headers of PDO, which are not in {}",
        headers.display()
    );
    println!("cargo:rustc-check-cfg=cfg(has_mysqlnd)");
    if headers.join("ext/mysqlnd/mysqlnd.h").exists() {
        println!("cargo:rustc-cfg=has_mysqlnd");
    }
    println!("cargo:rustc-link-lib=resolv");
    let mut shim = cc::Build::new();
    for flag in includes.split_whitespace() {
        shim.flag(flag);
    }
    shim.file("src/zend/shim.c").warnings(false).try_compile("shim")?;

    bindgen::builder()
        .header("src/zend/shim.h")
        .clang_args(includes.split_whitespace())
        .allowlist_file(r".*/(Zend|main|ext)/.*\.h|.*shim\.h")
        .prepend_enum_name(false)
        .layout_tests(false)
        .derive_debug(false)
        .derive_default(true)
        .generate_comments(false)
        .blocklist_item("zend_vm_opcode_handler_(func_)?t|SAPI_HEADER_.*")
        .raw_line("pub type zend_vm_opcode_handler_t = *const ::std::ffi::c_void;")
        .raw_line("pub type zend_vm_opcode_handler_func_t = *const ::std::ffi::c_void;")
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("engine.rs"))?;
    Ok(())
}

fn php_config(option: &str) -> Result<String> {
    let program = env::var("PHP_CONFIG").unwrap_or_else(|_| "php-config".into());
    let output = Command::new(&program).arg(option).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} {option} failed");
    Ok(String::from_utf8(output.stdout)?)
}

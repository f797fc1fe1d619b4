fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The standard library is embedded, and a new file there must be noticed too.
    println!("cargo::rerun-if-changed=stdlib");
    // Only an optimiser turns one instruction's call of the next into a jump.
    let is = |variable: &str, values: &[&str]| std::env::var(variable).is_ok_and(|it| values.contains(&&*it));
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if is("OPT_LEVEL", &["3"]) && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]) {
        println!("cargo::rustc-cfg=tail_calls");
    }
    lalrpop::Configuration::new()
        .set_in_dir("lalrpop")
        .set_out_dir(std::env::var("OUT_DIR")?)
        .emit_rerun_directives(true)
        .process()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The standard library is embedded, and a new file there must be noticed too.
    println!("cargo::rerun-if-changed=stdlib");
    lalrpop::Configuration::new()
        .set_in_dir("lalrpop")
        .set_out_dir(std::env::var("OUT_DIR")?)
        .emit_rerun_directives(true)
        .process()
}

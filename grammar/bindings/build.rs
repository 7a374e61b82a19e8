fn main() {
    let sources = ["src/parser.c", "bindings/tables.c"];
    cc::Build::new().std("c11").include("src").files(sources).warnings(false).compile("llvm_ir");
    for source in sources {
        println!("cargo:rerun-if-changed={source}");
    }
}

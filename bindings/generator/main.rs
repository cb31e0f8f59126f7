//! `generator web WASM FOLDER` runs wasm-bindgen, and any other call is one of `uniffi-bindgen`. Being part of the
//! workspace, both have the version that the library was built with.

fn main() -> anyhow::Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, wasm, folder] if command == "web" => wasm_bindgen_cli_support::Bindgen::new()
            .input_path(wasm)
            .out_name("zoomloc")
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(folder),
        _ => {
            uniffi::uniffi_bindgen_main();
            Ok(())
        }
    }
}

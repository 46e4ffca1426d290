//! Writes `proto/generated` from the schema, and `ffi/limen.h` from the C library's source. Those
//! files are committed, so that a build of Limen does not have to compile their generators first.

use std::error::Error;
use std::fs;
use std::path::Path;

use prost::Message;

const PROTO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const FFI: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ffi");

fn main() -> Result<(), Box<dyn Error>> {
    fs::write(Path::new(FFI).join("limen.h"), header()?)?;
    generate(&Path::new(PROTO).join("generated"))
}

fn header() -> Result<Vec<u8>, Box<dyn Error>> {
    let config = cbindgen::Config::from_file(Path::new(FFI).join("cbindgen.toml"))?;
    let source = Path::new(FFI).join("src/lib.rs");
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate()?.write(&mut header);
    Ok(header)
}

fn generate(folder: &Path) -> Result<(), Box<dyn Error>> {
    let descriptors = protox::compile(["limen/v1/limen.proto"], [PROTO])?;
    fs::write(folder.join("descriptors.binpb"), descriptors.encode_to_vec())?;
    Ok(prost_build::Config::new().out_dir(folder).compile_fds(descriptors)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generated_files_are_fresh() -> Result<(), Box<dyn Error>> {
        let fresh = tempfile::tempdir()?;
        generate(fresh.path())?;
        for name in ["descriptors.binpb", "limen.v1.rs"] {
            let committed = fs::read(Path::new(PROTO).join("generated").join(name))?;
            assert!(committed == fs::read(fresh.path().join(name))?, "{name}: run `make generate`");
        }
        assert!(fs::read(Path::new(FFI).join("limen.h"))? == header()?, "run `make generate`");
        Ok(())
    }
}

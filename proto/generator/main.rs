//! Writes `proto/generated` from the schema. Those files are committed, so that a build of Limen
//! does not have to compile a protobuf compiler first.

use std::error::Error;
use std::fs;
use std::path::Path;

use prost::Message;

const PROTO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn main() -> Result<(), Box<dyn Error>> {
    generate(&Path::new(PROTO).join("generated"))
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
        Ok(())
    }
}

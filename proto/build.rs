//! Generates the wire types and their JSON mapping, without protoc.

use std::path::PathBuf;

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const SCHEMA: &str = "limen/v1/limen.proto";
    println!("cargo::rerun-if-changed={SCHEMA}");
    let descriptors = protox::compile([SCHEMA], ["."])?;
    let encoded = descriptors.encode_to_vec();
    std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin"), &encoded)?;
    prost_build::Config::new().compile_fds(descriptors)?;
    // Zeros are written out, since a script that reads JSON has no schema to fill them in from.
    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .emit_fields()
        .build(&[".limen"])?;
    Ok(())
}

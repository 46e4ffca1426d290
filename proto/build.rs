//! Generates the code that writes the wire types as JSON, which is too long to commit beside them.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=generated/descriptors.binpb");
    // Zeros are written out, since a script that reads JSON has no schema to fill them in from.
    pbjson_build::Builder::new()
        .register_descriptors(include_bytes!("generated/descriptors.binpb"))?
        .emit_fields()
        .build(&[".limen"])
}

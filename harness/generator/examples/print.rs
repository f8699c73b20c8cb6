//! Prints a source: `cargo run -p dil-generator --example print -- SHAPE BYTES SEED`.

use dil_generator::{Generator, Shape};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [shape, bytes, seed] = &arguments[..] else { return Err("usage: print SHAPE BYTES SEED".into()) };
    let shape = Shape::ALL.into_iter().find(|each| each.name() == shape).ok_or("no such shape")?;
    print!("{}", Generator::new(shape, bytes.parse()?).seeded(seed.parse()?));
    Ok(())
}

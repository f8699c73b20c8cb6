//! Rebuilds the binary when a folder that it embeds gains or loses a file, which `include_dir!` cannot see.

fn main() {
    for folder in ["corpus", "golden", "docs/spec"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}

//! The engine and the template are embedded, so a change to either must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=engine");
    println!("cargo::rerun-if-changed=template");
}

//! The list of the window's parts. Within a place, they appear in this order.

use super::Part;

pub fn all() -> Vec<Box<dyn Part>> {
    let mut parts: Vec<Box<dyn Part>> = Vec::new();
    let mut add = |part| parts.push(part);
    add(Box::new(super::opener::Opener::default()));
    add(Box::new(super::setup::Setup));
    parts
}

//! What several test programs share. The references here use no code of the product.

#![allow(dead_code, reason = "each test program uses its own part")]

pub mod isolated;
pub mod program;
pub mod reference;
pub mod signals;

//! Files: what opens, what is saved, and notes. FFmpeg and SoX make the inputs, and are the reference.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

mod compressed;
mod containers;
mod damage;
mod faults;
mod limits;
mod mutation;
mod notes;
mod parsers;
mod radio;
mod saving;
mod sigmf;
mod tools;
mod wave;
mod window_notes;
mod window_reading;
mod window_saving;

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| texscope_fuzz::settings(bytes));

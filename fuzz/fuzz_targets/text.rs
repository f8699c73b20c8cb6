#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| dil_properties::text::check(input));
